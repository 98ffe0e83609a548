"""Reviews with every opinion in them marked."""

import gzip
from pathlib import Path

import msgspec
from msgspec import Struct

from models.review import Polarity

Offsets = tuple[int, int]


class GoldOpinion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    target: Offsets | None = None
    cue: Offsets | None = None
    polarity: Polarity
    sentence: Offsets | None = None  # where an opinion that has neither stands
    category: str | None = None
    theme: str | None = None  # what it says, in a few plain words


class GoldReview(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str = ""
    lang: str = "en"
    text: str = ""
    opinions: list[GoldOpinion] = []


def read_gold(path: Path) -> list[GoldReview]:
    raw = path.read_bytes()
    return msgspec.json.Decoder(GoldReview).decode_lines(gzip.decompress(raw) if path.suffix == ".gz" else raw)
