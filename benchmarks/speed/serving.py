"""How long a running system's commands and endpoints take, holding few reviews and ten times as many."""

import http.client
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import msgspec
from confluent_kafka import Producer

from benchmarks.speed.cluster import COMMAND, NEVER, environment
from benchmarks.speed.commands import timed
from benchmarks.speed.reviews import small_and_large, written
from benchmarks.tables import write_columns
from models.review import Review
from streams.stats import Stats

_PATIENCE = 300  # seconds


def _wait(until: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not until():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The system did not get there in {_PATIENCE} s.")
        time.sleep(0.1)


def _request(address: str, method: str, path: str, body: object = None) -> bytes:
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request(method, path, None if body is None else msgspec.json.encode(body))
        reply = connection.getresponse()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} answered {reply.status}: {reply.read()!r}")
        return reply.read()


def _milliseconds(call: Callable[[], object]) -> float:
    start = time.monotonic()
    call()
    return 1000 * (time.monotonic() - start)


def _columns(lang: str, reviews: list[Review], folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    commands: dict[str, str] = {}
    settings = {"lang": lang, "data_dir": folder, "retrain_first": NEVER, "retrain_every": NEVER}
    run, written_endpoints = partial(timed, **settings, rescore_provisional=False), folder / "endpoints.json"

    @contextmanager
    def clock(title: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        commands[title] = f"{time.monotonic() - start:.1f}"

    def stats() -> Stats:
        return msgspec.json.decode(request("GET", "/stats"), type=Stats)

    file = written(reviews, folder.with_suffix(".jsonl"))
    system = subprocess.Popen(
        [*COMMAND, "run", "--port", "0"], env=environment(settings | {"rescore_provisional": False})
    )
    try:
        with clock("`run`, until it is ready"):
            _wait(written_endpoints.exists)
        endpoints = msgspec.json.decode(written_endpoints.read_bytes())
        request = partial(_request, endpoints["http"].removeprefix("http://"))
        with clock("`produce`, until every review is counted"):
            with clock("`produce`"):
                run("produce", file)
            _wait(lambda: stats().reviews == len(reviews))
        with clock("`tail`, every event"):
            run("tail", "--from-beginning", "--limit", len(reviews))
        with clock("`retrain`, until the trainer is done"):
            run("retrain")
            _wait(lambda: stats().trainer.last)
        with clock("`rescore`, until none waits"):
            run("rescore")
            _wait(lambda: not stats().rescoring)

        producer = Producer({"bootstrap.servers": endpoints["kafka"], "log_level": 0})
        for _ in reviews[::10]:
            producer.produce("reviews", b"not a review")
        producer.flush()
        _wait(lambda: stats().dead_letters == len(reviews[::10]))
        version = stats().models[lang]
        for command in ("status", "models list", f"models show {version}", f"models pin {version}", "models unpin"):
            with clock(f"`{command.removesuffix(version).strip()}`"):
                run(*command.split())
        with clock("`dead-letters list`, a tenth as many"):
            run("dead-letters", "list")

        aspect = msgspec.json.decode(request("GET", f"/models/{version}"))["aspects"][0]["id"]
        label = {"text": reviews[0].text, "targets": [{"start": 0, "end": 1, "polarity": "neutral"}]}
        reads = ("/healthz", "/readyz", "/stats", "/metrics", "/models", "/dead-letters")
        calls = {f"`GET {path}`": ("GET", path) for path in reads} | {
            "`POST /analyze`, one review": ("POST", "/analyze", reviews[0]),
            "`POST /analyze`, a fiftieth of them": ("POST", "/analyze", reviews[::50]),
            "`POST /labels`, a fiftieth as many": ("POST", "/labels", [label] * len(reviews[::50])),
            "`POST /dead-letters/resend`": ("POST", "/dead-letters/resend"),
            "`POST /aspects`, until published": ("POST", "/aspects", {"rename": {aspect: "renamed"}}),
        }
        times = {
            title: median(_milliseconds(partial(request, *call)) for _ in range(3)) for title, call in calls.items()
        }
    finally:
        with clock("`run`, from SIGTERM to exit"):
            system.terminate()
            system.wait()
    return commands, {title: f"{wait:,.0f}" for title, wait in times.items()}


def measure(corpora: Path, scratch: Path) -> None:
    both = {
        title: _columns(lang, reviews, scratch / f"{lang}-{len(reviews)}")
        for title, (lang, reviews) in small_and_large(corpora).items()
    }
    write_columns("performance.md", "serving", "seconds", {title: each[0] for title, each in both.items()})
    write_columns("performance.md", "endpoints", "milliseconds", {title: each[1] for title, each in both.items()})
