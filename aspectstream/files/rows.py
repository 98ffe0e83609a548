"""What every format is read into: numbered rows of named values, none of them interpreted yet."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from msgspec import Struct

from aspectstream.display.console import progress

MAX_ROW_LENGTH = 2_000_000  # characters
TOO_LONG = f"longer than {MAX_ROW_LENGTH:,} characters"

Fault = Literal["invalid", "unread value", "no text"]


class Row(Struct, frozen=True):
    number: int
    fields: dict[str, Any]


class BadRow(Struct, frozen=True):
    number: int
    cause: str
    fault: Fault = "invalid"


class InputTable(Struct, frozen=True):
    kind: str  # as told to the user: "CSV", "JSON Lines"
    unit: str  # what rows are numbered by: "line", "row", "record"
    rows: Callable[[], Iterator[Row | BadRow]]
    header: dict[str, str] = {}  # each column's name and wording; empty where rows name their own fields, as in JSON
    notes: list[str] = []  # what is passed over or left unused

    def shown(self, doing: str) -> Iterator[Row | BadRow]:
        """The rows, under a progress bar."""
        with progress(doing, None) as advance:
            for row in self.rows():
                yield row
                advance(1)
