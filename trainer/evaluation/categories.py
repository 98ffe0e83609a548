"""Scores a taxonomy on reviews that are labelled with their categories and polarities, and with no spans."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from models.event import Event
from models.labels import OVERALL
from trainer.evaluation.finding import Agreement
from trainer.evaluation.gold import GoldReview


def score_categories(gold: Sequence[GoldReview], events: Sequence[Event], overall: str = OVERALL) -> Agreement:
    """Over (review, category, polarity). A verdict on the whole counts as the category `overall`."""
    right: list[bool] = []
    recalled: list[bool] = []
    for review, event in zip(gold, events, strict=True):
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for opinion in event.opinions:
            if name := (overall if opinion.overall else opinion.aspect and opinion.aspect.name):
                votes[name][opinion.polarity] += 1
        answers = {(name, counts.most_common(1)[0][0]) for name, counts in votes.items()}
        truth = {(opinion.category, opinion.polarity) for opinion in review.opinions}
        right += [answer in truth for answer in answers]
        recalled += [label in answers for label in truth]
    return Agreement.of(right, recalled)
