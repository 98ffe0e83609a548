"""Array types, and the few operations on runs and rows that every model shares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compilation import compiled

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
                for column in range(rows.shape[1]):
                    sums[run, column] += weights[i] * rows[positions[i], column]
    return sums


@compiled
def product(left: Floats, right: Floats) -> Floats:
    """A matrix product whose every row, unlike in BLAS, comes out the same whatever the other rows are."""
    result = np.zeros((len(left), right.shape[1]), np.float32)
    whole = len(right) // 4 * 4
    # Rows go in groups that share what is in the cache, and four terms at a time, which saves most loads and stores.
    for first in range(0, len(left), 16):
        for inner in range(0, whole, 4):
            for row in range(first, min(first + 16, len(left))):
                a, b, c, d = left[row, inner], left[row, inner + 1], left[row, inner + 2], left[row, inner + 3]
                for column in range(right.shape[1]):
                    total = result[row, column] + a * right[inner, column] + b * right[inner + 1, column]
                    result[row, column] = total + c * right[inner + 2, column] + d * right[inner + 3, column]
    for row in range(len(left)):
        for inner in range(whole, len(right)):
            for column in range(right.shape[1]):
                result[row, column] += left[row, inner] * right[inner, column]
    return result


def unit(vectors: np.ndarray) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def softmax(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    raised /= raised.sum(axis=1, keepdims=True)
    return raised
