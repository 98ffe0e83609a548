"""What the dashboard adds to each review, and how fast its endpoints answer at 2,000 items and 500,000 reviews.

    aspectstream analyze reviews.jsonl --model starter --out events.jsonl
    python -m benchmarks.dashboard events.jsonl

The events are repeated under new ids, evenly over the items and over ten years, which makes every table dense.
"""

import asyncio
import gc
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from aspectstream.local.valkey import local_valkey
from models.event import Event, Revision
from models.review import Review
from models.snapshot import load_starter
from streams.insight.alerts import check_items
from streams.insight.keys import InsightKeys
from streams.insight.live import Insight
from streams.insight.profile import profile_of
from streams.insight.queries import Queries
from streams.settings import Settings
from streams.state.ledger import Change, Ledger
from streams.state.store import Keys, connect_async

REVIEWS, ITEMS, BATCH, REPEATS = 500_000, 2_000, 256, 9
PROFILE = profile_of(load_starter("en"))
RARE = PROFILE.aspects[-5].id
QUESTIONS = [
    "aspects",
    "words?aspect=a1",
    "months",
    "months?item=item-7",
    "items?aspect=a1",
    "items?aspect=a1&from=2020-01&to=2020-12",
    "items?aspect=a1&from=2025-07",
    "items?aspect=a1&from=2024-02&to=2025-01",
    "items?aspect=a1&from=2016-02&to=2025-11",
    "quotes?aspect=a1&polarity=negative&limit=100",
    "quotes?aspect=a1&polarity=negative&item=item-7",
    f"quotes?aspect={RARE}&polarity=neutral&limit=100",
    "alerts",
]


async def load(redis: Any, keys: Keys, events: Iterable[Event], *, summarised: bool) -> tuple[float, float, int]:
    """The CPU seconds of this process and of Redis, and Redis's growth in bytes."""
    ledger, source, own = Ledger(redis, keys, corpus_reviews=1), iter(events), 0.0
    before = await redis.info()
    while batch := list(islice(source, BATCH)):
        start, revision = time.process_time(), Revision(time.time_ns() // 10**6, 0, 0)
        reviews = [Review(id=x.id, text=x.text, item=x.item, rating=x.rating, time=x.time) for x in batch]
        await ledger.apply(
            [
                Change.of_review(review, revision, lang="en", counts={}, parsed=b"-", event=x if summarised else None)
                for review, x in zip(reviews, batch, strict=True)
            ]
        )
        own += time.process_time() - start
    after = await redis.info()
    return own, *(after[name] - before[name] for name in ("used_cpu_user", "used_memory"))


async def costs(redis: Any, events: list[Event]) -> None:
    without = await load(redis, Keys("costs"), events, summarised=False)
    await redis.execute_command("FLUSHALL SYNC")
    added = await load(redis, Keys("costs"), events, summarised=True)
    own, server, size = ((more - less) / len(events) for more, less in zip(added, without, strict=True))
    print(f"Added to a review: {own * 1e6:.0f} µs in the worker, {server * 1e6:.0f} µs and {size:.0f} bytes in Redis")
    start = time.process_time()
    await check_items(Queries(redis, InsightKeys(Keys("costs"), "en"), PROFILE), lambda _: asyncio.sleep(0))
    print(f"One turn of alert checks, on the busiest items: {(time.process_time() - start) * 1e3:.0f} ms of CPU")
    await redis.execute_command("FLUSHALL SYNC")


def spread(events: list[Event]) -> Iterator[Event]:
    chance = random.Random(1)
    for number, event in enumerate(islice(cycle(events), REVIEWS)):
        day = f"{chance.randint(2016, 2025)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        yield msgspec.structs.replace(event, id=f"r-{number}", item=f"item-{chance.randrange(ITEMS)}", time=day)


async def timings(settings: Settings, redis: Any) -> None:
    analysis: Any = SimpleNamespace(versions={"en": PROFILE.version}, profile=lambda _: asyncio.sleep(0, PROFILE))
    app = web.Application()
    app.add_routes(Insight(settings, redis, None, analysis).routes())
    pauses = []

    async def stand_in_for_the_agent() -> None:
        while True:
            start = time.perf_counter()
            await asyncio.sleep(0.001)
            await redis.ping()
            pauses.append(time.perf_counter() - start)

    async with TestClient(TestServer(app)) as client:
        agent = asyncio.create_task(stand_in_for_the_agent())
        for question in QUESTIONS:
            seconds = []
            pauses.clear()
            for _ in range(REPEATS):
                start = time.perf_counter()
                await (await client.get(f"/api/{question}", raise_for_status=True)).read()
                seconds.append(time.perf_counter() - start)
            median, slowest, pause = (1e3 * x for x in (statistics.median(seconds), max(seconds), max([0, *pauses])))
            print(
                f"{question:50} median {median:4.0f} ms, slowest {slowest:4.0f}, the agent's longest wait {pause:3.0f}"
            )
        agent.cancel()


async def main(path: Path, url: str) -> None:
    with path.open("rb") as lines:
        events = [msgspec.json.decode(line, type=Event) for line in lines]
    # The events are this script's, not a worker's: collecting them would show as pauses.
    gc.freeze()
    settings = Settings(redis=url)
    async with connect_async(settings) as redis:
        await redis.config_set("appendonly", "no")
        await costs(redis, events)
        await load(redis, Keys(settings.redis_prefix), spread(events), summarised=True)
        await timings(settings, redis)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, local_valkey(Path(folder)) as address:
        asyncio.run(main(Path(sys.argv[1]), address))
