"""Each fault takes the system, and a function that sends more reviews and by default waits until they are flowing."""

import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Protocol

import msgspec
from confluent_kafka import Consumer, KafkaException, Message, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, ConfigSource

from aspectstream.client.http import is_ready, read_stats
from benchmarks.chaos.system import System, read_topic
from benchmarks.chaos.workload import DAY_MS, Sent
from models.catalog import ModelInfo
from streams.state.ledger import LedgerEntry
from streams.state.versions import next_version

# Long enough for two rounds of commits.
_HOLD_SECONDS = 2.5


class Load(Protocol):
    def __call__(self, *, flowing: bool = True) -> None: ...


Fault = Callable[[System, Load], None]


def kill_worker(system: System, load: Load) -> None:
    load()
    system.child("worker").kill()


def kill_analysis_process(system: System, load: Load) -> None:
    load()
    system.analysis_process().kill()


def kill_trainer(system: System, load: Load) -> None:
    load()
    system.child("trainer").kill()


def kill_dashboard(system: System, load: Load) -> None:
    load()
    system.child("dashboard").kill()


def kill_dashboard_and_delete_its_file(system: System, load: Load) -> None:
    load()
    (role := system.child("dashboard")).suspend()
    for file in system.settings.dashboard_file.parent.glob("*.duckdb*"):
        if file.is_file():
            file.unlink()
    role.kill()


def send_outdated_events_last(system: System, load: Load) -> None:
    """As a worker does that wakes from a freeze, sends what it had in hand, and dies."""
    load()
    first: dict[bytes, Message] = {}
    outdated = []
    for record in read_topic(system.settings.kafka, system.settings.events_topic):
        if (earlier := first.setdefault(record.key(), record)) is not record and earlier.value():
            outdated.append(Sent(earlier.key().decode(), earlier.value(), 0, earlier.partition()))
    system.send(outdated[::10], system.settings.events_topic)


def kill_broker(system: System, load: Load) -> None:
    load()
    system.child("kafka.Kafka").kill()
    system.wait_until("the worker says that it is not ready", lambda: not is_ready(system.http))


def kill_valkey(system: System, load: Load) -> None:
    load()
    system.child("valkey").kill()


def kill_everything(system: System, load: Load) -> None:
    load()
    system.run.kill()
    system.run.wait()
    system.start()


def terminate_worker(system: System, load: Load) -> None:
    load()
    system.child("worker").terminate()


def second_worker_joins_and_leaves(system: System, load: Load) -> None:
    with _second_worker(system):
        load()


def restart_workers_in_turn(system: System, load: Load) -> None:
    """As in an upgrade: `run` starts its own worker again, and then the second is replaced."""
    with _second_worker(system):
        load()
        (old := system.child("worker")).terminate()
        system.wait_until("the worker is back", lambda: system.child("worker") != old and is_ready(system.http))
    with _second_worker(system):
        time.sleep(_HOLD_SECONDS)


def freeze_worker_past_its_session(system: System, load: Load) -> None:
    """It wakes with batches in hand that another worker has since taken over."""
    with _second_worker(system):
        load()
        (worker := system.child("worker")).suspend()
        time.sleep(system.given["session_timeout"] + 3)
        worker.resume()


def fill_redis(system: System, load: Load) -> None:
    with _redis_full(system):
        load(flowing=False)
        time.sleep(_HOLD_SECONDS)


def kill_worker_while_redis_is_full(system: System, load: Load) -> None:
    with _redis_full(system):
        load(flowing=False)
        time.sleep(_HOLD_SECONDS)
        system.child("worker").kill()


def refuse_sends(system: System, load: Load) -> None:
    with refusing(system.settings.kafka, system.settings.events_topic):
        load(flowing=False)
        time.sleep(_HOLD_SECONDS)


def kill_worker_while_sends_are_refused(system: System, load: Load) -> None:
    """Redis has counted a batch whose events were never sent."""
    with refusing(system.settings.kafka, system.settings.events_topic):
        load(flowing=False)
        time.sleep(_HOLD_SECONDS)
        system.child("worker").kill()


def publish_corrupt_snapshot(system: System, load: Load) -> None:
    load()
    redis, keys = system.redis, system.keys
    version = next_version(system.state, "en")
    previous = (redis.hget(keys.serving, "en") or b"en-starter").decode()
    info = ModelInfo(version=version, lang="en", method="default", provisional=False, previous=previous)
    writes = redis.pipeline().set(keys.snapshot(version), b"corrupt").hset(keys.serving, "en", version)
    writes.hset(keys.catalog, version, msgspec.json.encode(info)).execute()


def skew_clocks_across_partitions(system: System, load: Load) -> None:
    """Each record of a review comes through another partition and from a slower clock. Then they are redelivered."""
    ids = [f"skewed{len(system.deleted) + number}" for number in range(20)]
    system.deleted += ids

    def send(text: str | None, step: int) -> None:
        def partitions() -> set[int | None]:
            stored = system.redis.mget(map(system.keys.review, ids))
            return {each and LedgerEntry.decode(each).revision.partition for each in stored}

        timestamp = int(time.time() * 1000) - step * 20_000
        values = [text and json.dumps({"id": each, "text": text}).encode() for each in ids]
        records = [Sent(each, value, timestamp, 3 - step) for each, value in zip(ids, values, strict=True)]
        system.send(records, system.settings.reviews_topic)
        system.wait_until("a slow clock's records have applied", lambda: partitions() == {3 - step})
        time.sleep(0.5)  # The worker notes the partitions' ends beside the batch, and may do so last.

    for step, text in enumerate(["The soup was cold.", "The soup was hot.", None]):
        send(text, step)
    system.child("worker").kill()
    load()


def leave_old_timestamps_unread(system: System, load: Load) -> None:
    """Until Kafka has removed an old record from a topic of default settings, which it does 30 s after it starts."""
    (worker := system.child("worker")).suspend()
    load(flowing=False)
    system.send([Sent("canary", b"", int(time.time() * 1000) - 60 * DAY_MS)], "canary")
    system.child("kafka.Kafka").kill()
    system.wait_until("an old record has expired", lambda: first_offset(system.settings.kafka, "canary", 0))
    time.sleep(_HOLD_SECONDS)
    worker.resume()


FAULTS: list[Fault] = [
    kill_worker,
    kill_analysis_process,
    kill_trainer,
    kill_dashboard,
    kill_dashboard_and_delete_its_file,
    send_outdated_events_last,
    kill_broker,
    kill_valkey,
    kill_everything,
    terminate_worker,
    second_worker_joins_and_leaves,
    restart_workers_in_turn,
    freeze_worker_past_its_session,
    fill_redis,
    kill_worker_while_redis_is_full,
    refuse_sends,
    kill_worker_while_sends_are_refused,
    publish_corrupt_snapshot,
    skew_clocks_across_partitions,
]


def schedule(count: int, seed: int) -> list[Fault]:
    """In random order. No fault comes twice before every other has come once.

    Old timestamps come first, and once: Kafka removes no segment that also holds a recent record.
    """
    rng = random.Random(seed)
    shuffled = (fault for _ in range(0, count, len(FAULTS)) for fault in rng.sample(FAULTS, len(FAULTS)))
    return [leave_old_timestamps_unread, *shuffled][:count]


def first_offset(kafka: str | None, topic: str, partition: int) -> int | None:
    """None while Kafka does not answer."""
    config = {"bootstrap.servers": kafka, "group.id": "reader", "log_level": 0}
    with closing(Consumer(config)) as consumer, suppress(KafkaException):
        return consumer.get_watermark_offsets(TopicPartition(topic, partition), 2)[0]
    return None


def configure_topic(kafka: str | None, topic: str, name: str, value: str | None) -> None:
    """None restores the broker's default. Returns once the broker reports the change."""
    admin = AdminClient({"bootstrap.servers": kafka, "log_level": 0})
    operation = AlterConfigOpType.DELETE if value is None else AlterConfigOpType.SET
    change = ConfigResource(
        "topic", topic, incremental_configs=[ConfigEntry(name, value, incremental_operation=operation)]
    )
    admin.incremental_alter_configs([change])[change].result()
    source = ConfigSource.DYNAMIC_TOPIC_CONFIG.value
    while (admin.describe_configs([change])[change].result()[name].source == source) == (value is None):
        time.sleep(0.05)


@contextmanager
def refusing(kafka: str | None, topic: str) -> Iterator[None]:
    """The broker refuses each record for being older than it accepts."""
    configure_topic(kafka, topic, "message.timestamp.before.max.ms", "0")
    yield
    configure_topic(kafka, topic, "message.timestamp.before.max.ms", None)


@contextmanager
def _redis_full(system: System) -> Iterator[None]:
    system.redis.config_set("maxmemory", 1)
    yield
    system.redis.config_set("maxmemory", 0)


@contextmanager
def _second_worker(system: System) -> Iterator[None]:
    worker = system.start_worker()
    system.wait_until("a second worker has joined", lambda: len(read_stats(system.http).workers) == 2)
    yield
    worker.terminate()
    worker.wait()
