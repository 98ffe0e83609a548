"""`aspectstream run` and further workers, as processes that can be struck."""

import json
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from confluent_kafka import Producer
from redis import RedisError

from aspectstream.client.endpoints import FILE_NAME, find_endpoints
from aspectstream.client.http import read_stats
from aspectstream.errors import CommandError
from aspectstream.local.process import log_ending
from aspectstream.local.valkey import saved_url
from benchmarks.chaos.workload import Sent
from benchmarks.roles import COMMAND, environment
from streams.settings import Settings
from streams.state.store import Keys, connect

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
        self.settings = Settings.model_construct(**self.servers)
        self.redis, self.keys = connect(self.settings), Keys(self.settings.redis_prefix)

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


def _command(process: psutil.Process) -> str:
    """Without the program's own path and Kafka's class path, which could hold any word."""
    with suppress(psutil.Error):
        return " ".join([process.name(), *(part for part in process.cmdline()[1:] if "/" not in part)])
    return ""
