"""How common each aspect is in a corpus. A doubtful opinion more likely has a common one."""

import numpy as np

from models.arrays import Floats, softmax
from models.meaning_tagger import SHARPNESS

_STEPS, _WEIGHT, _MOST_ODDS = 6, 0.7, 3.5


def prevalence(similarities: Floats) -> tuple[Floats, Floats]:
    """From opinion by aspect: each aspect's handicap, and each opinion's probabilities under those.

    Expectation-maximisation, in which an aspect that only picks up strays withers.
    """
    handicaps = np.zeros(similarities.shape[1], np.float32)
    for _ in range(_STEPS):
        shares = softmax(SHARPNESS * (similarities - handicaps))
        sizes = shares.sum(axis=0) + 1
        handicaps = np.minimum(_WEIGHT * np.log(sizes.max() / sizes), _MOST_ODDS) / SHARPNESS
    return handicaps, shares
