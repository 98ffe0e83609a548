"""Local LDA: Gibbs sampling with each sentence as a document."""

import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import tomotopy

from models.arrays import Flags, Ints, Sparse, owners_of
from models.keys import KeyTable, keys_of
from models.topics import ALPHA, content_words
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.matrices import tally

BETA = 0.1
_LEAST_VOCABULARY, _VOCABULARY = 30, 12_000
_LEAST_REVIEWS = 3
_COVERAGE = 0.75


class Documents(NamedTuple):
    """Sentences as runs of positions in a vocabulary."""

    vocabulary: list[str]  # the most frequent first
    bounds: Ints
    words: Ints
    tokens: Ints  # where each word stands in the corpus

    def mostly(self, by_token: Flags) -> Flags:
        """For each word, whether most of its uses are flagged."""
        return np.asarray(np.bincount(self.words, by_token[self.tokens] - 0.5) > 0)

    def bags(self) -> Sparse:
        return Sparse(self.bounds, keys_of(self.vocabulary)[self.words], np.ones(len(self.words), np.float32))


class Topics(NamedTuple):
    counts: np.ndarray  # word, topic: how often the sampler gave the word that topic
    best: Ints  # each sentence's most probable topic, or -1 if it has no words

    def table(self, vocabulary: list[str]) -> KeyTable:
        likelihoods = (self.counts + BETA) / (self.counts + BETA).sum(axis=0)
        return KeyTable.of(keys_of(vocabulary), likelihoods / likelihoods.sum(axis=1, keepdims=True))


def documents_of(corpus: Corpus) -> Documents:
    """Content words that several reviews use, so that no model holds one writer's words."""
    parse, tokens = corpus.parse, np.flatnonzero(content_words(corpus.syntax))
    _, examples, words = np.unique(corpus.syntax.lemmas[tokens], return_index=True, return_inverse=True)
    reviews = owners_of(parse.review_bounds)[tokens]
    spread = np.bincount(np.unique(words * len(corpus) + reviews) // len(corpus), minlength=len(examples))
    lemmas = [parse.lemmas[token] for token in tokens[examples]]
    wordy = np.array([len(lemma) > 1 and lemma.replace("-", "").isalnum() for lemma in lemmas], bool)
    common = np.argsort(-spread * wordy, kind="stable")[: min(np.sum(spread * wordy >= _LEAST_REVIEWS), _VOCABULARY)]
    if len(common) < _LEAST_VOCABULARY:
        raise CorpusTooSmallError(f"The reviews share only {len(common)} words, and aspects need {_LEAST_VOCABULARY}.")
    place = np.full(len(examples), -1, np.int32)
    place[common] = np.arange(len(common))
    kept = place[words] >= 0
    bounds = np.searchsorted(tokens[kept], parse.sentence_bounds).astype(np.int32)
    return Documents([lemmas[word] for word in common], bounds, place[words][kept], tokens[kept].astype(np.int32))


def fit_topics(documents: Documents, sentences: Sequence[int] | Ints, *, k: int, sweeps: int, seed: int) -> Topics:
    """One thread, since tomotopy's parallel sampler gives another result on every run."""
    model = tomotopy.LDAModel(k=k, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0  # keep alpha as the paper sets it
    words, runs = list(map(str, documents.words.tolist())), list(pairwise(documents.bounds.tolist()))
    used = [sentence for sentence in sentences if runs[sentence][0] < runs[sentence][1]]
    for sentence in used:
        model.add_doc(words[slice(*runs[sentence])])
    with warnings.catch_warnings(action="ignore"):
        model.train(sweeps, workers=1)

    lengths = np.diff(documents.bounds)[used]
    positions = np.concatenate([np.arange(*runs[sentence]) for sentence in used])
    topics = np.concatenate([document.topics for document in model.docs])
    counts = tally(documents.words[positions], topics, (len(documents.vocabulary), k))
    best = np.full(len(runs), -1, np.int32)
    best[used] = tally(np.repeat(np.arange(len(used)), lengths), topics, (len(used), k)).argmax(axis=1)
    return Topics(counts, best)


def information_scores(counts: np.ndarray) -> np.ndarray:
    """Equation 2: p(w, a) · log(p(w, a) / (p(w) · p(a))), from a table of word by aspect."""
    joint = counts / counts.sum()
    chance = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0, keepdims=True)
    scores: np.ndarray = joint * np.log(np.divide(joint, chance, out=np.ones_like(joint), where=joint > 0))
    return scores


def representative_nouns(counts: np.ndarray, is_noun: np.ndarray) -> list[list[int]]:
    """For each aspect, its best nouns, until they cover 75% of the noun instances that it labels.

    `is_noun` is by word, or by word and aspect.
    """
    chosen = []
    for scores, instances in zip(
        information_scores(counts).T, (counts * is_noun.reshape(len(counts), -1)).T, strict=True
    ):
        ranked = [word for word in np.argsort(-scores, kind="stable") if instances[word] > 0]
        enough = np.searchsorted(np.cumsum(instances[ranked]), _COVERAGE * instances.sum()) + 1
        chosen.append([int(word) for word in ranked[:enough]])
    return chosen


def consistency(clusters: Ints, others: Ints) -> float:
    """Equation 1: of the pairs of sentences that `clusters` puts together, the share that `others` does too."""
    table = tally(clusters, others, (clusters.max() + 1, others.max() + 1))
    return float(np.sum(table**2) / np.sum(table.sum(axis=1) ** 2))


def validate_orders(
    documents: Documents, sentences: Ints, *, sweeps: int, seed: int, orders: Sequence[int] = range(10, 21)
) -> dict[int, float]:
    """By number of topics: how much better than chance five fits on 90% of the sentences agree with one on all."""
    random = np.random.default_rng(seed)
    sentences = sentences[np.diff(documents.bounds)[sentences] > 0]
    scores = {}
    for k in orders:
        whole = fit_topics(documents, sentences, k=k, sweeps=sweeps, seed=seed).best
        chance = random.integers(k, size=len(whole), dtype=np.int32)
        gains = []
        for _ in range(5):
            subset = random.permutation(sentences)[: int(0.9 * len(sentences))]
            part = fit_topics(documents, subset, k=k, sweeps=sweeps, seed=int(random.integers(2**31))).best
            by_chance = consistency(random.integers(k, size=len(subset), dtype=np.int32), chance[subset])
            gains.append(consistency(part[subset], whole[subset]) - by_chance)
        scores[k] = float(np.mean(gains))
    return scores
