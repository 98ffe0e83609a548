"""Learns how words sound, from reviews' stars."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import Ridge

from models.arrays import Floats, Ints, Keys
from models.keys import KeyIndex, KeyTable
from models.sentiment.valence import valence_features
from trainer.corpus import Corpus
from trainer.matrices import common_keys, design_matrix

_LEAST_USES = 5
_NEGLIGIBLE = 0.008


class ValenceDesign:
    """A corpus's valence features as matrices, over the common ones and any that are already known."""

    def __init__(self, corpus: Corpus, known: Keys) -> None:
        self._corpus = corpus
        self._features = valence_features(corpus.syntax)
        self.keys = np.union1d(common_keys(self._features.keys, _LEAST_USES), known)
        self._columns = KeyIndex(self.keys).find(self._features.keys)

    def _rows(self, token_bounds: Ints) -> csr_array:
        return design_matrix(self._features.bounds[token_bounds], self._columns, self._features.weights, len(self.keys))

    def fit_stars(self, prior: Floats, tones: Floats) -> Floats:
        """Ridge regression from a review's words to what the prior leaves unexplained of its stars."""
        bounds, rated = self._corpus.parse.review_bounds, np.flatnonzero(~np.isnan(tones))
        if not len(rated):
            return prior
        reviews, tones = _scaled(self._rows(bounds), 1 / np.sqrt(np.diff(bounds) + 10))[rated], tones[rated]
        # Features that lean to one side are penalised less, as in naive-Bayes-weighted SVMs.
        praise, blame = (abs(reviews).T @ np.maximum(side * tones, 0) for side in (1, -1))
        leaning = np.abs(np.log((praise / praise.sum() + 2e-7) / (blame / blame.sum() + 2e-7)))
        return self._standardised(_corrected(prior, reviews, tones, np.sqrt(leaning) + 0.1, penalty=4))

    def _standardised(self, weights: Floats) -> Floats:
        """Scaled, so that a score means the same for any corpus."""
        spread = (self._rows(self._corpus.parse.sentence_bounds) @ weights).std()
        return np.asarray(weights / max(spread, 1e-6), np.float32)

    def table(self, weights: Floats) -> KeyTable:
        kept = np.abs(weights) >= _NEGLIGIBLE
        return KeyTable.of(self.keys[kept], weights[kept, None])


def adapt_valence(corpus: Corpus, tones: Floats, starter: KeyTable) -> KeyTable:
    """The starter's weights, moved towards this corpus's stars."""
    if np.isnan(tones).all():
        return starter
    design = ValenceDesign(corpus, starter.keys)
    return design.table(design.fit_stars(starter.look_up(design.keys)[:, -1], tones))


def _scaled(rows: csr_array, factors: np.ndarray) -> csr_array:
    return diags_array(factors.astype(np.float32)) @ rows


def _corrected(prior: Floats, rows: csr_array, answers: Floats, freedom: np.ndarray, *, penalty: float) -> Floats:
    expected = rows @ prior
    trust = max(np.polyfit(expected, answers, 1)[0], 0) if expected.std() > 0 else 0
    ridge = Ridge(alpha=penalty, solver="sparse_cg", max_iter=40, tol=1e-3)
    ridge.fit(rows @ diags_array(freedom.astype(np.float32)), answers - trust * expected)
    return np.asarray(trust * prior + freedom * ridge.coef_, np.float32)
