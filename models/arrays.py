"""Array types, and the few operations on runs and rows that every model shares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compilation import compiled, compiled_part
from models.networks.tiles import HEIGHT, WIDTH, float_tile

Keys = NDArray[np.uint32]
Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


class Sparse(NamedTuple):
    """Weighted keys, in runs."""

    bounds: Ints
    keys: Keys
    weights: Floats


def bounds_of(lengths: Sequence[int] | NDArray[np.integer]) -> Ints:
    """Where each of some consecutive runs starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def owners_of(bounds: Ints) -> Ints:
    """For each member of some consecutive runs, the index of its run."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def tokens_of(spans: Ints) -> tuple[Ints, Ints]:
    """The bounds of a run for each span, and the tokens of all the spans."""
    bounds = bounds_of(spans[:, 1] - spans[:, 0])
    return bounds, ((spans[:, 0] - bounds[:-1])[owners_of(bounds)] + np.arange(bounds[-1])).astype(np.int32)


@compiled
def weighted_sums(rows: Floats, bounds: Ints, positions: Ints, weights: Floats) -> Floats:
    """For each run between `bounds`, the weighted sum of the rows at its positions."""
    sums = np.zeros((len(bounds) - 1, rows.shape[1]), np.float32)
    for run in range(len(sums)):
        for i in range(bounds[run], bounds[run + 1]):
            if positions[i] >= 0:
                row, weight, total = rows[positions[i]], weights[i], sums[run]
                for column in range(len(row)):
                    total[column] += weight * np.float32(row[column])
    return sums


def product(left: Floats, right: Floats) -> Floats:
    """A matrix product whose every row, unlike in BLAS, comes out the same whatever the other rows are."""
    result = np.empty((whole(len(left), HEIGHT), whole(right.shape[1], WIDTH)), np.float32)
    left, right = (np.require(each, np.float32, ["C", "W"]) for each in (left, right))
    multiply(left, right, np.zeros((len(right), WIDTH), np.float32), result)
    return np.ascontiguousarray(result[: len(left), : right.shape[1]])


@compiled
def multiply(left: Floats, right: Floats, panel: Floats, result: Floats) -> None:
    """`product` for compiled callers. They give it room for one panel, and for a result of whole tiles."""
    for first in range(0, right.shape[1], WIDTH):
        for inner in range(len(right)):
            source = right[inner, first:]
            if len(source) >= WIDTH:  # a length that is known beforehand is copied at once
                for column in range(WIDTH):
                    panel[inner, column] = source[column]
            else:
                for column in range(len(source)):
                    panel[inner, column] = source[column]
        for row in range(0, len(left), HEIGHT):
            float_tile(row, first, left, panel, result)


@compiled_part
def whole(count: int, size: int) -> int:
    """`count`, rounded up to a multiple of `size`."""
    return -(-count // size) * size


def unit(vectors: np.ndarray) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def softmax(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    raised /= raised.sum(axis=1, keepdims=True)
    return raised
