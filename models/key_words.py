"""The words that mark a new problem, and the complaints that they claim for its theme."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Ints, owners_of, tokens_of
from models.catalog import Theme
from models.keys import KeyIndex, keys_of
from models.parsing.parse import Parse
from models.themes import NO_THEME

_REACH, _FOR_ANOTHER_SENTENCE = 40, 15  # tokens


class KeyWords(NamedTuple):
    """Those of one language."""

    lemmas: KeyIndex
    themes: Ints  # by lemma: a place among the model's themes

    @classmethod
    def of(cls, themes: Sequence[Theme], lang: str) -> Self:
        places = {word: place for place, theme in enumerate(themes) for word in theme.key_words.get(lang, ())}
        return cls(KeyIndex(keys_of(places)), np.array(list(places.values()), np.int32))

    def themes_of(self, parse: Parse, lemmas: np.ndarray, complaints: Ints) -> Ints:
        """For each of the complaints, which are runs of tokens: the theme of a key word that it is the nearest to."""
        themes = np.full(len(complaints), NO_THEME, np.int32)
        if len(self.themes) and len(tokens := np.flatnonzero((words := self.lemmas.find(lemmas)) >= 0)):
            nearest = nearest_complaints(parse, tokens, complaints)
            claimed, firsts = np.unique(nearest[nearest >= 0], return_index=True)
            themes[claimed] = self.themes[words[tokens[nearest >= 0][firsts]]]
        return themes


def nearest_complaints(parse: Parse, tokens: np.ndarray, complaints: Ints) -> Ints:
    """For each token, the place of the nearest complaint in its review, or -1 if none is within reach."""
    bounds, inside = tokens_of(complaints)
    inside, firsts = np.unique(inside, return_index=True)
    if not len(inside):
        return np.full(len(tokens), -1, np.int32)
    sides = (np.searchsorted(inside, tokens)[:, None] - [1, 0]).clip(0, len(inside) - 1)
    own, theirs = parse.sentence_of[tokens, None], parse.sentence_of[inside[sides]]
    distances = abs(inside[sides] - tokens[:, None]) + _FOR_ANOTHER_SENTENCE * (own != theirs)
    distances[parse.review_of_sentence[own] != parse.review_of_sentence[theirs]] = _REACH + 1
    nearest = owners_of(bounds)[firsts[sides[np.arange(len(tokens)), distances.argmin(axis=1)]]]
    return np.where(distances.min(axis=1) <= _REACH, nearest, -1).astype(np.int32)
