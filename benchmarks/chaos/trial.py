"""One fault-free run and one with faults, on the same servers under different names."""

import json
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from confluent_kafka import Message

from aspectstream.client.http import Worker, is_ready, read_stats
from aspectstream.local.ports import LOOPBACK, remembered_port
from benchmarks.chaos.faults import Fault
from benchmarks.chaos.system import System, read_topic
from benchmarks.chaos.workload import Sent, Workload
from streams.settings import Settings
from streams.state.connection import State
from streams.state.keys import RedisKeys
from streams.state.ledger import read_counts

_SIGNS = {"positive": 1, "neutral": 0, "negative": -1}
_NAMES = [name for name in Settings.model_fields if name.endswith(("_topic", "_group", "_prefix"))]


def trial(folder: Path, work: Workload, faults: Sequence[Fault], seed: int) -> list[str]:
    """Returns what is amiss."""
    with closing(System(folder)) as system:
        system.start()
        calm = _run_without_faults(system, work)
        _run_with_faults(system, work, faults, random.Random(seed))
        return list(_problems(system, calm, work))


def _run_without_faults(system: System, work: Workload) -> Settings:
    names = {name: f"calm-{name}" for name in _NAMES}
    port = remembered_port(system.folder / "calm-port")
    worker, http = system.start_worker(port=port, **names), f"http://{LOOPBACK}:{port}"
    system.wait_until("the fault-free worker is ready", lambda: is_ready(http))
    system.send(work.records, names["reviews_topic"])
    system.drain(http)
    worker.terminate()
    worker.wait()
    return system.settings.model_copy(update=names)


def _run_with_faults(system: System, work: Workload, faults: Sequence[Fault], rng: random.Random) -> None:
    def counted() -> list[bytes]:
        return list(system.redis.hvals(system.keys.totals))

    def load(records: Sequence[Sent], *, flowing: bool = True) -> None:
        before = counted()
        system.send(records, system.settings.reviews_topic)
        if flowing:
            system.wait_until("reviews are flowing", lambda: counted() != before)
            time.sleep(rng.uniform(0, 0.2))

    started, size = time.monotonic(), -(-len(work.records) // len(faults))
    for number, fault in enumerate(faults):
        print(f"{time.monotonic() - started:4.0f} s  {number + 1:2}. {fault.__name__.replace('_', ' ')}", flush=True)
        fault(system, partial(load, work.records[number * size : (number + 1) * size]))
        time.sleep(0.2)  # What was killed must be gone before the system is asked whether it is well.
        system.wait_until("the system has recovered", lambda: is_ready(system.http))
    system.drain(system.http)
    # No further model is published, so that the end is still.
    Worker(system.http).post(f"/models/{read_stats(system.http).models['en']}/pin")
    system.settle()
    print(f"{time.monotonic() - started:4.0f} s  finished")


def _problems(system: System, calm: Settings, work: Workload) -> Iterator[str]:
    records = list(read_topic(system.settings.kafka, system.settings.events_topic))
    events_now = _latest_events(records)
    latest = {id_: event and event["text"] for id_, event in events_now.items()}
    texts = work.texts | dict.fromkeys(system.deleted)
    if wrong := [id_ for id_, text in texts.items() if latest.get(id_, "missing") != text]:
        yield f"{len(wrong)} reviews have no event, or not that of their last revision, such as {wrong[0]}"
    last = {record.key().decode(): json.loads(record.value() or "null") for record in records}
    if stale := [id_ for id_, event in last.items() if event != events_now[id_]]:
        yield f"compaction would keep an outdated event of {len(stale)} reviews, such as {stale[0]}"
    shown, recounted = _shown(system), _recount(system, [each for each in events_now.values() if each])
    if differing := sorted({key for key, _ in shown.items() ^ recounted.items()}, key=str):
        example = f"{differing[0]}: {shown[differing[0]]} and {recounted[differing[0]]}"
        yield f"{len(differing)} of the page's numbers differ from a recount of the events, such as {example}"
    dead = {each.key().decode() for each in read_topic(system.settings.kafka, system.settings.dead_letter_topic)}
    if dead != work.invalid:
        yield f"{len(work.invalid - dead)} dead letters are missing, and {len(dead - work.invalid)} should not be"

    live = sum(text is not None for text in work.texts.values())
    expected = {"reviews": live, "dead_letters": len(work.invalid), "superseded": len(work.stale), "skipped": 0}
    keys = [system.keys, RedisKeys(calm.redis_prefix)]
    totals = [[int(n or 0) for n in system.redis.hmget(each.totals, list(expected))] for each in keys]
    if totals != 2 * [list(expected.values())]:
        yield f"the totals are {totals[0]}, and {totals[1]} without faults, but should be {expected}"
    counts, calm_counts = (read_counts(State(system.redis, each), "en") for each in keys)
    if counts != calm_counts or not counts:
        yield f"{len(dict(counts.items() ^ calm_counts.items()))} counts differ from those of the fault-free run"
    if ghosts := [id_ for id_ in system.redis.hkeys(system.keys.corpus("en")) if texts[id_.decode()] is None]:
        yield f"{len(ghosts)} deleted reviews are still in the training corpus"

    answers: dict[tuple[str, str], Any] = {}
    events = [
        json.loads(each.value()) for each in (*records, *read_topic(calm.kafka, calm.events_topic)) if each.value()
    ]
    found = [((each["model"], each["text"]), (each["sentences"], each["opinions"])) for each in events]
    if unsteady := sum(answers.setdefault(question, answer) != answer for question, answer in found):
        yield f"{unsteady} events differ from another of the same text and model"
    if complaints := system.complaints():
        yield f"{len(complaints)} lines of the log are not JSON, ending: {complaints[-8:]}"
    print(
        f"{len(work.records):,} records: {totals[0][0]:,} live reviews, {len(work.texts) - live:,} deleted, "
        f"{totals[0][1]:,} dead letters, {totals[0][2]:,} superseded, {len(counts):,} counts, "
        f"{len(shown):,} numbers on the page, "
        f"{len(records):,} events and tombstones from {len({model for model, _ in answers if model})} models"
    )


def _shown(system: System) -> Counter[tuple[object, ...]]:
    shown = Counter[tuple[object, ...]]()
    for row in Worker(system.http).get("/api/months", list[dict[str, Any]]):
        shown.update({(row["month"], "model", model): count for model, count in row["models"].items()})
        for aspect, counts in row["aspects"].items():
            shown.update({(row["month"], aspect, polarity): counts[polarity] for polarity in _SIGNS})
    return +shown


def _recount(system: System, events: Sequence[dict[str, Any]]) -> Counter[tuple[object, ...]]:
    """Reviews by month and model, and mentions by month, aspect and polarity."""
    heirs = Worker(system.http).get(f"/models/{read_stats(system.http).models['en']}", dict[str, Any])["id_map"]
    counts = Counter[tuple[object, ...]]()
    for event in (each for each in events if each["model"]):
        month, leads = event["time"] and event["time"][:7], Counter[str]()
        for opinion in event["opinions"]:
            found = opinion.get("found_as") or (opinion["aspect"] or {"id": "_" if opinion["overall"] else "~"})["id"]
            leads[heirs.get(found) or found] += _SIGNS[opinion["polarity"]]
        counts[month, "model", event["model"]] += 1
        for aspect, lead in leads.items():
            counts[month, aspect, "positive" if lead > 0 else "negative" if lead else "neutral"] += 1
    return counts


def _latest_events(records: Sequence[Message]) -> dict[str, Any]:
    """What a consumer ends with if it keeps each id's highest revision."""

    def read(record: Message) -> tuple[list[int], str, Any]:
        event = json.loads(record.value() or "null")
        revision = event["revision"] if event else json.loads(dict(record.headers())["revision"])
        return list(revision.values()), record.key().decode(), event

    return {id_: event for _, id_, event in sorted(map(read, records), key=lambda each: each[0])}
