"""What every format is read into: numbered rows of named values, none of them interpreted yet."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from aspectstream.files.source import MAX_ROW_LENGTH

TOO_LONG = f"longer than {MAX_ROW_LENGTH:,} characters"


class Row(Struct, frozen=True):
    number: int
    fields: dict[str, Any]


class BadRow(Struct, frozen=True):
    number: int
    cause: str


class Table(Struct, frozen=True):
    kind: str  # as told to the user: "CSV", "JSON Lines"
    unit: str  # what rows are numbered by: "line", "row", "record"
    rows: Callable[[], Iterator[Row | BadRow]]
    header: list[str] | None = None  # None where each row names its own fields, as in JSON
    questions: dict[str, str] = {}  # what a survey asked in a column that it names with a code
    notes: list[str] = []  # what was passed over on the way to the rows

    def good_rows(self) -> Iterator[Row]:
        return (row for row in self.rows() if isinstance(row, Row))
