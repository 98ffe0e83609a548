"""The table of tagged words that a parser has met, so that a token costs one look-up."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import Ints
from models.keys import key_of
from models.languages import Language
from models.parsing.parse import TOKEN, Pos

_PARTS_OF_SPEECH = {pos.name: pos.value for pos in Pos}
_CONTENT = range(Pos.NOUN, Pos.ADV + 1)
_FIRST_ROOM = 80_000  # pages that are never written cost nothing, whereas a copy doubles the memory for a moment

Word = tuple[str, str, str, str]  # text, lemma, part of speech and tag, as spaCy names them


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
        self._no_lemma, self._adjective_tags = language.no_lemma, language.adjective_tags
        self._size = 0
        self._tokens: NDArray[np.generic] = np.zeros(0, TOKEN)
        self._lemmas: NDArray[np.generic] = np.zeros(0, object)

    def add(self, words: Iterable[Word]) -> range:
        """Gives the positions of the new entries."""
        records, lemmas = [], []
        for text, lemma, part_of_speech, tag in words:
            word = self._spelled(text)
            # A few of spaCy's lemmas are two words, and stored parses separate lemmas by spaces.
            lemma = word if lemma in (word, text, "", self._no_lemma) else "-".join(self._spelled(lemma).split())
            pos = _PARTS_OF_SPEECH.get("ADJ" if tag in self._adjective_tags else part_of_speech, 0)
            if not word.isalnum() and pos in _CONTENT and not any(map(str.isalnum, word)):
                pos = Pos.SYM  # taggers know no emoji
            records.append((0, 0, 0, key_of(word), key_of(lemma), 0, pos, False))
            lemmas.append(lemma)
        first, self._size = self._size, self._size + len(records)
        self._tokens, self._lemmas = with_room(self._tokens, self._size), with_room(self._lemmas, self._size)
        self._tokens[first : self._size], self._lemmas[first : self._size] = records, lemmas
        return range(first, self._size)

    def _spelled(self, text: str) -> str:
        return text.lower().translate(self._spelling) if self._spelling else text.lower()

    def look_up(self, words: Ints) -> tuple[NDArray[np.void], list[str]]:
        return self._tokens.take(words).view(TOKEN), self._lemmas.take(words).tolist()
