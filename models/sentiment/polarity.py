"""The linear SVM that judges a target."""

from typing import NamedTuple, get_args

import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats, Ints, product, softmax, weighted_sums
from models.keys import KeyTable, combine_all
from models.review import Polarity
from models.sentiment.features import Features, Group
from models.sentiment.valence import TokenScore

POLARITIES: tuple[Polarity, ...] = get_args(Polarity)
POSITIVE, NEGATIVE, NEUTRAL = range(3)
SIDES = np.array([1, -1, 0], np.float32)  # by polarity
VIEWS = 5  # of the evidence, in `Observations.dense`
VERDICT_VOLUME = 4  # a louder feature is penalised less, so that a few examples are enough to follow the reader
_LEAST_PROBABILITY = 0.003


class Observations(NamedTuple):
    """All that the SVM is told about some targets."""

    evidence: Floats  # target, context, token score
    whole: Flags  # the target is a span with no anchor
    verdicts: Floats  # see `Targets`
    features: Features

    def dense(self, groups: int) -> Floats:
        flat = self.evidence.reshape(len(self.whole), self.evidence.shape[1] * self.evidence.shape[2])
        if not groups & Group.READER:
            return self._views(flat)
        # Evidence moves a probability by little where the reader is sure, so a stream cannot unteach it the language.
        doubt = 2 * np.sqrt(self.verdicts[:, POSITIVE] * self.verdicts[:, NEGATIVE])
        weighed = [VERDICT_VOLUME * self.verdicts, flat * doubt[:, None]]
        return np.hstack([*weighed, self._views(flat)] if groups & Group.EVIDENCE else weighed)

    def _views(self, flat: Floats) -> Floats:
        """Direction tells positive from negative, and strength tells both from neutral."""
        leaning = np.tanh(3 * flat) / 2  # which way, almost regardless of how far
        return np.hstack([flat, np.abs(flat), flat * self.whole[:, None], leaning, np.abs(leaning)])


class Support(Struct, frozen=True):
    """What is added to the log-odds of the reader's opinion when the stream's own words agree with its cue."""

    stars: float = 0
    lexicon: float = 0
    offset: float = 0

    def adjusted(self, realities: Floats, polarities: Ints, cue_scores: Floats) -> Floats:
        """The chance that each opinion is real. `cue_scores` has a column for each `TokenScore`."""
        agreement = SIDES[polarities, None] * np.tanh(cue_scores)
        shifts = self.stars * agreement[:, TokenScore.STARS] + self.lexicon * agreement[:, TokenScore.LEXICON]
        chances: Floats = realities / (realities + (1 - realities) * np.exp(-shifts - self.offset))
        return chances


class PolarityModel(Struct, frozen=True):
    groups: int  # bits of `Group`
    evidence_weights: np.ndarray  # a row for each column of `Observations.dense`
    feature_weights: KeyTable
    sharpness: float  # turns scores into calibrated probabilities
    support: Support = Support()

    def scores(self, seen: Observations) -> Floats:
        bounds, slots, words, weights = seen.features
        table = self.feature_weights
        sums = weighted_sums(table.rows, bounds, table.index.find(combine_all(slots, words)), weights)
        margins: Floats = sums + product(seen.dense(self.groups), self.evidence_weights)
        if not self.groups & Group.READER:
            return margins
        # Under the squared hinge loss, a margin estimates twice the probability, less one.
        return np.log(np.clip((margins + 1) / 2, _LEAST_PROBABILITY, 1))

    def probabilities(self, seen: Observations) -> Floats:
        return softmax(self.scores(seen) * np.float32(self.sharpness))
