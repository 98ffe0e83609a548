"""Keeps what has been read out of memory, so that it can be gone through again without being parsed again."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

import zstandard

Item = TypeVar("Item")

_BATCH = 128


class Spool(Generic[Item]):
    def __init__(self, items: Iterable[Item]) -> None:
        # The file has no name, so nobody else can write to what is unpickled, and a crash leaves no text behind.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._batches: list[tuple[int, int]] = []
        source = iter(items)
        while batch := list(islice(source, _BATCH)):
            packed = zstandard.compress(pickle.dumps(batch), -1)
            self._batches.append((len(packed), self._file.tell()))
            self._file.write(packed)
        self._file.flush()

    def __iter__(self) -> Iterator[Item]:
        for size, offset in self._batches:
            yield from pickle.loads(zstandard.decompress(os.pread(self._file.fileno(), size, offset)))
