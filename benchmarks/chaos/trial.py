"""One fault-free run and one with faults, on the same servers under different names."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, Message, TopicPartition

from aspectstream.client.http import is_ready
from aspectstream.local.ports import LOOPBACK, remembered_port
from benchmarks.chaos.faults import Fault
from benchmarks.chaos.system import System
from benchmarks.chaos.workload import Sent, Workload
from streams.settings import Settings
from streams.state.ledger import read_counts
from streams.state.store import Keys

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
    print(f"{time.monotonic() - started:4.0f} s  finished")


def _problems(system: System, calm: Settings, work: Workload) -> Iterator[str]:
    records = list(read_topic(system.settings.kafka, system.settings.events_topic))
    latest = _latest_texts(records)
    texts = work.texts | dict.fromkeys(system.deleted)
    if wrong := [id_ for id_, text in texts.items() if latest.get(id_, "missing") != text]:
        yield f"{len(wrong)} reviews have no event, or not that of their last revision, such as {wrong[0]}"
    dead = {each.key().decode() for each in read_topic(system.settings.kafka, system.settings.dead_letter_topic)}
    if dead != work.invalid:
        yield f"{len(work.invalid - dead)} dead letters are missing, and {len(dead - work.invalid)} should not be"

    live = sum(text is not None for text in work.texts.values())
    expected = {"reviews": live, "dead_letters": len(work.invalid), "superseded": len(work.stale), "skipped": 0}
    keys = [system.keys, Keys(calm.redis_prefix)]
    totals = [[int(n or 0) for n in system.redis.hmget(each.totals, list(expected))] for each in keys]
    if totals != 2 * [list(expected.values())]:
        yield f"the totals are {totals[0]}, and {totals[1]} without faults, but should be {expected}"
    counts, calm_counts = (read_counts(system.redis, each, "en") for each in keys)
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
        f"{len(records):,} events and tombstones from {len({model for model, _ in answers if model})} models"
    )


def _latest_texts(records: Sequence[Message]) -> dict[str, str | None]:
    """What a consumer ends with if it keeps each id's highest revision."""

    def read(record: Message) -> tuple[list[int], str, str | None]:
        event = json.loads(record.value() or "null")
        revision = event["revision"] if event else json.loads(dict(record.headers())["revision"])
        return list(revision.values()), record.key().decode(), event and event["text"]

    return {id_: text for _, id_, text in sorted(map(read, records), key=lambda each: each[0])}


def read_topic(kafka: str | None, topic: str) -> Iterator[Message]:
    """Every record now in a topic."""
    config = {"bootstrap.servers": kafka, "group.id": "reader", "enable.auto.commit": False, "log_level": 0}
    with closing(Consumer({**config, "enable.partition.eof": True, "fetch.wait.max.ms": 10})) as consumer:
        unfinished = set(consumer.list_topics(topic, 10).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unfinished])
        while unfinished:
            record = consumer.poll(30)
            if record.error():
                unfinished.discard(record.partition())
            else:
                yield record
