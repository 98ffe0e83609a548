"""Finds the aspects on which an item's negative share has really risen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import log

from msgspec import Struct

from streams.insight.profile import Profile
from streams.insight.summary import MARKS, Listing, Tally

RECENT_REVIEWS = 300  # how far back in an item's listings a rise can begin

_WINDOWS = (20, 30, 45, 60)
_FEWEST_EARLIER = 20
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
    item: str, latest: Sequence[Listing], tally: Tally, profile: Profile, *, already: Collection[str] = ()
) -> Iterator[Rise]:
    """Compares an item's last mentions of each aspect with all its earlier ones.

    `latest` is newest first, `tally` covers all of the item's reviews, and `already` names the open alerts' aspects.
    """
    mentions: Counter[str | None] = Counter()
    negative: Counter[str | None] = Counter()
    for name, count in tally.items():
        if name[-1] in MARKS.values():
            mentions[aspect := profile.heir(name[:-1])] += count
            negative[aspect] += count * (name[-1] == MARKS["negative"])
    histories = _histories(latest, profile)
    for aspect in filter(histories.__contains__, profile.shown):
        history = histories[aspect]
        least_evidence, least_rise = _STAYS if aspect in already else _OPENS
        splits = []
        for size in _WINDOWS:
            if size <= min(len(history), mentions[aspect] - _FEWEST_EARLIER):
                recent = Share(size, history.count(MARKS["negative"], 0, size))
                earlier = Share(mentions[aspect] - size, negative[aspect] - recent.negative)
                if recent.rate - earlier.rate >= least_rise:
                    splits.append((_evidence(earlier, recent), earlier, recent))
        if splits:
            evidence, earlier, recent = max(splits, key=lambda split: split[0])
            if evidence >= least_evidence:
                times = [
                    listing.when
                    for listing in latest
                    for verdict in listing.verdicts.split()
                    if profile.heir(verdict[:-1]) == aspect
                ]
                yield Rise(
                    item=item,
                    aspect=aspect,
                    since=times[recent.mentions - 1] or None,
                    until=times[0] or None,
                    earlier=earlier,
                    recent=recent,
                    evidence=round(evidence, 1),
                )


def _histories(latest: Sequence[Listing], profile: Profile) -> dict[str | None, str]:
    """Each aspect's marks, newest first, such as "--+=+"."""
    marks: defaultdict[str | None, str] = defaultdict(str)
    heir = profile.id_map.get
    for verdict in " ".join(listing.verdicts for listing in latest).split():
        marks[heir(aspect := verdict[:-1], aspect)] += verdict[-1]
    return marks


def _evidence(earlier: Share, recent: Share) -> float:
    """The log-likelihood ratio of two shares against one: half the G statistic."""
    pooled = Share(earlier.mentions + recent.mentions, earlier.negative + recent.negative)
    return _log_likelihood(earlier) + _log_likelihood(recent) - _log_likelihood(pooled)


def _log_likelihood(share: Share) -> float:
    counts = (share.negative, share.mentions - share.negative)
    return sum(count * log(count / share.mentions) for count in counts if count)
