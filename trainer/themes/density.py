"""Finds the points in the encoder's space around which opinions lie densely. Most opinions are near none."""

import numpy as np

from models.arrays import Floats, Ints, unit
from models.themes import NEAR

_SLACK = 0.02  # two opinions are farther from each other than from their centre
_SAME_POINT, _CLOSER, _MORE = 0.92, 0.05, 4
_LOOSE, _MARGIN, _LEAST_REMOTE = 0.74, 0.08, 6
_SEEDS, _ROUNDS, _SHIFTS = 2_500, 3, 3
_AT_ONCE = 8_192  # opinions, to bound memory


def reach_among(opinions: int) -> float:
    """The length of a new point. Few opinions lie far apart, so their themes must reach further."""
    return float(np.interp(np.log(opinions + 1), np.log([1_000, 8_000]), [1.06, 1]))


def nearest_within(vectors: Floats, points: Floats, near: float = NEAR) -> Ints:
    """Each vector's nearest point, or -1 if none is near."""
    places = [
        np.pad(part @ points.T, [(0, 0), (1, 0)], constant_values=near).argmax(axis=1) - 1
        for part in np.array_split(vectors, len(vectors) // _AT_ONCE + 1)
    ]
    return np.concatenate(places).astype(np.int32)


def new_points(vectors: Floats, reviews: Ints, known: Floats, *, least_reviews: int, most: int) -> Floats:
    """None repeats another, or one that is `known`.

    Far from all other themes a cluster cannot be confused with any. There it may be looser, and its point is longer.
    """
    near = NEAR / reach_among(len(vectors))
    # Where opinions are many, several tight clusters share the ground of one, and each gets a truer name.
    cores = _dense_points(vectors, reviews, known, near + _CLOSER, least_reviews + _MORE, most)
    cores = unit(cores) * np.float32(NEAR / near)
    tight = np.vstack(
        [cores, _dense_points(vectors, reviews, np.vstack([known, cores]), near, least_reviews, most - len(cores))]
    )
    similarities = unit(tight) @ unit(np.vstack([tight, known])).T
    np.fill_diagonal(similarities, 0)
    tight = unit(tight) * (NEAR / (similarities.max(axis=1, initial=0) + _MARGIN).clip(_LOOSE, near))[:, None]
    everything = np.vstack([known, tight])
    remote = nearest_within(vectors, unit(everything), _LOOSE - _MARGIN / 2) < 0
    loose = _dense_points(
        vectors[remote], reviews[remote], everything, _LOOSE, min(least_reviews + 2, _LEAST_REMOTE), most - len(tight)
    )
    return np.vstack([tight, loose])


def _dense_points(vectors: Floats, reviews: Ints, known: Floats, near: float, least_reviews: int, most: int) -> Floats:
    """The densest first."""
    points, dice = known, np.random.default_rng(0)
    free = np.flatnonzero(nearest_within(vectors, known) < 0)
    for _ in range(_ROUNDS):
        pool, is_free = vectors[free], np.ones(len(free), bool)
        seeds = dice.permutation(len(free))[:_SEEDS]
        neighbours = np.concatenate(
            [(pool[part] @ pool.T >= near - _SLACK).sum(axis=1) for part in np.array_split(seeds, 20)]
        )
        for seed in seeds[np.argsort(-neighbours, kind="stable")][: np.sum(neighbours >= least_reviews)]:
            if not is_free[seed] or len(points) - len(known) == most:
                continue
            point, members = _settled(pool, is_free, seed, near)
            if len(np.unique(reviews[free[members]])) < least_reviews:
                continue
            is_free[members] = False
            if (unit(points) @ point).max(initial=0) < _SAME_POINT:
                points = np.vstack([points, point * NEAR / near])
        if len(seeds) == len(free):
            break
        free = free[is_free]
    return points[len(known) :]


def _settled(pool: Floats, is_free: np.ndarray, seed: int, near: float) -> tuple[Floats, np.ndarray]:
    """Moves to the mean of its neighbours, a few times."""
    around = np.flatnonzero(is_free & (pool @ pool[seed] >= near - 0.17))
    nearby, point = pool[around], pool[seed]
    for _ in range(_SHIFTS):
        point = unit((nearby @ point >= near) @ nearby)
    return point, around[nearby @ point >= near]
