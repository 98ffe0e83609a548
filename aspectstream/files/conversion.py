"""Rows, read by a layout, as reviews and deletions."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from aspectstream.files.boxes import join_boxes
from aspectstream.files.identity import ContentIds
from aspectstream.files.layout import Layout
from aspectstream.files.options import Role
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import BadRow, Row
from aspectstream.files.samples import is_blank
from models.languages.detection import detected_language
from models.review import Deletion, InvalidReviewError, Review, review_from_fields
from streams.mapping import stars, value_at
from streams.settings import OWN_SCALE
from streams.times import read_time

UNWRITTEN = "it has no text"

_OWN_NAMES = frozenset(Review.__struct_fields__) - {"meta"}
_WHOLE_FLOAT = re.compile(r"\d+\.0+")
_SHOWN_LENGTH = 40


class Converted(Struct, frozen=True):
    record: Review | Deletion
    problems: list[str]  # each a value that was left out
    shared_id: str | None = None  # its id beside other files, where its own only numbers the rows


def convert(row: Row, layout: Layout, ids: ContentIds) -> Converted | BadRow:
    present = [role for role in layout.own_roles if role in row.fields]
    columns = layout.columns | {role: role for role in present if row.fields[role] is not None}
    found = {role: value_at(row.fields, name) for role, name in columns.items()}
    own: dict[str, Any] = {"text": _text(row, layout), "lang": found.get("lang")}
    own["id"], own["item"] = _label(found.get("id")), _label(found.get("item"))
    if layout.of_cells:
        own |= {role: None for role in ("id", "item", "lang") if is_blank(own[role])}
    if own["lang"] and not layout.trusts_lang and isinstance(own["text"], str):
        # An export's language may be that of the phone, the shop or the search.
        detected = detected_language(own["text"])
        own["lang"] = own["lang"] if str(own["lang"]).lower().startswith(detected or "") else detected
    # A record's other fields come back untouched, even those that were also read. A cell is used up.
    used = {name for role, name in columns.items() if layout.of_cells or role == name}
    used.update(present, (box.column for box in layout.boxes))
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
        is_malformed = layout.own_format and "text" not in row.fields
        return BadRow(row.number, "not a valid review: it has no 'text'" if is_malformed else UNWRITTEN)
    try:
        record = review_from_fields(own, fallback_id="?")
    except InvalidReviewError as error:
        return BadRow(row.number, str(error))
    if isinstance(record, Deletion) or (own["id"] is not None and not layout.ids_number_rows):
        return Converted(record, problems)
    marks = [str(_label(value)) for name in layout.whose if not is_blank(value := value_at(row.fields, name))]
    marks += [f"{rating.value:g}"] if (rating := read_rating(found.get("rating"))) else []
    if own["id"] is not None:
        return Converted(record, problems, ids.of(record, marks, record.id))
    force_setattr(record, "id", ids.of(record, marks))
    return Converted(record, problems)


def _text(row: Row, layout: Layout) -> Any:
    """A record's one text is left exactly as it is, because offsets may point into it."""
    if len(layout.boxes) > 1 and not (layout.own_format and row.fields.get("targets")):
        values = [value_at(row.fields, box.column) for box in layout.boxes]
        return _tidied(join_boxes(layout.boxes, values)) or None
    text = row.fields.get("text") if layout.own_format else value_at(row.fields, layout.boxes[0].column) or None
    return _tidied(text) if text and layout.of_cells else text


def _label(value: Any) -> Any:
    """An id or an item, which is the same however its accents are stored and whether it is 12 or 12.0."""
    if type(value) is float or (isinstance(value, str) and _WHOLE_FLOAT.fullmatch(value)):
        return re.sub(r"\.0+$", "", str(value))
    return (_tidied(value) or None) if isinstance(value, str) else value


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").rstrip("\0")


def _stars(value: Any, layout: Layout) -> float:
    low, high = layout.scale
    if (rating := read_rating(value)) is None:
        raise ValueError("is not a rating")
    if rating.is_verdict:
        return rating.value
    points = 1 if rating.value == 0.5 and low == 1 else rating.value  # Half a star is the worst there is.
    if not low <= points <= high or rating.out_of not in (None, high):
        raise ValueError(f"is not on the scale of {low:g} to {high:g}, which --rating-scale sets")
    if layout.scale == OWN_SCALE:
        return int(points) if points == int(points) else points
    return stars(points, layout.scale)


def _time(value: Any, layout: Layout) -> str:
    if moment := read_time(value, layout.date_order):
        return moment
    raise ValueError("is not a date" + (f" with --date-order {layout.date_order}" if layout.date_order else ""))


_READERS: dict[Role, Callable[[Any, Layout], object]] = {"rating": _stars, "time": _time}
