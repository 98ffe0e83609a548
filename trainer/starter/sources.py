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
from trainer.starter.build import build_starter
from trainer.starter.knowledge import learn_sentiment

# How many reviews of each.
SOURCES = {
    "en": {
        "restaurants": 20_000,
        "laptops": 14_000,
        "clothing": 14_000,
        "businesses": 10_000,
        "apps-mixed-languages": 9_000,
    },
    "ru": {"restaurants-ru": 1_000, "apps-ru": 3_000},
}


def read_sample(folder: Path, name: str, size: int, lang: str) -> list[Review]:
    reviews = msgspec.json.Decoder(Review).decode_lines(gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()))
    sample = random.Random(0).sample(reviews, min(size, len(reviews)))
    return [review for review in sample if language_of(review, lang) == lang]


def build_from_folder(folder: Path, lang: str, *, threads: int, seed: int = 0) -> Snapshot:
    parser, sizes = load_parser(lang), SOURCES[lang]
    sources = {name: parse_corpus(parser, lang, read_sample(folder, name, size, lang)) for name, size in sizes.items()}
    # Opinions are scored on the development corpora, so their stars teach no words.
    knowledge = learn_sentiment([source.split()[0] for name, source in sources.items() if name not in DEVELOPMENT])
    return build_starter(list(sources.values()), knowledge, f"{lang}-starter", threads=threads, seed=seed)
