"""Labelled reviews: SemEval XML, reviews whose targets carry a polarity, or reviews with their opinions marked."""

from pathlib import Path

from aspectstream.errors import CommandError
from aspectstream.files.reviews import live_reviews, open_reviews
from models.labels import is_labelled, labelled_opinions
from models.review import InvalidReviewError, Review
from trainer.evaluation.gold import GoldOpinion, GoldReview
from trainer.semeval import read_semeval


def read_labels(path: Path) -> list[Review]:
    reviews = read_semeval(path) if path.suffix.lower() == ".xml" else list(live_reviews([open_reviews(path)]))
    labelled = False
    for review in reviews:
        try:
            labelled |= is_labelled(review)
        except InvalidReviewError as error:
            raise CommandError(f"{path}, review {review.id}: {error}.") from None
    if not labelled:
        raise CommandError(
            f"{path} holds no labels. A labelled review has "
            '"targets": [{"start": 4, "end": 8, "polarity": "positive"}] or '
            '"opinions": [{"target": [4, 8], "cue": [13, 18], "polarity": "positive"}].'
        )
    return reviews


def read_gold_or_labels(path: Path) -> tuple[list[GoldReview], list[Review]]:
    """The first if the reviews have `opinions`, and otherwise the second."""
    reviews = read_labels(path)
    if not any("opinions" in review.meta for review in reviews):
        return [], reviews
    return [_gold(review) for review in reviews], []


def _gold(review: Review) -> GoldReview:
    opinions = [
        GoldOpinion(target=each.target, cue=each.cue, polarity=each.polarity, sentence=each.sentence)
        for each in labelled_opinions(review)
        if each.polarity in ("positive", "negative", "neutral")
    ]
    return GoldReview(id=review.id, text=review.text, opinions=opinions)
