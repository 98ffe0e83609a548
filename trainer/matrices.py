"""Matrices of counts, and of weighted keys for scikit-learn."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from models.arrays import Floats, Ints, Keys


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    table: np.ndarray = coo_array((np.ones(len(rows)), (rows, columns)), shape=shape).toarray()
    return table


def common_keys(keys: Keys, least: int) -> Keys:
    distinct, counts = np.unique(keys, return_counts=True)
    common: Keys = distinct[counts >= least]
    return common


def design_matrix(bounds: Ints, columns: Ints, weights: Floats, width: int) -> csr_array:
    """A row for each run. Entries in column -1 are left out."""
    kept = columns >= 0
    starts = np.concatenate([[0], np.cumsum(kept)])[bounds].astype(np.int32)
    matrix = csr_array((weights[kept], columns[kept].astype(np.int32), starts), shape=(len(bounds) - 1, width))
    matrix.sum_duplicates()
    return matrix
