"""How often alerts are false, and how soon a real rise is caught.

    aspectstream analyze reviews.jsonl --model starter --out events.jsonl
    python -m benchmarks.alerts events.jsonl

An item is checked after every one of its reviews, which is the most that a worker ever does.
"""

import random
import statistics
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from models.event import Event
from streams.insight.profile import AspectProfile, Profile
from streams.insight.rises import RECENT_REVIEWS, find_rises
from streams.insight.summary import OVERALL, Listing, summarise

TRIALS = 400


def openings(history: Iterable[str], profile: Profile) -> Iterator[int]:
    """For each alert, the number of reviews after which it opened. A review is its verdicts."""
    latest: deque[Listing] = deque(maxlen=RECENT_REVIEWS)
    tally: Counter[str] = Counter()
    already: set[str] = set()
    for reviews, verdicts in enumerate(history, 1):
        latest.appendleft(Listing("", "", verdicts))
        tally.update(verdicts.split())
        rising = {rise.aspect for rise in find_rises("item", latest, tally, profile, already=already)}
        yield from [reviews] * len(rising - already)
        already = rising


def profile_with(aspects: Iterable[str]) -> Profile:
    return Profile("en", "", False, [AspectProfile(each, each, False) for each in aspects if each != OVERALL], {}, {})


def false_alerts(path: Path, chance: random.Random) -> None:
    with path.open("rb") as lines:
        summaries = [each for line in lines if (each := summarise(msgspec.json.decode(line, type=Event)))]
    profile = profile_with({mention.aspect for each in summaries for mention in each.mentions})
    times = [each.when for each in summaries]
    chance.shuffle(times)
    items = defaultdict(list)
    for when, summary in sorted(zip(times, summaries, strict=True), key=lambda pair: (pair[0], chance.random())):
        items[summary.item].append((when[:7], summary.verdicts))
    months = sum(len({month for month, _ in reviews}) for reviews in items.values())
    alerts = sum(1 for reviews in items.values() for _ in openings((each for _, each in reviews), profile))
    print(f"{len(summaries):,} reviews of {len(items):,} items, dates shuffled: {alerts} alerts in {months:,}", end=" ")
    print(f"item-months with a review, {100 * alerts / months:.2f} per 100")


def planted_rise(before: int, chance: random.Random) -> None:
    delays = []
    for _ in range(TRIALS):
        history = ["a1-" if chance.random() < share else "a1+" for share in [0.15] * before + [0.5] * 60]
        opened = (reviews - before for reviews in openings(history, profile_with(["a1"])) if reviews > before)
        delays.append(next(opened, 1_000))
    caught = sum(delay <= 60 for delay in delays) / TRIALS
    print(f"15% to 50% after {before} mentions: {caught:.1%} within 60, median {statistics.median(delays):.0f}")


if __name__ == "__main__":
    false_alerts(Path(sys.argv[1]), random.Random(1))
    for mentions in (50, 100, 300):
        planted_rise(mentions, random.Random(mentions))
