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
from trainer.stars import trusted_stars

_PSEUDO_EXAMPLES, _PSEUDO_COST = 20_000, 0.01
_PSEUDO_BESIDE_GOLD, _GOLD_COST = 4_000, 0.03
_PAPER_COST = 0.05
_LEAST_TO_CALIBRATE = 100
_VECTOR_GROUPS = Group.VECTORS | Group.ZONE_VECTORS


def fit_polarity(
    corpus: Corpus, held_out: Corpus, stars: Floats, labels: Corpus | None, sentiment: Sentiment, options: TrainOptions
) -> PolarityModel:
    steps, seed, reader = options.steps, options.seed, Group.READER * sentiment.reader
    if labels is None or not labels.label_count:
        if not steps.features:
            return lexicon_only()
        examples = pseudo_examples(corpus.read(sentiment), stars, _PSEUDO_EXAMPLES, seed)
        model = fit_svm([examples], reader or steps.features, Table.empty(1), cost=_PSEUDO_COST, seed=seed)
        return _calibrated_by_stars(model, held_out, sentiment)

    groups = steps.features_with_labels | reader
    vectors = lemma_vectors([corpus, labels], seed=seed) if groups & _VECTOR_GROUPS else Table.empty(1)
    if not steps.features:
        return fit_as_in_the_paper(gold_examples(labels, sentiment), groups, vectors, seed)

    teaching, judging = labels.split_labels()
    others, weights = pseudo_examples(corpus.read(sentiment), stars, _PSEUDO_BESIDE_GOLD, seed)
    # A handful of corrections must be heard, yet not unteach the rest. Thousands of labels need little help.
    # Beside the reader's verdict, their single words need less weight too.
    count, least = max(teaching.label_count, 1), 1 / 3 if reader else 1
    gold = gold_examples(teaching, sentiment), float(np.clip(300 / count, least, 10))
    pseudo = others, weights * np.float32(np.clip(200 / count, least / 10, 1))
    model = fit_svm([gold, pseudo], groups, vectors, cost=_GOLD_COST, seed=seed)
    if judging.label_count < _LEAST_TO_CALIBRATE:
        return _calibrated_by_stars(model, held_out, sentiment)
    unseen = gold_examples(judging, sentiment)
    return replace(model, sharpness=calibrated_sharpness(unseen.scores(model), unseen.polarities))


def fit_as_in_the_paper(gold: Examples, groups: int, vectors: Table, seed: int) -> PolarityModel:
    return fit_svm([(gold, 1)], groups, vectors, cost=_PAPER_COST, seed=seed)


def _calibrated_by_stars(model: PolarityModel, held_out: Corpus, sentiment: Sentiment) -> PolarityModel:
    """Opinions in one- and five-star reviews stand in for gold labels, where there are enough of both."""
    if sentiment.reader:
        return model  # it was taught probabilities, and gives them back
    extreme = held_out.where(np.isin(trusted_stars(held_out, sentiment), (1, 5)))
    if min(np.sum(extreme.stars == 1), np.sum(extreme.stars == 5)) < 10:
        return model
    reading = extreme.read(sentiment)
    mentions = reading.found.mentions
    truth = np.where(extreme.stars[reading.review_of(mentions)] == 5, POSITIVE, NEGATIVE).astype(np.int32)
    scores = Examples(reading, mentions, truth).scores(model)
    polar = scores.argmax(axis=1) != NEUTRAL
    if polar.sum() < _LEAST_TO_CALIBRATE:
        return model
    return replace(model, sharpness=calibrated_sharpness(scores[polar], truth[polar], noisy=True))
