"""From a user's declarations to points in the encoder's space, and to the forms of their words."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from models.arrays import Keys
from models.catalog import Aspect, AspectEdits, Declaration, Entry, ModelInfo
from models.declared_words import DeclaredWords
from models.encoder import Meanings, Quotes, load_encoder
from models.grammar.syntax import Syntax
from models.keys import KeyTable
from models.parsing.parse import Pos
from trainer.aspects.register import referred_to
from trainer.corpus import Corpus, parse_texts, text_places

log = logging.getLogger(__name__)

Declared = TypeVar("Declared", bound=Entry)


def redeclared(
    entries: Sequence[Declared],
    declare: Mapping[str, Declaration],
    undeclare: Sequence[str],
    named: Callable[[str], Declared],
) -> list[Declared]:
    """Those that are or were declared, as they stand after these edits."""
    standing = {entry.id: entry for entry in entries if entry.declaration}
    for reference in undeclare:
        for entry in referred_to(list(standing.values()), reference):
            standing[entry.id] = replace(entry, description="", examples=[], words=[])
    names: dict[str, str] = {}
    for name, given in declare.items():
        entry = named(name)
        if names.setdefault(entry.id, name) != name:
            log.warning("%r and %r are the same, so only the second declaration counts", names[entry.id], name)
        standing[entry.id] = replace(entry, description=given.description, examples=given.examples, words=given.words)
    return list(standing.values())


def is_strict(previous: ModelInfo, edits: AspectEdits, aspects: Sequence[Aspect]) -> bool:
    wanted = previous.strict if edits.strict is None else edits.strict
    return wanted and any(aspect.declaration for aspect in aspects)


def texts_of(declaration: Declaration) -> list[str]:
    return [text for text in (declaration.description, *declaration.examples, *declaration.words) if text.strip()]


def encode_texts(corpus: Corpus, own_names: Keys) -> Meanings:
    """Of the result of `parse_texts`, in the order of the texts. Nothing is near a text that has no word."""
    bounds, places = corpus.parse.review_bounds, text_places(corpus)
    has_words = np.diff(bounds) > 0
    quotes = Quotes.whole(bounds[:-1], bounds[1:]).take(has_words)
    found = load_encoder(corpus.lang).encode(corpus.syntax, bounds, quotes, own_names)
    meanings = Meanings._make(np.zeros((len(corpus), *column.shape[1:]), np.float32) for column in found)
    for column, values in zip(meanings, found, strict=True):
        column[places[has_words]] = values
    return meanings


def declared_words(
    listed: Sequence[tuple[int, str]], entries: int, corpus: Corpus, pipeline: str | None
) -> DeclaredWords:
    """`listed` has phrases, each after the place of its entry."""
    if not listed:
        return DeclaredWords.none(entries)
    phrases = parse_texts(corpus.lang, [phrase for _, phrase in listed], pipeline)
    syntax, bounds = phrases.syntax, phrases.parse.review_bounds
    owners = np.array([entry for entry, _ in listed])[text_places(phrases)]
    tokens = np.flatnonzero((syntax.pos != Pos.PUNCT) | np.repeat(np.diff(bounds) == 1, np.diff(bounds)))
    _, examples, part_of_token = np.unique(syntax.words[tokens], return_index=True, return_inverse=True)
    forms = _forms((corpus or phrases).syntax, syntax.words[tokens[examples]], syntax.lemmas[tokens[examples]])
    keys = np.unique(np.concatenate([np.zeros(0, np.uint32), *forms]))
    parts = np.zeros((len(examples), len(listed)), np.float32)
    parts[part_of_token, np.searchsorted(bounds, tokens, "right") - 1] = 1
    spoken = parts.any(axis=0)
    return DeclaredWords(
        KeyTable.of(keys, np.reshape([np.isin(keys, own) for own in forms], (len(forms), len(keys))).T),
        parts[:, spoken],
        np.equal.outer(owners, np.arange(entries)).astype(np.float32)[spoken],
    )


def _forms(reviews: Syntax, words: Keys, lemmas: Keys) -> list[Keys]:
    """A parser calls "cancelled" a form of "cancel" in one sentence and not in the next. Once is enough."""
    pairs = np.unique(reviews.words.astype(np.uint64) << np.uint64(32) | reviews.lemmas)
    written, stems = (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)
    return [
        np.concatenate([[word, lemma], written[(stems == word) | (stems == lemma)]]).astype(np.uint32)
        for word, lemma in zip(words, lemmas, strict=True)
    ]
