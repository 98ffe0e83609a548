"""A local Kafka and Valkey with workers on them, and clocks on every process."""

import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import psutil
from confluent_kafka import Consumer, Producer, TopicPartition

from aspectstream.client.http import Worker, is_ready
from aspectstream.local.kafka import local_kafka
from aspectstream.local.ports import remembered_port
from aspectstream.local.valkey import local_valkey
from benchmarks.roles import COMMAND, environment
from models.review import Review
from streams.settings import Settings
from streams.state.connection import connect
from streams.stats import Stats

NEVER = 10**9


def family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


class Cluster:
    """One deployment, with its own topics and keys, on shared servers."""

    def __init__(self, stack: ExitStack, folder: Path, servers: dict[str, str], name: str, **settings: object) -> None:
        self._stack, self._folder = stack, folder
        self._given = {
            **servers,
            "reviews_topic": f"{name}-in",
            "events_topic": f"{name}-out",
            "labels_topic": f"{name}-labels",
            "consumer_group": name,
            "redis_prefix": name,
            "retrain_first": NEVER,
            "retrain_every": NEVER,
        } | settings
        self.settings = Settings(**self._given)
        self.redis = connect(self.settings)
        self.producer = Producer({"bootstrap.servers": self.settings.kafka, "linger.ms": 0, "log_level": 0})
        self.workers: list[psutil.Process] = []

    def start(self, role: str) -> None:
        port = remembered_port(self._folder / f"{self.settings.consumer_group}-{role}-{len(self.workers)}")
        process = subprocess.Popen([*COMMAND, role], env=environment(self._given | {"port": port}))
        self._stack.callback(process.wait)
        self._stack.callback(process.terminate)
        if role == "worker":
            self.http = Worker(f"http://127.0.0.1:{port}")
            while not is_ready(self.http.url):
                if process.poll() is not None:
                    raise RuntimeError("The worker did not start.")
                time.sleep(0.2)
            self.workers += family(process.pid)

    def stats(self) -> Stats:
        return self.http.get("/stats", Stats)

    def send(self, reviews: Iterable[Review]) -> None:
        for review in reviews:
            self.producer.produce(self.settings.reviews_topic, msgspec.json.encode(review), review.id)
        self.producer.flush()

    def events(self) -> Consumer:
        """From now on."""
        config = {"bootstrap.servers": self.settings.kafka, "group.id": "unused", "enable.auto.commit": False}
        consumer = Consumer(config | {"log_level": 0})
        self._stack.callback(consumer.close)
        partitions = [TopicPartition(self.settings.events_topic, number) for number in range(self.settings.partitions)]
        for partition in partitions:
            partition.offset = consumer.get_watermark_offsets(partition)[1]
        consumer.assign(partitions)
        return consumer

    def process(self, reviews: list[Review]) -> None:
        """Send reviews and wait for as many events."""
        events, left = self.events(), len(reviews)
        self.send(reviews)
        while left > 0:
            left -= len(events.consume(min(left, 1_000), timeout=1))
        events.unassign()


@contextmanager
def local_servers(folder: Path) -> Iterator[dict[str, str]]:
    with local_kafka(folder / "kafka") as kafka, local_valkey(folder / "valkey") as redis:
        yield {"kafka": kafka, "redis": redis}


def server(word: str) -> list[psutil.Process]:
    return [process for process in psutil.Process().children(recursive=True) if word in process.name()]
