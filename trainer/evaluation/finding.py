"""Scores the opinions that were found, with nothing given but the text, against gold ones."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct

from models.review import Polarity
from trainer.evaluation.gold import GoldOpinion, GoldReview, Offsets

_CONFIDENT = 0.9


class Reported(NamedTuple):
    target: Offsets | None
    cues: Sequence[Offsets]
    polarity: Polarity
    confidence: float


class Agreement(Struct, frozen=True):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, right: Sequence[bool], recalled: Sequence[bool]) -> "Agreement":
        precision, recall = (sum(side) / max(len(side), 1) for side in (right, recalled))
        return cls(precision, recall, 2 * precision * recall / (precision + recall or 1))


class FindingScores(Struct, frozen=True):
    found: Agreement  # positive and negative opinions: the same polarity, and targets or cues that overlap
    complaints: Agreement  # the same, of negative ones alone
    exact: Agreement  # pairs of an exact target span and a polarity
    polarity: float  # of the opinions that overlap a gold one, the share that have its polarity
    cue_share: float  # of the text. Cues that covered it all would overlap anything
    confident: float  # the share of positive and negative opinions with a confidence of 0.9 or more
    confident_precision: float


def is_same_place(said: Reported, gold: GoldOpinion) -> bool:
    def overlap(one: Offsets | None, other: Offsets | None) -> bool:
        return one is not None and other is not None and max(one[0], other[0]) < min(one[1], other[1])

    if gold.target or gold.cue:
        return overlap(said.target, gold.target) or any(overlap(cue, gold.cue) for cue in said.cues)
    return gold.sentence is None or any(overlap(span, gold.sentence) for span in (said.target, *said.cues))


def score_findings(reviews: Sequence[GoldReview], answers: Sequence[Sequence[Reported]]) -> FindingScores:
    pairs = [(said, review.opinions) for review, said in zip(reviews, answers, strict=True)]

    def agreement(polarities: Collection[str], least_confidence: float = 0) -> Agreement:
        right, recalled = list[bool](), list[bool]()
        for all_said, all_gold in pairs:
            said = [each for each in all_said if each.polarity in polarities and each.confidence >= least_confidence]
            gold = [each for each in all_gold if each.polarity in polarities]
            matches = [[one.polarity == other.polarity and is_same_place(one, other) for other in gold] for one in said]
            right += map(any, matches)
            recalled += [any(row[column] for row in matches) for column in range(len(gold))]
        return Agreement.of(right, recalled)

    named, wanted = (
        {
            (number, each.target, each.polarity)
            for number, pair in enumerate(pairs)
            for each in pair[side]
            if each.target
        }
        for side in (0, 1)
    )
    covered = sum(len({at for each in said for cue in each.cues for at in range(*cue)}) for said in answers)
    there = (
        (one, {other.polarity for other in gold if is_same_place(one, other)}) for said, gold in pairs for one in said
    )
    placed = [one.polarity in polarities for one, polarities in there if polarities]
    polar = [each.confidence >= _CONFIDENT for said in answers for each in said if each.polarity != "neutral"]
    return FindingScores(
        found=agreement(("positive", "negative")),
        complaints=agreement(("negative",)),
        exact=Agreement.of([each in wanted for each in named], [each in named for each in wanted]),
        polarity=sum(placed) / max(len(placed), 1),
        cue_share=covered / max(sum(len(review.text) for review in reviews), 1),
        confident=sum(polar) / max(len(polar), 1),
        confident_precision=agreement(("positive", "negative"), _CONFIDENT).precision,
    )
