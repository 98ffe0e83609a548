"""Rows, read by a layout, as reviews and deletions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from aspectstream.files.boxes import join_boxes
from aspectstream.files.columns import ROLES
from aspectstream.files.identity import content_id, label, tidied
from aspectstream.files.layout import Layout
from aspectstream.files.options import ReadOptions
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import BadRow, Row
from aspectstream.files.samples import is_blank
from dashboard.times import read_time
from models.languages.detection import detected_language
from models.review import Deletion, InvalidReviewError, Review, review_from_fields
from streams.mapping import stars, value_at
from streams.settings import OWN_SCALE

_OWN_NAMES = frozenset(Review.__struct_fields__) - {"meta"}


def convert(
    rows: Iterable[Row | BadRow], layout: Layout, options: ReadOptions, shared_ids: dict[str, str]
) -> Iterator[Review | Deletion | BadRow]:
    """Where ids only number the rows, `shared_ids` is given the id that each review has beside other files."""
    seen: Counter[bytes] = Counter()
    for row in rows:
        if isinstance(row, BadRow):
            yield row
            continue
        fields, unread = _own_fields(row, layout, options)
        if fields["text"] is None and fields.get("deleted") is not True:
            is_malformed = layout.own_format and "text" not in row.fields
            yield BadRow(row.number, "not a valid review: it has no 'text'", "invalid" if is_malformed else "no text")
            continue
        try:
            record = review_from_fields(fields, fallback_id="?")
        except InvalidReviewError as error:
            yield BadRow(row.number, str(error))
            continue
        if unread:
            yield BadRow(row.number, "; ".join(unread), "unread value")
        if isinstance(record, Review) and fields["id"] is None:
            record = replace(record, id=content_id(record, _marks(row, layout), "", seen))
        elif isinstance(record, Review) and layout.ids_number_rows:
            shared_ids.setdefault(record.id, content_id(record, _marks(row, layout), record.id, seen))
        yield record


def _own_fields(row: Row, layout: Layout, options: ReadOptions) -> tuple[dict[str, Any], list[str]]:
    """The row in the product's own format, and why each value that could not be read was left in `meta`."""
    present = [role for role in ROLES if layout.own_format and role in row.fields and not options.columns(role)]
    columns = layout.columns | {role: role for role in present if row.fields[role] is not None}
    found = {role: value_at(row.fields, name) for role, name in columns.items()}
    found = {role: value for role, value in found.items() if not (layout.of_cells and is_blank(value))}
    own = {"text": _text(row, layout), "id": label(found.get("id")), "item": label(found.get("item"))}
    own["lang"] = lang = found.get("lang")
    # An export's language may be that of the phone, the shop or the search.
    if lang and isinstance(own["text"], str) and not (options.lang_column or "lang" in present):
        detected = detected_language(own["text"])
        own["lang"] = lang if str(lang).lower().startswith(detected or "") else detected
    # A record's other fields come back untouched, even those that were also read. A cell is used up.
    used = {name for role, name in columns.items() if layout.of_cells or role == name}
    used.update(present, (box.name for box in layout.boxes))
    unread = []
    for role, value in found.items():
        try:
            if role in _READERS and not is_blank(value):
                own[role] = _READERS[role](value, layout)
        except ValueError as error:
            unread.append(f"{str(value)[:40]!r} {error}")
            used.discard(columns[role])
    for name, value in row.fields.items():
        if name not in used:
            is_free = name not in _OWN_NAMES or (name == "targets" and not layout.of_cells)
            own[name if is_free else f"original_{name}"] = value
    if layout.of_cells and own["id"] and own.get("deleted", "").lower() == "true":
        own["deleted"] = True
    return own, unread


def _marks(row: Row, layout: Layout) -> list[str]:
    marks = [str(label(value)) for name in layout.whose if not is_blank(value := value_at(row.fields, name))]
    rating = read_rating(value_at(row.fields, layout.columns.get("rating", "rating")))
    return [*marks, f"{rating.value:g}"] if rating else marks


def _text(row: Row, layout: Layout) -> Any:
    """A record's one text is left exactly as it is, because offsets may point into it."""
    values = [value_at(row.fields, box.name) for box in layout.boxes]
    if values[1:] and not (layout.own_format and row.fields.get("targets")):
        return tidied(join_boxes(layout.boxes, values)) or None
    text = row.fields.get("text") if layout.own_format else values[0] or None
    return tidied(text) if text and layout.of_cells else text


def _stars(value: Any, layout: Layout) -> float:
    (worst, best), (low, high) = layout.scale, sorted(layout.scale)
    if (rating := read_rating(value)) is None:
        raise ValueError("is not a rating")
    if rating.is_verdict:
        return rating.value
    points = 1 if rating.value == 0.5 and worst == 1 else rating.value  # Half a star is the worst there is.
    if not low <= points <= high or rating.out_of not in (None, high):
        raise ValueError(f"is not on the scale of {worst:g} to {best:g}, which --rating-scale sets")
    if layout.scale == OWN_SCALE:
        return int(points) if points == int(points) else points
    return stars(points, layout.scale)


def _time(value: Any, layout: Layout) -> str:
    if moment := read_time(value, layout.date_order):
        return moment
    raise ValueError("is not a date" + (f" with --date-order {layout.date_order}" if layout.date_order else ""))


_READERS = {"rating": _stars, "time": _time}
