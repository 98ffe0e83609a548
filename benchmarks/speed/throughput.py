"""Reviews a CPU-second: the stream and `analyze` beside the alternatives, and what that means for sizing."""

import importlib.util
import time
from collections.abc import Callable
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import baselines
from benchmarks.speed.cluster import Cluster, cpu_seconds, local_servers, server
from benchmarks.speed.commands import timed
from benchmarks.speed.reviews import short_reviews, unseen_reviews, written
from benchmarks.speed.turns import by_turns
from benchmarks.tables import write_table
from models.review import Review

REVIEWS = 20_000
_HEADROOM = 2  # for peaks


class Costs(NamedTuple):
    """Each for one review."""

    stock: float
    worker: float
    valkey: float
    broker: float
    wall: float
    stored: float  # bytes of Redis, beyond the corpus and counts


def _stream(
    folder: Path, servers: dict[str, str], stock: baselines.StockSpacy, reviews: list[Review], workers: int
) -> Costs:
    with ExitStack() as stack:
        cluster = Cluster(stack, folder, servers, f"workers{workers}")
        for _ in range(workers):
            cluster.start("worker")
        time.sleep(3)  # for the partitions to be shared out
        cluster.redis.flushall()
        groups = (cluster.workers, server("valkey"), server("java"))

        def clocks() -> list[float]:
            return [*map(cpu_seconds, groups), time.monotonic()]

        empty = cluster.redis.info("memory")["used_memory"]
        spent = by_turns(cluster, stock, reviews, clocks, turns=10)
        cluster.redis.delete(*(f"{cluster.settings.redis_prefix}:{name}:en" for name in ("corpus", "counts")))
        time.sleep(2)  # Valkey frees a large key in the background
        stored = cluster.redis.info("memory")["used_memory"] - empty
        return Costs(*spent, stored / len(reviews))


def measure(corpora: Path, scratch: Path) -> None:
    english = unseen_reviews(corpora, REVIEWS)
    stock, rows = baselines.StockSpacy("en", english), []

    def add_row(title: str, cost: float, stock_cost: float) -> None:
        rows.append([title, f"{1 / cost:,.0f}", f"{1 / stock_cost:,.0f}", f"{stock_cost / cost:.2f}"])

    def between_stock(title: str, reviews: list[Review], cost_of: Callable[[list[Review]], float]) -> None:
        before, cost, after = stock.cost(reviews, sampled=320), cost_of(reviews), stock.cost(reviews[1:], sampled=320)
        add_row(title, cost, (before + after) / 2)

    walls = []

    def analyze(reviews: list[Review], jobs: int = 1) -> float:
        run = timed("analyze", written(reviews, scratch / "reviews.jsonl"), "--model", "starter", "--jobs", jobs)
        walls.append(run.wall)
        return run.cpu / len(reviews)

    with local_servers(scratch) as servers:
        stream, shared = (_stream(scratch, servers, stock, english, workers) for workers in (1, 2))
    add_row("**the stream**, Kafka to Kafka", stream.worker, stream.stock)
    add_row("the stream, two workers", shared.worker, shared.stock)
    between_stock("**`analyze`**, start-up included", english, analyze)
    analyze(english, jobs=2)
    speed_up = walls[0] / walls[1]
    between_stock("the same, on short reviews", short_reviews(corpora), analyze)
    between_stock("spaCy, gensim and scikit-learn, one review at a time", english[:320], baselines.plain_loop)
    if importlib.util.find_spec("transformers"):
        between_stock("DistilBERT: sentence sentiment alone", english[:70], baselines.distilbert)
    write_table("performance.md", "throughput", ["", "reviews a CPU-second", "stock spaCy", "times stock"], rows)

    rows = [
        ["Valkey's CPU, a review", f"{stream.valkey * 1e6:.0f} µs"],
        ["the broker's CPU, a review", f"{stream.broker * 1e6:.0f} µs"],
        ["Redis memory a review, beyond the corpus and counts", f"{stream.stored:,.0f} bytes"],
        ["reviews a second: one worker, two workers", f"{1 / stream.wall:,.0f}, {1 / shared.wall:,.0f}"],
        ["`analyze` on two cores against one", f"{speed_up:.2f} times as fast"],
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
