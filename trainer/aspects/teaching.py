"""Labelled categories teach the tagger.

A label says that at least one of the opinions that it covers has its category. Labels of a whole review also say that
none of its opinions has any other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.sparse import block_diag, csr_array, hstack

from models.arrays import Flags, Floats, Keys
from models.encoder import WIDTH
from models.judgement import judge_found
from models.keys import KeyIndex, KeyTable
from models.meaning_tagger import DECLARED_WORD, OTHER, LabelWeights, ScoredQuotes, word_features
from models.sentiment.reading import Reading
from models.snapshot import Snapshot
from trainer.corpus import Corpus
from trainer.labels import aspect_finder, covered_opinions, is_of_whole_review
from trainer.matrices import common_keys, design_matrix

_LEAST_LABELS = 20  # fewer only set precedents
_AGAINST_NONE = 0.8  # labellers pass over minor points, and an opinion with no aspect helps nobody
_PENALTY, _WORD_SCALE, _MEANING_SCALE = 1.5, 1.5, 2.0
_TRUST, _DECLARED_WORD, _STEPS = 0.7, 4.0, 120


class _Claims(NamedTuple):
    """Each is that some opinion of a bag has a category."""

    bags: csr_array  # claim, opinion
    columns: np.ndarray
    denied: np.ndarray  # opinion, column: its review's labels lack that category


class _Labelled(NamedTuple):
    """One language's labelled opinions."""

    scored: ScoredQuotes
    claims: _Claims
    words: Keys
    uses: csr_array  # opinion, word


def teach_tagger(snapshots: Sequence[Snapshot], labels: Sequence[Corpus | None]) -> list[Snapshot]:
    """Both are by language. What is taught by meaning holds in all of them."""
    labelled = {each.lang: _labelled(each, own) for each, own in zip(snapshots, labels, strict=True) if own}
    if sum(len(each.claims.columns) for each in labelled.values()) < _LEAST_LABELS:
        return list(snapshots)
    scored, claimed, words, uses = zip(*labelled.values(), strict=True)
    bags, columns, denied = zip(*claimed, strict=True)
    claims = _Claims(csr_array(block_diag(bags)), np.concatenate(columns), np.vstack(denied))
    vectors = np.vstack([each.meanings.vectors for each in scored])
    features = hstack([_MEANING_SCALE * vectors, np.ones((len(vectors), 1)), block_diag(uses)], "csr")
    untaught, uses_declared = (
        np.vstack([each.scores for each in scored]),
        np.vstack([each.uses_declared for each in scored]),
    )
    trust, declared_word, fitted = _fit(features.astype(np.float32), untaught, uses_declared, claims)
    fitted[WIDTH, OTHER] -= _AGAINST_NONE
    weights = np.split(_WORD_SCALE * fitted[WIDTH + 1 :], np.cumsum(list(map(len, words)))[:-1])
    by_word = dict(zip(labelled, map(KeyTable.of, words, weights), strict=True))
    # Labels overrule only the words of aspects that they speak of.
    by_column = np.where(np.isin(np.arange(fitted.shape[1]), claims.columns), declared_word, DECLARED_WORD)

    def taught(snapshot: Snapshot) -> Snapshot:
        assert snapshot.by_meaning
        own = by_word.get(snapshot.lang, KeyTable.empty(fitted.shape[1]))
        learned = LabelWeights(_MEANING_SCALE * fitted[:WIDTH], own, fitted[WIDTH], trust, by_column.astype(np.float32))
        return replace(snapshot, by_meaning=replace(snapshot.by_meaning, taught=learned))

    return list(map(taught, snapshots))


def _labelled(snapshot: Snapshot, labels: Corpus) -> _Labelled:
    assert snapshot.by_meaning
    reading = labels.read(snapshot.sentiment)
    scored = labels.score_opinions(reading, snapshot.by_meaning)
    bounds, keys, weights = word_features(reading, scored.quotes)
    common = common_keys(keys, 2)
    uses = design_matrix(bounds, KeyIndex(common).find(keys), _WORD_SCALE * weights, len(common))
    return _Labelled(scored, _claims(snapshot, reading, labels, scored.scores.shape[1]), common, uses)


def _claims(snapshot: Snapshot, reading: Reading, labels: Corpus, width: int) -> _Claims:
    place_of, kept = aspect_finder(snapshot.info.aspects), judge_found(reading, snapshot.polarity).kept
    reviews = reading.review_of(reading.found.targets)
    bags, columns, listed = [], [], np.zeros((len(labels), width), bool)

    def claim(opinions: np.ndarray, category: str | None) -> int | None:
        place = place_of(category) if category else None
        if place is None or place >= width + OTHER or not len(opinions):
            return None
        bags.append(opinions)
        columns.append(place)
        return place

    for opinions, label in covered_opinions(reading, labels):
        if not is_of_whole_review(label):
            claim(np.array(opinions, int), label.category)
    bounds = np.searchsorted(reviews, np.arange(len(labels) + 1))
    for number, review in enumerate(labels.reviews):
        own = np.arange(*bounds[number : number + 2])
        for category in sorted({label.category or "" for label in review.opinions if is_of_whole_review(label)}):
            if (place := claim(own[kept[own]], category)) is not None:
                listed[number, place] = True
    denied = ~listed & listed.any(axis=1, keepdims=True) & listed.any(axis=0)
    members = np.concatenate([np.zeros(0, int), *bags])
    starts = np.cumsum([0, *map(len, bags)])
    matrix = csr_array((np.ones(len(members), np.float32), members, starts), shape=(len(bags), len(reviews)))
    return _Claims(matrix, np.array(columns, int), denied[reviews] & kept[:, None])


def _fit(features: csr_array, untaught: Floats, uses_declared: Flags, claims: _Claims) -> tuple[float, float, Floats]:
    """Most likely under a penalty that pulls towards the untaught tagger."""
    shape, each = (features.shape[1], untaught.shape[1]), np.arange(len(claims.columns))
    transposed, usual = features.T.tocsr(), np.array([_TRUST, _DECLARED_WORD])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        (trust, declared_word), weights = usual + flat[:2] / 5, flat[2:].reshape(shape).astype(np.float32)
        odds = features @ weights + trust * untaught + declared_word * uses_declared
        shares = np.exp(odds - odds.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        missed = 1 - shares * (1 - 1e-4)
        all_missed = np.exp((claims.bags @ np.log(missed))[each, claims.columns] - 1e-6)
        pulls = np.zeros((len(each), shape[1]))
        pulls[each, claims.columns] = all_missed / (1 - all_missed)
        by_share = (claims.denied - claims.bags.T @ pulls) / missed * shares
        by_odds = by_share - shares * by_share.sum(axis=1, keepdims=True)
        value = -np.log1p(-all_missed).sum() - np.log(missed[claims.denied]).sum() + _PENALTY / 2 * flat @ flat
        scales = [np.vdot(by_odds, untaught) / 5, by_odds[uses_declared].sum() / 5]
        return value, np.concatenate([scales, (transposed @ by_odds.astype(np.float32)).ravel()]) + _PENALTY * flat

    start = np.zeros(2 + shape[0] * shape[1])
    flat = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS, "maxcor": 5}).x
    trust, declared_word = (usual + flat[:2] / 5).tolist()
    return trust, declared_word, flat[2:].reshape(shape).astype(np.float32)
