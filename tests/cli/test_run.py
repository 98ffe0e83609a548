import json
import urllib.request
from contextlib import contextmanager

import psutil
import pyarrow.parquet as pq
import pytest
from confluent_kafka import Producer

from streams.settings import Settings


@pytest.fixture
def running(shell, eventually):
    @contextmanager
    def run(*arguments):
        note = shell.folder / "data" / "endpoints.json"
        stale = note.stat().st_mtime_ns if note.exists() else None

        def is_announced():
            assert process.poll() is None
            try:
                return note.stat().st_mtime_ns != stale
            except FileNotFoundError:
                return False

        with shell.started("run", "--port", 0, *arguments) as process:
            eventually(is_announced, 300)
            yield process, json.loads(note.read_text())

    return run


def stats(endpoints):
    try:
        with urllib.request.urlopen(f"{endpoints['http']}/stats") as reply:
            return json.load(reply)
    except OSError:
        return {}


def exported(shell):
    shell.output("export", "tables")
    assert len(pq.read_table(shell.folder / "tables" / "mentions.parquet").column_names) > 5
    return {row["id"]: row for row in pq.read_table(shell.folder / "tables" / "reviews.parquet").to_pylist()}


def role(process, name):
    (child,) = (each for each in psutil.Process(process.pid).children() if each.cmdline()[-1:] == [name])
    return child


@pytest.mark.usefixtures("kafka")
@pytest.mark.slow
def test_run_keeps_its_data_and_leaves_no_process_however_it_ends(shell, running, sample, eventually, all_dead):
    shell.write("early.jsonl", sample[:20])
    shell.write("late.jsonl", [{"id": "late", "text": "Lovely soup.", "table": 7}])
    with running() as (process, endpoints):
        assert "Another `aspectstream run`" in shell.error("run", "--port", 0)
        assert "no topic typo" in shell.error("produce", "early.jsonl", env={"ASPECTSTREAM_REVIEWS_TOPIC": "typo"})
        shell.output("produce", "early.jsonl")
        eventually(lambda: stats(endpoints).get("reviews") == 20)
        assert shell.output("status").split()[:2] == ["reviews", "20"]
        eventually(lambda: len(exported(shell)) == 20)
        family = psutil.Process(process.pid).children(recursive=True)
        listening = [c.laddr.ip for each in family for c in each.net_connections() if c.status == psutil.CONN_LISTEN]
        assert len(listening) == 5  # Broker, controller, Valkey, the worker, the dashboard.
        assert all(address.endswith("127.0.0.1") for address in listening)
        process.kill()
        eventually(lambda: all_dead(family), 5)

    with running() as (process, again):
        assert again == endpoints
        shell.output("produce", "late.jsonl")
        eventually(lambda: stats(endpoints).get("reviews") == 21)
        events = shell.json_lines("tail", "--from-beginning", "--limit", 20)
        assert {event["text"] for event in events} & {review["text"] for review in sample[:20]}
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        assert process.wait(60) == 0
        eventually(lambda: all_dead(family), 5)
    assert "No system is running" in shell.error("status")
    assert exported(shell).keys() >= {review["id"] for review in sample[:20]}
    assert shell.files() == {"early.jsonl", "late.jsonl", "data", "tables"}


def test_run_uses_given_servers_and_restarts_a_killed_role(shell, running, kafka, redis_url, eventually):
    names = ("reviews_topic", "events_topic", "labels_topic", "models_topic", "consumer_group", "redis_prefix")
    (shell.folder / "own.toml").write_text("".join(f'{name} = "cli-run-{name}"\n' for name in names))
    shell.env["ASPECTSTREAM_CONFIG"] = "own.toml"
    shell.write("one.jsonl", [{"id": "r", "text": "Lovely soup.", "table": 7}])
    with running("--kafka", kafka, "--redis", redis_url) as (process, endpoints):
        assert endpoints["kafka"] == kafka
        assert not {"kafka", "valkey"} & {path.name for path in (shell.folder / "data").iterdir()}
        role(process, "worker").kill()
        shell.output("produce", "one.jsonl")
        eventually(lambda: stats(endpoints).get("reviews") == 1)
        (event,) = shell.json_lines("tail", "--limit", 1)
        assert (event["id"], event["meta"]) == ("r", {"table": 7})
        assert "+ " in shell.output("tail", "--limit", 1, "--pretty", env={"PYTHONIOENCODING": "ascii"})


def test_produce_before_any_worker_makes_the_topic_as_a_worker_would(shell, kafka):
    env = {f"ASPECTSTREAM_{name.upper()}": f"early-{name}" for name in Settings.model_fields if name.endswith("_topic")}
    shell.output("produce", shell.write("one.jsonl", [{"text": "Lovely soup."}]), "--kafka", kafka, env=env)
    topics = Producer({"bootstrap.servers": kafka}).list_topics(timeout=30).topics
    assert len(topics["early-reviews_topic"].partitions) == 4
