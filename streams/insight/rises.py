"""Finds the aspects on which an item's negative share has really risen."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import log

from msgspec import Struct

from streams.insight.profile import Profile
from streams.insight.summary import MARKS, Listing, Tally

RECENT_REVIEWS = 300  # how far back in an item's listings a rise can begin

_WINDOWS = (20, 30, 45, 60)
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


class Rise(Struct, frozen=True, kw_only=True):
    item: str  # "" for the reviews that have none
    aspect: str
    since: str | None  # review times of the first and the last recent mention
    until: str | None
    earlier: Share
    recent: Share
    evidence: float


def find_rises(
    item: str,
    latest: Sequence[Listing],
    profile: Profile,
    *,
    own: Tally,
    others: Tally,
    already: Collection[str] = (),
) -> Iterator[Rise]:
    """Compares an item's last mentions of each aspect with all its earlier ones.

    `latest` is newest first, the tallies cover all of its reviews and all other items', and `already` names the open
    alerts' aspects.
    """
    histories = _histories(latest, profile)
    for aspect in profile.shown:
        if len(history := histories.get(aspect, "")) < _WINDOWS[0]:
            continue
        least_evidence, least_rise = _STAYS if aspect in already else _OPENS
        whole, splits = _share(own, aspect, profile), []
        for size in _WINDOWS:
            if size <= min(len(history), whole.mentions - _FEWEST_EARLIER):
                recent = Share(size, history.count(MARKS["negative"], 0, size))
                earlier = Share(whole.mentions - size, whole.negative - recent.negative)
                if recent.rate - earlier.rate >= least_rise:
                    splits.append((_evidence(earlier, recent, _share(others, aspect, profile)), earlier, recent))
        if not splits:
            continue
        evidence, earlier, recent = max(splits, key=lambda split: split[0])
        if evidence >= least_evidence:
            times = [
                listing.when or None
                for listing in latest
                for verdict in listing.verdicts.split()
                if profile.heir(verdict[:-1]) == aspect
            ]
            yield Rise(
                item=item,
                aspect=aspect,
                since=times[recent.mentions - 1],
                until=times[0],
                earlier=earlier,
                recent=recent,
                evidence=round(evidence, 1),
            )


def _share(tally: Tally, aspect: str, profile: Profile) -> Share:
    ids = profile.ancestors(aspect)
    counts = {polarity: sum(tally.get(each + mark, 0) for each in ids) for polarity, mark in MARKS.items()}
    return Share(sum(counts.values()), counts["negative"])


def _histories(latest: Sequence[Listing], profile: Profile) -> dict[str | None, str]:
    """Each aspect's marks, newest first, such as "--+=+"."""
    marks: defaultdict[str | None, str] = defaultdict(str)
    heir = profile.id_map.get
    for verdict in " ".join(listing.verdicts for listing in latest).split():
        marks[heir(aspect := verdict[:-1], aspect)] += verdict[-1]
    return marks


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
