"""How fast the dashboard answers and a report is built, from a small store and from one ten times as large."""

import asyncio
import gc
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from msgspec.structs import replace

from aspectstream.local.valkey import local_valkey
from benchmarks.speed.reviews import unseen_reviews
from benchmarks.tables import write_table
from models.analyzer import Analyzer
from models.event import Event, Revision
from models.review import Review
from models.snapshot import load_starter
from streams.insight.alerts import check_items
from streams.insight.keys import InsightKeys
from streams.insight.live import Insight
from streams.insight.profile import Profile, profile_of
from streams.insight.queries import Queries
from streams.insight.report import Report
from streams.settings import Settings
from streams.state.ledger import Change, Ledger
from streams.state.store import Keys, connect_async

SIZES = (50_000, 500_000)
_DISTINCT, _REVIEWS_AN_ITEM, _BATCH, _REPEATS = 2_000, 250, 250, 9
_REQUESTS = {
    "`/`": "/",
    "aspects": "/api/aspects",
    "words": "/api/words?aspect={food}",
    "months, of all items": "/api/months",
    "months, of one item": "/api/months?item=item-7",
    "items, all time": "/api/items?aspect={food}",
    "items, a calendar year": "/api/items?aspect={food}&from=2020-01&to=2020-12",
    "items, 12 months across two years": "/api/items?aspect={food}&from=2024-02&to=2025-01",
    "items, the worst period: 8 years and 22 odd months": "/api/items?aspect={food}&from=2016-02&to=2025-11",
    "100 quotes": "/api/quotes?aspect={food}&polarity=negative&limit=100",
    "quotes of one item": "/api/quotes?aspect={food}&polarity=negative&item=item-7",
    "quotes of a kind that hardly any review has": "/api/quotes?aspect={battery}&polarity=neutral&limit=100",
    "alerts": "/api/alerts",
}


def _repeated(events: Sequence[Event]) -> Iterator[Event]:
    """Under new ids, item after item, evenly over ten years, which makes every table dense.

    One item in twenty has all its complaints in the last year, so that there are alerts.
    """
    dice = random.Random(1)
    for number, event in enumerate(cycle(events)):
        item = number // _REVIEWS_AN_ITEM
        is_late = item % 20 == 0 and any(opinion.polarity == "negative" for opinion in event.opinions)
        day = f"{2025 if is_late else dice.randint(2016, 2025)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
        yield replace(event, id=f"r-{number}", item=f"item-{item}", time=day)


def _batches(events: Sequence[Event], start: int, stop: int) -> Iterator[list[Event]]:
    repeated = islice(_repeated(events), start, stop)
    while batch := list(islice(repeated, _BATCH)):
        yield batch


def _report_figures(events: Sequence[Event], size: int) -> list[str]:
    """The CPU seconds that the report adds to `analyze`, and its megabytes."""
    starter, seconds = load_starter("en"), 0.0
    with Report() as report:
        for lines in map(msgspec.json.Encoder().encode_lines, _batches(events, 0, size)):
            start = time.process_time()
            report.add(lines)
            seconds += time.process_time() - start
        start = time.process_time()
        html = report.render([starter], title="benchmark")
        return [f"{seconds + time.process_time() - start:.1f}", f"{len(html.encode()) / 1e6:.1f}"]


def _change(event: Event) -> Change:
    review = Review(id=event.id, text=event.text, item=event.item, rating=event.rating, time=event.time)
    revision = Revision(time.time_ns() // 10**6, 0, 0)
    return Change.of_review(review, revision, lang="en", counts={}, parsed=b"-", event=event)


async def _timed(redis: Any, work: Callable[[], Awaitable[object]]) -> tuple[float, float]:
    """In milliseconds: the median run, and the longest that a task standing in for the agent waited for Redis."""
    runs: list[float] = []
    waits = []

    async def stand_in() -> None:
        while len(runs) < _REPEATS:
            start = time.perf_counter()
            await redis.ping()
            await asyncio.sleep(0.001)
            waits.append(time.perf_counter() - start - 0.001)

    agent = asyncio.create_task(stand_in())
    for _ in range(_REPEATS):
        start = time.perf_counter()
        await work()
        runs.append(time.perf_counter() - start)
    await agent
    return 1e3 * median(runs), 1e3 * max(waits)


async def _timings(settings: Settings, redis: Any, profile: Profile) -> dict[str, tuple[str, str, float]]:
    """By row: the median milliseconds, the kilobytes of the answer, and the stand-in's longest wait."""
    queries = Queries(redis, InsightKeys(Keys(settings.redis_prefix), "en"), profile)
    turn = partial(check_items, queries, lambda _: asyncio.sleep(0))
    taken, wait = await _timed(redis, turn)
    last_row = {"not a request: a turn of alert checks": (f"{taken:.0f}", "", wait)}
    while await redis.exists(queries.keys.unchecked):
        await turn()

    analysis: Any = SimpleNamespace(versions={"en": profile.version}, profile=lambda _: asyncio.sleep(0, profile))
    app, rows = web.Application(), {}
    app.add_routes(Insight(settings, redis, None, analysis).routes())
    async with TestClient(TestServer(app), raise_for_status=True) as client:

        async def fetch(path: str) -> bytes:
            return await (await client.get(path)).read()

        for title, pattern in _REQUESTS.items():
            path = pattern.format_map({aspect.name: aspect.id for aspect in profile.aspects})
            size = len(await fetch(path))
            taken, wait = await _timed(redis, partial(fetch, path))
            rows[title] = (f"{taken:.1f}", f"{size / 1e3:.1f}", wait)
    return rows | last_row


async def _measure(events: Sequence[Event], settings: Settings, profile: Profile) -> None:
    timings, reports = [], []
    async with connect_async(settings) as redis:
        await redis.config_set("appendonly", "no")
        ledger = Ledger(redis, Keys(settings.redis_prefix), corpus_reviews=1)
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            # The report is built on the other core while the store fills, and is done before any request is timed.
            with ProcessPoolExecutor(1, get_context("spawn")) as other:
                report = other.submit(_report_figures, events, size)
                for batch in _batches(events, start, size):
                    await ledger.apply(list(map(_change, batch)))
                reports.append([f"{size:,}", *report.result()])
            timings.append(await _timings(settings, redis, profile))
    small, large = timings
    rows = [[title, *small[title][:2], *large[title][:2], f"{large[title][2]:.0f}"] for title in large]
    header = [column for size in SIZES for column in (f"{size:,} reviews: ms", "kB")]
    write_table("dashboard.md", "endpoints", ["", *header, "longest wait, ms"], rows)
    write_table("dashboard.md", "report", ["reviews", "CPU seconds to build the report", "MB"], reports)


def measure(corpora: Path, scratch: Path) -> None:
    starter = load_starter("en")
    analyses = Analyzer([starter]).analyze(unseen_reviews(corpora, _DISTINCT))
    # A worker holds neither the events nor the parser: collecting them would show as pauses.
    gc.freeze()
    with local_valkey(scratch) as url:
        asyncio.run(_measure([each.event for each in analyses], Settings(redis=url), profile_of(starter)))
