"""How fast the dashboard's file takes a million reviews and answers for them, and in how much memory."""

import asyncio
import gc
import math
import os
import random
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import accumulate, count, cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from msgspec import Raw
from msgspec.structs import asdict, replace

from benchmarks.tables import write_table
from dashboard.alerts import check_alerts, settle_alerts
from dashboard.export import write_view
from dashboard.paging import OWN_TIME
from dashboard.profile import Profile, profile_of
from dashboard.question import Question
from dashboard.records import Removal, read_record
from dashboard.report import Report
from dashboard.routes import routes
from dashboard.store import Store
from dashboard.theme_rises import find_theme_rises
from dashboard.view import View
from models.catalog import Theme
from models.event import Opinion, Revision, ThemeRef

THEMES, _THEMED_SHARE = 700, 0.4
REVIEWS, ITEMS = int(os.environ.get("REVIEWS", "1000000")), 2_000
_BATCH, _REPEATS, _REPORTED = 2_000, 3, min(REVIEWS, 50_000)
_ANALYSED = {"restaurants": 2_400, "hotels": 300, "airlines": 300}
_FILTERS = {
    "none": "",
    "the commonest country, and eight years": "where=country:C0&from=2017-01&to=2024-12",
    "the commonest country and cabin": "where=country:C0&where=cabin:economy",
    "the largest item, and a version": "item=Item 0&where=version:4.2",
    "an item in the wrong case, and a year": "item=ITEM 77&from=2024-01&to=2024-12",
    "search: a common word, `food`": "q=food",
    "search: a rare word, `cockroach`": "q=cockroach",
    "search: one letter, `t`": "q=t",
    "search: `a s t w`, and a country": "q=a s t w&where=country:C0",
}
_REQUESTS = {
    "months": "/api/months?",
    "items": "/api/items?aspect={aspect}&",
    "by a column": "/api/items?aspect={aspect}&by=version&",
    "100 quotes": "/api/quotes?aspect={aspect}&polarity=negative&limit=100&",
    "left out": "/api/left-out?",
    "themes": "/api/themes?",
    "concentrations": "/api/concentrations?",
    "a theme's quotes": "/api/quotes?theme=t1&limit=25&",
}


class Material(NamedTuple):
    profile: Profile
    events: list[dict[str, object]]  # their sentences and opinions are JSON already
    sentences: list[str]


def gather(corpora: Path) -> Material:
    # Here, so that the process that is measured does not load them.
    from models.analyzer import Analyzer
    from models.snapshot import load_starter
    from trainer.starter.sources import read_sample

    starter, events, sentences = load_starter("en"), [], []
    analyzer, profile = Analyzer(starter), _with_themes(profile_of(starter))
    dice = random.Random(1)
    for name, size in _ANALYSED.items():
        reviews = read_sample(corpora, name, 20_000, "en")
        sentences += [sentence for review in reviews for sentence in review.text.split(". ") if len(sentence) < 200]
        for event in (analysis.event for analysis in analyzer.analyze(reviews[:size])):
            event = replace(event, opinions=[_themed(each, profile.info.themes, dice) for each in event.opinions])
            encoded = {name: msgspec.json.encode(getattr(event, name)) for name in ("sentences", "opinions")}
            events.append(asdict(event) | encoded | {"targets": []})
    return Material(profile, events, sentences)


def _with_themes(profile: Profile) -> Profile:
    """A starter has none, so it is given as many as a trained model may have. Those with odd numbers are problems."""
    aspects, sides = cycle(each.id for each in profile.info.aspects), cycle(["negative", "positive"])
    themes = [
        Theme(id=f"t{number}", name=f"theme {number}", aspect=next(aspects), polarity=next(sides))
        for number in range(1, THEMES + 1)
    ]
    return replace(profile, info=replace(profile.info, themes=themes))


def _themed(opinion: Opinion, themes: list[Theme], dice: random.Random) -> Opinion:
    if opinion.polarity == "neutral" or dice.random() > _THEMED_SHARE:
        return opinion
    fitting = themes[opinion.polarity == "positive" :: 2]
    theme = fitting[int(len(fitting) ** dice.random()) - 1]
    return replace(opinion, theme=ThemeRef(theme.id, theme.name))


def _records(material: Material) -> Iterator[bytes]:
    """No two have one text. Items and countries differ in size as they do in life, and dates come in no order."""
    dice = random.Random(1)
    events = [each | {name: Raw(each[name]) for name in ("sentences", "opinions")} for each in material.events]

    def skewed(size: int) -> Callable[[], int]:
        weights = list(accumulate(1 / rank for rank in range(1, size + 1)))
        return lambda: dice.choices(range(size), cum_weights=weights)[0]

    item, country, version = skewed(ITEMS), skewed(150), skewed(40)
    for number in count():
        event, order, day = dice.choice(events), f"{dice.getrandbits(40):x}", dice.randrange(120 * 28)
        yield msgspec.json.encode(
            event
            | {
                "id": f"review-{order}-{number}",
                "text": f"{event['text']} {dice.choice(material.sentences)}. Order {order}.",
                "item": f"Item {item()}",
                "time": f"{2016 + day // 336}-{day // 28 % 12 + 1:02}-{day % 28 + 1:02}T12:{number % 60:02}:00Z",
                "meta": {
                    "country": f"C{country()}",
                    "cabin": "economy" if dice.random() < 0.8 else "business",
                    "version": f"4.{version()}",
                    "verified": number % 3 == 0,
                    "order": order,
                    "title": dice.choice(material.sentences)[:40],
                },
                "revision": Revision(1_780_000_000_000 + number, number % 4, number),
            }
        )


def _cpu(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def _index(store: Store, records: list[bytes]) -> None:
    store.add(filter(None, map(read_record, records)), positions={"events:0": 0})


async def _time_requests(store: Store, aspect: str) -> list[list[str]]:
    app = web.Application()
    app.add_routes(routes(store))
    async with TestClient(TestServer(app), raise_for_status=True) as client:

        async def milliseconds(path: str) -> str:
            runs = []
            for _ in range(_REPEATS):
                start = time.process_time()
                await (await client.get(path)).read()
                runs.append(time.process_time() - start)
            return f"{1e3 * median(runs):.0f}"

        paths = [path.format(aspect=aspect) for path in _REQUESTS.values()]
        return [[title, *[await milliseconds(path + query) for path in paths]] for title, query in _FILTERS.items()]


async def _while_feeding(store: Store, records: Iterator[bytes], work: Callable[[], object]) -> list[str]:
    """The work's CPU seconds, and the longest that the loop and a live batch were held up meanwhile."""

    async def feed() -> float:
        waits = []
        while not working.done():
            batch, start = list(islice(records, 25)), time.perf_counter()
            await asyncio.to_thread(_index, store, batch)
            waits.append(time.perf_counter() - start)
            await asyncio.sleep(0.5)
        return max(waits)

    def timed() -> float:
        work()
        return time.thread_time()

    with ThreadPoolExecutor(1) as thread:
        working = asyncio.wrap_future(thread.submit(timed))
        feeding, lag = asyncio.create_task(feed()), 0.0
        while not feeding.done():
            start = time.perf_counter()
            await asyncio.sleep(0.05)
            lag = max(lag, time.perf_counter() - start - 0.05)
    return [f"{working.result():.1f}", f"{feeding.result():.2f}", f"{lag:.2f}"]


def run(material: Material, scratch: Path) -> tuple[list[list[str]], dict[str, str], list[list[str]]]:
    records, profile, figures = _records(material), material.profile, {}
    with Store(path := scratch / "dashboard.duckdb") as store:
        store.serve([profile])
        gc.freeze()  # as the role does once it has started
        runs = [_cpu(_index, store, list(islice(records, _BATCH))) for _ in range(REVIEWS // _BATCH)]
        tenth = runs[-max(1, len(runs) // 10) :]
        rates = (REVIEWS / sum(runs), len(tenth) * _BATCH / sum(tenth))
        figures["reviews indexed a second: all; the last tenth"] = "{:,.0f}; {:,.0f}".format(*rates)
        with store.reading() as reading:
            tables = ("reviews", "opinions", "mentions", "theme_mentions")
            sizes = [reading.value(f"SELECT count(*) FROM {table}") for table in tables]
            second, first = reading.values(
                "SELECT id FROM aspects JOIN mentions ON aspect = code AND id NOT IN ('_', '~') "
                "GROUP BY id ORDER BY count(*)"
            )[-2:]
        figures["reviews; opinions; mentions; mentions of themes"] = "; ".join(f"{size:,}" for size in sizes)
        figures["the file"] = f"{path.stat().st_size / 1e6:,.0f} MB"
        settle_alerts(store)
        requests = asyncio.run(_time_requests(store, first))

        def milliseconds(works: list[Callable[[], object]]) -> str:
            runs = list(map(_cpu, works))
            return f"{1e3 * median(runs):.0f} ms; {1e3 * max(runs):.0f} ms"

        batches = [list(islice(records, 25)) for _ in range(100)]
        figures["a live batch of 25: median; most"] = milliseconds([partial(_index, store, each) for each in batches])
        old = list(islice(_records(material), 500))
        again = [partial(_index, store, old[start::20]) for start in range(20)]
        figures["25 reviews scored again: median; most"] = milliseconds(again)
        turns = [lambda: asyncio.run(check_alerts(store, lambda _: asyncio.sleep(0)))] * _REPEATS
        store.theme_checks.rests_until = math.inf
        figures["a turn of alert checks: median; most"] = milliseconds(turns)
        figures["a check of all themes for alerts: median; most"] = milliseconds(
            [partial(_check_themes, store)] * _REPEATS
        )
        figures["`/api/aspects`: median; most"] = milliseconds([partial(store.ask, "aspects")] * _REPEATS)

        store.add([Removal(msgspec.json.decode(old[0])["id"])])
        themes = [replace(each, merged_into="t1") if each.id == "t3" else each for each in profile.info.themes]
        merged = replace(profile, info=replace(profile.info, id_map={second: first}, themes=themes))
        long_work = {
            "merging the two largest problems": partial(store.serve, [Profile(replace(profile.info, themes=themes))]),
            "merging the two largest aspects": partial(store.serve, [merged]),
            "rewriting the file after a deletion": partial(store.tidy, now=True),
            "exporting the mentions": partial(_export, store, scratch / "mentions.parquet"),
        }
        waits = [[title, *asyncio.run(_while_feeding(store, records, work))] for title, work in long_work.items()]
    figures["the most memory in use"] = _peak()
    return requests, figures, waits


def _check_themes(store: Store) -> None:
    with store.reading() as reading:
        find_theme_rises(View(reading, Question()), store.columns(reading), OWN_TIME, set())


def _peak() -> str:
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return f"{int(peak) * 1024 / 1e6:,.0f} MB"


def _export(store: Store, path: Path) -> None:
    with path.open("wb") as stream:
        write_view(store, Question(table="mentions"), stream)


def _report(material: Material) -> list[str]:
    records = _records(material)
    with Report() as report:
        seconds = sum(_cpu(report.add, b"\n".join(islice(records, _BATCH))) for _ in range(_REPORTED // _BATCH))
        start = time.process_time()
        html = report.render([material.profile], title="benchmark")
        return [f"{_REPORTED:,}", f"{seconds + time.process_time() - start:.1f}", f"{len(html.encode()) / 1e6:.1f}"]


def measure(corpora: Path, scratch: Path) -> None:
    material = gather(corpora)
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        running = apart.submit(run, material, scratch)
        report = _report(material)  # on the other core, while the file fills
        requests, figures, waits = running.result()
    write_table("dashboard.md", "requests", ["filters", *_REQUESTS], requests)
    write_table("dashboard.md", "file", ["", "measured"], figures.items())
    header = ["work", "CPU seconds", "longest wait of a live batch, s", "of the event loop, s"]
    write_table("dashboard.md", "long-work", header, waits)
    write_table("dashboard.md", "report", ["reviews", "CPU seconds to build the report", "MB"], [report])
