"""What the network is told of each token: its word pieces and lemma, its capitals, and the gap before it."""

import html
import re
import unicodedata
from array import array
from collections.abc import Sequence

import numpy as np
from tokenizers.models import WordPiece

from models.arrays import Ints, Sparse, bounds_of, owners_of
from models.keys import KeyIndex

# The first rows of every vocabulary.
UNKNOWN = "[unknown]"
CASES = ("[lower]", "[Title]", "[UPPER]")
GAPS = ("[joined]", "[space]", "[wide]", "[line]", "[paragraph]")
MARKS = (UNKNOWN, *CASES, *GAPS)

NO_LEMMAS = np.zeros((2, 0), np.uint32)

_MOST_WORDS = 60_000  # past this many, those remembered are dropped, so that memory stays level
_WIDE = 4  # characters: markup that the tokenizer has blanked, or a run of spaces
_PART = re.compile(r"[^\W_]+|\S")
_STRETCHED = re.compile(r"(\D)\1{2,}")
_PLAIN = str.maketrans("’‘`´“”–—", "''''\"\"--")


def plain_word(word: str) -> str:
    """Lower case, with no accent, and no character more than twice in a row."""
    if "&" in word:
        word = html.unescape(word)
    if not word.isascii():
        letters = unicodedata.normalize("NFD", word.translate(_PLAIN))
        word = "".join(letter for letter in letters if unicodedata.category(letter) != "Mn")
    return _STRETCHED.sub(r"\1\1", word.lower())


def cases_of(lang: str) -> list[str]:
    """A reader of several languages has these for each, and so knows which one it is reading."""
    return [f"{case}{lang}" for case in CASES]


class Speller(dict[str, bytes]):
    """Remembers each word's rows: its case, places for its gap and its lemma, and those of its pieces."""

    def __init__(self, vocabulary: Sequence[str], lemmas: np.ndarray) -> None:
        """`lemmas` has a row of their keys and a row of their places in the vocabulary. English needs none."""
        super().__init__()
        self._lemmas, self._lemma_rows = KeyIndex(lemmas[0]), np.append(lemmas[1], np.uint32(0))
        self._rows = {piece: row for row, piece in enumerate(vocabulary)}
        self._pieces = WordPiece(self._rows, unk_token=UNKNOWN)

    def spell(self, texts: Sequence[str], langs: Sequence[str], tokens: np.ndarray, bounds: Ints) -> Sparse:
        """For each token, a run of rows to add up. The tokens between two `bounds` are of one text."""
        if len(self) > _MOST_WORDS:
            self.clear()
        text, owners = "".join(texts), owners_of(bounds)
        shifts = bounds_of([len(text) for text in texts])[owners]
        starts, ends = tokens["start"] + shifts, tokens["end"] + shifts
        packed = [self[text[start:end]] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        sizes = np.fromiter(map(len, packed), np.int32, len(packed)) // 4
        rows, runs = np.frombuffer(bytearray().join(packed), np.uint32), bounds_of(sizes)
        lower = {lang: self._rows.get(cases_of(lang)[0], self._rows[CASES[0]]) for lang in set(langs)}
        rows[runs[:-1]] += np.array([lower[lang] for lang in langs], np.uint32)[owners]

        line_ends = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), np.uint32) == ord("\n"))
        before = np.roll(ends, 1)
        lines, widths = np.searchsorted(line_ends, starts) - np.searchsorted(line_ends, before), starts - before
        gaps = np.select([lines > 1, lines == 1, widths >= _WIDE, widths > 0], [4, 3, 2, 1])
        gaps[bounds[:-1][np.diff(bounds) > 0]] = len(GAPS) - 1
        rows[runs[:-1] + 1] = MARKS.index(GAPS[0]) + gaps

        weights = np.repeat(((sizes - 3) ** -0.5).astype(np.float32), sizes)
        # A lemma lends the forms of a word what any of them has learned, and says more than a rare form's pieces.
        rows[runs[:-1] + 2] = lemmas = self._lemma_rows[self._lemmas.find(np.ascontiguousarray(tokens["lemma"]))]
        has_lemma = lemmas > 0
        weights *= np.repeat(np.where(has_lemma, np.float32(0.5), np.float32(1)), sizes)
        weights[runs[:-1] + 2] = has_lemma * np.where(sizes > 4, 0.8, 0.5)
        weights[runs[:-1]] = weights[runs[:-1] + 1] = 1
        return Sparse(runs, rows, weights)

    def __missing__(self, word: str) -> bytes:
        plain = plain_word(word)
        if plain in self._rows:
            pieces = [self._rows[plain]]
        else:
            pieces = [piece.id for part in _PART.findall(plain) for piece in self._pieces.tokenize(part)]
        case = 2 if word.isupper() and len(word) > 1 else 1 if word[0].isupper() else 0
        packed = self[word] = array("I", [case, 0, 0, *(pieces or [0])]).tobytes()
        return packed
