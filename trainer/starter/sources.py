"""The public corpora that each starter is built from."""

import gzip
import random
from pathlib import Path

import msgspec

from models.languages.detection import language_of
from models.parsing.parser import load_parser
from models.review import Review
from models.snapshot import Snapshot
from trainer.corpus import parse_corpus
from trainer.reader.texts import DEVELOPMENT
from trainer.starter.build import build_starter, general_subjects
from trainer.starter.knowledge import learn_sentiment

# How many reviews of each.
SOURCES = {
    "en": {"restaurants": 14_000, "laptops": 10_000, "businesses": 8_000}
    | dict.fromkeys(["apps", "apps-mixed-languages", "clothing", "companies", "employers", "hotels"], 5_000)
    | {"games": 2_000},
    "ru": {"restaurants-ru": 1_000, "apps-ru": 3_000},
}


def read_sample(folder: Path, name: str, size: int, lang: str) -> list[Review]:
    reviews = msgspec.json.Decoder(Review).decode_lines(gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()))
    sample = random.Random(0).sample(reviews, min(size, len(reviews)))
    return [review for review in sample if language_of(review, lang) == lang]


def build_from_data(data: Path, lang: str) -> Snapshot:
    parser, sizes, folder = load_parser(lang), SOURCES[lang], data / "corpora"
    sources = {name: parse_corpus(parser, lang, read_sample(folder, name, size, lang)) for name, size in sizes.items()}
    # Opinions are scored on the development corpora, so their stars teach no words.
    knowledge = learn_sentiment([source.split()[0] for name, source in sources.items() if name not in DEVELOPMENT])
    return build_starter(list(sources.values()), knowledge, general_subjects(data, lang))
