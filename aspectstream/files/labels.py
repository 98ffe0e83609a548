"""Labelled reviews, as SemEval XML or as reviews whose targets carry a polarity."""

from pathlib import Path

from aspectstream.errors import CommandError
from aspectstream.files.reviews import live_reviews, open_reviews
from models.review import Review
from trainer.semeval import read_semeval


def read_labels(path: Path) -> list[Review]:
    reviews = read_semeval(path) if path.suffix.lower() == ".xml" else list(live_reviews([open_reviews(path)]))
    if not any(target.polarity for review in reviews for target in review.targets or ()):
        raise CommandError(
            f"{path} holds no labels. A labelled review has targets such as "
            '"targets": [{"start": 4, "end": 8, "polarity": "positive"}].'
        )
    return reviews
