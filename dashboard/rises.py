"""Judges whether an item's negative share on an aspect has really risen."""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from msgspec import Struct

RECENT_REVIEWS = 300  # how far back in an item's reviews a rise can begin

WINDOWS = (20, 30, 45, 60)
_FEWEST_EARLIER = 20
_BORROWED = 20
_MOST_LOST_BY_BORROWING = 1.0  # so that an item far better than the rest is still judged by its own past
# An alert opens at the first pair and stays open down to the second, so that a share near the line alerts once.
_OPENS = (6.5, 0.15)  # log-likelihood ratio, rise in the share
_STAYS = (2.0, 0.10)


class NegativeShare(Struct, frozen=True):
    mentions: int
    negative: int

    @property
    def rate(self) -> float:
        return self.negative / self.mentions

    def __add__(self, other: "NegativeShare") -> "NegativeShare":
        return NegativeShare(self.mentions + other.mentions, self.negative + other.negative)

    def __sub__(self, other: "NegativeShare") -> "NegativeShare":
        return NegativeShare(self.mentions - other.mentions, self.negative - other.negative)


NO_MENTIONS = NegativeShare(0, 0)


class LanguageMix(NamedTuple):
    """The arguments of `find_rise`, by language."""

    latest: Sequence[str]
    own: Mapping[str, NegativeShare]
    others: Mapping[str, NegativeShare]


class Split(Struct, frozen=True):
    earlier: NegativeShare
    recent: NegativeShare
    evidence: float


def find_rise(
    latest: Sequence[bool], *, own: NegativeShare, others: NegativeShare, is_open: bool, mix: LanguageMix | None = None
) -> Split | None:
    """Compares an item's last mentions of an aspect with all its earlier ones.

    `latest` says of each, newest first, whether it is negative. `own` and `others` count all the mentions.
    """
    least_evidence, least_rise = _STAYS if is_open else _OPENS
    splits = []
    for size in WINDOWS:
        if size <= min(len(latest), own.mentions - _FEWEST_EARLIER):
            earlier = own - (recent := NegativeShare(size, sum(latest[:size])))
            if recent.rate - earlier.rate >= least_rise:
                evidence = _evidence(earlier, recent, others)
                if mix and len(mix.own) > 1:
                    evidence = min(evidence, _evidence_within_languages(latest[:size], mix))
                splits.append(Split(earlier, recent, evidence))
    best = max(splits, key=lambda split: split.evidence, default=None)
    return best if best and best.evidence >= least_evidence else None


def _evidence(earlier: NegativeShare, recent: NegativeShare, others: NegativeShare) -> float:
    """A short history is a poor baseline, so it borrows some mentions at the other items' share."""
    borrowed = min(_BORROWED, others.mentions)
    mentions, negative = earlier.mentions + borrowed, earlier.negative + (borrowed and borrowed * others.rate)
    alone = _log_ratio(earlier.mentions, earlier.negative, recent)
    return max(_log_ratio(mentions, negative, recent), alone - _MOST_LOST_BY_BORROWING)


def _evidence_within_languages(complaints: Sequence[bool], mix: LanguageMix) -> float:
    """Half of Cochran's statistic, which is on the scale of `_evidence`.

    Languages differ in how often they complain, and in how the model reads them. More reviews in a harsh one are no
    rise, so each is compared with its own past. The other items fill that up if it is short.
    """
    excess = variance = 0.0
    for lang, own in mix.own.items():
        said = [complains for complains, each in zip(complaints, mix.latest, strict=False) if each == lang]
        earlier, others = own - (recent := NegativeShare(len(said), sum(said))), mix.others[lang]
        borrowed = min(max(0, _BORROWED - earlier.mentions), others.mentions)
        if said and (before := earlier.mentions + borrowed):
            size = before + recent.mentions
            rate = (own.negative + (borrowed and borrowed * others.rate)) / size
            excess += recent.negative - recent.mentions * rate
            variance += rate * (1 - rate) * recent.mentions * before / size
    return excess**2 / variance / 2 if excess > 0 and variance > 0 else 0.0


def _log_ratio(mentions: int, negative: float, recent: NegativeShare) -> float:
    """Of the likelihoods of a rise from this baseline and of none: half the G statistic."""
    if recent.rate <= negative / mentions:
        return 0
    apart = _log_likelihood(mentions, negative) + _log_likelihood(recent.mentions, recent.negative)
    return apart - _log_likelihood(mentions + recent.mentions, negative + recent.negative)


def _log_likelihood(mentions: int, negative: float) -> float:
    return sum(count * log(count / mentions) for count in (negative, mentions - negative) if count > 0)
