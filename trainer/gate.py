"""Decides whether a candidate may replace the serving model. It may, unless it is significantly worse."""

from collections.abc import Callable
from functools import partial
from importlib import resources

import msgspec
import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats
from models.catalog import Aspect
from models.encoder import Quotes
from models.judgement import judge_found
from models.review import Review
from models.sentiment.polarity import POLARITIES, SIDES
from models.sentiment.reading import Reading
from models.snapshot import Snapshot, load_starter
from models.subjects import best_columns, tag_opinions
from trainer.aspects.lineage import first_name
from trainer.corpus import Corpus, parse_corpus, parse_texts, shared_parser
from trainer.labels import for_svm
from trainer.matrices import tally
from trainer.polarity.examples import gold_examples
from trainer.stars import trusted_stars

_SIGNIFICANCE = 0.01
_LEAST_ON_EACH_SIDE = 15
_LEAST_OPINIONS, _LEAST_TAGGED, _LEAST_KNOWN = 20, 0.15, 0.4


class Decision(Struct, frozen=True):
    accepted: bool
    reason: str


def judge(
    candidate: Snapshot, serving: Snapshot, corpus: Corpus, labels: Corpus | None, *, pipeline: str | None = None
) -> Decision:
    """On the fixed probes, and on held-out gold labels or else stars. Never on a model's own answers.

    Precedents are left out of both models' answers, so that no correction can cost a candidate its place.
    """
    held_out = corpus.split()[1]
    if fault := _aspect_fault(candidate, held_out, pipeline):
        return Decision(False, f"{candidate.version} {fault}")
    trials = [("probes", _probes(candidate.lang, pipeline), _right_about_probes)]
    if labels and (gold := for_svm(labels).split_labels()[1]):
        trials.insert(0, ("held-out labels", gold, _right_about_labels))
    else:
        stars = trusted_stars(held_out, load_starter(candidate.lang).sentiment)
        if min(np.sum(stars <= 2), np.sum(stars >= 4)) >= _LEAST_ON_EACH_SIDE:
            trials.insert(0, ("held-out ratings", held_out, partial(_right_about_stars, stars)))
    decisions = [_compare(candidate, serving, *trial) for trial in trials]
    accepted = all(decision.accepted for decision in decisions)
    reasons = "; ".join(decision.reason for decision in decisions if decision.accepted == accepted)
    return Decision(accepted, f"{reasons}: {'no' if accepted else 'a'} significant loss")


def _aspect_fault(candidate: Snapshot, held_out: Corpus, pipeline: str | None) -> str | None:
    """Aspects have no answer key, but a tagger must tag, and must know each aspect by its own words.

    A strict taxonomy may rightly cover little, and labels may rightly overrule those words.
    """
    reading = held_out.read(candidate.sentiment)
    polarities, _, kept = judge_found(reading, candidate.polarity)
    aspects = tag_opinions(reading, candidate, polarities).aspects[kept]
    tagged = int(np.sum(aspects >= 0))
    if len(aspects) >= _LEAST_OPINIONS and not candidate.info.strict and tagged < _LEAST_TAGGED * len(aspects):
        return f"gives an aspect to only {tagged} of {len(aspects)} held-out opinions"
    if (tagger := candidate.by_meaning) and not tagger.taught:
        listed = candidate.info.aspects[: len(tagger.thresholds)]
        own = {place: _own_words(aspect) for place, aspect in enumerate(listed) if not aspect.dormant}
        named = parse_texts(candidate.lang, list(own.values()), pipeline)
        reading, bounds = named.read(candidate.sentiment), named.parse.review_bounds
        worded = np.diff(bounds) > 0
        heard = tagger.hear(reading, Quotes.whole(bounds[:-1], bounds[1:]).take(worded), named.lang)
        wanted = np.array(list(own))[[int(review.id) for review in named.reviews]][worded]
        known = int(np.sum(best_columns(tagger.decide(reading, heard)) == wanted))
        if known < _LEAST_KNOWN * len(own):
            return f"tags the own words of only {known} of its {len(own)} aspects rightly"
    return None


def _own_words(aspect: Aspect) -> str:
    return next(
        text for text in (*aspect.words, *aspect.examples, aspect.description, first_name(aspect)) if text.strip()
    )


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
    lines = (resources.files("trainer") / "probes" / f"{lang}.jsonl").read_bytes()
    return parse_corpus(shared_parser(lang, pipeline), lang, msgspec.json.Decoder(Review).decode_lines(lines))
