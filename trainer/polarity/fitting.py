"""Teaches the SVM with whatever there is, and calibrates its confidence on reviews that did not teach it."""

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.keys import Table
from models.sentiment.features import Group
from models.sentiment.polarity import NEGATIVE, NEUTRAL, POSITIVE, PolarityModel
from models.sentiment.reading import Sentiment
from trainer.corpus import Corpus
from trainer.options import TrainOptions
from trainer.polarity.calibration import calibrated_sharpness
from trainer.polarity.examples import Examples, gold_examples, pseudo_examples
from trainer.polarity.svm import fit_svm, lexicon_only
from trainer.polarity.vectors import lemma_vectors

_REVIEWS_FOR_EXAMPLES = 5_000
_PSEUDO_EXAMPLES, _PSEUDO_COST = 20_000, 0.01
_PSEUDO_BESIDE_GOLD, _GOLD_COST = 4_000, 0.03
_PAPER_COST = 0.05
_LEAST_TO_CALIBRATE = 100
_VECTOR_GROUPS = Group.VECTORS | Group.ZONE_VECTORS


def fit_polarity(
    corpus: Corpus, held_out: Corpus, stars: Floats, labels: Corpus | None, sentiment: Sentiment, options: TrainOptions
) -> PolarityModel:
    steps, seed = options.steps, options.seed

    def pseudo(size: int) -> Examples:
        return pseudo_examples(corpus.sample(_REVIEWS_FOR_EXAMPLES).read(sentiment), stars, size, seed)

    if labels is None or not labels.label_count:
        if not steps.features:
            return lexicon_only()
        teachers = [(pseudo(_PSEUDO_EXAMPLES), 1.0)]
        model = fit_svm(teachers, steps.features, Table.empty(1), cost=_PSEUDO_COST, seed=seed)
        return _calibrated_by_stars(model, held_out, sentiment)

    groups = steps.features_with_labels
    vectors = lemma_vectors([corpus, labels], seed=seed) if groups & _VECTOR_GROUPS else Table.empty(1)
    if not steps.features:
        return fit_as_in_the_paper(gold_examples(labels, sentiment), groups, vectors, seed)

    teaching, judging = labels.split_labels()
    gold, others = gold_examples(teaching, sentiment), pseudo(_PSEUDO_BESIDE_GOLD)
    # A handful of corrections must be heard, yet not unteach the rest. Thousands of labels need little help.
    count = max(teaching.label_count, 1)
    teachers = [(gold, float(np.clip(300 / count, 1, 10))), (others, float(np.clip(200 / count, 0.1, 1)))]
    model = fit_svm(teachers, groups, vectors, cost=_GOLD_COST, seed=seed)
    if judging.label_count < _LEAST_TO_CALIBRATE:
        return _calibrated_by_stars(model, held_out, sentiment)
    unseen = gold_examples(judging, sentiment)
    return replace(model, sharpness=calibrated_sharpness(unseen.margins(model), unseen.polarities))


def fit_as_in_the_paper(gold: Examples, groups: int, vectors: Table, seed: int) -> PolarityModel:
    return fit_svm([(gold, 1)], groups, vectors, cost=_PAPER_COST, seed=seed)


def _calibrated_by_stars(model: PolarityModel, held_out: Corpus, sentiment: Sentiment) -> PolarityModel:
    """Opinions in one- and five-star reviews stand in for gold labels, where there are enough of both."""
    extreme = held_out.where(np.isin(held_out.stars, (1, 5)))
    if min(np.sum(extreme.stars == 1), np.sum(extreme.stars == 5)) < 10:
        return model
    reading = extreme.read(sentiment)
    mentions = reading.found.mentions
    truth = np.where(extreme.stars[reading.review_of(mentions)] == 5, POSITIVE, NEGATIVE).astype(np.int32)
    margins = Examples(reading, mentions, truth).margins(model)
    polar = margins.argmax(axis=1) != NEUTRAL
    if polar.sum() < _LEAST_TO_CALIBRATE:
        return model
    return replace(model, sharpness=calibrated_sharpness(margins[polar], truth[polar], noisy=True))
