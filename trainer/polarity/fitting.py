"""Teaches the SVM with whatever there is, and calibrates its confidence on reviews that did not teach it."""

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.keys import KeyTable
from models.sentiment.features import Group
from models.sentiment.polarity import PolarityModel
from models.sentiment.reading import Sentiment
from trainer.corpus import Corpus
from trainer.options import TrainOptions
from trainer.polarity.calibration import calibrated_sharpness
from trainer.polarity.examples import Examples, gold_examples, pseudo_examples
from trainer.polarity.svm import fit_svm, lexicon_only
from trainer.polarity.vectors import lemma_vectors

_PSEUDO_EXAMPLES, _PSEUDO_COST = 20_000, 0.01
_PSEUDO_BESIDE_GOLD, _GOLD_COST = 4_000, 0.03
_PAPER_COST = 0.05
_LEAST_TO_CALIBRATE = 100
_VECTOR_GROUPS = Group.VECTORS | Group.CONTEXT_VECTORS


def fit_polarity(
    corpus: Corpus, tones: Floats, labels: Corpus | None, sentiment: Sentiment, options: TrainOptions
) -> PolarityModel:
    steps, seed = options.steps, options.seed
    if labels is None or not labels.label_count:
        if not steps.features:
            return lexicon_only()
        examples = pseudo_examples(corpus.read(sentiment), tones, _PSEUDO_EXAMPLES, seed)
        return fit_svm([examples], steps.features, KeyTable.empty(1), cost=_PSEUDO_COST, seed=seed)

    groups = steps.features_with_labels
    vectors = lemma_vectors([corpus, labels], seed=seed) if groups & _VECTOR_GROUPS else KeyTable.empty(1)
    if not steps.features:
        return fit_as_in_the_paper(gold_examples(labels, sentiment), groups, vectors, seed)

    teaching, judging = labels.split_labels()
    others, weights = pseudo_examples(corpus.read(sentiment), tones, _PSEUDO_BESIDE_GOLD, seed)
    # A handful of corrections must be heard, yet not unteach the rest. Thousands of labels need little help.
    count = max(teaching.label_count, 1)
    gold = gold_examples(teaching, sentiment), float(np.clip(300 / count, 1 / 3, 10))
    pseudo = others, weights * np.float32(np.clip(200 / count, 1 / 30, 1))
    model = fit_svm([gold, pseudo], groups, vectors, cost=_GOLD_COST, seed=seed)
    if judging.label_count < _LEAST_TO_CALIBRATE:
        return model  # it was taught probabilities, and gives them back
    unseen = gold_examples(judging, sentiment)
    return replace(model, sharpness=calibrated_sharpness(unseen.scores(model), unseen.polarities))


def fit_as_in_the_paper(gold: Examples, groups: int, vectors: KeyTable, seed: int) -> PolarityModel:
    return fit_svm([(gold, 1)], groups, vectors, cost=_PAPER_COST, seed=seed)
