"""Sorts the tokens around a target into contexts, from its own cues outwards, and totals their scores in each."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.compilation import compiled, compiled_part
from models.grammar.syntax import Kind, Syntax
from models.languages import Role
from models.parsing.parse import Parse
from models.sentiment.targets import REACH, Targets, surroundings


class Context(IntEnum):
    """Where tokens stand, seen from a target."""

    # Each token of the sentence is in one of these.
    OWN_CUES = 0
    TARGET = 1
    OWN_CLAUSE = 2
    OTHER_CUES = 3
    OTHER_CLAUSES = 4
    BEYOND_CONTRAST = 5  # other clauses, with a "but" between
    # These weigh all its tokens.
    NEAR_IN_TEXT = 6
    NEAR_IN_TREE = 7
    AFTER_LAST_CONTRAST = 8
    SENTENCE = 9
    # These are other sentences.
    PREVIOUS_SENTENCE = 10
    NEXT_SENTENCE = 11
    REST_OF_REVIEW = 12


class Neighbours(NamedTuple):
    """For each target, a run of the tokens around it."""

    bounds: Ints
    tokens: Ints
    contexts: Ints
    text_nearness: Floats
    tree_nearness: Floats
    concluding: Flags


_CONTEXTS = len(Context)
_OTHER_CUES_SHARE = 0.4
_PER_WORD, _PER_PAUSE, _PER_CONTRAST, _PER_ARC = 0.87, 0.65, 0.3, 0.65


@compiled
def find_neighbours(syntax: Syntax, cues: Flags, targets: Targets) -> Neighbours:
    kinds, clauses, heads, sentences = syntax.kinds, syntax.clauses, syntax.heads, syntax.sentences
    described, count = syntax.described, len(targets.firsts)
    size = count * 2 * REACH + np.sum(targets.stops - targets.firsts)
    bounds, tokens, contexts = np.zeros(count + 1, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    text_nearness, tree_nearness = np.empty(size, np.float32), np.empty(size, np.float32)
    concluding = np.empty(size, np.bool_)
    arcs_to_anchor = np.full(len(heads), -1, np.int32)
    for i in range(count):
        first, stop, anchor, implicit = targets.firsts[i], targets.stops[i], targets.anchors[i], targets.implicit[i]
        low, high = surroundings(sentences, first, stop)
        base = bounds[i] - low
        bounds[i + 1] = base + high

        lead, conclusion = _list_lead(syntax, cues, first, stop, anchor), low
        for token in range(low, high):
            if kinds[token] & Kind.CONTRASTS:
                conclusion = token

        _mark_path_to_root(arcs_to_anchor, heads, anchor, True)
        for step in range(-1, 2, 2):  # outwards from the target, to either side
            near, across = 1.0, False
            for token in range(first if step > 0 else first - 1, high if step > 0 else low - 1, step):
                inside, noun = first <= token < stop, described[token]
                if not inside:
                    contrast = kinds[token] & Kind.CONTRASTS != 0
                    near *= _PER_CONTRAST if contrast else _PER_PAUSE if kinds[token] & Kind.PAUSES else _PER_WORD
                    across |= contrast
                together = inside if anchor < 0 else clauses[token] == clauses[anchor]
                if inside and not implicit:
                    context = Context.TARGET
                elif cues[token] and (together if implicit else first <= noun < stop or noun == lead):
                    context = Context.OWN_CUES
                elif cues[token] and noun >= 0:
                    context = Context.OTHER_CUES
                elif together:
                    context = Context.OWN_CLAUSE
                else:
                    context = Context.BEYOND_CONTRAST if across else Context.OTHER_CLAUSES
                at = base + token
                tokens[at], contexts[at], concluding[at] = token, context.value, token >= conclusion
                share = _OTHER_CUES_SHARE if context == Context.OTHER_CUES else 1.0
                text_nearness[at] = share * near
                tree_nearness[at] = share * (near if anchor < 0 else _tree_nearness(arcs_to_anchor, heads, token))
        _mark_path_to_root(arcs_to_anchor, heads, anchor, False)
    used = bounds[-1]
    return Neighbours(
        bounds, tokens[:used], contexts[:used], text_nearness[:used], tree_nearness[:used], concluding[:used]
    )


@compiled_part
def _list_lead(syntax: Syntax, cues: Flags, first: int, stop: int, anchor: int) -> int:
    """A noun with no cue of its own shares those of the list that it is in, which speak of the list's first noun."""
    low, high = surroundings(syntax.sentences, first, stop)
    for token in range(low, high):
        if cues[token] and first <= syntax.described[token] < stop:
            return anchor
    while anchor >= 0 and syntax.roles[anchor] == Role.CONJUNCT and syntax.heads[anchor] >= low:
        anchor = syntax.heads[anchor]
    return anchor


@compiled_part
def _mark_path_to_root(arcs: Ints, heads: Ints, token: int, marked: bool) -> None:
    for distance in range(8 if token >= 0 else 0):
        arcs[token] = distance if marked else -1
        if heads[token] == token:
            break
        token = heads[token]


@compiled_part
def _tree_nearness(arcs_to_anchor: Ints, heads: Ints, token: int) -> float:
    for distance in range(8):
        if arcs_to_anchor[token] >= 0:
            return float(_PER_ARC ** max(distance + arcs_to_anchor[token] - 1, 0))
        token = heads[token]
    return 0.0


def total_evidence(parse: Parse, scores: Floats, targets: Targets, neighbours: Neighbours) -> Floats:
    """Target, context, token score. Totals are squashed to -1..1, so that no context can shout down the others."""
    totals = np.tanh(_total_in_sentence(scores, neighbours))
    tones = np.tanh(np.add.reduceat(scores, parse.sentence_bounds[:-1]))
    first, last = parse.sentence_of[targets.firsts], parse.sentence_of[targets.stops - 1]
    reviews = parse.review_of_sentence[first]
    low, high = parse.review_sentence_bounds[reviews], parse.review_sentence_bounds[reviews + 1]
    totals[:, Context.PREVIOUS_SENTENCE] = tones[first - 1] * (first > low)[:, None]
    totals[:, Context.NEXT_SENTENCE] = tones[np.minimum(last + 1, high - 1)] * (last + 1 < high)[:, None]
    totals[:, Context.REST_OF_REVIEW] = np.tanh(
        (review_tones(parse, tones)[reviews] - tones[first]) / np.sqrt(high - low)[:, None]
    )
    return totals


def review_tones(parse: Parse, sentence_tones: Floats) -> Floats:
    totals = np.zeros((len(parse.review_bounds) - 1, sentence_tones.shape[1]), np.float32)
    np.add.at(totals, parse.review_of_sentence, sentence_tones)
    return totals


@compiled
def _total_in_sentence(scores: Floats, neighbours: Neighbours) -> Floats:
    bounds, tokens, contexts, text_nearness, tree_nearness, concluding = neighbours
    totals = np.zeros((len(bounds) - 1, _CONTEXTS, scores.shape[1]), np.float32)
    for i in range(len(totals)):
        for at in range(bounds[i], bounds[i + 1]):
            for column in range(scores.shape[1]):
                score = scores[tokens[at], column]
                totals[i, contexts[at], column] += score
                totals[i, Context.NEAR_IN_TEXT.value, column] += score * text_nearness[at]
                totals[i, Context.NEAR_IN_TREE.value, column] += score * tree_nearness[at]
                totals[i, Context.AFTER_LAST_CONTRAST.value, column] += score * concluding[at]
                totals[i, Context.SENTENCE.value, column] += score
    return totals
