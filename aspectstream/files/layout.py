"""Settles how a table is read. The scale, the order of dates and the use of ids are judged on the whole of it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from aspectstream.errors import CommandError
from aspectstream.files.boxes import Box, arrange, find_boxes
from aspectstream.files.columns import ROLES, find_column, is_guess, passed_over
from aspectstream.files.identity import tells_apart
from aspectstream.files.options import NO_COLUMN, ReadOptions, Role
from aspectstream.files.ratings import Rating, Scale, given_scale, read_rating, recognise_scale
from aspectstream.files.rows import Row, Table
from aspectstream.files.samples import Samples
from streams.mapping import value_at
from streams.settings import OWN_SCALE
from streams.times import DateOrder, possible_orders

_NPS_GROUPS = {"detractor", "promoter"}
_DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(kw_only=True)
class Layout:
    boxes: list[Box] = field(default_factory=list)
    columns: dict[Role, str] = field(default_factory=dict)
    scale: Scale = OWN_SCALE
    date_order: DateOrder | None = None  # None where no date needs one
    of_cells: bool = False  # rows are a grid's, and not records with fields of their own
    own_format: bool = False  # records have a `text`
    own_roles: list[Role] = field(default_factory=list)  # those that a field of the same name takes in any record
    trusts_lang: bool = False
    ids_number_rows: bool = False
    whose: list[str] = field(default_factory=list)  # columns that tell two people with the same words apart
    notes: list[str] = field(default_factory=list)

    def describe(self) -> str:
        details = {
            "rating": f" ({self.scale[0]:g} to {self.scale[1]:g})",
            "time": f" ({_DATE_ORDERS[self.date_order]})" if self.date_order else "",
        }
        used = {"text": " + ".join(box.column for box in self.boxes)}
        used |= {role: self.columns[role] for role in ("rating", "time", "item", "id", "lang") if role in self.columns}
        return ", ".join(f"{role} = {name}{details.get(role, '')}" for role, name in used.items())


@dataclass
class _Evidence:
    ratings: Counter[Rating] = field(default_factory=Counter)
    dates: dict[tuple[DateOrder, ...], tuple[int, Any]] = field(default_factory=dict)  # the first of each kind
    ids: set[str] = field(default_factory=set)
    texts_by_id: set[int] = field(default_factory=set)
    starts_at_one: bool = False
    unwritten: int = 0


def settle_layout(file: str, table: Table, samples: Samples, rows: Iterable[Row], options: ReadOptions) -> Layout:
    layout = _choose_columns(file, table, samples, options)
    columns = layout.columns
    # In the product's own format a repeated id is an edit. Elsewhere the column may well be the product's id.
    doubt_ids = not options.id_column and "id" in columns and not (columns["id"] == "id" and layout.own_format)
    evidence = _gather(rows, layout, with_ids=doubt_ids)

    def doubt(role: Role, message: str) -> None:
        """A file is refused neither for a mere guess nor, in the product's own format, for another field."""
        is_spare = columns[role] != role and (layout.own_format or is_guess(columns[role], samples))
        if options.columns(role) or not is_spare:
            raise CommandError(f"{file}: {message}, or --{role}-column none.")
        layout.notes.append(f"{message}; until then it is unused")
        del columns[role]

    if options.rating_scale:
        layout.scale = given_scale(options.rating_scale)
    elif columns.get("rating") == "rating" and layout.own_format:
        # Stars by contract, unless several ratings agree on another scale. Those that do not fit are named later.
        layout.scale = (evidence.ratings.total() >= 3 and recognise_scale("stars", evidence.ratings)) or OWN_SCALE
    elif name := columns.get("rating"):
        beside_nps = any(_NPS_GROUPS & {str(each).lower() for each in values} for values in samples.values.values())
        if scale := recognise_scale(samples.wording(name), evidence.ratings, beside_nps=beside_nps):
            layout.scale = scale
        else:
            values = [rating.value for rating in evidence.ratings]
            runs = f"{name!r} runs from {min(values):g} to {max(values):g}"
            doubt("rating", f"{runs}, on a scale that is not clear. Give --rating-scale LOW-HIGH, such as 1-10")
    certain = [orders[0] for orders in evidence.dates if len(orders) == 1]
    layout.date_order = options.date_order or (certain[0] if len(certain) == 1 else None)
    if evidence.dates and not layout.date_order:
        shown = [example for orders, example in evidence.dates.items() if len(orders) == 1 or not certain]
        examples = " and ".join(f"{value!r} in {table.unit} {number}" for number, value in shown)
        problem = "has both day-first and month-first dates" if certain else "may have the day or the month first"
        doubt("time", f"{columns['time']!r} {problem}: {examples}. Give --date-order dmy or mdy")
    if (repeats := len(evidence.texts_by_id) - len(evidence.ids)) > len(evidence.texts_by_id) / 20:
        name = columns.pop("id")
        layout.notes.append(
            f"{name!r} is not used as the id, since other texts repeat it ({repeats:,}). "
            f"If those are edits, give --id-column {name}"
        )
    elif evidence.starts_at_one:
        most = 2 * (len(evidence.ids) + evidence.unwritten)  # Some rows may have been taken out.
        layout.ids_number_rows = all(id_.isdecimal() and float(id_) <= most for id_ in evidence.ids)
    return layout


def _choose_columns(file: str, table: Table, samples: Samples, options: ReadOptions) -> Layout:
    names, layout = samples.values, Layout(of_cells=table.header is not None)
    columns = layout.columns
    for role in ROLES:
        if (flag := options.columns(role)) not in ([], [NO_COLUMN]):
            columns[role] = samples.named(file, role, flag[0])
    given = [samples.named(file, "text", name) for name in options.columns("text")]
    boxes = given or [name for name in find_boxes(samples) if name not in columns.values()]
    if not (given or layout.of_cells) and ("text" in names or ("deleted" in names and not boxes)):
        boxes = ["text", *(name for name in boxes if name != "text" and names[name])]
    if not boxes:
        raise CommandError(
            f"{file} has no column that looks like review text (columns: {samples.listed()}). "
            "Name it with --text-column."
        )
    layout.own_format = not layout.of_cells and boxes[0] == "text"
    for role in (role for role in ROLES if not options.columns(role)):
        layout.own_roles += [role] if layout.own_format else []
        if name := role if layout.own_format and names.get(role) else find_column(role, samples, columns, boxes):
            columns[role] = name
        elif role in ("rating", "time"):
            layout.notes += passed_over(role, samples)
    is_strict = "id" in names and all(role == name for role, name in columns.items())
    if layout.own_format and not given and boxes[1:] and (is_strict or "targets.0.start" in names):
        # The sender's offsets point into `text`, and the stream would read no more of these records.
        layout.notes.append(f"only 'text' is read; to add {', '.join(boxes[1:])}, give --text-column for each")
        boxes = ["text"]
    layout.boxes = arrange(boxes, samples)
    layout.trusts_lang = bool(options.lang_column) or (layout.own_format and columns.get("lang", "lang") == "lang")
    layout.whose = [name for name in names if name not in (*boxes, *columns.values()) and tells_apart(name)]
    return layout


def _gather(rows: Iterable[Row], layout: Layout, *, with_ids: bool) -> _Evidence:
    evidence = _Evidence()
    for row in rows:
        texts = [text for box in layout.boxes if isinstance(text := value_at(row.fields, box.column), str)]
        values = {role: value_at(row.fields, name) for role, name in layout.columns.items()}
        id_ = str(values["id"]).removesuffix(".0") if with_ids and type(values["id"]) in (str, int, float) else None
        evidence.starts_at_one |= id_ in ("0", "1")
        if not texts:  # such as a row of totals
            evidence.unwritten += 1
            continue
        if rating := read_rating(values.get("rating")):
            evidence.ratings[rating] += 1
        if orders := possible_orders(values.get("time")):
            evidence.dates.setdefault(orders, (row.number, values["time"]))
        if id_:
            evidence.ids.add(id_)
            evidence.texts_by_id.add(hash((id_, *texts)))
    return evidence
