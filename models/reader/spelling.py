"""What the network is told of each token: its word pieces, its capitals, and what parts it from the token before."""

import html
import re
import unicodedata
from array import array
from collections.abc import Sequence

import numpy as np
from tokenizers.models import WordPiece

from models.arrays import Ints, Sparse, bounds_of, owners_of

# The first rows of every vocabulary.
UNKNOWN = "[unknown]"
CASES = ("[lower]", "[Title]", "[UPPER]")
GAPS = ("[joined]", "[space]", "[wide]", "[line]", "[paragraph]")
MARKS = (UNKNOWN, *CASES, *GAPS)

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


class Speller(dict[str, bytes]):
    """Remembers each word's rows: one for its case, a place for its gap's, and those of its pieces."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self._rows = {piece: row for row, piece in enumerate(vocabulary)}
        self._pieces = WordPiece(self._rows, unk_token=UNKNOWN)

    def spell(self, texts: Sequence[str], tokens: np.ndarray, bounds: Ints) -> Sparse:
        """For each token, a run of rows to add up. The tokens between two `bounds` are of one text."""
        if len(self) > _MOST_WORDS:
            self.clear()
        text, shifts = "".join(texts), bounds_of([len(text) for text in texts])[owners_of(bounds)]
        starts, ends = tokens["start"] + shifts, tokens["end"] + shifts
        packed = [self[text[start:end]] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        sizes = np.fromiter(map(len, packed), np.int32, len(packed)) // 4
        rows, runs = np.frombuffer(bytearray().join(packed), np.uint32), bounds_of(sizes)

        line_ends = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), np.uint32) == ord("\n"))
        before = np.roll(ends, 1)
        lines, widths = np.searchsorted(line_ends, starts) - np.searchsorted(line_ends, before), starts - before
        gaps = np.select([lines > 1, lines == 1, widths >= _WIDE, widths > 0], [4, 3, 2, 1])
        gaps[bounds[:-1][np.diff(bounds) > 0]] = len(GAPS) - 1
        rows[runs[:-1] + 1] = MARKS.index(GAPS[0]) + gaps

        weights = np.repeat(((sizes - 2) ** -0.5).astype(np.float32), sizes)
        weights[runs[:-1]] = weights[runs[:-1] + 1] = 1
        return Sparse(runs, rows, weights)

    def __missing__(self, word: str) -> bytes:
        plain = plain_word(word)
        if plain in self._rows:
            pieces = [self._rows[plain]]
        else:
            pieces = [piece.id for part in _PART.findall(plain) for piece in self._pieces.tokenize(part)]
        case = 2 if word.isupper() and len(word) > 1 else 1 if word[0].isupper() else 0
        packed = self[word] = array("I", [MARKS.index(CASES[case]), 0, *(pieces or [0])]).tobytes()
        return packed
