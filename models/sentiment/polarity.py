"""The linear SVM that judges a mention."""

from typing import NamedTuple, get_args

import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats, product, softmax, weighted_sums
from models.keys import Table, combine_all
from models.review import Polarity
from models.sentiment.features import Features

POLARITIES: tuple[Polarity, ...] = get_args(Polarity)
POSITIVE, NEGATIVE, NEUTRAL = range(3)
VIEWS = 5  # of the evidence, in `Observations.dense`


class Observations(NamedTuple):
    """All that the SVM is told about some mentions."""

    evidence: Floats  # mention, zone, voice
    whole: Flags  # the mention is a span with no anchor
    features: Features

    def dense(self) -> Floats:
        """Direction tells positive from negative, and strength tells both from neutral."""
        flat = self.evidence.reshape(len(self.whole), self.evidence.shape[1] * self.evidence.shape[2])
        leaning = np.tanh(3 * flat) / 2  # which way, almost regardless of how far
        return np.hstack([flat, np.abs(flat), flat * self.whole[:, None], leaning, np.abs(leaning)])


class PolarityModel(Struct, frozen=True):
    groups: int  # bits of `Group`
    evidence_weights: np.ndarray  # a row for each column of `Observations.dense`
    feature_weights: Table
    sharpness: float  # turns margins into calibrated probabilities

    def margins(self, seen: Observations) -> Floats:
        bounds, slots, words, weights = seen.features
        table = self.feature_weights
        sums = weighted_sums(table.rows, bounds, table.index.find(combine_all(slots, words)), weights)
        return np.add(sums, product(seen.dense(), self.evidence_weights))

    def probabilities(self, seen: Observations) -> Floats:
        return softmax(self.margins(seen) * np.float32(self.sharpness))
