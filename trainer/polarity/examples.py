"""Labelled targets for the SVM: gold ones, and ones labelled by the stars and what the text itself says."""

from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.languages import Role
from models.sentiment.polarity import NEGATIVE, POLARITIES, POSITIVE, PolarityModel
from models.sentiment.reading import Reading, Sentiment
from models.sentiment.targets import Targets, locate_targets, name_starts, uncategorised
from trainer.corpus import Corpus

_LEAST_CHANCE = 0.01
_GRADES = [-0.6, -0.1, 0.3, 0.75]  # of tones: from one or two stars to five


class Examples(NamedTuple):
    reading: Reading
    targets: Targets
    polarities: Ints

    @property
    def reviews(self) -> Ints:
        return self.reading.review_of(self.targets)

    def take(self, chosen: Flags) -> "Examples":
        return Examples(self.reading, self.targets.take(chosen), self.polarities[chosen])

    def scores(self, model: PolarityModel) -> Floats:
        return model.scores(self.reading.observe(self.targets, model.groups))

    def right(self, model: PolarityModel) -> Flags:
        return np.asarray(self.scores(model).argmax(axis=1) == self.polarities)


def gold_examples(labels: Corpus, sentiment: Sentiment) -> Examples:
    given = [[target for target in review.targets if target.polarity in POLARITIES] for review in labels.reviews]
    targets, readable = locate_targets(labels.parse, given)
    polarities = np.array([POLARITIES.index(target.polarity) for named in given for target in named], np.int32)
    reading = labels.read(sentiment)
    return Examples(reading, reading.named(targets.take(readable)), polarities[readable])


def pseudo_examples(reading: Reading, tones: Floats, size: int, seed: int) -> tuple[Examples, Floats]:
    """Each with its weight."""
    targets = _candidates(reading, size, np.random.default_rng(seed))
    chances = _chances_given_stars(reading, targets, tones)
    rows, polarities = np.argwhere(chances > _LEAST_CHANCE).astype(np.int32).T
    return Examples(reading, targets.take(rows), polarities), chances[rows, polarities]


def _chances_given_stars(reading: Reading, targets: Targets, tones: Floats) -> Floats:
    """Bayes' rule: the reader's probabilities, times how common each polarity is in reviews with such stars.

    The SVM never sees the stars, so it learns what in the text foretells them. Where a review has none, the balance of
    its other opinions stands in.
    """
    reviews, chances, found = reading.review_of(targets), targets.verdicts[:, :3], reading.found.targets
    leaning, own = (each.verdicts[:, POSITIVE] - each.verdicts[:, NEGATIVE] for each in (found, targets))
    totals, counts = (np.bincount(reading.review_of(found), each, len(tones))[reviews] for each in (leaning, None))
    others = (totals - own * (counts > 0)) / np.maximum(counts, 1)
    unrated = np.isnan(tones[reviews])
    grades = np.digitize(np.where(unrated, others, tones[reviews]), _GRADES) + (len(_GRADES) + 1) * unrated
    by_grade = np.ones((2 * len(_GRADES) + 2, 3))
    np.add.at(by_grade, grades, chances)
    chances = chances * (by_grade / by_grade.sum(axis=0))[grades]
    return np.asarray(chances / chances.sum(axis=1, keepdims=True), np.float32)


def _candidates(reading: Reading, size: int, random: np.random.Generator) -> Targets:
    """Found opinions for the most part; and nouns and whole sentences, which a review may name as targets."""
    syntax, bounds = reading.syntax, reading.parse.sentence_bounds
    found = reading.found.targets
    nouns = np.flatnonzero(syntax.nameable & (syntax.roles != Role.COMPOUND)).astype(np.int32)
    named = uncategorised(name_starts(syntax, reading.cues, nouns), nouns + 1, nouns, np.zeros(len(nouns), bool))
    whole = uncategorised(bounds[:-1], bounds[1:], np.full(len(bounds) - 1, -1), np.ones(len(bounds) - 1, bool))
    found, named, whole = (
        targets.take(random.permutation(len(targets.firsts))[: int(share * size)].astype(np.int32))
        for targets, share in [(found, 0.7), (named, 0.15), (whole, 0.15)]
    )
    return Targets._make(map(np.concatenate, zip(found, reading.named(named), reading.named(whole), strict=True)))
