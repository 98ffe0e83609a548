"""Cells in rows, from CSV or a sheet: where the header is, and what lies under it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from msgspec import Struct

from aspectstream.files.names import kinds_of, roles_named
from aspectstream.files.options import ReadOptions, Role
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import BadRow, Row, Table
from aspectstream.files.samples import is_blank

HEAD_ROWS = 50
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ TZAPM+-]*")


class Cells(Struct, frozen=True):
    number: int
    values: list[str]

    @property
    def filled(self) -> list[str]:
        return [value for value in self.values if value]


class Header(Struct, frozen=True, kw_only=True):
    names: list[str]
    first: int = 1  # the number of the first row that may hold a review
    roles: set[Role] = set()  # those that its names are known for
    questions: dict[str, str] = {}
    notes: list[str] = []

    def table(self, kind: str, unit: str, grid: Callable[[], Iterable[Cells | BadRow]]) -> Table:
        return Table(kind, unit, lambda: self._rows(grid()), self.names, self.questions, self.notes)

    def _rows(self, grid: Iterable[Cells | BadRow]) -> Iterator[Row | BadRow]:
        width = len(self.names)
        for row in (row for row in grid if row.number >= self.first):
            if isinstance(row, BadRow):
                yield row
            elif any(row.values[width:]):
                remedy = "put quotes around text that holds the separator"
                yield BadRow(row.number, f"{len(row.values)} cells under a header of {width}; {remedy}")
            elif fields := {name: value for name, value in zip(self.names, row.values, strict=False) if value}:
                is_header = self.roles and all(map(str.__eq__, fields, fields.values()))
                yield BadRow(row.number, "the header again") if is_header else Row(row.number, fields)


def find_header(head: list[Cells], options: ReadOptions, *, unit: str) -> Header:
    """The row that names the most known columns; titles and export details may stand above it."""
    rows = [row for row in head if row.filled]
    if not rows:
        return Header(names=[])
    typical = Counter(len(row.filled) for row in rows).most_common(1)[0][0]
    first_full = next(row for row in rows if len(row.filled) >= typical)

    def known(row: Cells) -> set[Role]:
        roles = roles_named(row.values, options)
        # A known word or two may also be a title, or values further down.
        in_place = 2 * len(row.filled) >= typical and row.number <= first_full.number
        return roles if in_place or len(roles) > 2 or (len(roles) == 2 and "text" in roles) else set()

    best = max(rows, key=lambda row: (len(roles := known(row)), len(row.filled) if roles else row is first_full))
    if not known(best) and (typical == 1 or any(map(_NUMBER_OR_DATE.fullmatch, best.values))):
        note = "found no header, so columns go by number and every row is data"
        return Header(names=_distinct([""] * max(len(row.values) for row in rows)), notes=[note])
    position, names = rows.index(best), _distinct(best.values)
    notes = [f"the header is {unit} {best.number}; {unit}s above it are passed over"] if position else []
    below = rows[position + 1 :]
    further = list(takewhile(lambda row: _is_header_too(row, below[2:] or below[1:]), below[:2]))
    notes += [f"{unit} {row.number} is taken as part of the header" for row in further]
    questions = {
        name: wording
        for name, cell in zip(names, further[0].values if further else (), strict=False)
        if len(wording := " ".join(cell.split())) > len(name) and not _describes_column(wording)
    }
    first = [best, *further][-1].number + 1
    return Header(names=names, first=first, roles=known(best), questions=questions, notes=notes)


def _is_header_too(row: Cells, below: list[Cells]) -> bool:
    """Survey tools add rows that give each question or its type. These have words where answers have numbers."""
    if any(_NUMBER_OR_DATE.fullmatch(value) or read_rating(value) for value in row.values):
        return False
    columns = zip(row.values, *(other.values for other in below), strict=False)
    misfits = sum(
        not is_blank(cell) and any(under) and all(map(_NUMBER_OR_DATE.fullmatch, filter(None, under)))
        for cell, *under in columns
    )
    return misfits > 1 or (len(row.values) > 1 and any(map(_describes_column, row.filled)))


def _describes_column(cell: str) -> bool:
    return cell.startswith('{"') or (kinds_of(cell)[:1] == ("response",) and "unknown" not in kinds_of(cell))


def _distinct(cells: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
