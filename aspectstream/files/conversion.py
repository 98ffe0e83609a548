"""Rows, read by a layout, as reviews and deletions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from aspectstream.files.boxes import join_boxes
from aspectstream.files.columns import OPTIONAL_FIELDS
from aspectstream.files.identity import as_identifier, content_id, tidied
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
    rows: Iterable[Row | BadRow], layout: Layout, options: ReadOptions, content_ids: dict[str, str]
) -> Iterator[Review | Deletion | BadRow]:
    """Where ids only number the rows, `content_ids` is filled with the hash that can stand in for each."""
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
            content_ids.setdefault(record.id, content_id(record, _marks(row, layout), record.id, seen))
        yield record


def _own_fields(row: Row, layout: Layout, options: ReadOptions) -> tuple[dict[str, Any], list[str]]:
    """The row in the product's own format, and why each value that could not be read was left in `meta`."""
    present = [
        field for field in OPTIONAL_FIELDS if layout.own_format and field in row.fields and not options.columns(field)
    ]
    columns = layout.columns | {field: field for field in present if row.fields[field] is not None}
    found = {field: value_at(row.fields, name) for field, name in columns.items()}
    found = {field: value for field, value in found.items() if not (layout.is_grid and is_blank(value))}
    own = {"text": _text(row, layout), "id": as_identifier(found.get("id")), "item": as_identifier(found.get("item"))}
    own["lang"] = lang = found.get("lang")
    # An export's language may be that of the phone, the shop or the search.
    if lang and isinstance(own["text"], str) and not (options.lang_column or "lang" in present):
        detected = detected_language(own["text"])
        own["lang"] = lang if str(lang).lower().startswith(detected or "") else detected
    # A record's other fields come back untouched, even those that were also read. A cell is used up.
    used = {name for field, name in columns.items() if layout.is_grid or field == name}
    used.update(present, (box.name for box in layout.boxes))
    unread = []
    for field, value in found.items():
        try:
            if field in _CONVERTERS and not is_blank(value):
                own[field] = _CONVERTERS[field](value, layout)
        except ValueError as error:
            unread.append(f"{str(value)[:40]!r} {error}")
            used.discard(columns[field])
    for name, value in row.fields.items():
        if name not in used:
            is_free = name not in _OWN_NAMES or (name == "targets" and not layout.is_grid)
            own[name if is_free else f"original_{name}"] = value
    if layout.is_grid and own["id"] and own.get("deleted", "").lower() == "true":
        own["deleted"] = True
    return own, unread


def _marks(row: Row, layout: Layout) -> list[str]:
    marks = [
        str(as_identifier(value)) for name in layout.writer_columns if not is_blank(value := value_at(row.fields, name))
    ]
    rating = read_rating(value_at(row.fields, layout.columns.get("rating", "rating")))
    return [*marks, f"{rating.value:g}"] if rating else marks


def _text(row: Row, layout: Layout) -> Any:
    """A record's one text is left exactly as it is, because offsets may point into it."""
    values = [value_at(row.fields, box.name) for box in layout.boxes]
    if values[1:] and not (layout.own_format and row.fields.get("targets")):
        return tidied(join_boxes(layout.boxes, values)) or None
    text = row.fields.get("text") if layout.own_format else values[0] or None
    return tidied(text) if text and layout.is_grid else text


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


_CONVERTERS = {"rating": _stars, "time": _time}
