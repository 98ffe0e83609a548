"""Decides whether a candidate may replace the serving model. It may, unless it is significantly worse."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources

import msgspec
import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats, Ints
from models.catalog import Aspect
from models.encoder import Quotes
from models.judgement import judge_found
from models.review import Review
from models.sentiment.polarity import POLARITIES, SIDES
from models.sentiment.reading import Reading
from models.sharing import in_language
from models.snapshot import Snapshot, load_starter
from models.tags import best_columns, tag_opinions
from trainer.aspects.lineage import first_name
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.corpus import Corpus, parse_corpus, shared_parser, text_places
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


def compare_polarity(
    candidate: Snapshot, serving: Snapshot, corpus: Corpus, labels: Corpus | None, pipeline: str | None = None
) -> Decision:
    """One language's polarity: on fixed probes, and on held-out gold labels or else stars. Never on a model's answers.

    Precedents are left out of both models' answers, so that no correction can cost a candidate its place.
    """
    held_out = corpus.split()[1]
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


def aspect_fault(candidate: Snapshot, held_out: Sequence[Corpus], taxonomy: TaxonomyParser) -> str | None:
    """Aspects have no answer key, but a tagger must tag, and must know each aspect by its own words.

    A strict taxonomy may rightly cover little, and labels may rightly overrule those words.
    """
    aspects = np.concatenate([_aspects_given(in_language(candidate, each.lang), each) for each in held_out])
    tagged = int(np.sum(aspects >= 0))
    if len(aspects) >= _LEAST_OPINIONS and not candidate.info.strict and tagged < _LEAST_TAGGED * len(aspects):
        return f"gives an aspect to only {tagged} of {len(aspects)} held-out opinions"
    if (tagger := candidate.by_meaning) and not tagger.taught:
        own: dict[str, dict[int, str]] = defaultdict(dict)
        for place, aspect in enumerate(candidate.tagged_aspects):
            if not aspect.dormant:
                text = _own_words(aspect)
                own[taxonomy.language_of(text, None if aspect.declaration else candidate.lang)][place] = text
        known = sum(_recognised(in_language(candidate, lang), texts, taxonomy) for lang, texts in own.items())
        if known < _LEAST_KNOWN * (active := sum(map(len, own.values()))):
            return f"tags the own words of only {known} of its {active} aspects rightly"
    return None


def _aspects_given(snapshot: Snapshot, reviews: Corpus) -> Ints:
    reading = reviews.read(snapshot.sentiment)
    polarities, _, kept = judge_found(reading, snapshot.polarity)
    return tag_opinions(reading, snapshot, polarities, kept).aspects[kept]


def _recognised(snapshot: Snapshot, texts: dict[int, str], taxonomy: TaxonomyParser) -> int:
    """How many of the texts get the aspect at their place."""
    tagger, named = snapshot.by_meaning, taxonomy.parse(snapshot.lang, list(texts.values()))
    assert tagger
    reading, bounds = named.read(snapshot.sentiment), named.parse.review_bounds
    has_words = np.diff(bounds) > 0
    scored = tagger.score(reading, Quotes.whole(bounds[:-1], bounds[1:]).take(has_words), named.lang)
    wanted = np.array(list(texts))[text_places(named)][has_words]
    return int(np.sum(best_columns(tagger.log_odds(reading, scored)) == wanted))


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
    return tally(reading.review_of(reading.found.targets)[kept], polarities[kept], shape)


def _probes(lang: str, pipeline: str | None) -> Corpus:
    lines = (resources.files("trainer") / "probes" / f"{lang}.jsonl").read_bytes()
    return parse_corpus(shared_parser(lang, pipeline), lang, msgspec.json.Decoder(Review).decode_lines(lines))
