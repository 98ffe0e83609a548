"""Finds the aspects on which an item's negative share has really risen."""

from collections.abc import Sequence
from math import log

from msgspec import Struct

RECENT_REVIEWS = 300  # how far back in an item's reviews a rise can begin

WINDOWS = (20, 30, 45, 60)
_FEWEST_EARLIER = 20
_BORROWED = 20
_MOST_LOST_BY_BORROWING = 1.0  # so that an item far better than the rest is still judged by its own past
# An alert opens at the first pair and stays open down to the second, so that a share near the line alerts once.
_OPENS = (6.5, 0.15)  # log-likelihood ratio, rise in the share
_STAYS = (2.0, 0.10)


class Share(Struct, frozen=True):
    mentions: int
    negative: int

    @property
    def rate(self) -> float:
        return self.negative / self.mentions

    def __sub__(self, other: "Share") -> "Share":
        return Share(self.mentions - other.mentions, self.negative - other.negative)


class Split(Struct, frozen=True):
    earlier: Share
    recent: Share
    evidence: float


def find_rise(latest: Sequence[bool], *, own: Share, others: Share, is_open: bool) -> Split | None:
    """Compares an item's last mentions of an aspect with all its earlier ones.

    `latest` says of each, newest first, whether it is negative. `own` and `others` count all the mentions.
    """
    least_evidence, least_rise = _STAYS if is_open else _OPENS
    splits = []
    for size in WINDOWS:
        if size <= min(len(latest), own.mentions - _FEWEST_EARLIER):
            earlier = own - (recent := Share(size, sum(latest[:size])))
            if recent.rate - earlier.rate >= least_rise:
                splits.append(Split(earlier, recent, _evidence(earlier, recent, others)))
    best = max(splits, key=lambda split: split.evidence, default=None)
    return best if best and best.evidence >= least_evidence else None


def _evidence(earlier: Share, recent: Share, others: Share) -> float:
    """A short history is a poor baseline, so it borrows some mentions at the other items' share."""
    borrowed = min(_BORROWED, others.mentions)
    mentions, negative = earlier.mentions + borrowed, earlier.negative + (borrowed and borrowed * others.rate)
    alone = _log_ratio(earlier.mentions, earlier.negative, recent)
    return max(_log_ratio(mentions, negative, recent), alone - _MOST_LOST_BY_BORROWING)


def _log_ratio(mentions: int, negative: float, recent: Share) -> float:
    """Of the likelihoods of a rise from this baseline and of none: half the G statistic."""
    if recent.rate <= negative / mentions:
        return 0
    apart = _log_likelihood(mentions, negative) + _log_likelihood(recent.mentions, recent.negative)
    return apart - _log_likelihood(mentions + recent.mentions, negative + recent.negative)


def _log_likelihood(mentions: int, negative: float) -> float:
    return sum(count * log(count / mentions) for count in (negative, mentions - negative) if count > 0)
