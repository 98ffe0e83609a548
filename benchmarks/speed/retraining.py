"""A whole default retrain, gate included."""

import re
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.speed.reviews import unseen_reviews
from benchmarks.tables import write_table
from models.parsing.parser import load_parser
from models.snapshot import load_starter
from trainer.corpus import Corpus, parse_corpus
from trainer.counts import CoModifications
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.retraining import retrain

REVIEWS = 15_000


def _retrain(blobs: list[bytes], counts: dict[str, int]) -> tuple[float, float]:
    """CPU seconds, and peak megabytes. It runs in a process of its own."""
    start = time.process_time()
    corpus = Corpus.from_parsed("en", blobs)
    retrain(
        [Material(corpus, CoModifications(counts))], TrainOptions(version="trial"), load_starter("en")
    ).model.to_bytes()
    # getrusage's peak is at least the parent's size, which the parts before this one have swollen.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return time.process_time() - start, int(kilobytes) / 1024


def measure(corpora: Path, scratch: Path) -> None:
    corpus = parse_corpus(load_parser("en"), "en", unseen_reviews(corpora, REVIEWS))
    counts = corpus.counts()
    # The corpus is bounded, so a longer history means only more counts. Here every key is new: the worst case.
    history = Counter({f"{'x' * copy}{key}": count for copy in range(10) for key, count in counts.items()})
    blobs, rows = [review.to_bytes() for review in corpus.reviews], []
    for title, given in {"a whole default retrain": counts, "the same, with ten times the counts": history}.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, megabytes = process.submit(_retrain, blobs, given).result()
        rows.append([title, f"{seconds:.0f}", f"{megabytes:,.0f}"])
    write_table("performance.md", "retraining", ["", "CPU seconds", "peak MB"], rows)
