"""Parquet. Values become what JSON would hold."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from aspectstream.errors import CommandError
from aspectstream.files.rows import InputTable, Row
from aspectstream.files.source import SourceFile, seekable

_BATCH_ROWS = 512
_LONGEST_ID = 32  # bytes
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_parquet(source: SourceFile) -> InputTable:
    def rows() -> Iterator[Row]:
        try:
            with source.binary() as stream, seekable(stream) as whole:
                file = pq.ParquetFile(whole, buffer_size=1 << 20, pre_buffer=False)
                schema = pa.schema(map(_in_microseconds, file.schema_arrow))
                batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
                records = (record for batch in batches for record in batch.cast(schema, safe=False).to_pylist())
                for number, record in enumerate(records, 1):
                    yield Row(number, _plain(record))
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot read {source.name} as Parquet: {error}") from None

    return InputTable("Parquet", "row", rows)


def _in_microseconds(field: Any) -> Any:
    """pandas writes nanoseconds, at any depth, and Python's times cannot hold them."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_in_microseconds, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_in_microseconds(kind.key_field), _in_microseconds(kind.item_field))
    elif hasattr(kind, "value_field"):
        kind = pa.large_list(_in_microseconds(kind.value_field))
    elif getattr(kind, "unit", None) == "ns":
        coarser = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
        kind = pa.timestamp("us", kind.tz) if pa.types.is_timestamp(kind) else coarser
    return field.with_type(kind)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        # Older writers store text with no mark that it is text. Other bytes, such as ids, must stay distinct.
        with suppress(UnicodeDecodeError):
            if not _CONTROL.search(value):
                return value.decode()
        return value.hex() if len(value) <= _LONGEST_ID else value.decode(errors="backslashreplace")
    return None if isinstance(value, float) and math.isnan(value) else msgspec.to_builtins(value, enc_hook=str)
