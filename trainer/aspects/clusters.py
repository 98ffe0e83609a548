"""Sharpens LDA's topics into clusters of sentences in the encoder's space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from trainer.matrices import unit

FLOOR = 0.15  # a sentence less similar than this to every cluster is about none
SHARPNESS = 16  # turns similarities into probabilities
_STEPS, _STEPS_FROM_PREVIOUS = 8, 1
_INERTIA = 0.8
_DUPLICATE, _GAP, _NOVEL = 0.88, 0.75, 0.6
_LEAST_SHARE, _LEAST_MEMBERS = 0.003, 8
_LEAST_CLEAR_SHARE, _LEAST_CLEAR = 0.002, 4
_ENOUGH_TO_CLUSTER, _TIGHT = 8_000, 0.55
_DECLARED_MEMBERS, _ABOUT = 30, 0.4


class Space(NamedTuple):
    """The encoder's space without what all the reviews share, and without the axis from blame to praise."""

    centre: Floats
    sentiment: Floats

    @classmethod
    def of(cls, encoded: Floats, tones: Floats) -> "Space":
        centre = encoded.mean(axis=0)
        return cls(centre, unit((tones - tones.mean()) @ (encoded - centre)))

    def place(self, encoded: np.ndarray) -> Floats:
        centred = encoded - self.centre
        return unit(centred - np.multiply.outer(centred @ self.sentiment, self.sentiment))


def assign(placed: Floats, clusters: Floats) -> Ints:
    """Each sentence's cluster, or -1."""
    similarities = placed @ clusters.T
    return np.where(similarities.max(axis=1) > FLOOR, similarities.argmax(axis=1), -1).astype(np.int32)


def find_clusters(encoded: Floats, space: Space, posteriors: Floats, previous: Floats) -> Floats:
    """Centroids, in the encoder's own space so that the next trainer can use them."""
    placed = space.place(encoded)
    weights = posteriors**2
    fresh = _settle(encoded, placed, space, weights.T @ encoded / weights.sum(axis=0)[:, None], _STEPS, 0)
    if not len(previous):
        return fresh
    # Only a subject that is new adds a cluster. The old ones hardly move, so that opinions keep their aspect.
    novel = _nearest(space, fresh, previous) < _NOVEL
    return _settle(encoded, placed, space, np.vstack([previous, fresh[novel]]), _STEPS_FROM_PREVIOUS, _INERTIA)


def _settle(encoded: Floats, placed: Floats, space: Space, centroids: Floats, steps: int, inertia: float) -> Floats:
    """k-means, in which a cluster that starves or repeats a larger one is dropped."""
    for _ in range(steps):
        clusters = space.place(centroids)
        members = np.equal.outer(np.arange(len(clusters)), assign(placed, clusters)).astype(np.float32)
        sizes = members.sum(axis=1)
        centroids = inertia * centroids + (1 - inertia) * members @ encoded / np.maximum(sizes, 1)[:, None]
        kept: list[int] = []
        for cluster in np.argsort(-sizes, kind="stable"):
            fed = sizes[cluster] >= max(_LEAST_SHARE * len(encoded), _LEAST_MEMBERS)
            if not kept or (fed and (clusters[kept] @ clusters[cluster]).max() < _DUPLICATE):
                kept.append(cluster)
        centroids = centroids[sorted(kept)]
    return centroids.astype(np.float32)


def declared_clusters(encoded: Floats, space: Space, words: Sequence[Floats]) -> Floats:
    """For each declared aspect, the mean of its words and of the sentences that are clearly about one of them."""
    placed, centroids = space.place(encoded), []
    for vectors in words:
        similarities = space.place(vectors) @ placed.T
        nearest = np.argsort(-similarities, axis=1)[:, :_DECLARED_MEMBERS]
        members = nearest[np.take_along_axis(similarities, nearest, axis=1) >= _ABOUT]
        centroids.append(np.vstack([encoded[members], np.repeat(vectors, 5, axis=0)]).mean(axis=0))
    return np.reshape(centroids, (len(words), encoded.shape[1])).astype(np.float32)


def wanted_clusters(encoded: Floats, space: Space, declared: Floats, found: Floats, known: Floats) -> Floats:
    """Declared clusters, then found ones that do not repeat them, then the starter's where they fill a gap.

    Clustering overlooks a small subject such as parking. The starter's cluster for it stays if sentences choose it.
    """
    placed = space.place(encoded)
    if len(known) and len(encoded) < _ENOUGH_TO_CLUSTER:
        # Clusters of few sentences are mostly accidents, and count only if they are tight and the starter lacks them.
        clear, members = _support(placed, space.place(found))
        found = found[(clear >= _TIGHT * members) & (_nearest(space, found, known) < _GAP)]
    ours = np.vstack([declared, found[_nearest(space, found, declared) < _DUPLICATE]])
    gaps = known[_nearest(space, known, ours) < _GAP]
    clear, _ = _support(placed, space.place(np.vstack([ours, gaps])))
    wanted = np.vstack([ours, gaps[clear[len(ours) :] >= max(_LEAST_CLEAR_SHARE * len(encoded), _LEAST_CLEAR)]])
    return wanted if len(wanted) else known


def _support(placed: Floats, clusters: Floats) -> tuple[np.ndarray, np.ndarray]:
    """For each cluster, how many sentences are clearly about it, and how many choose it at all."""
    similarities = placed @ clusters.T
    chosen, clear = similarities.argmax(axis=1), similarities.max(axis=1) >= _ABOUT
    return np.bincount(chosen[clear], minlength=len(clusters)), np.bincount(chosen, minlength=len(clusters))


def _nearest(space: Space, centroids: Floats, others: Floats) -> Floats:
    nearest: Floats = (space.place(centroids) @ space.place(others).T).max(axis=1, initial=0)
    return nearest
