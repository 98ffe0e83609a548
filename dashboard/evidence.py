"""Whether a theme's share really differs between two sets of reviews."""

import numpy as np
from msgspec import Struct
from scipy.special import xlogy

FEWEST_REVIEWS, FEWEST_COMPARED = 5, 20  # with the theme, on the higher side; and in all, on the lower
LEAST_RATIO = 1.5


class ReviewShare(Struct, frozen=True, gc=False):
    reviews: int  # that have the theme
    of: int


def evidence_of_excess(
    hits: np.ndarray, size: np.ndarray, other_hits: np.ndarray, other_size: np.ndarray, least_ratio: float = LEAST_RATIO
) -> np.ndarray:
    """The log-likelihood ratio for the first share's being the higher, or 0 where the difference is too small to tell.

    By chance it reaches x with a probability under exp(-x), however small the counts. So a line at log(tests / risk)
    keeps the chance of any false finding among so many tests under that risk.
    """
    hits, size, other_hits, other_size = (np.asarray(each, np.float64) for each in (hits, size, other_hits, other_size))
    apart = _log_likelihood(hits, size) + _log_likelihood(other_hits, other_size)
    ratio = apart - _log_likelihood(hits + other_hits, size + other_size)
    is_enough = (hits >= FEWEST_REVIEWS) & (other_size >= FEWEST_COMPARED)
    return np.where(is_enough & (hits * other_size >= least_ratio * other_hits * size), ratio.round(6), 0)


def _log_likelihood(hits: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.asarray(xlogy(hits, hits) + xlogy(size - hits, size - hits) - xlogy(size, size))
