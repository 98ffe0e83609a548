"""What a network in training finds in labelled reviews, and how its signs tell real opinions from false ones."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn

from models.arrays import Floats
from models.reader.decoding import decode
from models.sentiment.polarity import POLARITIES
from trainer.evaluation.finding import FindingScores, Reported, is_same_place, score_findings
from trainer.evaluation.gold import GoldReview
from trainer.reader.passages import passages_of

Guess = tuple[Reported, Floats]  # its confidence is that of its polarity alone; and its signs


def guesses_of(network: nn.Module, reviews: Sequence[GoldReview]) -> list[list[Guess]]:
    guesses: list[list[Guess]] = [[] for _ in reviews]
    for own, review in zip(guesses, reviews, strict=True):
        for passage in passages_of([review]):
            with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
                outputs = network([passage])[0].float().numpy()
            starts, ends = passage.tokens["start"].tolist(), passage.tokens["end"].tolist()
            _, candidates = decode(outputs, passage.tokens, np.array([0, len(outputs)], np.int32))
            for target, cue, polarities, signs in zip(*candidates, strict=True):
                named, said = ((starts[first], ends[stop - 1]) for first, stop in (target, cue))
                polarity = POLARITIES[polarities.argmax()]
                own.append((Reported(named if target[0] >= 0 else None, [said], polarity, polarities.max()), signs))
    return guesses


def fit_sign_weights(reviews: Sequence[GoldReview], guesses: Sequence[Sequence[Guess]]) -> Floats:
    """The reviews must be ones that taught neither the network nor its teacher."""
    rows = [
        (signs, any(is_same_place(said, gold) for gold in review.opinions))
        for review, own in zip(reviews, guesses, strict=True)
        for said, signs in own
    ]
    weights: Floats = LogisticRegression(fit_intercept=False, max_iter=500).fit(*zip(*rows, strict=True)).coef_[0]
    return weights.astype(np.float32)


def score_guesses(
    reviews: Sequence[GoldReview], guesses: Sequence[Sequence[Guess]], weights: Floats, least: float
) -> FindingScores:
    weighed = (
        [said._replace(confidence=said.confidence / (1 + np.exp(-signs @ weights))) for said, signs in own]
        for own in guesses
    )
    return score_findings(reviews, [[said for said in own if said.confidence >= least] for own in weighed])
