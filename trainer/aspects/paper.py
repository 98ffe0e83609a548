"""The paper's aspects: each of LDA's topics is one."""

import numpy as np
from msgspec.structs import replace

from models.arrays import unit
from models.catalog import Aspect
from models.keys import KeyTable
from models.word_tagger import WordTagger
from trainer.aspects.lineage import Heritage, KnownAspects
from trainer.aspects.topics import Documents, Topics, documents_of, fit_topics, representative_nouns, validate_orders
from trainer.corpus import Corpus
from trainer.options import TrainOptions

_VALIDATION_SENTENCES, _VALIDATION_SWEEPS = 10_000, 200
_SAME_TOPIC = 0.75


def topics_as_aspects(corpus: Corpus, options: TrainOptions, heritage: Heritage) -> tuple[WordTagger, list[Aspect]]:
    """An aspect's threshold tags as large a share of sentences as its topics have of the corpus."""
    documents = documents_of(corpus)
    k = options.steps.topics or _best_order(documents, options.seed)
    sentences, vocabulary = range(len(documents.bounds) - 1), documents.vocabulary
    topics = fit_topics(documents, sentences, k=k, sweeps=options.steps.sweeps, seed=options.seed)
    is_noun = documents.mostly(corpus.syntax.nameable)
    names = _names(representative_nouns(topics.counts, is_noun), vocabulary)
    known, topic_words = KnownAspects(heritage), topics.table(vocabulary)
    continued = _continued(topics, topic_words, heritage)
    owners = [id_ or known.named(name).id for id_, name in zip(continued, names, strict=True)]
    ids = sorted(set(owners), key=lambda id_: int(id_[1:]))
    tagger = WordTagger(
        vocabulary=[],
        topic_words=topic_words,
        word_weights=KeyTable.empty(k),
        topic_weights=np.eye(k, dtype=np.float32),
        bias=np.zeros(k, np.float32),
        aspect_of_cluster=np.array(list(map(ids.index, owners)), np.int32),
        thresholds=np.zeros(len(ids), np.float32),
        target_share=0,
    )
    thresholds = [np.quantile(column, 1 - column.mean()) for column in tagger.probabilities(documents.bags()).T]
    aspects = [
        replace(known.by_id[id_], nouns=[vocabulary[noun] for noun in nouns], dormant=False)
        for id_, nouns in zip(
            ids, representative_nouns(topics.counts @ np.equal.outer(owners, ids), is_noun), strict=True
        )
    ]
    return replace(tagger, thresholds=np.array(thresholds, np.float32)), known.listed(aspects)


def _names(nouns_by_topic: list[list[int]], vocabulary: list[str]) -> list[str]:
    """Each topic's best noun that names no earlier one."""
    names: list[str] = []
    for topic, nouns in enumerate(nouns_by_topic):
        names.append(next((vocabulary[noun] for noun in nouns if vocabulary[noun] not in names), f"topic {topic}"))
    return names


def _best_order(documents: Documents, seed: int) -> int:
    scores = order_scores(documents, seed)
    return max(scores, key=scores.__getitem__)


def order_scores(documents: Documents, seed: int) -> dict[int, float]:
    """Validation takes 66 fits, so it runs on a sample and with fewer sweeps."""
    sample = np.arange(min(len(documents.bounds) - 1, _VALIDATION_SENTENCES), dtype=np.int32)
    return validate_orders(documents, sample, sweeps=_VALIDATION_SWEEPS, seed=seed)


def _continued(topics: Topics, topic_words: KeyTable, heritage: Heritage) -> list[str | None]:
    """For each topic, the aspect of the previous model's topic that it continues."""
    info, old = heritage.previous.info, heritage.previous.by_words
    if not old or info.method != "paper":
        return [None] * topics.counts.shape[1]
    then = old.topic_words.look_up(topic_words.keys) * topics.counts.sum(axis=1, keepdims=True)
    return [
        info.aspects[old.aspect_of_cluster[row.argmax()]].id if row.max() >= _SAME_TOPIC else None
        for row in unit(np.sqrt(topics.counts.T)) @ unit(np.sqrt(then.T)).T
    ]
