"""Settles how a table is read. The scale, the order of dates and the use of ids are judged on the whole of it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from aspectstream.errors import CommandError
from aspectstream.files.columns import Samples, choose_columns, passed_over
from aspectstream.files.names import RANKS
from aspectstream.files.options import ReadOptions, Role
from aspectstream.files.ratings import Rating, Scale, given_scale, read_rating, recognise_scale
from aspectstream.files.rows import Row, Table
from streams.mapping import value_at
from streams.settings import OWN_SCALE
from streams.times import DateOrder, possible_orders

_DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Layout(Struct, frozen=True, kw_only=True):
    columns: dict[Role, str]
    scale: Scale = OWN_SCALE
    date_order: DateOrder | None = None  # None where no date needs one
    of_cells: bool = False  # rows are a grid's, and not records with fields of their own
    own_names: list[Role] = []  # roles that a record's field of the same name takes, wherever one appears
    notes: list[str] = []

    def columns_of(self, row: Row) -> dict[Role, str]:
        return self.columns | {role: role for role in self.own_names if role in row.fields}

    def describe(self, present: Samples) -> str:
        details = {
            "rating": f" ({self.scale[0]:g} to {self.scale[1]:g})",
            "time": f" ({_DATE_ORDERS[self.date_order]})" if self.date_order else "",
        }
        used = {role: name for role, name in self.columns.items() if name != role or name in present}
        return ", ".join(f"{role} = {name}{details.get(role, '')}" for role, name in used.items())


@dataclass
class _Evidence:
    ratings: Counter[Rating] = field(default_factory=Counter)
    dates: dict[tuple[DateOrder, ...], tuple[int, Any]] = field(default_factory=dict)  # the first of each kind
    ids: set[int] = field(default_factory=set)
    texts_by_id: set[int] = field(default_factory=set)


def settle_layout(file: str, table: Table, samples: Samples, rows: Iterable[Row], options: ReadOptions) -> Layout:
    of_cells = table.header is not None
    columns = choose_columns(file, samples, options, own_names=not of_cells)
    notes = list(passed_over(samples, columns, options))
    scale = given_scale(options.rating_scale) if options.rating_scale else None
    own_format = not of_cells and columns["text"] == "text"
    # In the product's own format a repeated id is an edit. Elsewhere the column may well be the product's id.
    doubt_ids = not options.id_column and "id" in columns and not (own_format and columns["id"] == "id")
    evidence = _gather(rows, columns, with_ids=doubt_ids)

    def doubt(role: Role, message: str) -> None:
        """A record in the product's own format is never refused for one of its other fields."""
        if not own_format or columns[role] == role or options.column(role):
            raise CommandError(f"{file}: {message}, or --{role}-column none.")
        notes.append(f"{message}; until then it is unused")
        del columns[role]

    if own_format and columns.get("rating") == "rating" and not scale:
        # Stars by contract, unless several ratings agree on another scale. Those that do not fit are named later.
        scale = (evidence.ratings.total() >= 3 and recognise_scale("rating", evidence.ratings)) or OWN_SCALE
    if "rating" in columns and not (scale := scale or recognise_scale(columns["rating"], evidence.ratings)):
        values = [rating.value for rating in evidence.ratings]
        doubt(
            "rating",
            f"{columns['rating']!r} runs from {min(values):g} to {max(values):g}, on a scale that is not clear. "
            "Give --rating-scale LOW-HIGH, such as 1-10",
        )
    certain = [orders[0] for orders in evidence.dates if len(orders) == 1]
    if evidence.dates and not options.date_order and len(certain) != 1:
        shown = [example for orders, example in evidence.dates.items() if len(orders) == 1 or not certain]
        examples = " and ".join(f"{value!r} in {table.unit} {number}" for number, value in shown)
        problem = "has both day-first and month-first dates" if certain else "may have the day or the month first"
        doubt("time", f"{columns['time']!r} {problem}: {examples}. Give --date-order dmy or mdy")
    if (repeats := len(evidence.texts_by_id) - len(evidence.ids)) > len(evidence.texts_by_id) / 20:
        name = columns.pop("id")
        notes.append(
            f"{name!r} is not used as the id, since other texts repeat it ({repeats:,}). "
            f"If those are edits, give --id-column {name}"
        )
    order = options.date_order or (certain[0] if len(certain) == 1 else None)
    unseen = [role for role in RANKS if not (of_cells or role in samples or options.column(role))]
    return Layout(
        columns=columns, scale=scale or OWN_SCALE, date_order=order, of_cells=of_cells, own_names=unseen, notes=notes
    )


def _gather(rows: Iterable[Row], columns: dict[Role, str], *, with_ids: bool) -> _Evidence:
    evidence = _Evidence()
    for row in rows:
        values = {role: value_at(row.fields, name) for role, name in columns.items()}
        if values["text"] is None:  # such as a row of totals
            continue
        if rating := read_rating(values.get("rating")):
            evidence.ratings[rating] += 1
        if orders := possible_orders(values.get("time")):
            evidence.dates.setdefault(orders, (row.number, values["time"]))
        if with_ids and values["id"] is not None:
            evidence.ids.add(hash(str(values["id"])))
            evidence.texts_by_id.add(hash((str(values["id"]), str(values["text"]))))
    return evidence
