"""Parquet. Values become what JSON would hold."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from aspectstream.errors import CommandError
from aspectstream.files.rows import Row, Table
from aspectstream.files.source import Source

_BATCH_ROWS = 512


def read_parquet(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        try:
            with pq.ParquetFile(source.path, buffer_size=1 << 20, pre_buffer=False) as file:
                batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
                records = (record for batch in batches for record in _in_microseconds(batch).to_pylist())
                for number, record in enumerate(records, 1):
                    yield Row(number, {name: _plain(value) for name, value in record.items()})
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot read {source.name} as Parquet: {error}") from None

    return Table(kind="Parquet", unit="row", rows=rows)


def _in_microseconds(batch: Any) -> Any:
    """pandas writes nanoseconds, which Python's datetime cannot hold."""
    fields = [
        field.with_type(pa.timestamp("us", field.type.tz)) if pa.types.is_timestamp(field.type) else field
        for field in batch.schema
    ]
    return batch.cast(pa.schema(fields), safe=False)


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):  # Older writers store text with no mark that it is text.
        return value.decode(errors="replace")
    if isinstance(value, float) and math.isnan(value):
        return None
    return msgspec.to_builtins(value, str_keys=True, enc_hook=str)
