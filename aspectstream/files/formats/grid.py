"""Cells in rows, from CSV or a sheet: where the header is, and what lies under it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile

from msgspec import Struct

from aspectstream.files.names import fields_named, kinds_of
from aspectstream.files.options import ReadOptions
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import BadRow, InputTable, Row
from aspectstream.files.samples import is_blank

_HEAD_ROWS = 50
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ TZAPM+-]*")


class GridRow(Struct, frozen=True):
    number: int
    values: list[str]

    @property
    def filled(self) -> int:
        return len(self.values) - self.values.count("")


def head_of(grid: Iterable[GridRow | BadRow]) -> list[GridRow]:
    return [row for row in islice(grid, _HEAD_ROWS) if isinstance(row, GridRow) and row.filled]


def read_grid(
    kind: str, unit: str, grid: Callable[[int], Iterable[GridRow | BadRow]], options: ReadOptions
) -> InputTable:
    """`grid` is given the width of the header, or 0 while that is not known."""
    head = head_of(grid(0))
    if (position := _header_position(head, options)) is None:
        names = _distinct([""] * max((len(row.values) for row in head), default=0))
        note = "found no header, so columns go by number and every row is data"
        return InputTable(kind, unit, lambda: _under(names, 0, grid), dict.fromkeys(names, ""), [note] if head else [])
    first, *below = head[position:]
    further = list(takewhile(lambda row: _is_header_too(row, below[2:] or below[1:]), below[:2]))
    notes = [f"the header is {unit} {first.number}; {unit}s above it are passed over"] if position else []
    notes += [f"{unit} {row.number} is taken as part of the header" for row in further]
    names = _distinct(first.values)
    header = dict.fromkeys(names, "") | {
        name: question
        for name, cell in zip(names, further[0].values if further else (), strict=False)
        if len(question := " ".join(cell.split())) > len(name) and not _describes_column(question)
    }
    return InputTable(kind, unit, lambda: _under(names, [first, *further][-1].number, grid), header, notes)


def _under(names: list[str], last: int, grid: Callable[[int], Iterable[GridRow | BadRow]]) -> Iterator[Row | BadRow]:
    """`last` is the number of the header's last row."""
    for row in (row for row in grid(len(names)) if row.number > last):
        if isinstance(row, BadRow):
            yield row
        elif any(row.values[len(names) :]):
            remedy = "put quotes around text that holds the separator"
            yield BadRow(row.number, f"{len(row.values)} cells under a header of {len(names)}; {remedy}")
        elif fields := {name: value for name, value in zip(names, row.values, strict=False) if value}:
            is_header = all(name == value for name, value in fields.items())
            yield BadRow(row.number, "the header again") if is_header else Row(row.number, fields)


def _header_position(head: list[GridRow], options: ReadOptions) -> int | None:
    """The row that names the most known columns; titles and export details may stand above it."""
    if not head:
        return None
    typical = Counter(row.filled for row in head).most_common(1)[0][0]
    first_full = next(row for row in head if row.filled >= typical)

    def known(row: GridRow) -> int:
        fields = fields_named(row.values, options)
        # A known word or two may also be a title, or values further down.
        in_place = 2 * row.filled >= typical and row.number <= first_full.number
        return len(fields) if in_place or len(fields) > 2 or (len(fields) == 2 and "text" in fields) else 0

    if known(best := max(head, key=lambda row: (known(row), row.filled))):
        return head.index(best)
    return None if typical == 1 or any(map(_NUMBER_OR_DATE.fullmatch, first_full.values)) else head.index(first_full)


def _is_header_too(row: GridRow, below: list[GridRow]) -> bool:
    """Survey tools add rows that give each question or its type. These have words where answers have numbers."""
    if any(_NUMBER_OR_DATE.fullmatch(value) or read_rating(value) for value in row.values):
        return False
    columns = zip(row.values, *(other.values for other in below), strict=False)
    misfits = sum(
        not is_blank(cell) and any(under) and all(map(_NUMBER_OR_DATE.fullmatch, filter(None, under)))
        for cell, *under in columns
    )
    return misfits > 1 or (len(row.values) > 1 and any(map(_describes_column, row.values)))


def _describes_column(cell: str) -> bool:
    """Such as "Open-Ended Response", "Response ID", or the name under which a column would be imported."""
    is_type = "response" in cell.lower() and kinds_of(cell) in (("response",), ("response", "id"))
    return is_type or cell.startswith('{"ImportId"')


def _distinct(cells: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
