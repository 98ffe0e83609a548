"""The public corpora that each starter is built from."""

import gzip
import random
from pathlib import Path

import msgspec

from models.languages.detection import language_of
from models.review import Review
from models.snapshot import Snapshot
from trainer.corpus import parse_corpus, shared_parser
from trainer.reader.other_texts import OtherTexts
from trainer.reader.texts import DEVELOPMENT
from trainer.starter.build import build_starter, general_subjects, learn_sentiment, translated_subjects

# How many reviews of each.
ENGLISH_SOURCES = (
    {"restaurants": 14_000, "laptops": 10_000, "businesses": 8_000}
    | dict.fromkeys(["apps", "apps-mixed-languages", "clothing", "companies", "employers", "hotels"], 5_000)
    | {"games": 2_000}
)
_OF_EACH_OTHER = 9_000


def read_sample(folder: Path, name: str, size: int, lang: str) -> list[Review]:
    reviews = msgspec.json.Decoder(Review).decode_lines(gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()))
    sample = random.Random(0).sample(reviews, min(size, len(reviews)))
    return [review for review in sample if language_of(review, lang) == lang]


def build_from_data(data: Path, lang: str) -> Snapshot:
    reviews = _english(data) if lang == "en" else _other(data, lang)
    sources = {name: parse_corpus(shared_parser(lang, None), lang, own) for name, own in reviews.items()}
    # Opinions are scored on the development corpora, so their stars teach no words.
    knowledge = learn_sentiment([source.split()[0] for name, source in sources.items() if name not in DEVELOPMENT])
    return build_starter(
        list(sources.values()), knowledge, general_subjects(data) if lang == "en" else translated_subjects(lang)
    )


def _english(data: Path) -> dict[str, list[Review]]:
    return {name: read_sample(data / "corpora", name, size, "en") for name, size in ENGLISH_SOURCES.items()}


def _other(data: Path, lang: str) -> dict[str, list[Review]]:
    """Translations bring the domains that the real reviews lack."""
    texts = OtherTexts(data, lang)
    allowed = {review.id for review in (*texts.unlabelled(), *texts.drawn())}
    real = {
        name: [
            each for each in read_sample(data / "corpora", name, _OF_EACH_OTHER, lang) if f"{name}:{each.id}" in allowed
        ]
        for name in texts.corpora()
    }
    made = {"translated": texts.translated(), "mabsa": texts.sentences()}
    return real | {name: [Review(id=each.id, text=each.text) for each in own] for name, own in made.items() if own}
