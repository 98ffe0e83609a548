"""Labelled reviews: SemEval XML, reviews whose targets carry a polarity, or reviews with their opinions marked."""

from pathlib import Path

import msgspec

from aspectstream.errors import CommandError
from aspectstream.files.reviews import live_reviews, open_reviews
from models.review import Review
from trainer.evaluation.gold import GoldOpinion, GoldReview
from trainer.semeval import read_semeval


def read_labels(path: Path) -> list[Review]:
    return _with_targets(path, _read(path))


def read_gold_or_labels(path: Path) -> tuple[list[GoldReview], list[Review]]:
    """The first if the reviews have `opinions`, and otherwise the second."""
    reviews = _read(path)
    if not any("opinions" in review.meta for review in reviews):
        return [], _with_targets(path, reviews)
    return [_marked(path, review) for review in reviews], []


def _read(path: Path) -> list[Review]:
    return read_semeval(path) if path.suffix.lower() == ".xml" else list(live_reviews([open_reviews(path)]))


def _with_targets(path: Path, reviews: list[Review]) -> list[Review]:
    if not any(target.polarity for review in reviews for target in review.targets or ()):
        raise CommandError(
            f"{path} holds no labels. A labelled review has targets such as "
            '"targets": [{"start": 4, "end": 8, "polarity": "positive"}].'
        )
    return reviews


def _marked(path: Path, review: Review) -> GoldReview:
    try:
        opinions = msgspec.convert(review.meta.get("opinions") or [], list[GoldOpinion])
    except msgspec.ValidationError as error:
        raise CommandError(
            f"{path}: the opinions of review {review.id} cannot be read: {error}. An opinion looks like "
            '{"target": [4, 8], "cue": [13, 18], "polarity": "positive"}.'
        ) from None
    for start, end in (span for opinion in opinions for span in (opinion.target, opinion.cue) if span):
        if not 0 <= start < end <= len(review.text):
            raise CommandError(
                f"{path}: in review {review.id}, {start}-{end} is not a span of its {len(review.text)} characters."
            )
    return GoldReview(id=review.id, text=review.text, opinions=opinions)
