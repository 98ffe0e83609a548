"""Which of LDA's topics a sentence is about, from its content words."""

import numpy as np

from models.arrays import Flags, Floats, Ints, Sparse
from models.compilation import compiled, compiled_part
from models.grammar.syntax import Kind, Syntax
from models.keys import KeyTable
from models.parsing.parse import Pos

ALPHA = 0.1  # LDA's prior on a sentence's topics
_FOLD_IN_STEPS = 5


def content_words(syntax: Syntax) -> Flags:
    content: Flags = (syntax.pos >= Pos.NOUN) & (syntax.pos <= Pos.VERB) & (syntax.kinds & Kind.STOP_WORDS == 0)
    return content


def sentence_bags(syntax: Syntax, sentence_bounds: Ints) -> Sparse:
    tokens = np.flatnonzero(content_words(syntax))
    bounds = np.searchsorted(tokens, sentence_bounds).astype(np.int32)
    return Sparse(bounds, syntax.lemmas[tokens], np.ones(len(tokens), np.float32))


def topic_posteriors(topic_words: KeyTable, bags: Sparse) -> tuple[Floats, Flags]:
    """P(topic | bag), and whether LDA knew any of the bag's words."""
    return _fold_in(topic_words.rows, bags.bounds, topic_words.index.find(bags.keys), bags.weights)


@compiled
def _fold_in(likelihoods: Floats, bounds: Ints, words: Ints, weights: Floats) -> tuple[Floats, Flags]:
    """Expectation-maximisation with the topics held fixed. Unlike sampling, it gives a sentence one answer."""
    topics = likelihoods.shape[1]
    posteriors, known = np.ones((len(bounds) - 1, topics), np.float32), np.zeros(len(bounds) - 1, np.bool_)
    shares = np.empty(topics, np.float32)
    for bag in range(len(posteriors)):
        posterior = posteriors[bag]
        for _ in range(_FOLD_IN_STEPS):  # a step does not depend on the posterior's scale, so it is scaled once, last
            shares[:] = 0
            for i in range(bounds[bag], bounds[bag + 1]):
                word = words[i]
                if word >= 0:
                    known[bag] = True
                    share = weights[i] / (_dot(likelihoods, word, posterior) + np.float32(1e-12))
                    for topic in range(topics):
                        shares[topic] += share * likelihoods[word, topic]
            for topic in range(topics):
                posterior[topic] = np.float32(ALPHA) + posterior[topic] * shares[topic]
        total = posterior.sum()
        for topic in range(topics):
            posterior[topic] /= total
    return posteriors, known


@compiled_part
def _dot(rows: Floats, row: int, vector: Floats) -> np.float32:
    """In four sums, since each addition to a single one would wait for the last."""
    a = b = c = d = np.float32(0)
    for i in range(len(vector) // 4):
        a += rows[row, 4 * i] * vector[4 * i]
        b += rows[row, 4 * i + 1] * vector[4 * i + 1]
        c += rows[row, 4 * i + 2] * vector[4 * i + 2]
        d += rows[row, 4 * i + 3] * vector[4 * i + 3]
    for i in range(len(vector) // 4 * 4, len(vector)):
        a += rows[row, i] * vector[i]
    return a + b + c + d
