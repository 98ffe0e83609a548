"""Whether a worker stays level, and how Redis grows, over 300,000 reviews full of new words, through repeated swaps."""

import random
import string
import time
from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks.speed.cluster import Cluster, local_servers
from benchmarks.speed.reviews import unseen_reviews
from benchmarks.tables import write_table
from models.review import Review
from models.snapshot import load_starter
from streams.state.keys import RedisKeys

ROUNDS, STEPS, REVIEWS_A_STEP = 3, 20, 5_000


def _swap(cluster: Cluster, number: int) -> None:
    """Serves the starter under a new version, which spares the minutes that real retrains would take."""
    starter, keys = load_starter("en"), RedisKeys(cluster.settings.redis_prefix)
    info = replace(starter.info, version=f"en-{number}", provisional=False)
    cluster.redis.set(keys.snapshot(info.version), replace(starter, info=info).to_bytes())
    cluster.redis.hset(keys.catalog, info.version, msgspec.json.encode(info))
    cluster.redis.hset(keys.serving, "en", info.version)
    while cluster.stats().models["en"] != info.version:
        time.sleep(0.1)
    cluster.redis.delete(keys.snapshot(info.version))


def measure(corpora: Path, scratch: Path) -> None:
    dice, real = random.Random(0), unseen_reviews(corpora, 100 * ROUNDS * STEPS)

    def invented(number: int) -> Review:
        word = "".join(dice.choices(string.ascii_lowercase, k=8))
        return Review(id=str(number), text=f"Good soup, {word}!", lang="en")

    rows, done = [], 0
    with local_servers(scratch) as servers, ExitStack() as stack:
        cluster = Cluster(stack, scratch, servers, "memory", rescore_provisional=False)
        cluster.start("worker")
        for _ in range(ROUNDS):
            worker, redis = [], []
            for step in range(STEPS):
                if step % 5 == 0:
                    _swap(cluster, done // REVIEWS_A_STEP // 5 + 1)
                cluster.process(
                    [real.pop() if n % 50 == 0 else invented(n) for n in range(done, done + REVIEWS_A_STEP)]
                )
                done += REVIEWS_A_STEP
                worker.append(sum(process.memory_info().rss for process in cluster.workers) / 1e6)
                redis.append(cluster.redis.info("memory")["used_memory"] / 1e6)
            rows.append(
                [f"{done:,}", done // REVIEWS_A_STEP // 5, f"{min(worker):.0f}–{max(worker):.0f}", f"{max(redis):.0f}"]
            )
    write_table("performance.md", "memory", ["reviews", "swaps", "the worker's processes, MB", "Redis, MB"], rows)
