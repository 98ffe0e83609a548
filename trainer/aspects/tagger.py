"""Puts a tagger together from its subjects, and learns from the reviews how LDA's topics bear on them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, softmax
from models.aspects import topic_posteriors
from models.catalog import Aspect
from models.keys import KeyIndex, KeyTable, keys_of
from models.tagging import OTHER, MeaningTagger
from trainer.aspects.lineage import Subject
from trainer.aspects.survey import Survey
from trainer.aspects.topics import representative_nouns
from trainer.aspects.wording import Wording
from trainer.matrices import tally

_THRESHOLD = 0.15
_UNINFORMED = 30  # opinions' worth of belief that a topic says nothing of the aspect
_LEAST_LIFT = 0.15
_MOST_NOUNS = 40


def build_tagger(
    subjects: Sequence[Subject],
    carried: Sequence[Subject],
    handicaps: Floats,
    survey: Survey,
    wording: Wording,
    takes_verdicts: int | None,
) -> tuple[MeaningTagger, list[Aspect]]:
    """The aspects are in the tagger's order, with their nouns."""
    everything, (corpus, reading, lda, own_names) = [*subjects, *carried], survey
    tagger = MeaningTagger(
        prototypes=np.vstack([each.prototypes for each in everything]).astype(np.float16),
        aspect_of_prototype=np.repeat(np.arange(len(everything)), [len(each.prototypes) for each in everything]),
        handicaps=handicaps,
        thresholds=np.full(len(everything), _THRESHOLD, np.float32),
        own_names=own_names,
        topic_words=lda.topics.table(lda.documents.vocabulary) if lda else KeyTable.empty(0),
        topic_lifts=np.zeros((0, len(everything)), np.float32),
        words=wording.words([each.aspect for each in everything], corpus),
        takes_verdicts=takes_verdicts,
    )
    aspects = [replace(each.aspect, nouns=[], dormant=at >= len(subjects)) for at, each in enumerate(everything)]
    if not lda:
        return tagger, aspects

    heard, targets, vocabulary = corpus.hear(reading, tagger), reading.found.targets, lda.documents.vocabulary
    shares = softmax(tagger.decide(reading, heard))
    topics, _ = topic_posteriors(tagger.topic_words, lda.documents.bags())
    lifts = _lifts(topics[reading.syntax.sentences[heard.quotes.cues[:, 0]]], shares[:, :OTHER])

    lemmas = reading.syntax.lemmas[targets.anchors]
    nouns = KeyIndex(keys_of(vocabulary)).find(lemmas)
    named = ~targets.implicit & reading.syntax.nameable[targets.anchors] & (nouns >= 0) & ~np.isin(lemmas, own_names)
    counts = tally(nouns[named], shares.argmax(axis=1)[named], (len(vocabulary), shares.shape[1]))
    # A noun represents only the aspect that has most of its opinions.
    chosen = representative_nouns(counts + 1e-9, (counts == counts.max(axis=1, keepdims=True)) & (counts > 0))
    aspects = [
        replace(aspect, nouns=[vocabulary[noun] for noun in own[:_MOST_NOUNS]])
        for aspect, own in zip(aspects, chosen, strict=False)
    ]
    return replace(tagger, topic_lifts=lifts), aspects


def _lifts(topics: Floats, shares: Floats) -> Floats:
    joint = topics.T @ shares
    usual = (joint.sum(axis=0) + 1) / (joint.sum() + joint.shape[1])
    lifts = (joint + _UNINFORMED * usual) / (joint.sum(axis=1, keepdims=True) + _UNINFORMED) / usual
    return np.asarray(_LEAST_LIFT + (1 - _LEAST_LIFT) * lifts, np.float32)
