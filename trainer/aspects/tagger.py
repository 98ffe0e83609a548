"""Puts a tagger together from its subjects, and learns from the reviews how LDA's topics bear on them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Keys, softmax
from models.aspects import topic_posteriors
from models.catalog import Aspect
from models.encoder import Quotes
from models.keys import KeyIndex, keys_of
from models.sentiment.reading import Reading
from models.tagging import OTHER, MeaningTagger
from trainer.aspects.declared import declared_words
from trainer.aspects.lineage import Subject
from trainer.aspects.proposals import Lda
from trainer.aspects.topics import representative_nouns
from trainer.corpus import Corpus
from trainer.matrices import tally

_THRESHOLD = 0.15
_UNINFORMED = 30  # opinions' worth of belief that a topic says nothing of the aspect
_LEAST_LIFT = 0.15
_MOST_NOUNS = 40


def build_tagger(
    subjects: Sequence[Subject],
    carried: Sequence[Subject],
    handicaps: Floats,
    corpus: Corpus,
    reading: Reading,
    lda: Lda,
    own_names: Keys,
    takes_verdicts: int | None,
    pipeline: str | None,
) -> tuple[MeaningTagger, list[Aspect]]:
    """The aspects are in the tagger's order, with their nouns."""
    everything, vocabulary = [*subjects, *carried], lda.documents.vocabulary
    is_carried = np.arange(len(everything)) >= len(subjects)
    tagger = MeaningTagger(
        prototypes=np.vstack([each.prototypes for each in everything]).astype(np.float16),
        aspect_of_prototype=np.repeat(np.arange(len(everything)), [len(each.prototypes) for each in everything]),
        handicaps=handicaps,
        thresholds=np.full(len(everything), _THRESHOLD, np.float32),
        own_names=own_names,
        topic_words=lda.topics.table(vocabulary),
        topic_lifts=np.zeros((0, len(everything)), np.float32),
        words=declared_words([each.aspect for each in everything], corpus.lang, corpus, pipeline),
        takes_verdicts=takes_verdicts,
    )
    heard, mentions = tagger.hear(reading, Quotes.of_opinions(reading.found), corpus.lang), reading.found.mentions
    shares = softmax(tagger.decide(reading, heard))
    topics, _ = topic_posteriors(tagger.topic_words, lda.documents.bags())
    lifts = _lifts(topics[reading.syntax.sentences[heard.quotes.cues[:, 0]]], shares[:, :OTHER])

    lemmas = reading.syntax.lemmas[mentions.anchors]
    nouns = KeyIndex(keys_of(vocabulary)).find(lemmas)
    named = ~mentions.implicit & reading.syntax.nameable[mentions.anchors] & (nouns >= 0) & ~np.isin(lemmas, own_names)
    counts = tally(nouns[named], shares.argmax(axis=1)[named], (len(vocabulary), shares.shape[1]))
    # A noun represents only the aspect that has most of its opinions.
    chosen = representative_nouns(counts + 1e-9, (counts == counts.max(axis=1, keepdims=True)) & (counts > 0))
    aspects = [
        replace(subject.aspect, nouns=[vocabulary[noun] for noun in own[:_MOST_NOUNS]], dormant=bool(dormant))
        for subject, own, dormant in zip(everything, chosen, is_carried, strict=False)
    ]
    return replace(tagger, topic_lifts=lifts), aspects


def _lifts(topics: Floats, shares: Floats) -> Floats:
    joint = topics.T @ shares
    usual = (joint.sum(axis=0) + 1) / (joint.sum() + joint.shape[1])
    lifts = (joint + _UNINFORMED * usual) / (joint.sum(axis=1, keepdims=True) + _UNINFORMED) / usual
    return np.asarray(_LEAST_LIFT + (1 - _LEAST_LIFT) * lifts, np.float32)
