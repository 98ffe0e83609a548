"""The roles as real processes, each deployment with its own topics and key prefix."""

import json
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import closing
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from typer import Typer
from typer.testing import CliRunner

from aspectstream import operations
from benchmarks.chaos.system import read_topic
from benchmarks.roles import environment
from streams.settings import Settings
from streams.state.connection import State, connect
from streams.state.keys import RedisKeys
from streams.state.ledger import LedgerEntry, read_counts

ROLE = """
import logging, sys
from streams import outages
from streams.settings import load_settings
from streams.logs import service_handler
logging.basicConfig(level=logging.INFO, handlers=[service_handler()])
outages._SECONDS_BEFORE_WARNING = 0
if sys.argv[1] == "worker":
    from streams.worker import reading
    from streams.worker.role import run_worker
    from tests.streams.poison import read_batch_or_die
    reading.read_batch = read_batch_or_die
    run_worker(load_settings(), on_ready=lambda url: print(url, flush=True))
elif sys.argv[1] == "dashboard":
    from streams.indexing.role import run_dashboard
    run_dashboard(load_settings())
else:
    from streams.retraining.role import run_trainer
    run_trainer(load_settings())
"""


def create(kafka, *topics):
    admin = AdminClient({"bootstrap.servers": kafka})
    for made in admin.create_topics(list(topics)).values():
        made.result()


class Deployment:
    def __init__(self, folder, kafka, redis_url, **settings):
        name = uuid.uuid4().hex[:8]
        topics = {field: f"{name}-{field}" for field in Settings.model_fields if field.endswith("_topic")}
        self.given = {
            "kafka": kafka,
            "redis": redis_url,
            "redis_prefix": name,
            "consumer_group": name,
            "port": 0,
            "data_dir": folder / f"{name}-data",
            "partitions": 2,
            "session_timeout": 6,
            **topics,
            **settings,
        }
        self.settings = Settings(**self.given)
        self.keys = RedisKeys(name)
        self.redis = connect(self.settings)
        self.state = State(self.redis, self.keys)
        self.log = folder / f"{name}.log"
        self.log.touch()
        self.cwd = folder / name
        self.cwd.mkdir()
        (self.cwd / "models.py").write_text("raise SystemExit('imported from the working folder')")
        self.processes = []
        self._producer = Producer({"bootstrap.servers": kafka, "log_level": 0})

    def start(self, role, prelude="", **settings):
        env = environment(self.given | settings) | {"PYTHONPATH": str(Path(__file__).parents[2])}
        with self.log.open("a") as log:
            # -P keeps the working folder off the path, as a console script does.
            command = [sys.executable, "-P", "-c", prelude + ROLE, role]
            process = subprocess.Popen(command, cwd=self.cwd, env=env, stdout=subprocess.PIPE, stderr=log, text=True)
        self.processes.append(process)
        return process

    def start_worker(self, prelude=""):
        if not self.settings.create_topics:
            for topic in self.settings.topics:
                self._producer.list_topics(topic, 10)  # The mock cluster makes what it is asked for.
        return self.when_ready(self.start("worker", prelude))

    def start_dashboard(self, **settings):
        """After a worker."""
        dashboard = self.start("dashboard", **settings)
        self.wait_for(lambda: self.http("/api/months")[0] == 200)
        return dashboard

    def when_ready(self, worker):
        self.url = worker.stdout.readline().strip()
        assert self.url, self.log.read_text()
        return worker

    def close(self):
        for process in self.processes:
            process.kill()
            process.communicate()
        self.redis.close()
        print(self.log.read_text())

    def send(self, *values, topic=None, **options):
        for value in values:
            raw = json.dumps(value).encode() if isinstance(value, dict) else value
            self._producer.produce(topic or self.settings.reviews_topic, raw, **options)
        assert self._producer.flush(30) == 0

    def read(self, topic):
        """Every record now in a topic."""
        return list(read_topic(self.settings.kafka, topic))

    def events(self, review_id=None):
        """Events in order, with None for a tombstone."""
        records = self.read(self.settings.events_topic)
        wanted = [each for each in records if review_id in (None, each.key().decode())]
        return [each.value() and json.loads(each.value()) for each in wanted]

    def committed(self):
        """How many reviews the workers' group has committed."""
        topic = self.settings.reviews_topic
        config = {"bootstrap.servers": self.settings.kafka, "group.id": self.settings.consumer_group}
        with closing(Consumer(config)) as consumer:
            numbers = consumer.list_topics(topic, 10).topics[topic].partitions
            found = consumer.committed([TopicPartition(topic, number) for number in numbers], 10)
            return sum(max(0, each.offset) for each in found)

    def counts(self):
        return read_counts(self.state, "en")

    def open(self, path, body=None, headers=None):
        """With a body, the request is a POST."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        token = {"Authorization": f"Bearer {self.settings.token}"} if self.settings.token else {}
        request = urllib.request.Request(self.url + path, data, token | (headers or {}))
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30)
        except urllib.error.HTTPError as error:
            return error

    def http(self, path, body=None, headers=None):
        """(status, content)"""
        with self.open(path, body, headers) as response:
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.load(response) if is_json else response.read().decode()

    def command(self, *arguments):
        """An operator's command, run in this process. Returns its standard output."""
        operations.register(app := Typer())
        return CliRunner().invoke(app, [*arguments, "--http", self.url], catch_exceptions=False).stdout

    def stats(self):
        return self.http("/stats")[1]

    def shown(self):
        """Id to text of the reviews on the dashboard. None while it does not answer."""
        status, page = self.http("/api/reviews?limit=200")
        return {each["id"]: each["text"] for each in page["reviews"]} if status == 200 else None

    def entry(self, review_id):
        raw = self.redis.get(self.keys.review(review_id))
        return raw and LedgerEntry.decode(raw)

    def settle(self):
        """Wait until everything sent is finished. Returns `/stats`."""
        return self.wait_for(lambda: (stats := self.stats()).get("lag") == 0 and stats)

    @staticmethod
    def wait_for(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.05)
        return found
