"""Parsed reviews of one language, joined into one parse for the trainer."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from models.arrays import Flags, Floats, Ints, Keys
from models.encoder import Meanings, Quotes, load_encoder
from models.grammar.modifications import count_modifications
from models.grammar.rules import read_syntax
from models.grammar.syntax import Syntax
from models.keys import key_of
from models.meaning_tagger import MeaningTagger, ScoredQuotes
from models.parsed import ParsedReview, parsed_review
from models.parsing.parse import Parse
from models.reader.reader import Findings, load_reader
from models.review import Review
from models.sentiment.polarity import POLARITIES
from models.sentiment.reading import Reading, Sentiment

if TYPE_CHECKING:  # the trainer seldom parses, and spaCy is slow to import
    from models.parsing.parser import Parser

_LEAST_LABELS_TO_JUDGE = 50


class CorpusTooSmallError(ValueError):
    """There is too little text to learn from."""


def is_held_out(review_id: str) -> bool:
    """One review in ten teaches no model, the starter included, and so can judge any of them."""
    return key_of(review_id) % 10 == 0


class Corpus:
    def __init__(self, lang: str, reviews: Iterable[ParsedReview]) -> None:
        self.lang = lang
        # Sorted, so that a model does not depend on the order in which a store returned its reviews.
        self.reviews = sorted(reviews, key=lambda review: (key_of(review.id), review.id))
        self._encoded: tuple[bytes, Meanings] | None = None

    @classmethod
    def from_parsed(cls, lang: str, blobs: Iterable[bytes]) -> "Corpus":
        return cls(lang, map(ParsedReview.from_bytes, blobs))

    def __len__(self) -> int:
        return len(self.reviews)

    def where(self, kept: Iterable[bool]) -> "Corpus":
        reviews = [review for review, keep in zip(self.reviews, kept, strict=True) if keep]
        return self if len(reviews) == len(self) else Corpus(self.lang, reviews)

    def sample(self, size: int) -> "Corpus":
        """The order is that of a hash, so any prefix is a fair sample."""
        return self if size >= len(self) else Corpus(self.lang, self.reviews[:size])

    def split(self) -> tuple["Corpus", "Corpus"]:
        """The reviews that may teach, and those held out."""
        held_out: Flags = np.array([is_held_out(review.id) for review in self.reviews], bool)
        return self.where(~held_out), self.where(held_out)

    def split_labels(self) -> tuple["Corpus", "Corpus"]:
        """Labels are scarce, so none is held out until there are enough to judge by."""
        teaching, held_out = self.split()
        return (teaching, held_out) if held_out.label_count >= _LEAST_LABELS_TO_JUDGE else (self, self.sample(0))

    @property
    def label_count(self) -> int:
        return sum(target.polarity in POLARITIES for review in self.reviews for target in review.targets)

    @cached_property
    def parse(self) -> Parse:
        return Parse.join([(review.tokens, list(map(sys.intern, review.lemmas.split()))) for review in self.reviews])

    @cached_property
    def syntax(self) -> Syntax:
        return read_syntax(self.parse, self.lang)

    @cached_property
    def stars(self) -> Floats:
        """NaN where a review has none."""
        return np.array([review.rating or np.nan for review in self.reviews], np.float32)

    def counts(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for counts in count_modifications(self.parse, self.syntax):
            total.update(counts)
        return total

    @cached_property
    def findings(self) -> Findings:
        return load_reader(self.lang).find([review.text for review in self.reviews], self.parse)

    def read(self, sentiment: Sentiment) -> Reading:
        return Reading(self.parse, self.syntax, sentiment, self.findings)

    def meanings(self, reading: Reading, own_names: Keys) -> Meanings:
        """Of the opinions. Every step of a training reads the same ones, so the last answer is kept."""
        quotes = Quotes.of_opinions(reading.found)
        asked = b"".join(each.tobytes() for each in (*quotes, own_names))
        if not self._encoded or self._encoded[0] != asked:
            bounds = self.parse.review_bounds
            self._encoded = asked, load_encoder(self.lang).encode(reading.syntax, bounds, quotes, own_names)
        return self._encoded[1]

    def score_opinions(self, reading: Reading, tagger: MeaningTagger) -> ScoredQuotes:
        return tagger.score_encoded(
            reading, Quotes.of_opinions(reading.found), self.meanings(reading, tagger.own_names)
        )

    def texts(self, firsts: Ints, stops: Ints) -> list[str]:
        """The text of each of some runs of tokens."""
        parse = self.parse
        reviews = parse.review_of_sentence[parse.sentence_of[firsts]]
        starts, ends = parse.tokens["start"][firsts], parse.tokens["end"][stops - 1]
        return [self.reviews[review].text[start:end] for review, start, end in zip(reviews, starts, ends, strict=True)]

    def sentence_texts(self, sentences: Ints) -> list[str]:
        bounds = self.parse.sentence_bounds
        return self.texts(bounds[sentences], bounds[sentences + 1])


def parse_corpus(parser: "Parser", lang: str, reviews: Sequence[Review]) -> Corpus:
    parsed = []
    for first in range(0, len(reviews), 256):
        batch = reviews[first : first + 256]
        parse = parser.parse([review.text for review in batch])
        parsed += [parsed_review(review, parse, position) for position, review in enumerate(batch)]
    return Corpus(lang, parsed)


def parse_texts(lang: str, texts: Sequence[str], pipeline: str | None = None) -> Corpus:
    """Each review's id is its place among the texts."""
    reviews = [Review(id=str(place), text=text) for place, text in enumerate(texts)]
    return parse_corpus(shared_parser(lang, pipeline), lang, reviews)


def text_places(parsed: Corpus) -> Ints:
    """For each review that `parse_texts` gave, the place of its text. A corpus has an order of its own."""
    return np.array([int(review.id) for review in parsed.reviews], np.int32)


@cache
def shared_parser(lang: str, pipeline: str | None) -> "Parser":
    from models.parsing.parser import load_parser

    return load_parser(lang, pipeline)
