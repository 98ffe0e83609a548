"""Finds the themes whose share of reviews has really risen or fallen in the latest months."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

import numpy as np
from msgspec import Struct

from dashboard.evidence import RULES, ReviewShare, evidence_of_excess

_YEAR = 12


class Trend(Struct, frozen=True, kw_only=True, gc=False):
    direction: Literal["rising", "falling"]
    since: str  # the first recent month
    months: int  # that are recent
    earlier_since: str
    recent: ReviewShare
    earlier: ReviewShare
    evidence: float

    @property
    def growth(self) -> float:
        """The factor a month. One more review is expected, so that a handful does not come before a wave."""
        expected = 1 + self.recent.of * (self.earlier.reviews + 0.5) / self.earlier.of
        return float((self.recent.reviews / expected) ** (1 / self.months))


def find_trends(months: Sequence[str], reviews: np.ndarray, hits: np.ndarray, read: np.ndarray) -> list[Trend | None]:
    """One for each theme. `hits` and `read` have a row for each of the months, which follow one another.

    They count the reviews that have a theme, and those that a model which could find it has read.
    """
    trends: list[Trend | None] = [None] * hits.shape[1]
    if not (windows := list(_windows(reviews))) or not hits.any():
        return trends
    # Half of the risk is shared equally and half by size, or hundreds of small themes would hide a large one's drift.
    sizes = hits.sum(axis=0)
    line = np.log(len(windows) / RULES.trend_risk / ((1 / np.count_nonzero(sizes) + sizes / sizes.sum()) / 2))

    @cache
    def between(first: int, end: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        return hits[first:end].sum(axis=0), read[first:end].sum(axis=0)

    def excess(one: tuple[np.ndarray, np.ndarray], other: tuple[np.ndarray, np.ndarray], sign: int) -> np.ndarray:
        return evidence_of_excess(*one, *other) if sign > 0 else evidence_of_excess(*other, *one)

    for sign in (-1, 1):  # a rise replaces a fall
        best = line
        for first, start in windows:
            recent, earlier = between(start), between(first, start)
            evidence, has_faded = excess(recent, earlier, sign), np.zeros(len(trends), np.bool_)
            for turn in (later for _, later in windows if later > start):
                is_back = excess(latest := between(turn), earlier, sign) < RULES.faded
                has_faded |= is_back & (excess(between(start, turn), latest, sign) >= RULES.faded)
            is_best = (evidence > best) & ~has_faded
            best = np.where(is_best, evidence, best)
            for theme in np.flatnonzero(is_best):
                trends[theme] = Trend(
                    direction="rising" if sign > 0 else "falling",
                    since=months[start],
                    months=len(months) - start,
                    earlier_since=months[first],
                    recent=ReviewShare(*(int(each[theme]) for each in recent)),
                    earlier=ReviewShare(*(int(each[theme]) for each in earlier)),
                    evidence=round(float(evidence[theme]), 1),
                )
    return trends


def _windows(reviews: np.ndarray) -> Iterator[tuple[int, int]]:
    """The places of the first earlier month and the first recent one. Where reviews are few, both reach further."""
    for size in RULES.windows:
        if (start := len(reviews) - size) <= 0:
            return
        first, recent = max(0, start - max(size, _YEAR)), reviews[start:].sum()
        while first and reviews[first:start].sum() < max(recent, RULES.enough_reviews):
            first -= 1
        yield first, start
        if size >= _YEAR and recent >= RULES.enough_reviews:
            return
