"""The quotes that teach an encoder: labelled opinions, found ones, and whole sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Ints, bounds_of, owners_of
from models.encoder import Quotes
from models.snapshot import load_starter
from trainer.corpus import Corpus, parse_texts
from trainer.evaluation.gold import GoldOpinion, GoldReview, Offsets

_BEFORE, _AFTER = 12, 10  # tokens of its sentence that the transformer sees around a quote


class Excerpt(NamedTuple):
    """A quote with the words around it."""

    text: str
    target: Offsets
    cue: Offsets

    @property
    def phrase(self) -> str:
        return " ".join(self.text[slice(*span)] for span in sorted([self.target, self.cue])).strip()


class Quoted(NamedTuple):
    corpus: Corpus
    quotes: Quotes

    @property
    def reviews(self) -> Ints:
        return owners_of(self.corpus.parse.review_bounds)[self.quotes.cues[:, 0]]

    def take(self, chosen: Ints | Flags) -> "Quoted":
        return Quoted(self.corpus, self.quotes.take(chosen))

    def sentences(self) -> "Quoted":
        """For each quote, its whole sentence."""
        parse, (firsts, stops) = self.corpus.parse, self.quotes.extents.T
        bounds, sentences = parse.sentence_bounds, parse.sentence_of
        lows = np.maximum(bounds[sentences[firsts]], firsts - _BEFORE)
        return Quoted(self.corpus, Quotes.whole(lows, np.minimum(bounds[sentences[stops - 1] + 1], stops + _AFTER)))

    def excerpts(self) -> list[Excerpt]:
        starts, ends = (self.corpus.parse.tokens[name].tolist() for name in ("start", "end"))
        lows, highs = self.sentences().quotes.cues.T

        def within(low: int, first: int, stop: int) -> Offsets:
            return (starts[first] - starts[low], ends[stop - 1] - starts[low]) if first < stop else (0, 0)

        rows = zip(self.corpus.texts(lows, highs), lows, *self.quotes, strict=True)
        return [Excerpt(text, within(low, *target), within(low, *cue)) for text, low, target, cue in rows]


def labelled_quotes(reviews: Sequence[GoldReview]) -> tuple[Quoted, list[GoldOpinion]]:
    """The reviews are of one language."""
    quoted, numbers = numbered_quotes(reviews)
    opinions = [opinion for review in reviews for opinion in review.opinions]
    return quoted, [opinions[number] for number in numbers]


def numbered_quotes(reviews: Sequence[GoldReview]) -> tuple[Quoted, list[int]]:
    """With each quote's place among all the reviews' opinions, of which those without a cue give no quote."""
    corpus = parse_texts(reviews[0].lang, [review.text for review in reviews])
    tokens, bounds, rows, numbers = corpus.parse.tokens, corpus.parse.review_bounds, [], []
    firsts = bounds_of([len(review.opinions) for review in reviews])
    for review, low, high in zip(corpus.reviews, bounds, bounds[1:], strict=False):
        starts, ends, place = tokens["start"][low:high], tokens["end"][low:high], int(review.id)
        for number, opinion in enumerate(reviews[place].opinions, firsts[place]):
            cue, target = (
                [low + np.searchsorted(ends, span[0], "right"), low + np.searchsorted(starts, span[1])] if span else []
                for span in (opinion.cue, opinion.target)
            )
            if cue and cue[0] < cue[1]:
                rows.append([target or [cue[0], cue[0]], cue])
                numbers.append(number)
    targets, cues = np.array(rows, np.int32).transpose(1, 0, 2)
    return Quoted(corpus, Quotes(targets, cues)), numbers


def found_quotes(texts: Sequence[str]) -> Quoted:
    corpus = parse_texts("en", texts)
    return Quoted(corpus, Quotes.of_opinions(corpus.read(load_starter("en").sentiment).found))


def whole_texts(texts: Sequence[str]) -> Quoted:
    corpus = parse_texts("en", texts)
    bounds = corpus.parse.review_bounds
    return Quoted(corpus, Quotes.whole(bounds[:-1], bounds[1:]).take(np.diff(bounds) > 0))
