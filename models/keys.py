"""Words and features as 32-bit keys, the same in every process, and tables that look them up."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from models.arrays import Floats, Ints, Keys
from models.compilation import compiled, compiled_part


def key_of(word: str) -> int:
    return crc32(word.encode())


def keys_of(words: Iterable[str]) -> Keys:
    return np.fromiter(map(key_of, words), np.uint32)


@compiled_part
def combine(first: Any, second: Any) -> Any:
    """The key of an ordered pair of keys."""
    mixed = ((np.uint64(first) << np.uint64(32)) | np.uint64(second)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.uint32(mixed >> np.uint64(32))


@compiled
def combine_all(firsts: Keys, seconds: Keys) -> Keys:
    keys = np.empty(len(firsts), np.uint32)
    for i in range(len(keys)):
        keys[i] = combine(firsts[i], seconds[i])
    return keys


class KeyIndex:
    """Finds keys' positions in a fixed array, in constant time each. A key that is absent gets -1."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._buckets = _fill_buckets(keys, np.full(1 << (2 * len(keys)).bit_length(), -1, np.int32))

    def find(self, wanted: Keys) -> Ints:
        return _find(self._keys, self._buckets, np.ascontiguousarray(wanted))


@compiled
def _fill_buckets(keys: Keys, buckets: Ints) -> Ints:
    mask = len(buckets) - 1
    for position in range(len(keys)):
        bucket = keys[position] & mask
        while buckets[bucket] >= 0:
            bucket = (bucket + 1) & mask
        buckets[bucket] = position
    return buckets


@compiled
def _find(keys: Keys, buckets: Ints, wanted: Keys) -> Ints:
    mask = len(buckets) - 1
    positions = np.empty(len(wanted), np.int32)
    for i in range(len(wanted)):
        bucket = wanted[i] & mask
        while buckets[bucket] >= 0 and keys[buckets[bucket]] != wanted[i]:
            bucket = (bucket + 1) & mask
        positions[i] = buckets[bucket]
    return positions


class KeyTable(Struct, frozen=True, dict=True):
    """A row of numbers for each of some keys."""

    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, keys: ArrayLike, values: ArrayLike) -> "KeyTable":
        """Half precision is plenty for weights, and halves a snapshot."""
        return cls(np.asarray(keys, np.uint32), np.asarray(values, np.float16))

    @classmethod
    def empty(cls, columns: int) -> "KeyTable":
        return cls.of([], np.zeros((0, columns)))

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @cached_property
    def rows(self) -> Floats:
        """The values, then a row of zeros, which the position -1 of an absent key selects."""
        return np.concatenate([self.values, np.zeros((1, self.values.shape[1]))]).astype(np.float32)

    def look_up(self, keys: Keys) -> Floats:
        return self.rows.take(self.index.find(keys), axis=0)
