"""One consistent state of the file, to read or to change with SQL."""

import re
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import duckdb
import msgspec
import numpy as np
import pyarrow as pa

_PARAMETER = re.compile(r"\$(\w+)")


class Transaction:
    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self._cursor, self._is_cancelled = cursor, False

    def sql(self, query: str, /, **parameters: Any) -> duckdb.DuckDBPyConnection:
        """An Arrow table among the parameters is a table of that name. Others are `$name`, and may go unused."""
        return self._cursor.execute(query, self._bind(query, parameters))

    def table(self, query: str, /, **parameters: Any) -> pa.Table:
        return self._cursor.sql(query, params=self._bind(query, parameters)).to_arrow_table()

    def _bind(self, query: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
        if self._is_cancelled:
            raise duckdb.InterruptException("the dashboard's file is being closed")
        for name, value in parameters.items():
            if isinstance(value, pa.Table):
                self._cursor.register(name, value)
        return {name: parameters[name] for name in _PARAMETER.findall(query)}

    def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        return self.sql(query, **parameters).fetchall()

    def values(self, query: str, /, **parameters: Any) -> list[Any]:
        return [value for (value,) in self.rows(query, **parameters)]

    def value(self, query: str, /, **parameters: Any) -> Any:
        """The first, or None."""
        return next(iter(self.values(query, **parameters)), None)

    def note(self, name: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM notes WHERE name = $name", name=name)
        return default if stored is None else msgspec.json.decode(stored)

    def notes(self) -> dict[str, Any]:
        """All of them, in the time that one takes."""
        return {name: msgspec.json.decode(value) for name, value in self.rows("FROM notes")}

    def set_note(self, name: str, value: object) -> None:
        fields = {"name": name, "value": to_json(value)}
        if not self.value("UPDATE notes SET value = $value WHERE name = $name", **fields):
            self.sql("INSERT INTO notes VALUES ($name, $value)", **fields)

    def count_change(self) -> None:
        """Tells the page, which watches this count, to ask again."""
        self.set_note("changes", self.note("changes", 0) + 1)

    def insert(self, table: str, rows: Sequence[Sequence[object]], *, computed: str = "") -> None:
        """In one piece, through Arrow. `computed` is SQL for the table's last columns, where the rows lack those."""
        if rows:
            fields = list(self.table(f"FROM {table} LIMIT 0").schema)[: len(rows[0])]
            columns = [list(map(itemgetter(place), rows)) for place in range(len(fields))]
            batch = pa.table(columns, schema=pa.schema(fields))
            self.sql(f"INSERT INTO {table} SELECT *, {computed} FROM batch", batch=batch)

    def mask(self, query: str, /, **parameters: Any) -> np.ndarray:
        """A flag for each review's number: whether the query gives it."""
        flags = np.zeros(self.note("numbers", 0) + 1, np.bool_)
        for chunk in self.table(query, **parameters)[0].chunks:
            flags[chunk.to_numpy()] = True
        return flags

    def cancel(self) -> None:
        """From any thread."""
        self._is_cancelled = True
        self._cursor.interrupt()


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def hashed(text: str) -> str:
    """SQL for a hash that is the same in every release of DuckDB."""
    return f"md5_number_lower({text})"


def among(numbers: Sequence[int]) -> str:
    """A condition on `number`. DuckDB skips blocks and uses an index only for numbers that are written out."""
    return f"number IN ({', '.join(f'{number:d}' for number in numbers)})" if numbers else "false"


def as_bits(mask: np.ndarray) -> bytes:
    return np.packbits(mask).tobytes()


def in_bits(parameter: str) -> str:
    """A condition on `number`, for a parameter from `as_bits`. Testing a bit is quicker than a join."""
    return f"get_bit({parameter}::BIT, number) = 1"


def strings(values: Sequence[str]) -> pa.Table:
    return pa.table({"string": pa.array(values, pa.string())})
