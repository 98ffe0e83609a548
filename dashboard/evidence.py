"""Whether a theme's share really differs between two sets of reviews."""

import numpy as np
from msgspec import Struct
from scipy.special import xlogy


class Rules(Struct, frozen=True):
    """A report carries these, so that it judges as the server does."""

    fewest_reviews: int = 5  # with the theme, on the higher side
    fewest_compared: int = 20  # reviews on the lower side
    least_ratio: float = 1.5
    windows: tuple[int, ...] = (1, 2, 3, 6, 12, 24, 48, 72, 96)  # the latest months
    enough_reviews: int = 1_000
    trend_risk: float = 0.05  # at most, of a false rise in any theme and window
    faded: float = 5.0  # the evidence that a change has since been undone
    concentration_risk: float = 0.01  # at most, of a false finding for a theme
    least_lift: float = 1.25


RULES = Rules()


class ReviewShare(Struct, frozen=True, gc=False):
    reviews: int  # that have the theme
    of: int


def evidence_of_excess(
    hits: np.ndarray,
    size: np.ndarray,
    other_hits: np.ndarray,
    other_size: np.ndarray,
    least_ratio: float = RULES.least_ratio,
) -> np.ndarray:
    """The log-likelihood ratio for the first share's being the higher, or 0 where the difference is too small to tell.

    By chance it reaches x with a probability under exp(-x), however small the counts. So a line at log(tests / risk)
    keeps the chance of any false finding among so many tests under that risk.
    """
    hits, size, other_hits, other_size = (np.asarray(each, np.float64) for each in (hits, size, other_hits, other_size))
    apart = _log_likelihood(hits, size) + _log_likelihood(other_hits, other_size)
    ratio = apart - _log_likelihood(hits + other_hits, size + other_size)
    is_enough = (hits >= RULES.fewest_reviews) & (other_size >= RULES.fewest_compared)
    return np.where(is_enough & (hits * other_size >= least_ratio * other_hits * size), ratio.round(6), 0)


def _log_likelihood(hits: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.asarray(xlogy(hits, hits) + xlogy(size - hits, size - hits) - xlogy(size, size))
