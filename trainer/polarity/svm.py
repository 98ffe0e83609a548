"""Fits the linear SVM, and folds what it learned about word vectors into a weight for each lemma."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from models.arrays import Floats, Ints, Keys, owners_of
from models.keys import KeyIndex, KeyTable, combine_all
from models.sentiment.evidence import Context
from models.sentiment.features import Group
from models.sentiment.polarity import NEGATIVE, NEUTRAL, POLARITIES, POSITIVE, VIEWS, Observations, PolarityModel
from models.sentiment.valence import TokenScore
from trainer.matrices import common_keys, design_matrix
from trainer.polarity.examples import Examples

_NEGLIGIBLE = 0.002
_LEAST_SLOT_USES = 5


def fit_svm(
    teachers: Sequence[tuple[Examples, float | Floats]], groups: int, vectors: KeyTable, *, cost: float, seed: int
) -> PolarityModel:
    """Each set of examples comes with the weight of each of them."""
    seen = [examples.reading.observe(examples.targets, groups) for examples, _ in teachers]
    slots, words = (np.concatenate([getattr(part.features, name) for part in seen]) for name in ("slots", "words"))
    plain = slots % 2 == 0
    keys = np.unique(combine_all(slots[plain], words[plain]))
    vector_slots = common_keys(slots[~plain], _LEAST_SLOT_USES)

    rows = vstack([_design(part, groups, keys, vector_slots, vectors) for part in seen], format="csr")
    polarities = np.concatenate([examples.polarities for examples, _ in teachers])
    weights = np.concatenate([np.full(len(examples.polarities), weight) for examples, weight in teachers])
    fitted = _one_against_rest(rows, polarities, weights, cost, seed)
    dense = len(fitted) - len(keys) - len(vector_slots) * vectors.values.shape[1]
    evidence, by_key, by_slot = np.split(fitted, [dense, dense + len(keys)])
    keys, by_key = _fold(keys, by_key, vector_slots, by_slot, vectors)
    return PolarityModel(groups, evidence, KeyTable.of(keys, by_key), sharpness=1.0)


def _design(seen: Observations, groups: int, keys: Keys, vector_slots: Keys, vectors: KeyTable) -> csr_array:
    bounds, slots, words, weights = seen.features
    blocks = [
        csr_array(seen.dense(groups) * bool(groups & (Group.EVIDENCE | Group.READER))),
        design_matrix(bounds, KeyIndex(keys).find(combine_all(slots, words)), weights, len(keys)),
    ]
    rows, lemmas = owners_of(bounds), vectors.index.find(words)
    places = np.where(lemmas < 0, -1, KeyIndex(vector_slots).find(slots))
    for place in range(len(vector_slots)):
        at = np.flatnonzero(places == place)
        bags = csr_array((weights[at], (rows[at], lemmas[at])), shape=(len(bounds) - 1, len(vectors.rows)))
        blocks.append(csr_array(bags @ vectors.rows))
    return hstack(blocks, format="csr")


def _one_against_rest(rows: csr_array, polarities: Ints, weights: np.ndarray, cost: float, seed: int) -> Floats:
    """A column for each polarity. There is no intercept, since every target has a constant feature."""
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    # A row of zeros on either side changes no weight, and lets a class with no example learn that it never applies.
    rows = vstack([rows, csr_array((2, rows.shape[1]))], format="csr").astype(np.float64)
    svm = LinearSVC(C=cost, fit_intercept=False, dual=True, tol=1e-2, max_iter=300, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        columns = [
            svm.fit(rows, [*(polarities == polarity), True, False], [*weights, 1, 1]).coef_[0]
            for polarity in range(len(POLARITIES))
        ]
    return np.column_stack(columns).astype(np.float32)


def _fold(keys: Keys, by_key: Floats, slots: Keys, by_slot: Floats, vectors: KeyTable) -> tuple[Keys, Floats]:
    all_keys, all_weights = [keys], [by_key]
    for slot, weights in zip(slots, by_slot.reshape(len(slots), vectors.values.shape[1], 3), strict=True):
        all_keys.append(combine_all(np.full(len(vectors.keys), slot), vectors.keys))
        all_weights.append(vectors.rows[:-1] @ weights)
    folded = np.concatenate(all_weights)
    kept = np.abs(folded).max(axis=1) >= _NEGLIGIBLE
    return np.concatenate(all_keys)[kept], folded[kept]


def lexicon_only() -> PolarityModel:
    """Brody and Elhadad's polarity: the propagated score of the target's own adjectives, else of its sentence's."""
    weights = np.zeros((VIEWS, len(Context), len(TokenScore), len(POLARITIES)), np.float32)
    for context, trust in [(Context.OWN_CUES, 1.0), (Context.SENTENCE, 0.01)]:
        weights[0, context, TokenScore.LEXICON, [POSITIVE, NEGATIVE]] = trust, -trust
    weights[1, :, TokenScore.LEXICON, NEUTRAL] = -1
    return PolarityModel(0, weights.reshape(-1, len(POLARITIES)), KeyTable.empty(len(POLARITIES)), sharpness=2.0)
