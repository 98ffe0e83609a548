"""How often alerts are false, and how soon a real rise is caught."""

import random
import subprocess
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

import msgspec

from benchmarks.quality.data import Data
from benchmarks.roles import COMMAND, environment
from benchmarks.tables import write_table
from models.event import Event
from models.snapshot import load_starter
from streams.insight.profile import AspectProfile, Profile, profile_of
from streams.insight.rises import RECENT_REVIEWS, find_rises
from streams.insight.summary import Listing, Summary, Tally, summarise

_TRIALS, _BEFORE, _WITHIN = 400, (50, 100, 300), 60
_ONE_ASPECT = Profile("en", "", False, [AspectProfile("a1", "food", False)], {}, {})


def _openings(history: Iterable[str], profile: Profile, others: Tally) -> Iterator[int]:
    """For each alert, the number of reviews after which it opened. A review is its verdicts."""
    latest: deque[Listing] = deque(maxlen=RECENT_REVIEWS)
    tally: Counter[str] = Counter()
    already: set[str] = set()
    for reviews, verdicts in enumerate(filter(None, history), 1):
        latest.appendleft(Listing("", "", verdicts))
        tally.update(verdicts.split())
        rising = {rise.aspect for rise in find_rises("", latest, profile, own=tally, others=others, already=already)}
        yield from [reviews] * len(rising - already)
        already = rising


def _false_alerts(summaries: Sequence[Summary], profile: Profile) -> list[str]:
    dice, times = random.Random(1), [each.when for each in summaries]
    dice.shuffle(times)
    items = defaultdict(list)
    for when, summary in sorted(zip(times, summaries, strict=True), key=lambda pair: (pair[0], dice.random())):
        items[summary.item].append((when[:7], summary.verdicts))
    months = sum(len({month for month, _ in reviews}) for reviews in items.values())
    alerts, everyone = 0, Counter("".join(each.verdicts for each in summaries).split())
    for reviews in items.values():
        history = [verdicts for _, verdicts in reviews]
        alerts += len(list(_openings(history, profile, everyone - Counter("".join(history).split()))))
    return [*(f"{count:,}" for count in (len(summaries), len(items), months, alerts)), f"{100 * alerts / months:.2f}"]


def _planted_rise(before: int, usual: int) -> str:
    """`usual` is the other items' negative share, in percent, or 0 if there are none."""
    dice, delays = random.Random(before), []
    others = {"a1-": 100 * usual, "a1+": 100 * (100 - usual)} if usual else {}
    for _ in range(_TRIALS):
        history = ["a1-" if dice.random() < share else "a1+" for share in [0.15] * before + [0.5] * _WITHIN]
        opened = (reviews - before for reviews in _openings(history, _ONE_ASPECT, others) if reviews > before)
        delays.append(next(opened, _WITHIN + 1))
    return f"{sum(delay <= _WITHIN for delay in delays) / _TRIALS:.1%} ({median(delays):.0f})"


def planted_rises() -> None:
    others = {"other items at 15%": 15, "at 25%": 25, "at 35%": 35, "no other item": 0}
    rows = [[before, *(_planted_rise(before, usual) for usual in others.values())] for before in _BEFORE]
    write_table("dashboard.md", "planted-rise", ["mentions before the rise", *others], rows)


def measure(data: Data) -> None:
    # The command, because it uses every core.
    analyze = [*COMMAND, "analyze", str(data.folder / "corpora" / "restaurants.jsonl.gz"), "--model", "starter"]
    lines = subprocess.run(analyze, env=environment({}), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    summaries = [each for line in lines if (each := summarise(msgspec.json.decode(line, type=Event)))]
    profile = profile_of(load_starter("en"))
    header = ["reviews", "items", "item-months with a review", "false alerts", "per 100 item-months"]
    write_table("dashboard.md", "false-alerts", header, [_false_alerts(summaries, profile)])
    planted_rises()
