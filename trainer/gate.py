"""Decides whether a candidate may replace the serving model. It may, unless it is significantly worse."""

from importlib import resources

import msgspec
import numpy as np
from msgspec import Struct

from models.arrays import Flags
from models.review import Review
from models.sentiment.polarity import NEGATIVE, POSITIVE
from models.snapshot import Snapshot
from trainer.corpus import Corpus, parse_corpus
from trainer.polarity.examples import gold_examples

_SIGNIFICANCE = 0.01
_LEAST_ON_EACH_SIDE = 15


class Verdict(Struct, frozen=True):
    accepted: bool
    reason: str


def judge(
    candidate: Snapshot, serving: Snapshot, corpus: Corpus, labels: Corpus | None, *, pipeline: str | None = None
) -> Verdict:
    """On held-out gold labels, else held-out stars, else the fixed probes. Never on a model's own answers."""
    from scipy.stats import binomtest

    gold, rated = labels.split_labels()[1] if labels else None, corpus.split()[1]
    if gold:
        basis, reviews, score = "held-out labels", gold, _right_about_labels
    elif min(np.sum(rated.stars <= 2), np.sum(rated.stars >= 4)) >= _LEAST_ON_EACH_SIDE:
        basis, reviews, score = (
            "held-out ratings",
            rated.where((rated.stars <= 2) | (rated.stars >= 4)),
            _right_about_stars,
        )
    else:
        basis, reviews, score = "probes", _probes(candidate.lang, pipeline), _right_about_labels
    new, old = score(candidate, reviews), score(serving, reviews)
    lost, won = int(np.sum(old & ~new)), int(np.sum(new & ~old))
    worse = lost > won and binomtest(lost, lost + won, alternative="greater").pvalue < _SIGNIFICANCE
    return Verdict(
        not worse,
        f"{candidate.version} is right on {new.sum()} of {len(new)} {basis} and {serving.version} on {old.sum()}: "
        f"{'a' if worse else 'no'} significant loss",
    )


def _right_about_labels(snapshot: Snapshot, reviews: Corpus) -> Flags:
    gold = gold_examples(reviews, snapshot.sentiment)
    return np.asarray(gold.margins(snapshot.polarity).argmax(axis=1) == gold.polarities)


def _right_about_stars(snapshot: Snapshot, reviews: Corpus) -> Flags:
    """Whether a review's opinions lean the way of its stars."""
    reading = reviews.read(snapshot.sentiment)
    mentions = reading.found.mentions
    polarities = snapshot.polarity.margins(reading.observe(mentions, snapshot.polarity.groups)).argmax(axis=1)
    votes = (polarities == POSITIVE).astype(int) - (polarities == NEGATIVE)
    balance = np.bincount(reading.review_of(mentions), votes, minlength=len(reviews))
    return np.equal(balance > 0, reviews.stars >= 4)


def _probes(lang: str, pipeline: str | None) -> Corpus:
    from models.parsing.parser import load_parser

    lines = (resources.files("trainer") / "probes" / f"{lang}.jsonl").read_bytes()
    return parse_corpus(load_parser(lang, pipeline), lang, msgspec.json.Decoder(Review).decode_lines(lines))
