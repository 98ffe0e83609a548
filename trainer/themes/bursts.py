"""Finds words of one subject that the latest complaints use far more than earlier reviews did.

A new problem is told in many ways, which the encoder sends to many old themes. What its reviews share is their subject:
"selfie", "camera", "facial". So a burst is a few related words, and is judged by how many reviews use any of them.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from models.arrays import Flags, Floats, Ints

_SEEDS, _LEAST_FOR_A_SEED, _MOST_WORDS = 30, 3, 10
_LEAST_REVIEWS, _LEAST_RATIO = 6, 3
_LEAST_EVIDENCE = 9.5
_PRICE_OF_ONE_REVIEW = 0.7  # of a word that brings no more
_DISCOUNT = 0.5  # once a burst is beyond doubt, its other words need less proof
_LEAST_SIMILARITY = 0.25
_BORROWED = 20  # reviews at the usual share, for an item that has few


class Burst(NamedTuple):
    evidence: float
    words: list[int]  # columns


def find_bursts(uses: csr_array, is_recent: Flags, items: Ints, vectors: Floats) -> list[Burst]:
    """They may overlap. `uses` has a row for each word of the `vectors`, with a one for each review that counts for it.

    A review is weighed against its own item's past, so that an item which has grown brings no burst.
    """
    usual = (np.bincount(items, is_recent) + _BORROWED * is_recent.mean()) / (np.bincount(items) + _BORROWED)
    weights = np.column_stack([is_recent, usual[items], np.ones(len(items))]).astype(np.float32)
    totals = uses @ weights
    evidence = np.where(totals[:, 0] >= _LEAST_FOR_A_SEED, _evidence(totals), 0)
    seeds = np.argsort(-evidence, kind="stable")[: min(_SEEDS, np.count_nonzero(evidence))]
    bursts = [_grown([seed], uses, weights, vectors) for seed in seeds.tolist()]
    return [
        Burst(evidence, _grown(words, uses, weights, vectors, _DISCOUNT).words)
        for evidence, words in bursts
        if evidence >= _LEAST_EVIDENCE
    ]


def _evidence(totals: Floats) -> Floats:
    """The log of a likelihood ratio. The last axis holds recent reviews, as many as chance would give, and all."""
    recent, expected, everyone = np.moveaxis(totals, -1, 0)
    earlier = everyone - recent
    ratio = xlogy(recent, recent / (expected + 1e-6)) + xlogy(earlier, earlier / (everyone - expected + 1e-6))
    has_risen = recent * (everyone - expected) >= _LEAST_RATIO * earlier * expected
    return np.asarray(np.where(has_risen, ratio, 0), np.float32)


def _grown(words: list[int], uses: csr_array, weights: Floats, vectors: Floats, rate: float = 1) -> Burst:
    """Words join while they bring more evidence than they cost. The less related a word, the more others were tried.

    A word is related by its meaning, or by being used in the same reviews.
    """
    hit, paid = uses[words].sum(axis=0) > 0, 0.0
    shares, is_recent = uses.sum(axis=1) / uses.shape[1], weights[:, 0] > 0
    while len(words) < _MOST_WORDS:
        so_far, more = weights[hit].sum(axis=0), uses @ (weights * ~hit[:, None])
        similarities, together = vectors @ vectors[words].mean(axis=0), uses @ (hit & is_recent).astype(np.float32)
        company = np.where(together > 1, xlogy(together, together / (so_far[0] * shares + 1e-6)), 0)
        ranks = np.minimum(_ranks(similarities, words, _LEAST_SIMILARITY), 2 * _ranks(company, words, 0))
        prices = rate * (np.log1p(ranks) + _PRICE_OF_ONE_REVIEW * (more[:, 0] < 2))
        gains = _evidence(so_far + more) - _evidence(so_far) - prices
        if gains[best := int(gains.argmax())] <= 0:
            break
        words, hit, paid = [*words, best], hit | (uses[[best]].toarray()[0] > 0), paid + prices[best]
    totals = weights[hit].sum(axis=0)
    return Burst(float(_evidence(totals) - paid) if totals[0] >= _LEAST_REVIEWS else 0, words)


def _ranks(merits: Floats, taken: list[int], least: float) -> Floats:
    """From 1 for the best. Infinite for those that are taken, or no better than `least`."""
    merits[taken] = least
    return np.where(merits > least, np.argsort(np.argsort(-merits)) + 1, np.inf).astype(np.float32)
