"""Teaches the SVM with whatever there is, and calibrates its confidence on reviews that did not teach it."""

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.features import Group
from models.keys import Table
from models.polarity import NEGATIVE, NEUTRAL, POSITIVE, PolarityModel
from models.snapshot import Sentiment
from trainer.calibration import calibrated_sharpness
from trainer.corpus import Corpus
from trainer.examples import Examples, gold_examples, pseudo_examples
from trainer.options import TrainOptions
from trainer.svm import fit_svm, lexicon_only
from trainer.vectors import lemma_vectors

_REVIEWS_FOR_EXAMPLES = 5_000
_PSEUDO_EXAMPLES, _PSEUDO_COST = 20_000, 0.01
# Beside gold labels, all pseudo-labels together count as `_PSEUDO_WORTH` gold ones.
_PSEUDO_BESIDE_GOLD, _PSEUDO_WORTH, _GOLD_COST = 4_000, 400, 0.02
_PAPER_COST = 0.02
_LEAST_TO_CALIBRATE = 100


def fit_polarity(
    corpus: Corpus, held_out: Corpus, stars: Floats, labels: Corpus | None, sentiment: Sentiment, options: TrainOptions
) -> PolarityModel:
    steps, seed = options.steps, options.seed
    gold = gold_examples(labels, sentiment) if labels else None
    if labels is None or gold is None or not len(gold.polarities):
        if not steps.features:
            return lexicon_only()
        pseudo = pseudo_examples(corpus.sample(_REVIEWS_FOR_EXAMPLES).read(sentiment), stars, _PSEUDO_EXAMPLES, seed)
        model = fit_svm([(pseudo, 1)], steps.features, Table.empty(1), cost=_PSEUDO_COST, least=5, seed=seed)
        return _calibrated_by_stars(model, held_out, sentiment)

    uses_vectors = steps.features_with_labels & (Group.VECTORS | Group.ZONE_VECTORS)
    vectors = lemma_vectors([corpus, labels], seed=seed) if uses_vectors else Table.empty(1)
    others = []
    if steps.features:
        pseudo = pseudo_examples(corpus.sample(_REVIEWS_FOR_EXAMPLES).read(sentiment), stars, _PSEUDO_BESIDE_GOLD, seed)
        others = [(pseudo, min(_PSEUDO_WORTH / max(len(pseudo.polarities), 1), 1))]

    def fit(examples: Examples) -> PolarityModel:
        cost = _GOLD_COST if others else _PAPER_COST
        return fit_svm([(examples, 1), *others], steps.features_with_labels, vectors, cost=cost, least=1, seed=seed)

    # Labels are scarce, so all of them teach. A second fit, blind to a fifth of their reviews, calibrates.
    aside = gold.reviews % 5 == 0
    if min(aside.sum(), (~aside).sum()) < _LEAST_TO_CALIBRATE:
        return _calibrated_by_stars(fit(gold), held_out, sentiment)
    margins = gold.take(aside).margins(fit(gold.take(~aside)))
    return replace(fit(gold), sharpness=calibrated_sharpness(margins, gold.polarities[aside]))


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
