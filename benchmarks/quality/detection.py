"""How often the language of a short review is found."""

import gzip
from statistics import mean
from zlib import crc32

import msgspec

from benchmarks.quality.data import Data
from benchmarks.tables import write_table
from models.languages import LANGUAGES
from models.languages.detection import language_of
from models.review import Review

_ENGLISH = "airlines apps businesses clothing companies employers games hotels laptops restaurants medicines"
_MOST_OF_AN_ENGLISH_CORPUS = 400


def _checksum(text: str) -> int:
    return crc32(text.encode())


def _short_texts(data: Data, corpus: str) -> list[str]:
    """All of three to ten words. `Data.reviews` would keep only those that the detector agrees with."""
    lines = gzip.decompress((data.folder / "corpora" / f"{corpus}.jsonl.gz").read_bytes())
    texts = {review.text for review in msgspec.json.Decoder(Review).decode_lines(lines)}
    short = (text for text in texts if 3 <= sum(any(map(str.isalpha, word)) for word in text.split()) <= 10)
    return sorted(short, key=_checksum)


def reporting_half(data: Data, lang: str) -> list[str]:
    """Those with an odd checksum. The detector was chosen and set on the others."""
    if lang == "en":
        texts = [text for name in _ENGLISH.split() for text in _short_texts(data, name)[:_MOST_OF_AN_ENGLISH_CORPUS]]
    else:
        texts = _short_texts(data, f"reviews-{lang}")
    return [text for text in texts if _checksum(text) % 2]


def short_reviews(data: Data) -> None:
    halves = {lang: reporting_half(data, lang) for lang in LANGUAGES}
    right = [mean(language_of(Review(id="", text=text), "en") == lang for text in halves[lang]) for lang in halves]
    sizes = [len(texts) for texts in halves.values()]
    rows = [
        ["reviews", *(f"{size:,}" for size in (*sizes, sum(sizes)))],
        ["right", *(f"{share:.1%}" for share in (*right, mean(right)))],
    ]
    write_table("quality.md", "detection", ["", *halves, "all, each language alike"], rows)
