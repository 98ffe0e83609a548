"""Reviews a CPU-second: the stream and `analyze` beside the alternatives, and what that means for sizing."""

import importlib.util
import time
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import baselines
from benchmarks.speed.cluster import Cluster, cpu_seconds, local_servers, server
from benchmarks.speed.commands import timed
from benchmarks.speed.reviews import short_reviews, unseen_reviews, written
from benchmarks.tables import write_table
from models.review import Review

REVIEWS = 20_000
_HEADROOM = 2  # for peaks


class Costs(NamedTuple):
    """Each for one review."""

    worker: float
    valkey: float
    broker: float
    wall: float
    stored: float  # bytes of Redis, beyond the corpus and counts


def _stream(folder: Path, servers: dict[str, str], reviews: list[Review], workers: int) -> Costs:
    with ExitStack() as stack:
        cluster = Cluster(stack, folder, servers, f"workers{workers}")
        for _ in range(workers):
            cluster.start("worker")
        time.sleep(3)  # for the partitions to be shared out
        cluster.redis.flushall()
        groups = (cluster.workers, server("valkey"), server("java"))

        def clocks() -> list[float]:
            return [*map(cpu_seconds, groups), time.monotonic()]

        before, empty = clocks(), cluster.redis.info("memory")["used_memory"]
        cluster.process(reviews)
        spent = [now - then for now, then in zip(clocks(), before, strict=True)]
        cluster.redis.delete(*(f"{cluster.settings.redis_prefix}:{name}:en" for name in ("corpus", "counts")))
        time.sleep(2)  # Valkey frees a large key in the background
        stored = cluster.redis.info("memory")["used_memory"] - empty
        return Costs(*(total / len(reviews) for total in (*spent, stored)))


def measure(corpora: Path, scratch: Path) -> None:
    english = unseen_reviews(corpora, REVIEWS)
    stock = baselines.stock_spacy(english[::13], "en")
    costs = {"stock spaCy: parsing alone, no NER, batches of 64": stock}
    costs["spaCy, gensim and scikit-learn, one review at a time"] = baselines.plain_loop(english[:320])
    if importlib.util.find_spec("transformers"):
        costs["DistilBERT: sentence sentiment alone"] = baselines.distilbert(english[:70])

    file = written(english, scratch / "reviews.jsonl")
    one, two = (timed("analyze", file, "--model", "starter", "--jobs", jobs) for jobs in (1, 2))
    costs["**`analyze`**, start-up included"] = one.cpu / len(english)
    short = short_reviews(corpora)
    stock_short = baselines.stock_spacy(short[::5], "en")
    cold = timed("analyze", written(short, scratch / "short.jsonl"), "--model", "starter", "--jobs", 1).cpu / len(short)
    with local_servers(scratch) as servers:
        stream, shared = (_stream(scratch, servers, english, workers) for workers in (1, 2))
    costs["**the stream**, Kafka to Kafka"] = stream.worker
    costs["the stream, two workers"] = shared.worker

    rows = [[title, f"{1 / cost:,.0f}", f"{stock / cost:.2f}"] for title, cost in costs.items()]
    rows.append(["short reviews: stock spaCy", f"{1 / stock_short:,.0f}", "1.00"])
    rows.append(["short reviews: `analyze`, start-up included", f"{1 / cold:,.0f}", f"{stock_short / cold:.2f}"])
    write_table("performance.md", "throughput", ["", "reviews a CPU-second", "times stock spaCy"], rows)
    rows = [
        ["Valkey's CPU, a review", f"{stream.valkey * 1e6:.0f} µs"],
        ["the broker's CPU, a review", f"{stream.broker * 1e6:.0f} µs"],
        ["Redis memory a review, beyond the corpus and counts", f"{stream.stored:,.0f} bytes"],
        ["reviews a second: one worker, two workers", f"{1 / stream.wall:,.0f}, {1 / shared.wall:,.0f}"],
        ["`analyze` on two cores against one", f"{one.wall / two.wall:.2f} times as fast"],
    ]
    write_table("performance.md", "beside", ["in the same run", ""], rows)
    _write_sizing(stream)


def _write_sizing(costs: Costs) -> None:
    rows = []
    for daily in (100_000, 1_000_000, 10_000_000, 100_000_000):
        peak = _HEADROOM * daily / 86_400
        cores = [f"{peak * cost:.0%}" for cost in (costs.valkey, costs.broker)]
        rows.append([f"{daily:,}", ceil(peak * costs.worker), *cores, f"{daily * costs.stored / 1e9:,.1f} GB"])
    header = ["reviews a day", "workers, a core each", "of Valkey's one core", "of a broker core", "Redis grows a day"]
    write_table("performance.md", "sizing", header, rows)
