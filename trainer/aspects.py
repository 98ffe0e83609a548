"""Discovers aspects with LDA and, unless the paper's method is asked for, sharpens them with an encoder."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Ints, owners_of
from models.aspects import AspectTagger, topic_posteriors
from models.catalog import Aspect
from models.keys import KeyIndex, Table, keys_of
from models.languages import LANGUAGES
from models.reading import Reading
from models.snapshot import Snapshot
from models.valence import Voice
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.distillation import distil
from trainer.encoder import SentenceEncoder, unit
from trainer.lineage import Ancestry, Lineage, trace_lineage
from trainer.naming import propose_aspects
from trainer.options import TrainOptions
from trainer.themes import FLOOR, Space, assign, declared_themes, find_themes
from trainer.topics import Documents, Topics, documents_of, fit_topics, representative_nouns, tally, validate_orders

_LEAST_VOCABULARY = 30
_SENTENCES_FOR_LDA, _SENTENCES_TO_ENCODE, _WORDS_TO_ENCODE = 50_000, 16_000, 8_000
_VALIDATION_SENTENCES, _VALIDATION_SWEEPS = 10_000, 200
_SHARPNESS = 20  # turns similarities into probabilities
_THRESHOLD = 0.12
_NEAR_DECLARED = 0.6


class Discovery(NamedTuple):
    tagger: AspectTagger
    lineage: Lineage


def discover_aspects(
    corpus: Corpus, reading: Reading, options: TrainOptions, previous: Snapshot | None, common_words: list[str]
) -> Discovery:
    documents = documents_of(corpus)
    if len(documents.vocabulary) < _LEAST_VOCABULARY:
        raise CorpusTooSmallError(
            f"The reviews share only {len(documents.vocabulary)} words, and aspects need {_LEAST_VOCABULARY}."
        )
    if options.steps.encoder:
        tagger, lineage = _sharpened(corpus, reading, documents, options, previous, common_words)
        best = _with_none(tagger.probabilities(documents.bags())).argmax(axis=1)
        shape = (len(documents.vocabulary), len(lineage.aspects) + 1)
        counts = tally(documents.words, best[owners_of(documents.bounds)], shape)
    else:
        topics = _fit_lda(documents, options)
        tagger, lineage = _as_in_the_paper(corpus, documents, topics, previous)
        counts = topics.counts @ np.equal.outer(lineage.aspect_of_theme, np.arange(len(lineage.aspects)))
    nouns = representative_nouns(counts, _nouns(corpus, documents))
    aspects = [
        replace(aspect, nouns=[documents.vocabulary[noun] for noun in nouns[place]])
        for place, aspect in enumerate(lineage.aspects)
    ]
    return Discovery(tagger, lineage._replace(aspects=aspects))


def _fit_lda(documents: Documents, options: TrainOptions) -> Topics:
    steps, sentences = options.steps, np.arange(len(documents.bounds) - 1, dtype=np.int32)
    if steps.topics is None:
        scores = validate_orders(
            documents, sentences[:_VALIDATION_SENTENCES], sweeps=_VALIDATION_SWEEPS, seed=options.seed
        )
        k = max(scores, key=scores.__getitem__)
    elif steps.encoder:
        k, sentences = min(steps.topics, 8 + int(np.sqrt(len(sentences)) / 4)), sentences[:_SENTENCES_FOR_LDA]
    else:
        k = steps.topics
    return fit_topics(documents, sentences, k=k, sweeps=steps.sweeps, seed=options.seed)


def _as_in_the_paper(corpus: Corpus, documents: Documents, topics: Topics, previous: Snapshot | None) -> Discovery:
    """Each topic is an aspect. Its threshold tags as large a share of sentences as the topic has of words."""
    k, vocabulary, topic_words = topics.counts.shape[1], documents.vocabulary, topics.table(documents.vocabulary)
    names: list[str] = []
    for topic, nouns in enumerate(representative_nouns(topics.counts, _nouns(corpus, documents))):
        names.append(next((vocabulary[noun] for noun in nouns if vocabulary[noun] not in names), f"topic {topic}"))
    ancestry = None
    if previous:
        then = previous.tagger.topic_words.look_up(topic_words.keys) * topics.counts.sum(axis=1, keepdims=True)
        same_kind = previous.info.method == "paper"
        similarities = unit(np.sqrt(topics.counts.T)) @ unit(np.sqrt(then.T)).T if same_kind else None
        ancestry = _ancestry(previous, similarities, k)
    lineage = trace_lineage([Aspect(id="", name=name) for name in names], ancestry)

    zeros = np.zeros(len(lineage.aspects), np.float32)
    tagger = AspectTagger(
        vocabulary=[],
        topic_words=topic_words,
        word_weights=Table.empty(k),
        topic_weights=np.eye(k, dtype=np.float32),
        bias=np.zeros(k, np.float32),
        aspect_of_theme=lineage.aspect_of_theme,
        thresholds=zeros,
        centroids=np.zeros((0, 0), np.float32),
    )
    posteriors = tagger.probabilities(documents.bags())
    thresholds = [np.quantile(column, 1 - column.mean()) for column in posteriors.T]
    return Discovery(replace(tagger, thresholds=np.array(thresholds, np.float32)), lineage)


def _sharpened(
    corpus: Corpus,
    reading: Reading,
    documents: Documents,
    options: TrainOptions,
    previous: Snapshot | None,
    common_words: list[str],
) -> Discovery:
    sample = np.flatnonzero(np.diff(documents.bounds) > 0)[:_SENTENCES_TO_ENCODE].astype(np.int32)
    vocabulary = list(dict.fromkeys([*documents.vocabulary, *common_words]))[:_WORDS_TO_ENCODE]
    declared = {aspect.name: aspect.words for aspect in previous.info.aspects if aspect.words} if previous else {}
    declared |= options.edits.declare
    vocabulary += sorted({word for words in declared.values() for word in words if " " not in word} - set(vocabulary))

    encoder = SentenceEncoder(options.threads)
    with ThreadPoolExecutor(1) as beside:
        fitting = beside.submit(_fit_lda, documents, options)
        if options.threads == 1:
            fitting.result()
        encoded, words = encoder.encode(corpus.sentence_texts(sample)), encoder.encode(vocabulary)
    topic_words = fitting.result().table(documents.vocabulary)
    bags = documents.bags(sample)
    posteriors, _ = topic_posteriors(topic_words, bags)

    tones = np.add.reduceat(reading.scores[:, Voice.STARS], corpus.parse.sentence_bounds[:-1])
    space = Space.of(encoded, np.tanh(tones[sample]))
    comparable = previous is not None and previous.tagger.centroids.shape[1] == encoded.shape[1]
    # Themes found in far fewer reviews are a poor start, though they still pass on their ids.
    settled = previous and comparable and not previous.provisional and 2 * previous.info.reviews > len(corpus)
    centroids = find_themes(encoded, space, posteriors, previous.tagger.centroids if previous and settled else None)
    own = declared_themes(encoded, space, [encoder.encode(listed) for listed in declared.values()])
    centroids = np.vstack([own, centroids[(space.place(centroids) @ space.place(own).T).max(axis=1, initial=0) < 0.9]])
    themes = space.place(centroids)

    # Words differ from sentences as a class, so they are compared from their own centre.
    word_similarities = space._replace(centre=words.mean(axis=0)).place(words) @ themes.T
    filler = space.place(encoder.encode(LANGUAGES[corpus.lang].filler)) @ themes.T
    targets = _target_counts(reading, sample, assign(space.place(encoded), themes), vocabulary, len(themes))
    proposals = propose_aspects(vocabulary, word_similarities, targets, filler)
    for place, (name, listed) in reversed(list(enumerate(declared.items()))):
        nearest = (themes @ themes[: len(own)].T).argmax(axis=1) == place
        for theme in np.flatnonzero(nearest & (themes @ themes[place] >= _NEAR_DECLARED)):
            proposals[theme] = Aspect(id="", name=name, words=listed)
        for word in set(listed) & set(vocabulary):
            word_similarities[vocabulary.index(word), place] = 1
    similarities = themes @ space.place(previous.tagger.centroids).T if previous and comparable else None
    lineage = trace_lineage(proposals, previous and _ancestry(previous, similarities, len(themes)))

    keys = keys_of(vocabulary)
    fitted = distil(bags, posteriors, space.place(encoded) @ themes.T, keys, word_similarities)
    # The last theme has no words and no aspect. It wins where no other is similar enough.
    by_word, by_topic = (np.pad(_SHARPNESS * weights, [(0, 0), (0, 1)]).astype(np.float32) for weights in fitted[:2])
    tagger = AspectTagger(
        vocabulary=vocabulary,
        topic_words=topic_words,
        word_weights=Table.of(keys, by_word),
        topic_weights=by_topic,
        bias=_SHARPNESS * np.append(fitted[2], FLOOR).astype(np.float32),
        aspect_of_theme=np.append(lineage.aspect_of_theme, -1),
        thresholds=np.full(len(lineage.aspects), _THRESHOLD, np.float32),
        centroids=centroids,
    )
    return Discovery(tagger, lineage)


def _ancestry(previous: Snapshot, similarities: Floats | None, themes: int) -> Ancestry:
    if similarities is None:
        similarities = np.zeros((themes, 0), np.float32)
    return Ancestry(previous.info, previous.tagger.aspect_of_theme[: similarities.shape[1]], similarities)


def _target_counts(reading: Reading, sample: Ints, themes: Ints, vocabulary: list[str], width: int) -> np.ndarray:
    """Word, theme: how often the word is an opinion's target in a sentence of the theme."""
    mentions, syntax = reading.find().mentions, reading.syntax
    targets = mentions.anchors[~mentions.implicit]
    theme_of_sentence = np.full(len(reading.parse.sentence_bounds), -1)
    theme_of_sentence[sample] = themes
    rows, columns = (
        KeyIndex(keys_of(vocabulary)).find(syntax.lemmas[targets]),
        theme_of_sentence[syntax.sentences[targets]],
    )
    known = (rows >= 0) & (columns >= 0)
    return tally(rows[known], columns[known], (len(vocabulary), width))


def _nouns(corpus: Corpus, documents: Documents) -> np.ndarray:
    """Which words are nouns more often than not."""
    return np.bincount(documents.words, corpus.syntax.nameable[documents.tokens] - 0.5) > 0


def _with_none(probabilities: Floats) -> Floats:
    return np.column_stack([probabilities, 1 - probabilities.sum(axis=1)])
