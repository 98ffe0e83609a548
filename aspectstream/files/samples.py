"""The first values of each column, by which it is recognised."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from aspectstream.errors import CommandError
from aspectstream.files.names import plain_name
from aspectstream.files.options import Role
from aspectstream.files.rows import Table

SAMPLE_ROWS = 1_000
_VALUES = 100
_BLANKS = {"", "-", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}
_NESTING = 5
_NAMES_SHOWN = 30


class Samples:
    def __init__(self, table: Table) -> None:
        self._questions = table.questions
        self.by_row: dict[str, dict[int, Any]] = defaultdict(dict, {name: {} for name in table.header or ()})
        self.is_empty = True
        for position, row in enumerate(islice(table.good_rows(), SAMPLE_ROWS)):
            self.is_empty = False
            for name, value in _leaves(row.fields, "", _NESTING):
                if len(values := self.by_row[name]) < _VALUES and not is_blank(value):
                    values[position] = value[:300] if isinstance(value, str) else value
        self.values = {name: list(values.values()) for name, values in self.by_row.items()}

    def wording(self, name: str) -> str:
        return self._questions.get(name, name)

    def mostly(self, name: str, test: Callable[[Any], object]) -> bool:
        """True also of a column with no values."""
        return 2 * sum(bool(test(value)) for value in self.values[name]) >= len(self.values[name])

    def named(self, file: str, role: Role, wanted: str) -> str:
        """The column that a flag means."""
        in_list = re.match(r"(.*?)\.\d+(\.|$)", wanted)
        if wanted in self.values or (in_list and any(f"{name}.".startswith(f"{in_list[1]}.") for name in self.values)):
            return wanted
        alike = [name for name in self.values if plain_name(wanted) in map(plain_name, (name, self.wording(name)))]
        if len(alike) != 1:
            raise CommandError(f"{file} has no column {wanted!r} for --{role}-column (columns: {self.listed()}).")
        return alike[0]

    def listed(self) -> str:
        shown = [name[:60] for name in self.values]
        return ", ".join(shown[:_NAMES_SHOWN]) + (", ..." if len(shown) > _NAMES_SHOWN else "")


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
