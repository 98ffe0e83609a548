"""The parse of a batch of reviews, as flat arrays that compiled loops can walk."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from models.arrays import Ints, bounds_of, owners_of


class Pos(IntEnum):
    OTHER = 0
    NOUN = 1
    PROPN = 2
    ADJ = 3
    VERB = 4
    ADV = 5
    PRON = 6
    AUX = 7
    ADP = 8
    DET = 9
    NUM = 10
    PART = 11
    CCONJ = 12
    SCONJ = 13
    INTJ = 14
    PUNCT = 15
    SYM = 16


# Offsets are into the review's own text and `head` is relative, so a review's tokens can be cut out and stored.
TOKEN = np.dtype(
    [
        ("start", "<i4"),
        ("end", "<i4"),
        ("head", "<i4"),
        ("word", "<u4"),
        ("lemma", "<u4"),
        ("label", "<u4"),
        ("pos", "u1"),
        ("opens_sentence", "?"),
    ]
)


class Parse:
    def __init__(self, tokens: NDArray[np.void], lemmas: list[str], review_bounds: Ints) -> None:
        self.tokens = tokens
        self.lemmas = lemmas
        self.review_bounds = review_bounds

    @classmethod
    def join(cls, reviews: Sequence[tuple[bytes, list[str]]]) -> "Parse":
        """The inverse of `cut`."""
        tokens = np.frombuffer(bytearray().join(tokens for tokens, _ in reviews), TOKEN)
        lemmas = list(chain.from_iterable(lemmas for _, lemmas in reviews))
        return cls(tokens, lemmas, bounds_of([len(lemmas) for _, lemmas in reviews]))

    def cut(self, review: int) -> tuple[bytes, list[str]]:
        first, stop = self.review_bounds[review : review + 2].tolist()
        return self.tokens[first:stop].tobytes(), self.lemmas[first:stop]

    @cached_property
    def heads(self) -> Ints:
        """Each token's head. A root is its own."""
        return np.asarray(self.tokens["head"] + np.arange(len(self.tokens)), np.int32)

    @cached_property
    def sentence_bounds(self) -> Ints:
        return np.append(np.flatnonzero(self.tokens["opens_sentence"]), len(self.tokens)).astype(np.int32)

    @cached_property
    def sentence_of(self) -> Ints:
        return owners_of(self.sentence_bounds)

    @cached_property
    def review_sentence_bounds(self) -> Ints:
        return np.searchsorted(self.sentence_bounds, self.review_bounds).astype(np.int32)

    @cached_property
    def review_of_sentence(self) -> Ints:
        return owners_of(self.review_sentence_bounds)
