"""Reviews to be timed on."""

from pathlib import Path

import msgspec

from models.review import Review
from trainer.starter.sources import SOURCES, read_sample


def unseen_reviews(corpora: Path, count: int) -> list[Review]:
    """Restaurant reviews that the starter was not built from."""
    seen = {review.id for review in read_sample(corpora, "restaurants", SOURCES["en"]["restaurants"], "en")}
    return [review for review in read_sample(corpora, "restaurants", 10**9, "en") if review.id not in seen][:count]


def written(reviews: list[Review], path: Path) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(reviews))
    return path
