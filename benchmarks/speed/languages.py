"""Each language's stream beside its own stock pipeline, and the memory of a worker that serves them all."""

from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import baselines
from benchmarks.speed.cluster import Cluster, cpu_seconds, local_servers
from benchmarks.speed.reviews import reviews_in, unseen_reviews
from benchmarks.tables import write_table
from models.languages import LANGUAGES
from models.review import Review

_BASELINE_REVIEWS = 500


def measure(corpora: Path, scratch: Path) -> None:
    """No review is sent twice, so each language is timed while nearly all its words are new."""
    rows = []
    with local_servers(scratch) as servers, ExitStack() as stack:
        cluster = Cluster(stack, scratch, servers, "languages", languages=",".join(LANGUAGES))
        cluster.start("worker")
        for lang in LANGUAGES:
            reviews = unseen_reviews(corpora, 2_000) if lang == "en" else reviews_in(corpora, lang)
            sample = reviews[:: len(reviews) // _BASELINE_REVIEWS]
            # By the character, since the sample's reviews may be longer or shorter than the rest.
            stock = baselines.stock_spacy(sample, lang) * _mean_length(reviews) / _mean_length(sample[20:])
            before = cpu_seconds(cluster.workers)
            cluster.process(reviews)
            stream = (cpu_seconds(cluster.workers) - before) / len(reviews)
            memory = sum(process.memory_info().rss for process in cluster.workers) / 1e6
            figures = (len(reviews), 1 / stock, 1 / stream)
            rows.append([lang, *(f"{each:,.0f}" for each in figures), f"**{stock / stream:.2f}**", f"{memory:,.0f}"])
    header = ["language", "reviews", "stock spaCy, a CPU-second", "the stream", "times stock", "the worker by then, MB"]
    write_table("performance.md", "languages", header, rows)


def _mean_length(reviews: list[Review]) -> float:
    return sum(len(review.text) for review in reviews) / len(reviews)
