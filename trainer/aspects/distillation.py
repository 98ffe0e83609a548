"""Teaches the linear tagger to give the similarities that the encoder gives."""

import numpy as np
from scipy.sparse import hstack
from sklearn.linear_model import Ridge

from models.arrays import Floats, Keys, Sparse
from models.aspects import unit_weights
from models.keys import KeyIndex
from trainer.matrices import design_matrix

_PENALTY = 1.0
_POSTERIOR_SCALE = 0.1


def distil(
    bags: Sparse, posteriors: Floats, similarities: Floats, words: Keys, word_similarities: Floats
) -> tuple[Floats, Floats, Floats]:
    """Weights of words, weights of LDA's log posterior, and biases, each with a column for every cluster.

    A word starts from its own similarity to each cluster, so that one too rare to be fitted is still placed.
    """
    columns = KeyIndex(words).find(bags.keys)
    rows = design_matrix(bags.bounds, columns, unit_weights(bags.bounds, columns, bags.weights), len(words))
    expected = rows @ word_similarities
    trust = np.polyfit((expected - expected.mean(axis=0)).ravel(), similarities.ravel(), 1)[0]
    features = hstack([rows, _POSTERIOR_SCALE * np.log(posteriors)], format="csr")
    ridge = Ridge(alpha=_PENALTY, solver="sparse_cg", max_iter=25).fit(features, similarities - trust * expected)
    by_word, by_topic = np.split(ridge.coef_.reshape(-1, features.shape[1]).T, [len(words)])
    return trust * word_similarities + by_word, _POSTERIOR_SCALE * by_topic, ridge.intercept_
