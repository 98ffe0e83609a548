"""The words that the SVM sees for a target, each in a slot that says where it stands.

A feature in an odd slot stands for its lemma's vector. The trainer folds such weights into one for each lemma,
so that serving treats every feature as a look-up.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Keys
from models.compilation import compiled, compiled_part
from models.grammar.syntax import Mood, Syntax
from models.keys import combine
from models.parsing.parse import Pos
from models.sentiment.evidence import Context, Neighbours
from models.sentiment.targets import Targets
from models.sentiment.valence import CARRY_OVER


class Group(IntEnum):
    """Bits that switch feature groups on."""

    # Mayorov and Andrianov's
    CATEGORY = 1 << 0
    SENTENCE = 1 << 1
    SYNTAX = 1 << 2
    VECTORS = 1 << 3
    SPLIT = 1 << 4  # explicit and implicit targets share no weight, which makes two independent SVMs of one
    # Ours
    CONTEXT_WORDS = 1 << 5
    CONTEXT_VECTORS = 1 << 6
    EVIDENCE = 1 << 7
    READER = 1 << 8  # its verdict, and the evidence again in so far as it is in doubt


PAPER_FEATURES = Group.CATEGORY | Group.SENTENCE | Group.SYNTAX | Group.VECTORS | Group.SPLIT


class Slot(IntEnum):
    BIAS = 0
    ENTITY = 1
    ATTRIBUTE = 2
    WORD = 4
    LEMMA = 5
    POS = 6
    PUNCTUATION = 7
    WINDOW = 8
    PARENT = 9
    CHILD_WORD = 10
    CHILD_LEMMA = 11
    CONTEXT = 12
    NEAR = 13
    NEAR_PAIR = 14
    GOVERNOR = 15
    BESIDE = 16


class Features(NamedTuple):
    bounds: Ints
    slots: Keys
    words: Keys
    weights: Floats


_WINDOW, _PARENTS = 5, 3


@compiled_part
def _feature(slot: Slot, detail: Any, word: Any, weight: float) -> tuple[Any, Any, Any]:
    return np.uint32(combine(slot.value, detail) & 0xFFFFFFFE), np.uint32(word), np.float32(weight)


@compiled_part
def _vector(slot: Slot, detail: Any, lemma: Any, weight: float) -> tuple[Any, Any, Any]:
    return np.uint32(combine(slot.value, detail) | 1), np.uint32(lemma), np.float32(weight)


@compiled
def target_features(syntax: Syntax, targets: Targets, neighbours: Neighbours, groups: int) -> Features:
    count = len(targets.firsts)
    bounds = np.zeros(count + 1, np.int32)
    found = [_feature(Slot.BIAS, 0, 0, 1.0) for _ in range(0)]
    for i in range(count):
        first, stop, implicit = targets.firsts[i], targets.stops[i], targets.implicit[i]
        around = neighbours.tokens[neighbours.bounds[i] : neighbours.bounds[i + 1]]
        found.append(_feature(Slot.BIAS, 0, implicit, 1.0))
        if groups & Group.CATEGORY and targets.entities[i]:
            found.append(_feature(Slot.ENTITY, 0, targets.entities[i], 1.0))
            found.append(_feature(Slot.ATTRIBUTE, 0, targets.attributes[i], 1.0))
        if groups & Group.SENTENCE:
            _add_unigrams(found, syntax, around)
        if groups & Group.SENTENCE and groups & Group.VECTORS and not implicit:
            _add_window(found, syntax.lemmas, around, first, stop)
        if groups & Group.SYNTAX and not implicit:
            _add_syntax(found, syntax, around, first, stop, groups & Group.VECTORS != 0)
        if groups & Group.CONTEXT_WORDS:
            _add_contexts(found, syntax, neighbours, i, groups & Group.CONTEXT_VECTORS != 0)
            if not implicit:
                _add_frame(found, syntax, around, first, stop, targets.anchors[i])
        bounds[i + 1] = len(found)

    slots, words = np.empty(len(found), np.uint32), np.empty(len(found), np.uint32)
    weights = np.empty(len(found), np.float32)
    for i in range(count):
        salt = np.uint32(2 if groups & Group.SPLIT and targets.implicit[i] else 0)
        for at in range(bounds[i], bounds[i + 1]):
            slots[at], words[at], weights[at] = found[at][0] ^ salt, found[at][1], found[at][2]
    return Features(bounds, slots, words, weights)


@compiled_part
def _add_unigrams(found: list[Any], syntax: Syntax, around: Ints) -> None:
    words, lemmas, pos = syntax.words, syntax.lemmas, syntax.pos
    for token in around:
        found.append(_feature(Slot.POS, 0, pos[token], 1.0))
        if pos[token] == Pos.PUNCT:
            found.append(_feature(Slot.PUNCTUATION, 0, words[token], 1.0))
        else:
            found.append(_feature(Slot.WORD, 0, words[token], 1.0))
            found.append(_feature(Slot.LEMMA, 0, lemmas[token], 1.0))


@compiled_part
def _add_window(found: list[Any], lemmas: Keys, around: Ints, first: int, stop: int) -> None:
    for token in range(max(first - _WINDOW, around[0]), first):
        found.append(_vector(Slot.WINDOW, first - token, lemmas[token], 1.0))
    for token in range(stop, min(stop + _WINDOW, around[-1] + 1)):
        found.append(_vector(Slot.WINDOW, _WINDOW + 1 + token - stop, lemmas[token], 1.0))


@compiled_part
def _add_syntax(found: list[Any], syntax: Syntax, around: Ints, first: int, stop: int, vectors: bool) -> None:
    heads, words, lemmas, labels = syntax.heads, syntax.words, syntax.lemmas, syntax.labels
    top, tops = first, 0
    for token in range(first, stop):
        if heads[token] == token or not first <= heads[token] < stop:
            top, tops = token, tops + 1
    if tops != 1:
        return  # the target is not a subtree
    for depth in range(_PARENTS if vectors else 0):
        if heads[top] == top:
            break
        top = heads[top]
        found.append(_vector(Slot.PARENT, depth, lemmas[top], 1.0))
    for token in around:
        head = heads[token]
        if first <= token < stop or head == token:
            continue
        if first <= head < stop:
            path = labels[token]
        elif first <= heads[head] < stop:
            path = combine(labels[head], labels[token])
        else:
            continue
        found.append(_feature(Slot.CHILD_WORD, path, words[token], 1.0))
        found.append(_feature(Slot.CHILD_LEMMA, path, lemmas[token], 1.0))
        if vectors:
            found.append(_vector(Slot.CHILD_LEMMA, path, lemmas[token], 1.0))


@compiled_part
def _add_contexts(found: list[Any], syntax: Syntax, neighbours: Neighbours, target: int, vectors: bool) -> None:
    lemmas, moods = syntax.lemmas, syntax.moods
    bounds, tokens, contexts, text_nearness, tree_nearness, _ = neighbours
    scale = 3 / np.sqrt(max(text_nearness[bounds[target] : bounds[target + 1]].sum(), 9))  # for whole sentences
    for at in range(bounds[target], bounds[target + 1]):
        token, context = tokens[at], contexts[at]
        lemma, mood = lemmas[token], moods[token]
        word = combine(lemma, mood == Mood.NEGATED)
        near = scale * (0.0 if context == Context.TARGET else (text_nearness[at] + tree_nearness[at]) / 2)
        if context <= Context.OWN_CLAUSE:
            found.append(_feature(Slot.CONTEXT, context, word, 0.5 * scale if context == Context.OWN_CLAUSE else scale))
        if near > 0.1:
            found.append(_feature(Slot.NEAR, 0, word, near))
            if at > bounds[target]:
                found.append(_feature(Slot.NEAR_PAIR, 0, combine(lemmas[token - 1], lemma), near))
        if vectors:
            if context <= Context.OWN_CLAUSE:
                carried = CARRY_OVER[mood if context == Context.OWN_CUES else 0]
                found.append(_vector(Slot.CONTEXT, context, lemma, scale * carried))
            found.append(_vector(Slot.NEAR, mood == Mood.NEGATED, lemma, near))


@compiled_part
def _add_frame(found: list[Any], syntax: Syntax, around: Ints, first: int, stop: int, anchor: int) -> None:
    """How the target sits in its sentence: "ordered the *soup*" and "went for *lunch*" judge nothing."""
    lemmas, heads, labels = syntax.lemmas, syntax.heads, syntax.labels
    governor = heads[anchor]
    found.append(_feature(Slot.GOVERNOR, 0, labels[anchor], 1.0))
    found.append(_feature(Slot.GOVERNOR, 1, combine(labels[anchor], lemmas[governor]), 1.0))
    found.append(_feature(Slot.GOVERNOR, 2, combine(lemmas[governor], lemmas[heads[governor]]), 0.7))
    found.append(_feature(Slot.BESIDE, 0, lemmas[first - 1] if first > around[0] else 0, 0.7))
    found.append(_feature(Slot.BESIDE, 1, lemmas[stop] if stop <= around[-1] else 0, 0.7))
