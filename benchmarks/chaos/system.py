"""`aspectstream run` and further workers, as processes that can be struck."""

import json
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil
from confluent_kafka import OFFSET_BEGINNING, Consumer, Message, Producer, TopicPartition
from redis import RedisError

from aspectstream.client.endpoints import FILE_NAME, find_endpoints
from aspectstream.client.http import read_stats
from aspectstream.errors import CommandError
from aspectstream.local.process import log_ending
from aspectstream.local.valkey import saved_url
from benchmarks.chaos.workload import Sent
from benchmarks.roles import COMMAND, environment
from streams.settings import Settings
from streams.state.connection import State, connect
from streams.state.keys import RedisKeys

_PATIENCE_SECONDS = 240


class System:
    """Small trainings keep the trainer publishing and the workers swapping and re-scoring throughout."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.log = folder, folder / "chaos.log"
        self.given = {"data_dir": folder, "port": 0, "session_timeout": 6, "corpus_reviews": 400}
        # Reviews that a fault has sent and deleted, beside the workload.
        self.deleted: list[str] = []
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self) -> None:
        (self.folder / FILE_NAME).unlink(missing_ok=True)
        self.run = self._spawn("run", {})
        self.wait_until("`run` is ready", lambda: find_endpoints(self.folder, flag=""))
        endpoints = find_endpoints(self.folder, flag="")
        self.http = endpoints.http
        self.servers = {"kafka": endpoints.kafka, "redis": saved_url(self.folder / "valkey")}
        self.settings = Settings.model_construct(**self.servers, data_dir=self.folder)
        self.redis, self.keys = connect(self.settings), RedisKeys(self.settings.redis_prefix)
        self.state = State(self.redis, self.keys)

    def start_worker(self, **settings: object) -> subprocess.Popen[bytes]:
        return self._spawn("worker", self.servers | settings)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    def child(self, word: str) -> psutil.Process:
        """The child of `run` whose command line holds this word."""

        def find() -> Any:
            return next((each for each in psutil.Process(self.run.pid).children() if word in _command(each)), None)

        return self.wait_until(f"{word} is running", find)

    def analysis_process(self) -> psutil.Process:
        def find() -> Any:
            return next((each for each in self.child("worker").children() if "spawn_main" in _command(each)), None)

        return self.wait_until("the analysis process is running", find)

    def send(self, records: Iterable[Sent], topic: str) -> None:
        failures = []
        producer = Producer({"bootstrap.servers": self.settings.kafka, "enable.idempotence": True, "log_level": 0})
        for key, value, timestamp, partition in records:
            producer.produce(
                topic, value, key, partition, timestamp=timestamp, on_delivery=lambda e, _: e and failures.append(e)
            )
        if producer.flush(_PATIENCE_SECONDS) or failures:
            raise RuntimeError(f"Kafka did not store the reviews: {failures[:1]}")

    def drain(self, http: str) -> None:
        """Wait until a worker has nothing left to do, for as long as it makes progress."""
        left = None

        def changed() -> list[Any] | None:
            stats = read_stats(http)
            return now if (now := [stats.lag, stats.rescoring]) != left else None

        while left != [0, 0]:
            left = self.wait_until("the backlog shrinks", changed)

    def settle(self) -> None:
        """Wait until the events topic is audited and mended, and the dashboard has read all of it."""

        def is_settled() -> bool:
            audited = sum(map(int, self.redis.hvals(self.keys.audited)))
            is_mended = not self.redis.exists(self.keys.outdated)
            stats = read_stats(self.http)
            is_idle = is_mended and (stats.rescoring, stats.restoring, stats.dashboard.lag) == (0, False, 0)
            return is_idle and audited == self.events_sent()

        while True:
            self.wait_until("the events are audited and on the dashboard", is_settled)
            sent = self.events_sent()
            time.sleep(2)  # The dashboard's lag is as of its last look at the topic.
            if is_settled() and self.events_sent() == sent:
                return

    def events_sent(self) -> int:
        topic, config = self.settings.events_topic, {"bootstrap.servers": self.settings.kafka, "log_level": 0}
        with closing(Consumer(config | {"group.id": "reader"})) as consumer:
            numbers = range(self.settings.partitions)
            return sum(consumer.get_watermark_offsets(TopicPartition(topic, each), 10)[1] for each in numbers)

    def wait_until(self, what: str, condition: Callable[[], Any]) -> Any:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline and self.run.poll() is None:
            with suppress(CommandError, RedisError, psutil.Error):
                if found := condition():
                    return found
            time.sleep(0.05)
        raise RuntimeError(f"Gave up waiting until {what}. The log ends:\n{log_ending(self.log)}")

    def complaints(self) -> list[str]:
        """The log's lines that are not JSON, such as the traceback of a process that crashed."""

        def is_json(line: str) -> bool:
            with suppress(ValueError):
                return isinstance(json.loads(line), dict)
            return False

        return [line for line in self.log.read_text().splitlines() if not is_json(line)]

    def _spawn(self, role: str, settings: dict[str, Any]) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            env = environment(self.given | settings)
            self._processes.append(subprocess.Popen([*COMMAND, role], env=env, stderr=log))
        return self._processes[-1]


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


def _command(process: psutil.Process) -> str:
    """Without the program's own path and Kafka's class path, which could hold any word."""
    with suppress(psutil.Error):
        return " ".join([process.name(), *(part for part in process.cmdline()[1:] if "/" not in part)])
    return ""
