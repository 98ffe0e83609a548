"""Decides whether a candidate may replace the serving model. It may, unless it is significantly worse."""

from collections.abc import Callable
from functools import partial
from importlib import resources

import msgspec
import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats
from models.judgement import judge_found
from models.review import Review
from models.sentiment.polarity import POLARITIES, SIDES
from models.sentiment.reading import Reading
from models.snapshot import Snapshot, load_starter
from trainer.corpus import Corpus, parse_corpus
from trainer.labels import for_svm
from trainer.matrices import tally
from trainer.polarity.examples import gold_examples
from trainer.stars import trusted_stars

_SIGNIFICANCE = 0.01
_LEAST_ON_EACH_SIDE = 15


class Decision(Struct, frozen=True):
    accepted: bool
    reason: str


def judge(
    candidate: Snapshot, serving: Snapshot, corpus: Corpus, labels: Corpus | None, *, pipeline: str | None = None
) -> Decision:
    """On the fixed probes, and on held-out gold labels or else stars. Never on a model's own answers.

    Precedents are left out of both models' answers, so that no correction can cost a candidate its place.
    """
    trials = [("probes", _probes(candidate.lang, pipeline), _right_about_probes)]
    if labels and (gold := for_svm(labels).split_labels()[1]):
        trials.insert(0, ("held-out labels", gold, _right_about_labels))
    else:
        held_out = corpus.split()[1]
        stars = trusted_stars(held_out, load_starter(candidate.lang).sentiment)
        if min(np.sum(stars <= 2), np.sum(stars >= 4)) >= _LEAST_ON_EACH_SIDE:
            trials.insert(0, ("held-out ratings", held_out, partial(_right_about_stars, stars)))
    decisions = [_compare(candidate, serving, *trial) for trial in trials]
    accepted = all(decision.accepted for decision in decisions)
    reasons = "; ".join(decision.reason for decision in decisions if decision.accepted == accepted)
    return Decision(accepted, f"{reasons}: {'no' if accepted else 'a'} significant loss")


def _compare(
    candidate: Snapshot, serving: Snapshot, basis: str, reviews: Corpus, right: Callable[[Snapshot, Corpus], Flags]
) -> Decision:
    from scipy.stats import binomtest

    new, old = right(candidate, reviews), right(serving, reviews)
    lost, won = int(np.sum(old & ~new)), int(np.sum(new & ~old))
    worse = lost > won and binomtest(lost, lost + won, alternative="greater").pvalue < _SIGNIFICANCE
    return Decision(
        not worse,
        f"{candidate.version} is right on {new.sum()} of {len(new)} {basis} and {serving.version} on {old.sum()}",
    )


def _right_about_labels(snapshot: Snapshot, reviews: Corpus) -> Flags:
    return gold_examples(reviews, snapshot.sentiment).right(snapshot.polarity)


def _right_about_probes(snapshot: Snapshot, reviews: Corpus) -> Flags:
    """Each target must be judged rightly, and its review must yield an opinion of that polarity unprompted."""
    gold = gold_examples(reviews, snapshot.sentiment)
    found: Flags = _opinion_counts(snapshot, gold.reading)[gold.reviews, gold.polarities] > 0
    return found & gold.right(snapshot.polarity)


def _right_about_stars(stars: Floats, snapshot: Snapshot, reviews: Corpus) -> Flags:
    """For each review whose stars take a side, whether its opinions lean that way. With none, they do not."""
    leanings = _opinion_counts(snapshot, reviews.read(snapshot.sentiment)) @ SIDES
    return np.asarray(leanings * (stars - 3) > 0)[np.abs(stars - 3) >= 1]


def _opinion_counts(snapshot: Snapshot, reading: Reading) -> np.ndarray:
    """Review, polarity."""
    polarities, _, kept = judge_found(reading, snapshot.polarity)
    shape = (len(reading.parse.review_bounds) - 1, len(POLARITIES))
    return tally(reading.review_of(reading.found.mentions)[kept], polarities[kept], shape)


def _probes(lang: str, pipeline: str | None) -> Corpus:
    from models.parsing.parser import load_parser

    lines = (resources.files("trainer") / "probes" / f"{lang}.jsonl").read_bytes()
    return parse_corpus(load_parser(lang, pipeline), lang, msgspec.json.Decoder(Review).decode_lines(lines))
