"""Cells in rows, from CSV or a sheet: where the header is, and what lies under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from msgspec import Struct

from aspectstream.files.names import roles_named
from aspectstream.files.options import ReadOptions
from aspectstream.files.rows import BadRow, Row

HEAD_ROWS = 50
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")


class Cells(Struct, frozen=True):
    number: int
    values: list[str]

    @property
    def filled(self) -> list[str]:
        return [value for value in self.values if value]


class Header(Struct, frozen=True, kw_only=True):
    names: list[str]
    first: int  # the number of the first row that may hold a review
    known: int  # how many roles its names are known for
    names_text: bool
    notes: list[str] = []


def find_header(head: list[Cells], options: ReadOptions, *, unit: str) -> Header:
    """The row that names the most known columns; titles and export details may stand above it."""
    rows = [row for row in head if row.filled]
    if not rows:
        return Header(names=[], first=1, known=0, names_text=False)
    typical = Counter(len(row.filled) for row in rows).most_common(1)[0][0]
    first_full = next(row for row in rows if len(row.filled) >= typical)

    def known(row: Cells) -> int:
        roles = roles_named(row.values, options)
        # A known word or two may also be a title, or values further down.
        in_place = 2 * len(row.filled) >= typical and row.number <= first_full.number
        return len(roles) if in_place or len(roles) > 2 or (len(roles) == 2 and "text" in roles) else 0

    best = max(rows, key=lambda row: (known(row), len(row.filled) if known(row) else row is first_full))
    if not known(best) and (typical == 1 or any(map(_NUMBER_OR_DATE.fullmatch, best.values))):
        names = _distinct([""] * max(len(row.values) for row in rows))
        note = "found no header, so columns go by number and every row is data"
        return Header(names=names, first=1, known=0, names_text=False, notes=[note])
    above = rows.index(best)
    return Header(
        names=_distinct(best.values),
        first=best.number + 1,
        known=known(best),
        names_text="text" in roles_named(best.values, options),
        notes=[f"the header is {unit} {best.number}; {unit}s above it are passed over"] if above else [],
    )


def _distinct(cells: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def rows_under(header: Header, grid: Iterable[Cells | BadRow]) -> Iterator[Row | BadRow]:
    width = len(header.names)
    for row in grid:
        if row.number < header.first:
            continue
        if isinstance(row, BadRow):
            yield row
        elif any(row.values[width:]):
            cause = (
                f"{len(row.values)} cells under a header of {width}; put quotes around text that holds the separator"
            )
            yield BadRow(row.number, cause)
        elif header.known and all(
            value in (name, "") for name, value in zip_longest(header.names, row.values[:width], fillvalue="")
        ):
            if any(row.values):
                yield BadRow(row.number, "the header again")
        elif any(row.values):
            yield Row(row.number, {name: value for name, value in zip(header.names, row.values, strict=False) if value})
