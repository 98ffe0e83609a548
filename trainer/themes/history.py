"""Puts a language's reviews in the order of time, and asks which words have burst out in the latest."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, vstack

from models.arrays import Flags, Ints, Keys, bounds_of
from models.encoder import load_encoder
from models.grammar.syntax import Kind
from models.key_words import nearest_complaints
from models.keys import keys_of
from models.parsed import ParsedReview
from models.parsing.parse import Pos
from trainer.corpus import Corpus
from trainer.matrices import design_matrix
from trainer.themes.bursts import find_bursts
from trainer.themes.phrases import impersonal_words

_WINDOWS = (100, 300, 1_000)  # the latest reviews
_LEAST_EARLIER = 2  # times a window
_LEAST_DATED = 0.9


def latest_first(reviews: Sequence[ParsedReview]) -> list[ParsedReview] | None:
    """By their times, with the undated last. None if too many are undated, or all are of one moment."""
    moments = np.array([_moment(review.time) for review in reviews])
    dated = moments[np.isfinite(moments)]
    if len(dated) < _LEAST_DATED * len(reviews) or len(set(dated)) < 2:
        return None
    return [reviews[at] for at in np.argsort(-moments, kind="stable")]


def _moment(time: str | None) -> float:
    try:
        moment = datetime.fromisoformat(time or "")
    except ValueError:
        return -np.inf
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def windows_of(history: Sequence[ParsedReview]) -> list[int]:
    """The numbers of latest reviews that have enough of a past to be compared with."""
    return [size for size in _WINDOWS if (1 + _LEAST_EARLIER) * size <= len(history)]


def bursting_words(
    history: Sequence[ParsedReview], corpus: Corpus, complaints: Ints, own_names: Keys
) -> list[list[str]]:
    """The lemmas of each burst, the clearest first. `history` runs from the newest on, and `corpus` has the newest.

    A recent review counts only if it uses a word beside one of the `complaints`. An earlier one counts if it uses it at
    all, so it need not be read.
    """
    if not (windows := windows_of(history)):
        return []
    complained = _complained_of(history, corpus, complaints, own_names)
    words = sorted(set[str]().union(*complained))
    columns, vectors = {word: at for at, word in enumerate(words)}, load_encoder(corpus.lang).word_vectors(words)
    latest = _matrix([[columns[word] for word in own] for own in complained], len(words))
    used = _matrix([[columns[word] for word in columns.keys() & each.lemmas.split()] for each in history], len(words))
    items = np.unique([review.item or "" for review in history], return_inverse=True)[1].astype(np.int32)
    found = []
    for size in windows:
        live = np.flatnonzero(latest[:size].sum(axis=0))
        uses = vstack([latest[:size], used[size:]]).T.tocsr()[live]
        bursts = find_bursts(uses, np.arange(len(history)) < size, items, vectors[live])
        found += [(burst.evidence, [words[at] for at in live[burst.words]]) for burst in bursts]
    return [own for _, own in sorted(found, reverse=True)]


def _complained_of(
    history: Sequence[ParsedReview], corpus: Corpus, complaints: Ints, own_names: Keys
) -> list[set[str]]:
    """For each review of the widest window, the lemmas that it uses beside a complaint."""
    size = windows_of(history)[-1]
    ranks = {review.id: rank for rank, review in enumerate(history)}
    parse, tokens = corpus.parse, np.flatnonzero(_may_be_key_words(corpus, own_names))
    tokens = tokens[nearest_complaints(parse, tokens, complaints) >= 0]
    rank_of_review = np.array([ranks.get(review.id, len(history)) for review in corpus.reviews], np.int32)
    writers = rank_of_review[parse.review_of_sentence[parse.sentence_of[tokens]]]
    complained: list[set[str]] = [set() for _ in range(size)]
    for token, rank in zip(tokens[writers < size], writers[writers < size], strict=True):
        complained[rank].add(parse.lemmas[token])
    return complained


def _matrix(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    return design_matrix(bounds_of(list(map(len, rows))), columns, np.ones(len(columns), np.float32), width)


def _may_be_key_words(corpus: Corpus, own_names: Keys) -> Flags:
    """By token. Key words are shown, so none is a name or a rare word."""
    syntax = corpus.syntax
    lemmas, of_token = np.unique(syntax.lemmas, return_inverse=True)
    is_plain = np.isin(syntax.pos, (Pos.NOUN, Pos.ADJ, Pos.VERB)) & (syntax.kinds & Kind.STOP_WORDS == 0)
    is_common = np.bincount(of_token, np.isin(syntax.words, keys_of(impersonal_words(corpus)))) > 0
    allowed: Flags = is_common & (2 * np.bincount(of_token, is_plain) > np.bincount(of_token))
    return np.asarray((allowed & ~np.isin(lemmas, own_names))[of_token])
