"""The measures themselves, on plain lists."""

from collections.abc import Hashable, Sequence, Set

import numpy as np
from msgspec import Struct
from sklearn.metrics import f1_score

from models.sentiment.polarity import POLARITIES

_RESAMPLES = 2_000
_CONFIDENCE_BINS = 10


class PolarityScores(Struct, frozen=True):
    opinions: int
    accuracy: float
    interval: tuple[float, float]  # 95%, by resampling reviews
    f1: dict[str, float]
    calibration_error: float  # the mean gap between confidence and accuracy, over ten bins


class SpanScores(Struct, frozen=True):
    precision: float
    recall: float
    f1: float


class RankingScores(Struct, frozen=True):
    adjectives: int
    tau: float
    distance: float


def polarity_scores(
    gold: Sequence[str], predicted: Sequence[str], confidences: Sequence[float], reviews: Sequence[int]
) -> PolarityScores:
    right = np.array(gold) == np.array(predicted)
    _, groups = np.unique(reviews, return_inverse=True)
    hits, sizes = np.bincount(groups, right), np.bincount(groups)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    low, high = np.quantile([hits[draw].sum() / sizes[draw].sum() for draw in draws], [0.025, 0.975]).tolist()
    f1 = f1_score(gold, predicted, labels=POLARITIES, average=None, zero_division=0)
    gaps = np.bincount((np.array(confidences) * _CONFIDENCE_BINS * 0.9999).astype(int), right - np.array(confidences))
    return PolarityScores(
        len(right),
        float(right.mean()),
        (low, high),
        dict(zip(POLARITIES, f1.tolist(), strict=True)),
        float(np.abs(gaps).sum() / len(right)),
    )


def span_scores(gold: Set[Hashable], predicted: Set[Hashable]) -> SpanScores:
    shared = len(gold & predicted)
    return SpanScores(shared / max(len(predicted), 1), shared / len(gold), 2 * shared / (len(gold) + len(predicted)))


def ranking_scores(gold: Sequence[float], predicted: Sequence[float]) -> RankingScores:
    """Kendall's tau and distance over the pairs that the gold orders. A tie of ours is half a disagreement."""
    levels, scores = np.array(gold), np.array(predicted)
    pairs = balance = 0
    for level in np.unique(levels):
        lower, here = np.sort(scores[levels < level]), scores[levels == level]
        pairs += len(lower) * len(here)
        balance += int(
            np.sum(np.searchsorted(lower, here, "left") + np.searchsorted(lower, here, "right") - len(lower))
        )
    tau = balance / max(pairs, 1)
    return RankingScores(len(levels), tau, (1 - tau) / 2)
