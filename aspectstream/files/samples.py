"""The first values of each column, by which it is recognised."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from aspectstream.files.names import kinds_of
from aspectstream.files.rows import Row, Table

_ROWS, _VALUES, _NESTING = 1_000, 100, 5
_BLANKS = {"", "-", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}


class Column:
    def __init__(self, name: str, wording: str = "") -> None:
        self.name = name
        self.wording = wording or name  # A survey may name a column with a code, and give the question below it.
        self.kinds = set(kinds_of(self.wording))
        self.by_row: dict[int, Any] = {}
        self.values = self.by_row.values()

    def says(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def mostly(self, test: Callable[[Any], object]) -> bool:
        """True also of a column with no values."""
        return 2 * sum(bool(test(value)) for value in self.values) >= len(self.values)


def sample_columns(table: Table) -> dict[str, Column]:
    """Empty if the table has no rows."""
    columns: dict[str, Column] = {}
    for position, row in enumerate(islice((row for row in table.rows() if isinstance(row, Row)), _ROWS)):
        columns = columns or {name: Column(name, wording) for name, wording in table.header.items()}
        for name, value in _leaves(row.fields, "", _NESTING):
            column = columns[name] = columns.get(name) or Column(name)
            if len(column.values) < _VALUES and not is_blank(value):
                column.by_row[position] = value[:300] if isinstance(value, str) else value
    return columns


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) < 9 and value.strip().lower() in _BLANKS)


def _leaves(fields: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Of a list of objects, only the first is looked into."""
    for name, value in fields.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {"0": value[0]}
        if isinstance(value, dict) and depth > 1:
            yield from _leaves(value, f"{prefix}{name}.", depth - 1)
        else:
            yield prefix + name, () if isinstance(value, dict | list) else value
