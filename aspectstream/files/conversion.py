"""One row, read by a layout, as a review or a deletion."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from aspectstream.files.columns import is_blank
from aspectstream.files.layout import Layout
from aspectstream.files.options import Role
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import BadRow, Row
from models.review import Deletion, InvalidReviewError, Review, review_from_fields
from streams.mapping import stars, value_at
from streams.settings import OWN_SCALE
from streams.times import read_time

_OWN_NAMES = frozenset(Review.__struct_fields__) - {"meta"}
_WHOLE_FLOAT = re.compile(r"\d+\.0+")
_SHOWN_LENGTH = 40


class Converted(Struct, frozen=True):
    number: int
    record: Review | Deletion
    problems: list[str]  # each a value that was left out


def convert(row: Row, layout: Layout, digest: str) -> Converted | BadRow:
    columns = layout.columns_of(row)
    found = {role: value_at(row.fields, name) for role, name in columns.items()}
    own: dict[str, Any] = {"text": _text(found["text"], layout), "lang": found.get("lang")}
    own["id"], own["item"] = _label(found.get("id")), _label(found.get("item"))
    if layout.of_cells:
        own |= {role: None for role in ("id", "item", "lang") if is_blank(own[role])}
    # A record's other fields come back untouched, even those that were also read. A cell is used up.
    used = {name for role, name in columns.items() if layout.of_cells or role in (name, "text")}
    problems = []
    for role, read in _READERS.items():
        if not is_blank(value := found.get(role)):
            try:
                own[role] = read(value, layout)
            except ValueError as error:
                problems.append(f"{str(value)[:_SHOWN_LENGTH]!r} {error}")
                used.discard(columns[role])
    for name, value in row.fields.items():
        if name not in used:
            is_free = name not in _OWN_NAMES or (name == "targets" and not layout.of_cells)
            own[name if is_free else f"original_{name}"] = value
    if layout.of_cells and own["id"] and own.get("deleted", "").lower() == "true":
        own["deleted"] = True
    if own["text"] is None and own.get("deleted") is not True:
        return BadRow(row.number, f"not a valid review: it has no {layout.columns['text']!r}")
    try:
        return Converted(row.number, review_from_fields(own, fallback_id=f"{digest}-{row.number}"), problems)
    except InvalidReviewError as error:
        return BadRow(row.number, str(error))


def _text(value: Any, layout: Layout) -> Any:
    """A record's text is left exactly as it is, because offsets may point into it."""
    return unicodedata.normalize("NFC", value) if value and layout.of_cells else value


def _label(value: Any) -> Any:
    """An id or an item, which is the same however its accents are stored and whether it is 12 or 12.0."""
    if type(value) is float or (isinstance(value, str) and _WHOLE_FLOAT.fullmatch(value)):
        return re.sub(r"\.0+$", "", str(value))
    return (unicodedata.normalize("NFC", value) or None) if isinstance(value, str) else value


def _stars(value: Any, layout: Layout) -> float:
    low, high = layout.scale
    if (rating := read_rating(value)) is None:
        raise ValueError("is not a rating")
    if not low <= rating.value <= high or rating.out_of not in (None, high):
        raise ValueError(f"is not on the scale of {low:g} to {high:g}, which --rating-scale sets")
    if layout.scale == OWN_SCALE:
        return int(rating.value) if rating.value == int(rating.value) else rating.value
    return stars(rating.value, layout.scale)


def _time(value: Any, layout: Layout) -> str:
    if moment := read_time(value, layout.date_order or "dmy"):
        return moment
    raise ValueError("is not a date" + (f" with --date-order {layout.date_order}" if layout.date_order else ""))


_READERS: dict[Role, Callable[[Any, Layout], object]] = {"rating": _stars, "time": _time}
