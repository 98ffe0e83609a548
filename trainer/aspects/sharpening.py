"""From LDA's topics to named aspects and their linear tagger, by way of the sentence encoder."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from models.arrays import Floats, Ints, Keys, Sparse, owners_of
from models.aspects import NO_ASPECT, AspectTagger, topic_posteriors
from models.catalog import Aspect
from models.keys import KeyIndex, Table, keys_of
from models.languages import LANGUAGES
from models.parsing.parse import Pos
from models.sentiment.reading import Reading
from models.sentiment.valence import Voice
from models.snapshot import Snapshot
from trainer.aspects.clusters import FLOOR, SHARPNESS, Space, assign, declared_clusters, find_clusters, wanted_clusters
from trainer.aspects.distillation import distil
from trainer.aspects.lineage import Heritage, Lineage, trace_lineage
from trainer.aspects.memory import carried, old_clusters, telling_words
from trainer.aspects.naming import Usage, adopt_known_names, claim_for_declared, propose_aspects
from trainer.aspects.register import name_key
from trainer.aspects.topics import Documents, Topics
from trainer.corpus import Corpus
from trainer.encoder import encoder_for
from trainer.matrices import tally
from trainer.options import TrainOptions

_SENTENCES_TO_ENCODE, _WORDS_TO_ENCODE = 16_000, 8_000
_THRESHOLD = 0.1
_TARGET_SHARE = 0.4
_OWN_WORD = 0.15
_FILLER_HANDICAP = 0.03  # "the best soup in town" is a verdict, but about food all the same
_CARRIED_HANDICAP = 0.1  # so that a subject which the reviews have left wins only what is clearly its own


def sharpen(
    corpus: Corpus,
    reading: Reading,
    documents: Documents,
    fit_lda: Callable[[], Topics],
    options: TrainOptions,
    heritage: Heritage,
    starter: Snapshot | None,
) -> tuple[AspectTagger, Lineage]:
    previous = heritage.previous
    wanted = [*((aspect.name, aspect.words) for aspect in heritage.aspects), *options.edits.declare.items()]
    declarations = list(
        {name_key(name): Aspect(id="", name=name.strip(), words=own) for name, own in wanted if own}.values()
    )
    declared = {aspect.name: aspect.words for aspect in declarations}
    # A small corpus borrows the starter's words, so that its tagger knows words that it has not yet met.
    vocabulary = list(dict.fromkeys([*documents.vocabulary, *(starter.tagger.vocabulary if starter else [])]))
    declared_words = [word for words in declared.values() for word in words if " " not in word]
    vocabulary = list(dict.fromkeys([*vocabulary[:_WORDS_TO_ENCODE], *declared_words, *telling_words(previous)]))
    sample = np.flatnonzero(np.diff(documents.bounds) > 0)[:_SENTENCES_TO_ENCODE].astype(np.int32)

    encoder = encoder_for(corpus.lang, options)
    with ThreadPoolExecutor(options.threads) as pool:
        topics = pool.submit(fit_lda)
        encoded, words = pool.map(encoder.encode, [encoder.texts_of(corpus, sample), vocabulary])
    topic_words, bags = topics.result().table(documents.vocabulary), documents.bags(sample)
    posteriors, _ = topic_posteriors(topic_words, bags)

    tones = np.add.reduceat(reading.scores[:, Voice.STARS], corpus.parse.sentence_bounds[:-1])
    space = Space.of(encoded, np.tanh(tones[sample]))
    as_sentence = space.centre - words.mean(axis=0)  # lone words differ from sentences as a class
    old, abandoned = (old_clusters(each, heritage, encoded.shape[1]) for each in ([previous], heritage.abandoned))
    known = starter.tagger.centroids if starter else encoded[:0]
    # Clusters found in far fewer reviews are a poor start, though they still pass on their ids.
    settled = previous is not None and 2 * previous.info.reviews > len(corpus)
    centroids = find_clusters(encoded, space, posteriors, old.centroids if settled else encoded[:0])
    own = declared_clusters(encoded, space, [encoder.encode(listed) + as_sentence for listed in declared.values()])
    centroids = wanted_clusters(encoded, space, own, centroids, known)
    clusters = space.place(centroids)

    placed_words = space.place(words + as_sentence)
    keys, members = keys_of(vocabulary), assign(space.place(encoded), clusters)
    targets = _target_counts(reading, sample, members, keys, len(clusters))
    usage = Usage(vocabulary, _word_rates(bags, members, keys, len(clusters)))
    filler = space.place(encoder.encode(LANGUAGES[corpus.lang].filler)) @ clusters.T
    proposals = propose_aspects(vocabulary, placed_words @ clusters.T, targets, filler)
    if starter:
        proposals = adopt_known_names(proposals, starter, clusters @ space.place(known).T, usage)
    proposals = claim_for_declared(proposals, declarations, clusters, options.steps.claim, usage)
    resemblance = old.resemblance(space, clusters)
    lineage = trace_lineage(proposals, heritage, resemblance, abandoned.resemblance(space, clusters))

    found, kept = len(clusters), carried(resemblance, lineage)
    lineage = Lineage.of(lineage.aspects, lineage.owners + [old.owners[cluster] for cluster in kept])
    centroids = np.vstack([centroids, old.centroids[kept]])
    clusters = space.place(centroids)
    word_similarities = placed_words @ clusters.T
    by_word, by_topic, bias = distil(bags, posteriors, space.place(encoded) @ clusters.T, keys, word_similarities)
    listed = {aspect.name: aspect.words for aspect in starter.info.aspects} if starter else {}
    for own_words in (listed, declared):  # a user's words last, so that they prevail
        _favour_own_words(by_word, vocabulary, lineage, own_words)
    bias -= _FILLER_HANDICAP * (lineage.aspect_of_cluster == NO_ASPECT)
    bias[found:] -= _CARRIED_HANDICAP
    # The last cluster has no words and no aspect. It wins where no other is similar enough.
    tagger = AspectTagger(
        vocabulary=vocabulary,
        topic_words=topic_words,
        word_weights=Table.of(keys, np.pad(SHARPNESS * by_word, [(0, 0), (0, 1)])),
        topic_weights=np.pad(SHARPNESS * by_topic, [(0, 0), (0, 1)]).astype(np.float32),
        bias=SHARPNESS * np.append(bias, FLOOR).astype(np.float32),
        aspect_of_cluster=np.append(lineage.aspect_of_cluster, NO_ASPECT),
        thresholds=np.full(len(lineage.tagged), _THRESHOLD, np.float32),
        target_share=_TARGET_SHARE,
        centroids=centroids,
    )
    return tagger, lineage


def _favour_own_words(by_word: Floats, vocabulary: list[str], lineage: Lineage, words: dict[str, list[str]]) -> None:
    """A word that an aspect was declared with counts for that aspect more than for any other."""
    for place, aspect in enumerate(lineage.aspects):
        if aspect.dormant:
            continue
        clusters = np.flatnonzero(lineage.aspect_of_cluster == place)
        names = set(map(name_key, [aspect.name, *aspect.former_names]))
        own = [word for name, listed in words.items() if name_key(name) in names for word in listed]
        for row in np.flatnonzero(np.isin(vocabulary, own)):
            by_word[row, clusters[by_word[row, clusters].argmax()]] = by_word[row].max() + _OWN_WORD


def _target_counts(reading: Reading, sample: Ints, clusters: Ints, words: Keys, width: int) -> np.ndarray:
    """Word, cluster: how often the word, as a common noun, is an opinion's target in a sentence of the cluster."""
    mentions, syntax = reading.found.mentions, reading.syntax
    targets = mentions.anchors[~mentions.implicit & (syntax.pos[mentions.anchors] == Pos.NOUN)]
    cluster_of_sentence = np.full(len(reading.parse.sentence_bounds), -1)
    cluster_of_sentence[sample] = clusters
    rows = KeyIndex(words).find(syntax.lemmas[targets])
    columns = cluster_of_sentence[syntax.sentences[targets]]
    counted = (rows >= 0) & (columns >= 0)
    return tally(rows[counted], columns[counted], (len(words), width))


def _word_rates(bags: Sparse, clusters: Ints, words: Keys, width: int) -> np.ndarray:
    rows, columns = KeyIndex(words).find(bags.keys), clusters[owners_of(bags.bounds)]
    counted = (rows >= 0) & (columns >= 0)
    sizes = np.bincount(clusters[clusters >= 0], minlength=width)
    rates: np.ndarray = tally(rows[counted], columns[counted], (len(words), width)) / np.maximum(sizes, 1)
    return rates
