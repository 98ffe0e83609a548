"""Brokers accept header names that are not UTF-8. aiokafka raises on one, and so could never read past its record."""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatch, _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy


def read_any_header_name() -> None:
    """From now on, in this process, such a name's invalid bytes are read as U+FFFD."""
    fetcher.MemoryRecords = _Batches


class _Batches(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        raw, batch = self._next_slice, super().next_batch()
        # Only batches of records in Kafka's format 2 have headers.
        return _Batch(batch, raw) if isinstance(batch, DefaultRecordBatch) and not batch.is_control_batch else batch


class _Batch:
    """The compiled reader decodes it. Only if that fails does the slow one, in Python."""

    is_control_batch = False

    def __init__(self, compiled: Any, raw: memoryview) -> None:
        self.compiled, self.raw = compiled, raw
        self.validate_crc, self.is_transactional = compiled.validate_crc, compiled.is_transactional
        self.producer_id, self.base_offset = compiled.producer_id, compiled.base_offset
        self.next_offset = compiled.next_offset

    def __iter__(self) -> Iterator[Any]:
        try:
            yield from self.compiled
        except UnicodeDecodeError:
            yield from _LenientBatch(self.raw)  # The fetcher skips the offsets that it has already handed over.


class _LenientBatch(_DefaultRecordBatchPy):  # type: ignore[misc]
    _buffer: bytearray

    def __iter__(self) -> Any:
        super().__iter__()  # Decompresses.
        self._buffer = _LenientBytes(self._buffer)
        return self


class _LenientBytes(bytearray):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _LenientBytes(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
