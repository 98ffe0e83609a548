"""A whole default retrain, gate included, beside the paper's LDA alone."""

import resource
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import tomotopy

from benchmarks.speed.reviews import unseen_reviews
from benchmarks.tables import write_table
from models.aspects import ALPHA
from models.parsing.parser import load_parser
from models.snapshot import load_starter
from trainer.aspects.topics import BETA, documents_of
from trainer.corpus import Corpus, parse_corpus
from trainer.counts import CoModifications
from trainer.gate import judge
from trainer.options import TrainOptions
from trainer.training import train

SENTENCES, THREADS = 135_000, 2


def _retrain(blobs: list[bytes], counts: dict[str, int]) -> tuple[float, float]:
    """Seconds, and peak megabytes. It runs in a process of its own."""
    start = time.monotonic()
    corpus = Corpus.from_parsed("en", blobs)
    model = train(corpus, CoModifications(counts), TrainOptions(version="trial"))
    judge(model, load_starter("en"), corpus, None)
    model.to_bytes()
    return time.monotonic() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _paper_lda(corpus: Corpus) -> float:
    documents, start = documents_of(corpus), time.monotonic()
    model = tomotopy.LDAModel(k=14, alpha=ALPHA, eta=BETA, seed=0)
    for first, stop in pairwise(documents.bounds):
        if first < stop:
            model.add_doc([documents.vocabulary[word] for word in documents.words[first:stop]])
    model.train(3_000, workers=THREADS)
    return time.monotonic() - start


def measure(corpora: Path, scratch: Path) -> None:
    whole = parse_corpus(load_parser("en"), "en", unseen_reviews(corpora, 15_000))
    corpus = whole.sample(int(whole.parse.review_sentence_bounds.searchsorted(SENTENCES)))
    counts = corpus.counts()
    # The corpus is bounded, so a longer history means only more counts. Here every key is new: the worst case.
    history = Counter({f"{'x' * copy}{key}": count for copy in range(10) for key, count in counts.items()})
    blobs, rows = [review.to_bytes() for review in corpus.reviews], []
    lda = _paper_lda(corpus)
    for title, given in {"a whole default retrain": counts, "the same, with ten times the counts": history}.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, megabytes = process.submit(_retrain, blobs, given).result()
        rows.append([title, f"{seconds:.0f}", f"{seconds / lda:.2f}", f"{megabytes:,.0f}"])
    rows.append(["the paper's LDA alone: 14 topics, 3,000 sweeps", f"{lda:.0f}", "1.00", ""])
    write_table("performance.md", "retraining", ["", "seconds", "of the paper's LDA", "peak MB"], rows)
