"""Gives an opinion or a sentence a vector of what it means. Vectors that are near say the same thing.

The space is the same in every language and every release, since snapshots keep points in it.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib import resources
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, Keys, bounds_of, owners_of, product, unit, weighted_sums
from models.compilation import compiled
from models.grammar.syntax import Syntax
from models.keys import KeyIndex, keys_of
from models.parsing.parse import Pos
from models.sentiment.targets import Found, surroundings

WIDTH = 128
TARGET, CUE, CLAUSE, SENTENCE = ZONES = range(4)
# The first rows of every vocabulary. The last stands for the name of the thing under review.
MARKS = ("[unknown]", "[unknown name]", "[own name]")
_UNKNOWN, _UNKNOWN_NAME, _OWN_NAME = range(len(MARKS))
_LONGEST_CUE = 60  # tokens
_QUOTES_AT_ONCE = 4_096
OVERALL_ODDS = np.array([0.5, 0], np.float32)  # in unfamiliar reviews the network is too shy of verdicts on the whole
_FADE = 0.2  # with each token from the opinion


class Quotes(NamedTuple):
    """Runs of tokens: the first, and one past the last. A whole sentence is a cue with an empty target."""

    targets: Ints
    cues: Ints

    @classmethod
    def of_opinions(cls, found: Found) -> "Quotes":
        targets, cues, _ = found
        return cls(np.column_stack([targets.firsts, np.where(targets.implicit, targets.firsts, targets.stops)]), cues)

    @classmethod
    def whole(cls, firsts: Ints, stops: Ints) -> "Quotes":
        return cls(np.column_stack([firsts, firsts]), np.column_stack([firsts, stops]))

    def take(self, chosen: Ints | Flags) -> "Quotes":
        return Quotes(self.targets[chosen], self.cues[chosen])

    @property
    def extents(self) -> Ints:
        return np.column_stack([np.minimum(self.targets, self.cues)[:, 0], np.maximum(self.targets, self.cues)[:, 1]])


class Bags(NamedTuple):
    bounds: Ints
    rows: Ints  # of the vocabulary
    weights: Floats


class Meanings(NamedTuple):
    vectors: Floats  # of length one
    overall: Floats  # the chance that it is a verdict on the whole
    vague: Floats  # the chance that it calls a thing good or bad without saying how

    def take(self, chosen: Ints | Flags) -> "Meanings":
        return Meanings._make(column[chosen] for column in self)


class Vocabulary:
    def __init__(self, words: list[str]) -> None:
        self.words, self.index = words, KeyIndex(keys_of(words))

    def listing(self) -> np.ndarray:
        return np.frombuffer("\n".join(self.words).encode(), np.uint8)

    def rows_of(self, syntax: Syntax, own_names: Keys) -> Ints:
        by_lemma, by_word = self.index.find(syntax.lemmas), self.index.find(syntax.words)
        rows = np.where(by_lemma >= 0, by_lemma, by_word)
        rows = np.where(rows >= 0, rows, np.where(syntax.pos == Pos.PROPN, _UNKNOWN_NAME, _UNKNOWN))
        is_name = _are_nouns(syntax) & (KeyIndex(own_names).find(syntax.lemmas) >= 0)
        return np.where(is_name, _OWN_NAME, rows).astype(np.int32)


class Encoder:
    """Sums of word vectors, one for each zone and one for the whole review, feed one hidden layer."""

    def __init__(self, file: IO[bytes]) -> None:
        with np.load(file, allow_pickle=False) as arrays:
            self.vocabulary = Vocabulary(arrays["vocabulary"].tobytes().decode().split("\n"))
            self._vectors, self._scales = arrays["vectors"], arrays["scales"]
            self._inward, self._bias, self._outward, self._offset, self._direct = (
                arrays[name].astype(np.float32) for name in ("inward", "bias", "outward", "offset", "direct")
            )

    def encode(self, syntax: Syntax, review_bounds: Ints, quotes: Quotes, own_names: Keys) -> Meanings:
        rows = self.vocabulary.rows_of(syntax, own_names)
        reviews, owners = self._sums(review_bags(syntax, rows, review_bounds)), owners_of(review_bounds)
        parts = np.array_split(np.arange(len(quotes.cues), dtype=np.int32), len(quotes.cues) // _QUOTES_AT_ONCE + 1)
        encoded = [
            self._encode(zone_bags(syntax, rows, own), reviews[owners[own.cues[:, 0]]])
            for own in map(quotes.take, parts)
        ]
        return Meanings._make(map(np.concatenate, zip(*encoded, strict=True)))

    def encode_lemmas(self, phrases: Sequence[Sequence[str]]) -> Meanings:
        """Like `encode` for cues with nothing around them, where there is no parser."""
        lengths = np.array([[len(phrase) * (zone == CUE) for zone in ZONES] for phrase in phrases]).ravel()
        rows, bounds = self.vocabulary.index.find(keys_of(chain.from_iterable(phrases))), bounds_of(lengths)
        weights = (1 / np.sqrt(lengths + 1)).astype(np.float32)[owners_of(bounds)]
        return self._encode(Bags(bounds, rows, weights), np.zeros((len(phrases), WIDTH), np.float32))

    def word_vectors(self, lemmas: Sequence[str]) -> Floats:
        """Of length one, or zero for an unknown word. Related words are near, though not in the space of meanings."""
        rows = self.vocabulary.index.find(keys_of(lemmas))
        return unit((self._vectors[rows] * self._scales[rows, None] - self._mean_vector) * (rows >= 0)[:, None])

    @cached_property
    def _mean_vector(self) -> Floats:
        return np.asarray((self._vectors * self._scales[:, None]).mean(axis=0))

    def _encode(self, bags: Bags, reviews: Floats) -> Meanings:
        zones = self._sums(bags).reshape(len(reviews), len(ZONES), WIDTH)
        inputs = np.hstack([zones.reshape(len(zones), len(ZONES) * WIDTH), reviews])
        outputs = product(np.maximum(product(inputs, self._inward) + self._bias, 0), self._outward) + self._offset
        direct = sum(zones[:, zone] * self._direct[zone] for zone in ZONES)
        overall, vague = (1 / (1 + np.exp(-(outputs[:, WIDTH:] + OVERALL_ODDS).clip(-20, 20)))).T
        return Meanings(unit(outputs[:, :WIDTH] + direct), overall, vague)

    def _sums(self, bags: Bags) -> Floats:
        return weighted_sums(self._vectors, bags.bounds, bags.rows, bags.weights * self._scales[bags.rows])


def _are_nouns(syntax: Syntax) -> Flags:
    nouns: Flags = (syntax.pos == Pos.NOUN) | (syntax.pos == Pos.PROPN)
    return nouns


def review_bags(syntax: Syntax, rows: Ints, review_bounds: Ints) -> Bags:
    """A review's nouns tell what kind of thing it is about: "too small" is one thing in a hotel, another in a shop."""
    tokens = np.flatnonzero(_are_nouns(syntax))
    bounds = np.searchsorted(tokens, review_bounds).astype(np.int32)
    return Bags(bounds, rows[tokens], (1 / (np.diff(bounds) + 3)).astype(np.float32)[owners_of(bounds)])


def zone_bags(syntax: Syntax, rows: Ints, quotes: Quotes) -> Bags:
    """A bag for each zone of each quote."""
    bounds, tokens, weights = _zones(syntax.sentences, syntax.clauses, syntax.pos, *map(np.ascontiguousarray, quotes))
    return Bags(bounds, rows[tokens], weights)


@compiled
def _zones(sentences: Ints, clauses: Ints, pos: Ints, targets: Ints, cues: Ints) -> tuple[Ints, Ints, Floats]:
    bounds, tokens, weights = np.zeros(4 * len(cues) + 1, np.int32), [0][:0], [0.0][:0]
    for i in range(len(cues)):
        first, stop = cues[i, 0], min(cues[i, 1], cues[i, 0] + _LONGEST_CUE)
        named, named_stop = targets[i, 0], targets[i, 1]
        low, high = surroundings(sentences, min(first, named), max(stop, named_stop))
        for zone in range(4):
            start, total = len(tokens), 1.0
            for token in range(low, high):
                in_target, in_cue = named <= token < named_stop, first <= token < stop
                if zone in (TARGET, CUE):
                    weight = 1.0 if (in_target if zone == TARGET else in_cue) else 0.0
                elif in_target or in_cue or pos[token] == Pos.PUNCT.value:
                    weight = 0.0
                else:
                    beside = clauses[token] in (clauses[first], clauses[stop - 1], clauses[named])
                    away = min(abs(token - first), abs(token - stop + 1), abs(token - named))
                    weight = 1 / (1 + _FADE * away) if beside == (zone == CLAUSE) else 0.0
                if weight:
                    tokens.append(token)
                    weights.append(weight)
                    total += weight
            for at in range(start, len(tokens)):
                weights[at] /= np.sqrt(total)
            bounds[4 * i + zone + 1] = len(tokens)
    return bounds, np.array(tokens, np.int32), np.array(weights, np.float32)


@cache
def load_encoder(lang: str) -> Encoder:
    with (resources.files("models") / "encoders" / f"{lang}.npz").open("rb") as file:
        return Encoder(file)
