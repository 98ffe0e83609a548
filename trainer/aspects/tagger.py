"""Puts a tagger together from its aspects, and learns from the reviews how LDA's topics bear on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, softmax
from models.catalog import Aspect
from models.keys import KeyIndex, KeyTable, keys_of
from models.meaning_tagger import OTHER, MeaningTagger
from models.topics import topic_posteriors
from trainer.aspects.lineage import LocatedAspect
from trainer.aspects.survey import Survey
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.aspects.topics import representative_nouns
from trainer.matrices import tally

_THRESHOLD = 0.15
_UNINFORMED = 30  # opinions' worth of belief that a topic says nothing of the aspect
_LEAST_LIFT = 0.15
_MOST_NOUNS = 40


class ChosenAspects(NamedTuple):
    """What the taggers of all languages share."""

    in_use: Sequence[LocatedAspect]
    carried: Sequence[LocatedAspect]  # dormant, but still tagged
    handicaps: Floats
    takes_verdicts: int | None = None


def build_tagger(chosen: ChosenAspects, survey: Survey, taxonomy: TaxonomyParser) -> tuple[MeaningTagger, list[Aspect]]:
    """The aspects are in the tagger's order, with their nouns."""
    located, (corpus, reading, lda, own_names) = [*chosen.in_use, *chosen.carried], survey
    aspects = [replace(each.aspect, nouns=[], dormant=at >= len(chosen.in_use)) for at, each in enumerate(located)]
    tagger = MeaningTagger(
        prototypes=np.vstack([each.points for each in located]).astype(np.float16),
        aspect_of_prototype=np.repeat(np.arange(len(located)), [len(each.points) for each in located]),
        handicaps=chosen.handicaps,
        thresholds=np.full(len(located), _THRESHOLD, np.float32),
        own_names=own_names,
        topic_words=lda.topics.table(lda.documents.vocabulary) if lda else KeyTable.empty(0),
        topic_lifts=np.zeros((0, len(located)), np.float32),
        words=taxonomy.words(aspects, corpus),
        takes_verdicts=chosen.takes_verdicts,
    )
    if not lda:
        return tagger, aspects

    scored = corpus.score_opinions(reading, tagger)
    shares = softmax(tagger.log_odds(reading, scored))
    topics, _ = topic_posteriors(tagger.topic_words, lda.documents.bags())
    lifts = _lifts(topics[reading.syntax.sentences[scored.quotes.cues[:, 0]]], shares[:, :OTHER])
    nouns = _nouns(survey, lda.documents.vocabulary, shares)
    aspects = [replace(aspect, nouns=own) for aspect, own in zip(aspects, nouns, strict=False)]
    return replace(tagger, topic_lifts=lifts), aspects


def _nouns(survey: Survey, vocabulary: list[str], shares: Floats) -> list[list[str]]:
    """For each column of `shares`. A noun represents only the aspect that has most of its opinions."""
    syntax, targets = survey.reading.syntax, survey.reading.found.targets
    lemmas = syntax.lemmas[targets.anchors]
    nouns = KeyIndex(keys_of(vocabulary)).find(lemmas)
    named = ~targets.implicit & syntax.nameable[targets.anchors] & (nouns >= 0) & ~np.isin(lemmas, survey.own_names)
    counts = tally(nouns[named], shares.argmax(axis=1)[named], (len(vocabulary), shares.shape[1]))
    best = representative_nouns(counts + 1e-9, (counts == counts.max(axis=1, keepdims=True)) & (counts > 0))
    return [[vocabulary[noun] for noun in own[:_MOST_NOUNS]] for own in best]


def _lifts(topics: Floats, shares: Floats) -> Floats:
    joint = topics.T @ shares
    usual = (joint.sum(axis=0) + 1) / (joint.sum() + joint.shape[1])
    lifts = (joint + _UNINFORMED * usual) / (joint.sum(axis=1, keepdims=True) + _UNINFORMED) / usual
    return np.asarray(_LEAST_LIFT + (1 - _LEAST_LIFT) * lifts, np.float32)
