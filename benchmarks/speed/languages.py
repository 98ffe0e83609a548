"""Each language's stream beside its own stock pipeline, and the memory of a worker that serves them all."""

from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.baselines import StockSpacy
from benchmarks.speed.cluster import Cluster, cpu_seconds, local_servers
from benchmarks.speed.reviews import reviews_in, unseen_reviews
from benchmarks.speed.turns import by_turns
from benchmarks.tables import write_table
from models.languages import LANGUAGES


def measure(corpora: Path, scratch: Path) -> None:
    """No review is sent twice, so each language is timed while nearly all its words are new."""
    rows = []
    with local_servers(scratch) as servers, ExitStack() as stack:
        cluster = Cluster(stack, scratch, servers, "languages", languages=",".join(LANGUAGES))
        cluster.start("worker")
        for lang in LANGUAGES:
            reviews = unseen_reviews(corpora, 2_000) if lang == "en" else reviews_in(corpora, lang)
            stock, stream = by_turns(
                cluster, StockSpacy(lang, reviews), reviews, lambda: [cpu_seconds(cluster.workers)], turns=4
            )
            memory = sum(process.memory_info().rss for process in cluster.workers) / 1e6
            figures = (len(reviews), 1 / stock, 1 / stream)
            rows.append([lang, *(f"{each:,.0f}" for each in figures), f"**{stock / stream:.2f}**", f"{memory:,.0f}"])
    header = ["language", "reviews", "stock spaCy, a CPU-second", "the stream", "times stock", "the worker by then, MB"]
    write_table("performance.md", "languages", header, rows)
