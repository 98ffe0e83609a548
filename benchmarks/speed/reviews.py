"""Reviews to be timed on."""

from pathlib import Path

import msgspec

from models.review import Review
from trainer.starter.sources import ENGLISH_SOURCES, read_sample


def unseen_reviews(corpora: Path, count: int, name: str = "restaurants") -> list[Review]:
    """English reviews that the starter was not built from."""
    seen = {review.id for review in read_sample(corpora, name, ENGLISH_SOURCES[name], "en")}
    return [review for review in read_sample(corpora, name, 10**9, "en") if review.id not in seen][:count]


def short_reviews(corpora: Path) -> list[Review]:
    """Of many domains, so that new words keep coming."""
    names = ("apps", "companies", "employers", "games", "hotels", "medicines")
    by_domain = [read_sample(corpora, name, 1_800, "en")[:1_500] for name in names]
    return [review for one_of_each in zip(*by_domain, strict=True) for review in one_of_each]


def reviews_in(corpora: Path, lang: str) -> list[Review]:
    """All that there are of a language other than English."""
    return read_sample(corpora, f"reviews-{lang}", 10**9, lang)


def small_and_large(corpora: Path) -> dict[str, tuple[str, list[Review]]]:
    """A column's title, to its language and reviews. Each small input is every tenth review of the large one."""
    large = {"en": unseen_reviews(corpora, 2_500, "laptops"), "ru": reviews_in(corpora, "ru")[:2_500]}
    sizes = [(lang, reviews[::step]) for lang, reviews in large.items() for step in (10, 1)]
    return {f"{lang}, {len(reviews):,}": (lang, reviews) for lang, reviews in sizes}


def written(reviews: list[Review], path: Path) -> Path:
    path.write_bytes(msgspec.json.Encoder().encode_lines(reviews))
    return path
