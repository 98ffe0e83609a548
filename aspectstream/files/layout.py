"""Settles how a table is read. The scale, the order of dates and the use of ids are judged on the whole of it."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from aspectstream.errors import CommandError
from aspectstream.files.boxes import Purpose, arrange, find_boxes
from aspectstream.files.columns import OPTIONAL_FIELDS, find_column, is_guess
from aspectstream.files.identity import as_identifier, tells_apart
from aspectstream.files.names import plain_name, rank
from aspectstream.files.options import NO_COLUMN, ReadOptions, ReviewField
from aspectstream.files.ratings import Rating, Scale, given_scale, read_rating, recognise_scale
from aspectstream.files.rows import InputTable, Row
from aspectstream.files.samples import Column, is_blank, sample_columns
from dashboard.times import DateOrder, possible_orders
from streams.mapping import value_at
from streams.settings import OWN_SCALE

_Dates = dict[tuple[DateOrder, ...], str]  # the first date that can be read in just these orders
_Ids = set[tuple[str, int | None]]  # each with a hash of its text, if it has one

_NAMES_SHOWN = 30
_DATE_ORDERS = {"dmy": " (day first)", "mdy": " (month first)", "ymd": " (year first)", None: ""}


class Layout(Struct):
    boxes: dict[Column, Purpose] = {}
    columns: dict[ReviewField, str] = {}
    scale: Scale = OWN_SCALE
    date_order: DateOrder | None = None  # None where no date needs one
    is_grid: bool = False  # rows are a grid's, and not records with fields of their own
    own_format: bool = False  # records have a `text`
    ids_number_rows: bool = False
    writer_columns: list[str] = []  # columns that tell two people with the same words apart

    def describe(self) -> str:
        details = {"rating": f" ({self.scale[0]:g} to {self.scale[1]:g})", "time": _DATE_ORDERS[self.date_order]}
        used = {"text": " + ".join(box.name for box in self.boxes)}
        used |= {
            field: self.columns[field] for field in ("rating", "time", "item", "id", "lang") if field in self.columns
        }
        return ", ".join(f"{field} = {name}{details.get(field, '')}" for field, name in used.items())


def settle_layout(file: str, table: InputTable, options: ReadOptions) -> Layout:
    if not (found := sample_columns(table)):
        return Layout(own_format=True)  # There are no fields, so there is nothing to choose.
    layout = _choose_columns(file, table, found, options)
    columns, (ratings, dates, ids) = layout.columns, _gather(table, layout)

    def doubt(field: ReviewField, message: str) -> None:
        """A file is refused neither for a mere guess nor, in the product's own format, for another field."""
        name = columns.pop(field)
        if options.columns(field) or name == field or not (layout.own_format or is_guess(found[name])):
            raise CommandError(f"{file}: {message}, or --{field}-column none.")
        table.notes.append(f"{message}; until then it is unused")

    if options.rating_scale:
        layout.scale = given_scale(options.rating_scale)
    elif name := columns.get("rating"):
        if scale := _scale(found[name], ratings, found.values(), own_format=layout.own_format):
            layout.scale = scale
        else:
            values = [rating.value for rating in ratings]
            runs = f"{name!r} runs from {min(values):g} to {max(values):g}"
            doubt("rating", f"{runs}, on a scale that is not clear. Give --rating-scale WORST-BEST, such as 1-10")
    certain = [orders[0] for orders in dates if len(orders) == 1]
    layout.date_order = options.date_order or (certain[0] if len(certain) == 1 else None)
    if dates and not layout.date_order:
        examples = " and ".join(example for orders, example in dates.items() if len(orders) == 1 or not certain)
        problem = "has both day-first and month-first dates" if certain else "may have the day or the month first"
        doubt("time", f"{columns['time']!r} {problem}: {examples}. Give --date-order dmy or mdy")
    # In the product's own format a repeated id is an edit. Elsewhere the column may well be the product's id.
    if not (options.id_column or (layout.own_format and columns.get("id") == "id")):
        _settle_ids(layout, ids, table.notes)
    return layout


def _settle_ids(layout: Layout, ids: _Ids, notes: list[str]) -> None:
    written = [id_ for id_, text in ids if text is not None]
    if (repeats := len(written) - len(set(written))) > len(written) / 20:
        name = layout.columns.pop("id")
        cause = f"{name!r} is not used as the id, since other texts repeat it ({repeats:,})"
        notes.append(f"{cause}. If those are edits, give --id-column {name}")
    elif any(id_ in ("0", "1") for id_, _ in ids):  # Up to half of the rows may have been taken out.
        layout.ids_number_rows = all(id_.isdecimal() and float(id_) <= 2 * len(ids) for id_ in written)


def _gather(table: InputTable, layout: Layout) -> tuple[Counter[Rating], _Dates, _Ids]:
    ratings: Counter[Rating] = Counter()
    dates: _Dates = {}
    ids: _Ids = set()
    for row in (row for row in table.shown("Reading") if isinstance(row, Row)):
        texts = tuple(text for box in layout.boxes if isinstance(text := value_at(row.fields, box.name), str))
        values = {field: value_at(row.fields, name) for field, name in layout.columns.items()}
        if not is_blank(values.get("id")):
            ids.add((str(as_identifier(values["id"])), hash(texts) if texts else None))
        if texts and (rating := read_rating(values.get("rating"))):  # A row with no text may hold totals.
            ratings[rating] += 1
        if texts and (orders := possible_orders(values.get("time"))):
            dates.setdefault(orders, f"{values['time']!r} in {table.unit} {row.number}")
    return ratings, dates, ids


def _choose_columns(file: str, table: InputTable, found: dict[str, Column], options: ReadOptions) -> Layout:
    taken = {
        field: _flagged_column(file, found, field, name)
        for field in OPTIONAL_FIELDS
        for name in options.columns(field)
        if name != NO_COLUMN
    }
    given = [_flagged_column(file, found, "text", name) for name in options.columns("text")]
    boxes = given or [column for column in find_boxes(found.values()) if column not in taken.values()]
    if not (given or table.header) and ("text" in found or ("deleted" in found and not boxes)):
        boxes = [Column("text"), *(box for box in boxes if box.name != "text" and box.values)]
    if not boxes:
        raise CommandError(
            f"{file} has no column that looks like review text ({_listed(found)}). Name it with --text-column."
        )
    own_format = not table.header and boxes[0].name == "text"
    free = [column for column in found.values() if column not in (*boxes, *taken.values())]
    for field in (field for field in OPTIONAL_FIELDS if not options.columns(field)):
        is_own = own_format and field in found and found[field].values
        if column := found[field] if is_own else find_column(field, free, taken.get("item")):
            taken[field], free = column, [other for other in free if other is not column]
        elif field in ("rating", "time"):
            table.notes.extend(
                f"{column.name!r} does not seem to hold {field}s, so it is unused; --{field}-column would use it"
                for column in free
                if column.values and rank(field, column.english_name) is not None and not is_guess(column)
            )
    columns = {field: column.name for field, column in taken.items()}
    is_strict = "id" in found and all(field == name for field, name in columns.items())
    writer_columns = [column.name for column in free if tells_apart(column)]
    if own_format and not given and boxes[1:] and (is_strict or "targets.0.start" in found):
        # The sender's offsets point into `text`, and the stream would read no more of these records.
        others, boxes = ", ".join(box.name for box in boxes[1:]), boxes[:1]
        table.notes.append(f"only 'text' is read; to add {others}, give --text-column for each")
    return Layout(
        arrange(boxes), columns, is_grid=bool(table.header), own_format=own_format, writer_columns=writer_columns
    )


def _flagged_column(file: str, found: dict[str, Column], field: ReviewField, wanted: str) -> Column:
    """Only a list's first element has been sampled, so a path to a later one is taken on trust."""
    in_list = re.match(r"(.*?\.)\d+(\.|$)", wanted)
    if wanted in found or (in_list and any(f"{name}.".startswith(in_list[1]) for name in found)):
        return found.setdefault(wanted, Column(wanted))
    alike = [each for each in found.values() if plain_name(wanted) in map(plain_name, (each.name, each.wording))]
    if len(alike) != 1:
        raise CommandError(f"{file} has no column {wanted!r} for --{field}-column ({_listed(found)}).")
    return alike[0]


def _listed(found: dict[str, Column]) -> str:
    names = [name[:60] for name in found]
    return "columns: " + ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)


def _scale(column: Column, ratings: Counter[Rating], found: Iterable[Column], *, own_format: bool) -> Scale | None:
    if own_format and column.name == "rating":
        # Stars by contract, unless several ratings agree on another scale. Those that do not fit are named later.
        return (ratings.total() >= 3 and recognise_scale("stars", ratings)) or OWN_SCALE
    beside_nps = any(str(value).lower() in ("detractor", "promoter") for other in found for value in other.values)
    return recognise_scale(column.english_wording, ratings, beside_nps=beside_nps)
