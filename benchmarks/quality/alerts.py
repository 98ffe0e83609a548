"""How often alerts are false, and how soon a real rise is caught."""

import random
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from benchmarks.quality.data import Data
from benchmarks.roles import COMMAND, environment
from benchmarks.tables import write_table
from dashboard.records import read_record
from dashboard.rises import RECENT_REVIEWS, WINDOWS, NegativeShare, find_rise
from dashboard.store import Store

_TRIALS, _BEFORE, _WITHIN = 400, (50, 100, 300), 60


def _openings(history: Iterable[bool | None], others: NegativeShare) -> Iterator[int]:
    """For each alert on one aspect, the number of reviews after which it opened.

    A review is whether it complains of the aspect, or None if it does not mention it.
    """
    mentions: list[tuple[int, bool]] = []
    negative, is_open = 0, False
    for reviews, complains in enumerate(history, 1):
        if complains is not None:
            mentions.append((reviews, complains))
            negative += complains
        latest = [each for place, each in mentions[: -WINDOWS[-1] - 1 : -1] if reviews - place < RECENT_REVIEWS]
        rise = find_rise(latest, own=NegativeShare(len(mentions), negative), others=others, is_open=is_open)
        if rise and not is_open:
            yield reviews
        is_open = rise is not None


def _share(history: Iterable[bool | None]) -> NegativeShare:
    said = [each for each in history if each is not None]
    return NegativeShare(len(said), sum(said))


def _false_alerts(reviews: Sequence[tuple[str, int, dict[int, bool] | None]]) -> list[str]:
    """A review is its item, its month, and whether it complains of each aspect that it mentions."""
    dice, months = random.Random(1), [month for _, month, _ in reviews]
    dice.shuffle(months)
    items, item_months = defaultdict(list), set()
    for month, (item, _, said) in sorted(zip(months, reviews, strict=True), key=lambda pair: (pair[0], dice.random())):
        item_months.add((item, month))
        if said:
            items[item].append(said)
    alerts = 0
    for aspect in {aspect for _, _, said in reviews for aspect in said or ()}:
        histories = [[said.get(aspect) for said in own] for own in items.values()]
        everyone = _share(each for history in histories for each in history)
        alerts += sum(len(list(_openings(history, everyone - _share(history)))) for history in histories)
    counts = (len(reviews), len(items), len(item_months), alerts)
    return [*(f"{count:,}" for count in counts), f"{100 * alerts / len(item_months):.2f}"]


def _planted_rise(before: int, usual: int) -> str:
    """`usual` is the other items' negative share, in percent, or 0 if there are none."""
    dice, delays = random.Random(before), []
    others = NegativeShare(10_000 if usual else 0, 100 * usual)
    for _ in range(_TRIALS):
        history = [dice.random() < share for share in [0.15] * before + [0.5] * _WITHIN]
        opened = (reviews - before for reviews in _openings(history, others) if reviews > before)
        delays.append(next(opened, _WITHIN + 1))
    return f"{sum(delay <= _WITHIN for delay in delays) / _TRIALS:.1%} ({median(delays):.0f})"


def planted_rises() -> None:
    others = {"other items at 15%": 15, "at 25%": 25, "at 35%": 35, "no other item": 0}
    rows = [[before, *(_planted_rise(before, usual) for usual in others.values())] for before in _BEFORE]
    write_table("dashboard.md", "planted-rise", ["mentions before the rise", *others], rows)


def _verdicts(lines: Iterable[bytes]) -> list[tuple[str, int, dict[int, bool] | None]]:
    with Store(None) as store:
        store.add(filter(None, map(read_record, lines)))
        with store.reading() as reading:
            return reading.rows(
                """SELECT item, coalesce(month, 0), said FROM reviews LEFT JOIN (
                    SELECT number, map(list(aspect), list(polarity = -1)) AS said FROM mentions GROUP BY number
                ) USING (number) WHERE model IS NOT NULL ORDER BY number"""
            )


def measure(data: Data) -> None:
    # The command, because it uses every core.
    analyze = [*COMMAND, "analyze", str(data.folder / "corpora" / "restaurants.jsonl.gz"), "--model", "starter"]
    lines = subprocess.run(analyze, env=environment({}), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    header = ["reviews", "items", "item-months with a review", "false alerts", "per 100 item-months"]
    write_table("dashboard.md", "false-alerts", header, [_false_alerts(_verdicts(lines))])
    planted_rises()
