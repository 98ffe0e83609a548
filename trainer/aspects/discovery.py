"""Discovers aspects with LDA and, unless the paper's method is asked for, sharpens them with an encoder."""

import numpy as np
from msgspec.structs import replace

from models.arrays import owners_of
from models.aspects import AspectTagger
from models.catalog import Aspect
from models.keys import Table
from models.sentiment.reading import Reading
from models.snapshot import Snapshot
from trainer.aspects.lineage import Heritage, Lineage, Resemblance, trace_lineage
from trainer.aspects.memory import owners_in
from trainer.aspects.sharpening import sharpen
from trainer.aspects.topics import Documents, Topics, documents_of, fit_topics, representative_nouns, validate_orders
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.matrices import tally, unit
from trainer.options import TrainOptions

_LEAST_VOCABULARY = 30
_SENTENCES_TO_SHARPEN = 50_000
_VALIDATION_SENTENCES, _VALIDATION_SWEEPS = 10_000, 200


def discover_aspects(
    corpus: Corpus, reading: Reading, options: TrainOptions, heritage: Heritage, starter: Snapshot | None
) -> tuple[AspectTagger, list[Aspect]]:
    documents = documents_of(corpus)
    if len(documents.vocabulary) < _LEAST_VOCABULARY:
        raise CorpusTooSmallError(
            f"The reviews share only {len(documents.vocabulary)} words, and aspects need {_LEAST_VOCABULARY}."
        )
    is_noun = np.bincount(documents.words, corpus.syntax.nameable[documents.tokens] - 0.5) > 0
    if options.steps.encoder:
        tagger, lineage = sharpen(
            corpus, reading, documents, lambda: _fit_lda(documents, options), options, heritage, starter
        )
        probabilities = tagger.probabilities(documents.bags())
        best = np.column_stack([probabilities, 1 - probabilities.sum(axis=1)]).argmax(axis=1)
        counts = tally(documents.words, best[owners_of(documents.bounds)], (len(is_noun), len(lineage.tagged) + 1))
        # A sentence's aspect labels all its words, so a noun represents only the aspect that has most of its uses.
        is_noun = is_noun[:, None] & (counts == counts.max(axis=1, keepdims=True))
    else:
        topics = _fit_lda(documents, options)
        tagger, lineage = _as_in_the_paper(documents, topics, is_noun, heritage)
        counts = topics.counts @ np.equal.outer(lineage.aspect_of_cluster, np.arange(len(lineage.tagged)))
    aspects = [
        replace(aspect, nouns=[documents.vocabulary[noun] for noun in nouns])
        for aspect, nouns in zip(lineage.tagged, representative_nouns(counts, is_noun), strict=False)
    ]
    return tagger, aspects + lineage.aspects[len(aspects) :]


def order_scores(documents: Documents, seed: int) -> dict[int, float]:
    """Validation takes 66 fits, so it runs on a sample and with fewer sweeps."""
    sample = np.arange(min(len(documents.bounds) - 1, _VALIDATION_SENTENCES), dtype=np.int32)
    return validate_orders(documents, sample, sweeps=_VALIDATION_SWEEPS, seed=seed)


def _fit_lda(documents: Documents, options: TrainOptions) -> Topics:
    steps, sentences = options.steps, range(len(documents.bounds) - 1)
    if steps.topics is None:
        scores = order_scores(documents, options.seed)
        k = max(scores, key=scores.__getitem__)
    elif steps.encoder:
        k, sentences = min(steps.topics, 8 + int(np.sqrt(len(sentences)) / 4)), sentences[:_SENTENCES_TO_SHARPEN]
    else:
        k = steps.topics
    return fit_topics(documents, sentences, k=k, sweeps=steps.sweeps, seed=options.seed)


def _as_in_the_paper(
    documents: Documents, topics: Topics, is_noun: np.ndarray, heritage: Heritage
) -> tuple[AspectTagger, Lineage]:
    """Each topic is an aspect. Its threshold tags as large a share of sentences as the topic has of the corpus."""
    k, vocabulary, topic_words = topics.counts.shape[1], documents.vocabulary, topics.table(documents.vocabulary)
    names: list[str] = []
    for topic, nouns in enumerate(representative_nouns(topics.counts, is_noun)):
        names.append(next((vocabulary[noun] for noun in nouns if vocabulary[noun] not in names), f"topic {topic}"))
    resemblance, previous = Resemblance(np.zeros((k, 0)), []), heritage.previous
    if previous and previous.info.method == "paper":
        then = previous.tagger.topic_words.look_up(topic_words.keys) * topics.counts.sum(axis=1, keepdims=True)
        resemblance = Resemblance(unit(np.sqrt(topics.counts.T)) @ unit(np.sqrt(then.T)).T, owners_in(previous))
    lineage = trace_lineage([Aspect(id="", name=name) for name in names], heritage, resemblance)

    tagger = AspectTagger(
        vocabulary=[],
        topic_words=topic_words,
        word_weights=Table.empty(k),
        topic_weights=np.eye(k, dtype=np.float32),
        bias=np.zeros(k, np.float32),
        aspect_of_cluster=lineage.aspect_of_cluster,
        thresholds=np.zeros(len(lineage.tagged), np.float32),
        target_share=0,
        centroids=np.zeros((0, 0), np.float32),
    )
    thresholds = [np.quantile(column, 1 - column.mean()) for column in tagger.probabilities(documents.bags()).T]
    return replace(tagger, thresholds=np.array(thresholds, np.float32)), lineage
