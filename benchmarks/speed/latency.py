"""From produce to event at 50 reviews a second: at rest, while the trainer works, and as a model is swapped in."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.speed.cluster import Cluster, local_servers
from benchmarks.speed.reviews import unseen_reviews
from benchmarks.tables import write_table
from models.review import Review

RATE = 50
_AT_REST, _AROUND_SWAP = 30, 2  # seconds


class _Answer(msgspec.Struct):
    id: str
    model: str


def _trickle(cluster: Cluster, reviews: Iterator[Review]) -> Iterator[tuple[float, float, str]]:
    """For each event: when its review was sent, how long it took, and the model that answered."""
    events, sent, due = cluster.events(), {}, time.monotonic() + 1
    while True:
        if time.monotonic() >= due:
            review = next(reviews)
            sent[review.id], due = time.monotonic(), due + 1 / RATE
            cluster.producer.produce(cluster.settings.reviews_topic, msgspec.json.encode(review), review.id)
        if message := events.poll(max(due - time.monotonic(), 0)):
            answer = msgspec.json.decode(message.value(), type=_Answer)
            if answer.id in sent:  # not a re-scored one
                yield sent[answer.id], time.monotonic() - sent.pop(answer.id), answer.model


def measure(corpora: Path, scratch: Path) -> None:
    reviews = unseen_reviews(corpora, 25_000)
    with local_servers(scratch) as servers, ExitStack() as stack:
        cluster = Cluster(stack, scratch, servers, "latency")
        cluster.start("worker")
        cluster.start("trainer")
        cluster.process(reviews[:10_000])
        answers, asked, swapped = [], None, None
        for answer in _trickle(cluster, iter(reviews[10_000:])):
            answers.append(answer)
            sent, _, model = answer
            if not asked and sent > answers[0][0] + _AT_REST:
                cluster.http.post("/retrain")
                asked = sent
            swapped = swapped or (sent if model != "en-starter" else None)
            if swapped and sent > swapped + 10:
                break
    times, waits = (np.array([answer[column] for answer in answers]) for column in (0, 1))
    phases = {
        "at rest": times < asked,
        "during a retrain": (times >= asked) & (times < swapped - _AROUND_SWAP),
        f"within {_AROUND_SWAP} s of the swap": np.abs(times - swapped) <= _AROUND_SWAP,
        "while the starter's events are re-scored": times > swapped + _AROUND_SWAP,
    }
    rows = [
        [phase, during.sum(), *(f"{wait:.0f}" for wait in np.quantile(1000 * waits[during], [0.5, 0.99, 1]))]
        for phase, during in phases.items()
    ]
    write_table("performance.md", "latency", ["", "reviews", "median, ms", "p99, ms", "most, ms"], rows)
