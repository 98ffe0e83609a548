"""Cuts reviews, as people type them, into paragraphs and tokens without moving a single offset."""

import html
import re
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokenizer import Tokenizer as SpacyTokenizer
from spacy.vocab import Vocab

from models.arrays import Ints, bounds_of, owners_of
from models.languages import Language

_BLANK, _BREAK = -1, -2
_TRIPLE = struct.Struct("3i").pack
# spaCy's patterns take quadratic time on a long run without spaces, and its parser on a long paragraph.
_LONGEST_CHUNK = 80
_LONGEST_PARAGRAPH = 1_000

_LAYOUT = re.compile(r"</?(?:br|p|div|li|ul|ol|b|i|u|em|strong|span|a)(?:\s[^<>]{0,200})?/?>|&nbsp;", re.IGNORECASE)
_LINE_TAG = re.compile(r"</?(?:br|p|div|li)", re.IGNORECASE)
_ODD_SPACE = re.compile(r"[^\S \n]|[\x00-\x08\x0e-\x1f\u200b\ufeff]")
_CHARACTER = re.compile(r"&#?\w{1,8};|.", re.DOTALL)
_MISSING_SPACE = re.compile(r"(?<=[^\W\d]{2}[.!?;:)])(?=[^\W\d]{2})(?!com\b|net\b|org\b|ru\b)|(?<=[^\W\d]{2})(?=\(\w)")
_TWO_LETTERS = re.compile(r"[^\W\d]['’]?[^\W\d]")  # which "U.S." lacks
_PLAIN_QUOTES = str.maketrans("’‘`´“”", "''''\"\"")


class Form(NamedTuple):
    """All that the network knows about a token before it looks at the neighbours."""

    text: str
    norm: str  # empty unless a special case sets it, as for n't
    space_after: bool


class Tokens(NamedTuple):
    forms: Ints  # positions in `Tokenizer.forms`
    starts: Ints
    ends: Ints
    paragraph_bounds: Ints
    review_bounds: Ints


class Tokenizer(dict[str, bytes]):
    """Remembers how spaCy split each run of characters between spaces, as (form, length, advance) triples."""

    def __init__(self, language: Language, original: SpacyTokenizer) -> None:
        super().__init__({"": _TRIPLE(_BLANK, 0, 1), "\n": _TRIPLE(_BREAK, 0, 0)})
        self.forms: list[Form] = []
        self._form_ids: dict[Form, int] = {}
        letters = "a-z" + language.alphabet.strip("[]")  # brands are in Latin letters in any language
        self._wrapped_line = re.compile(rf"\n(?:(?<=[\w,]\n)|(?<=[\w,] \n))(?= ?[{letters}])")
        # Where nouns have capitals, "Gutes Essen" is no headline, and "gutes essen" would end in a verb.
        self._headline = None if language.capitalises_nouns else _headline(letters, language.opening_marks)
        self._opening = re.compile(f"(?<=.)(?=[{language.opening_marks}])") if language.opening_marks else None
        self._special_cases = original.rules
        # A copy with a bare vocabulary, which computes nothing about new words.
        self._split = SpacyTokenizer(Vocab()).from_bytes(original.to_bytes(exclude=["vocab"]))

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        with self._split.vocab.memory_zone():
            packed = [b"".join(map(self.__getitem__, self._chunks(text))) for text in texts]
        forms, lengths, advances = np.frombuffer(b"".join(packed), np.int32).reshape(-1, 3).T
        bounds = bounds_of([len(review) // 12 for review in packed])
        offsets = bounds_of(advances)
        starts = offsets[:-1] - offsets[bounds[owners_of(bounds)]]
        real = forms >= 0
        tokens_before = bounds_of(real.astype(np.int32))
        paragraphs = np.unique(np.append(tokens_before[:-1][forms == _BREAK], 0))
        return Tokens(
            forms[real],
            starts[real],
            (starts + lengths)[real],
            self._shorten(paragraphs, forms[real]),
            tokens_before[bounds],
        )

    def _chunks(self, text: str) -> list[str]:
        """Each review ends with a paragraph break."""
        text = f"\n {self._blanked(text)} \n"
        return (self._headline.sub(self._lowered, text) if self._headline else text)[2:].split(" ")

    def _blanked(self, text: str) -> str:
        """Markup and odd spaces become blanks of the same length."""
        if "<" in text or "&" in text:
            text = _LAYOUT.sub(lambda tag: (" \n " if _LINE_TAG.match(tag[0]) else "").ljust(len(tag[0])), text)
        if not text.isprintable():
            text = self._wrapped_line.sub(" ", _ODD_SPACE.sub(" ", text)).replace("\n", " \n ")
        return text

    def _lowered(self, headline: re.Match[str]) -> str:
        """The tagger takes a headline for a name. "Dr." only looks like one."""
        abbreviated = f"{headline[1].rpartition(' ')[2]}." in self._special_cases
        return headline[0] if abbreviated else headline[0].lower()

    def _shorten(self, bounds: Ints, forms: Ints) -> Ints:
        cuts = []
        for paragraph in np.flatnonzero(np.diff(bounds) > _LONGEST_PARAGRAPH):
            cut, stop = bounds[paragraph : paragraph + 2].tolist()
            while stop - cut > _LONGEST_PARAGRAPH:
                late = range(cut + _LONGEST_PARAGRAPH, cut + _LONGEST_PARAGRAPH // 2, -1)
                cut = next((at for at in late if self.forms[forms[at - 1]].text in ".!?"), late[0])
                cuts.append(cut)
        return np.union1d(bounds, cuts).astype(np.int32)

    def __missing__(self, chunk: str) -> bytes:
        size = len(chunk)
        if chunk.isalpha() and not chunk.isupper() and size <= _LONGEST_CHUNK and chunk not in self._special_cases:
            packed = self[chunk] = _TRIPLE(self._id_of(chunk, "", True), size, size + 1)
            return packed
        plain, origins = _plain(chunk)
        triples, done = [], 0
        for text, norm in self._words(plain):
            start, end = origins[done], origins[done + len(text)]
            triples.append(_TRIPLE(self._id_of(text, norm, end == size), end - start, end - start + (end == size)))
            done += len(text)
        packed = b"".join(triples)
        if size <= _LONGEST_CHUNK:
            self[chunk] = packed
        return packed

    def _id_of(self, text: str, norm: str, space_after: bool) -> int:
        form = Form(text, norm, space_after)
        position = self._form_ids.setdefault(form, len(self.forms))
        if position == len(self.forms):
            self.forms.append(form)
        return position

    def _words(self, chunk: str) -> Iterator[tuple[str, str]]:
        for piece in self._pieces(chunk):
            if piece.isalpha() and piece not in self._special_cases:
                yield piece, ""
            elif self._is_word_and_mark(piece):
                yield piece[:-1], ""
                yield piece[-1], ""
            else:
                yield from ((token.text, token.norm_) for token in self._split(piece))

    def _pieces(self, chunk: str) -> list[str]:
        pieces = [chunk] if "/" in chunk or chunk[:-1].isalpha() else _MISSING_SPACE.split(chunk)
        if self._opening and not chunk.isalpha():
            pieces = [part for piece in pieces for part in self._opening.split(piece)]
        return [piece[at : at + _LONGEST_CHUNK] for piece in pieces for at in range(0, len(piece), _LONGEST_CHUNK)]

    def _is_word_and_mark(self, piece: str) -> bool:
        """Half of all new chunks are like "good,". Asking spaCy for the suffix alone saves making a Doc."""
        word, mark = piece[:-1], piece[-1]
        return (
            mark in ".,!?:;)"
            and word.isalpha()
            and self._special_cases.keys().isdisjoint((piece, word, mark))
            and not (self._split.token_match and self._split.token_match(piece))
            and self._split.find_suffix(piece) == 1
        )


def _headline(letters: str, opening_marks: str) -> re.Pattern[str]:
    """A sentence with a capital on every word but the smallest, and none inside a word: "Best Laptop for the Money"."""
    capitalised, small = f"[{letters.upper()}][{letters}'’]*", f"[{letters}&]{{1,3}}"
    opening = f"[{opening_marks}]*+" if opening_marks else ""
    words = f"{capitalised}(?:(?:[ ,-]++{small}){{0,2}}[ ,-]++{capitalised}){{0,12}}"
    return re.compile(rf"[.!?\n] ++{opening}({words})(?= *+[.!?\n:](?!\w\.))")


def _plain(chunk: str) -> tuple[str, Sequence[int]]:
    """The chunk as the parser's training text would spell it, and where each of its characters came from."""
    origins: Sequence[int] = range(len(chunk) + 1)
    if "&" in chunk:
        decoded = [(match.start(), html.unescape(match[0])) for match in _CHARACTER.finditer(chunk)]
        kept = [(at, text[0] if len(text) == 1 and not text.isspace() else "&") for at, text in decoded]
        chunk, origins = "".join(text for _, text in kept), [*(at for at, _ in kept), len(chunk)]
    # The tagger takes SHOUTED words for names.
    if chunk.isupper() and _TWO_LETTERS.search(chunk) and len(chunk.lower()) == len(chunk):
        chunk = chunk.lower()
    return chunk if chunk.isalpha() else chunk.translate(_PLAIN_QUOTES), origins
