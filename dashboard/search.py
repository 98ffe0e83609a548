"""Finds reviews by the beginnings of their words, in any case and script, with or without accents."""

import re
import string
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.transaction import Transaction

LONGEST_WORD = 40  # only so much of a word is indexed and looked for
POSTINGS = "(FROM postings UNION ALL FROM new_postings)"  # SQL

# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_TYPED_AS = str.maketrans(dict.fromkeys("’ʼ‘", "'") | {"œ": "oe", "æ": "ae"})
# Those of Latin, Greek and Cyrillic letters. Nobody leaves out the breve that makes й a letter of its own.
_ACCENT = re.compile("(?!(?<=и)\u0306)[\u0300-\u036f]")
_MERGE_AT_ROWS = 250_000


@cache
def _word_starts() -> re.Pattern[str]:
    categories = "".join(unicodedata.category(chr(point)).replace("So", "!!")[0] for point in range(0x20000))

    def characters(category: str) -> str:
        ranges = (f"{chr(run.start())}-{chr(run.end() - 1)}" for run in re.finditer(f"{category}+", categories))
        return f"(?![ -~])[{''.join(ranges)}]"  # the long list is slow to search, so ASCII is set aside first

    letter = rf"[^\W_{_UNSPACED}]"
    further = rf"(?:{letter}|(?![{_UNSPACED}\ufe00-\ufe0f]){characters('M')})"
    part = f"{letter}{further}{{0,{LONGEST_WORD}}}"
    # The first branch takes one part of "wi-fi", and looks ahead for the whole.
    joined = f"(?=({part}(?:['.-]{part}){{0,{LONGEST_WORD // 2}}})){letter}{further}*"
    return re.compile(f"{joined}|(?=([{_UNSPACED}]{{1,3}})).|({characters('!')})")


def words_of(text: str) -> list[str]:
    """All that a search may find the beginning of: "Wi-Fi" gives "wi-fi" and "fi"."""
    if text.isascii() and text.isalnum():
        return [text.lower()[:LONGEST_WORD]]
    return ["".join(groups)[:LONGEST_WORD] for groups in _word_starts().findall(folded(text))]


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFD", unicodedata.normalize("NFKC", text).casefold())
    return unicodedata.normalize("NFC", _ACCENT.sub("", apart)).translate(_TYPED_AS)


def fold_index(writing: Transaction) -> None:
    """For an index in which accents counted."""
    for table in ("postings", "new_postings"):
        words = writing.values(f"SELECT DISTINCT word FROM {table} WHERE strlen(word) > length(word)")
        if changed := {word: new for word in words if (new := folded(word)[:LONGEST_WORD]) != word}:
            pairs = pa.table({"word": list(changed), "bare": list(changed.values())})
            query = f"INSERT INTO {table} SELECT bare, numbers FROM {table} JOIN pairs USING (word) ORDER BY bare"
            writing.sql(query, pairs=pairs)
            writing.sql(f"DELETE FROM {table} WHERE word IN (SELECT word FROM pairs)", pairs=pairs)


def index_texts(writing: Transaction, numbers: Sequence[int], texts: Sequence[str]) -> None:
    # Python looks only at each distinct piece between spaces.
    pieces = pc.ascii_split_whitespace(pc.ascii_lower(pa.array(texts, pa.large_string())))
    distinct = pc.ascii_trim(pieces.flatten(), string.punctuation).dictionary_encode()
    words = pa.array(map(words_of, distinct.dictionary.to_pylist()), pa.list_(pa.string()))
    vocabulary = words.flatten().dictionary_encode()
    used = pa.ListArray.from_arrays(words.offsets, vocabulary.indices).take(distinct.indices)
    owners = np.asarray(numbers)[pieces.value_parent_indices().to_numpy()][used.value_parent_indices().to_numpy()]
    pairs = np.sort(used.flatten().to_numpy().astype(np.int64) << 32 | owners)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    bounds = np.searchsorted(pairs >> 32, np.arange(len(vocabulary.dictionary) + 1)).astype(np.int32)
    postings = {"word": vocabulary.dictionary, "numbers": pa.ListArray.from_arrays(bounds, pairs.astype(np.int32))}
    writing.sql("INSERT INTO new_postings FROM batch ORDER BY word", batch=pa.table(postings))
    if writing.value("SELECT count(*) FROM new_postings") >= _MERGE_AT_ROWS:
        writing.sql(
            """INSERT INTO postings SELECT word, flatten(list(numbers)) FROM new_postings GROUP BY word ORDER BY word;
            DELETE FROM new_postings"""
        )


def reviews_with(reading: Transaction, words: Iterable[str]) -> Iterable[np.ndarray]:
    """For each word, a mask of the reviews in which one begins so."""
    for word in set(words):
        yield reading.mask(
            f"SELECT unnest(numbers) FROM {POSTINGS} WHERE word >= $first AND word < $beyond",
            first=word,
            beyond=word + "\U0010ffff",
        )
