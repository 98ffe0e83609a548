"""The table of tagged words that a parser has met, so that a token costs one look-up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Token

from models.arrays import Ints
from models.keys import key_of
from models.languages import Language
from models.parsing.parse import TOKEN, Pos

_FIRST_ROOM = 80_000  # pages that are never written cost nothing, whereas a copy doubles the memory for a moment


class Trees(NamedTuple):
    """What either parser says about each token."""

    words: Ints  # positions in `Words`
    heads: Ints  # relative
    labels: NDArray[np.uint32]


def with_room(rows: NDArray[np.generic], needed: int) -> NDArray[np.generic]:
    """The array itself if it has `needed` rows, else a copy with room to grow."""
    if needed <= len(rows):
        return rows
    larger = np.empty((max(needed + len(rows) // 2, _FIRST_ROOM), *rows.shape[1:]), rows.dtype)
    larger[: len(rows)] = rows
    return larger


class Words:
    def __init__(self, language: Language) -> None:
        self._spelling = str.maketrans(language.spelling)
        self._ids: dict[tuple[str, str, str], int] = {}
        self._tokens: NDArray[np.generic] = np.zeros(0, TOKEN)
        self._lemmas: NDArray[np.generic] = np.zeros(0, object)

    def add(self, token: Token) -> int:
        word, lemma = (text.lower().translate(self._spelling) for text in (token.text, token.lemma_ or token.text))
        # A few of spaCy's lemmas are two words, and stored parses separate lemmas by spaces.
        lemma = "-".join(lemma.split())
        entry = (word, lemma, token.pos_)
        if entry not in self._ids:
            position = self._ids[entry] = len(self._ids)
            self._tokens, self._lemmas = with_room(self._tokens, position + 1), with_room(self._lemmas, position + 1)
            pos = Pos.__members__.get(token.pos_, Pos.OTHER)
            if Pos.NOUN <= pos <= Pos.ADV and not any(map(str.isalnum, word)):
                pos = Pos.SYM  # taggers know no emoji
            self._tokens[position] = (0, 0, 0, key_of(word), key_of(lemma), 0, pos, False)
            self._lemmas[position] = lemma
        return self._ids[entry]

    def look_up(self, words: Ints) -> tuple[NDArray[np.void], list[str]]:
        return self._tokens.take(words).view(TOKEN), self._lemmas.take(words).tolist()
