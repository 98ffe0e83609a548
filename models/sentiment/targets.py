"""The things to be judged, as runs of tokens: those that cues point to, or that a review names itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, Keys, Sparse
from models.compilation import compiled, compiled_part
from models.grammar.syntax import Kind, Syntax
from models.keys import key_of
from models.languages import Role
from models.parsing.parse import Parse, Pos
from models.review import Target

_LONGEST_NAME = 5
REACH = 40  # tokens from a target, past which a sentence is not read: the cost of a target is bounded


class Targets(NamedTuple):
    """Where an opinion names no thing, its cue stands in, and is `implicit`."""

    firsts: Ints
    stops: Ints
    anchors: Ints  # the head of a target, or of an implicit opinion's cue; -1 for a span that is judged whole
    implicit: Flags
    entities: Keys  # the two halves of a category such as FOOD#QUALITY; 0 without one
    attributes: Keys
    verdicts: Floats  # the reader's, in the columns of `Verdict`; `uncategorised` leaves none

    def take(self, chosen: Ints | Flags) -> "Targets":
        return Targets._make(column[chosen] for column in self)


class Found(NamedTuple):
    targets: Targets
    cues: Ints  # opinion, (first token, stop)
    negated: Flags  # the cue holds a negator


def uncategorised(firsts: Ints, stops: Ints, anchors: Ints, implicit: Flags) -> Targets:
    none = np.zeros(len(firsts), np.uint32)
    tokens = (column.astype(np.int32) for column in (firsts, stops, anchors))
    return Targets._make([*tokens, implicit, none, none, np.zeros((len(firsts), 0), np.float32)])


@compiled
def name_starts(syntax: Syntax, cues: Flags, nouns: Ints) -> Ints:
    """Where each noun's name begins: "*fried chicken* wings", but "delicious *wings*"."""
    roles, heads, pos, kinds = syntax.roles, syntax.heads, syntax.pos, syntax.kinds
    starts = nouns.copy()
    for i, noun in enumerate(nouns):
        for token in range(noun - 1, max(noun - _LONGEST_NAME, -1), -1):
            inside = token < heads[token] <= noun
            if inside and pos[token] == Pos.PUNCT and not kinds[token] & Kind.PAUSES:
                continue  # a hyphen
            if not inside or cues[token] or kinds[token] & Kind.PLAIN_ADJECTIVES:
                break
            if roles[token] not in (Role.COMPOUND.value, Role.ATTRIBUTE.value):
                break
            starts[i] = token
    return starts


def locate_targets(parse: Parse, by_review: Sequence[Sequence[Target]]) -> tuple[Targets, Flags]:
    """The targets that each review names, and for each whether it touches any token."""
    starts, ends = parse.tokens["start"], parse.tokens["end"]
    rows = []
    for review, named in enumerate(by_review):
        low, high = parse.review_bounds[review : review + 2].tolist()
        for target in named:
            first = low + int(np.searchsorted(ends[low:high], target.start, "right"))
            stop = low + int(np.searchsorted(starts[low:high], target.end))
            entity, _, attribute = (target.category or "").upper().partition("#")
            rows.append((first, stop, target.implicit, key_of(entity), key_of(attribute)))
    columns = np.array(rows, np.int64).reshape(-1, 5).T
    (firsts, stops), implicit = columns[:2].astype(np.int32, "C"), columns[2] > 0
    heads = span_heads(parse.heads, parse.tokens["pos"].astype(np.int32), firsts, stops)
    entities, attributes = columns[3:].astype(np.uint32, "C")
    targets = uncategorised(firsts, stops, np.where(implicit, -1, heads), implicit)
    targets = targets._replace(entities=entities, attributes=attributes)
    return targets, targets.firsts < targets.stops


@compiled
def span_heads(heads: Ints, pos: Ints, firsts: Ints, stops: Ints) -> Ints:
    """Of the tokens that hang on nothing else in their span, the last noun, or else the last. -1 for an empty span."""
    found = np.full(len(firsts), -1, np.int32)
    for i in range(len(firsts)):
        has_noun = False
        for token in range(firsts[i], stops[i]):
            is_noun = pos[token] in (Pos.NOUN.value, Pos.PROPN.value)
            if (heads[token] == token or not firsts[i] <= heads[token] < stops[i]) and (is_noun or not has_noun):
                found[i], has_noun = token, is_noun
    return found


@compiled_part
def surroundings(sentences: Ints, first: int, stop: int) -> tuple[int, int]:
    """The tokens of the sentences that a target touches, up to REACH away from it."""
    low, high = first, stop
    while low > max(first - REACH, 0) and sentences[low - 1] == sentences[first]:
        low -= 1
    while high < min(stop + REACH, len(sentences)) and sentences[high] == sentences[stop - 1]:
        high += 1
    return low, high


@compiled
def target_bags(syntax: Syntax, content: Flags, cues: Flags, targets: Targets) -> Sparse:
    """What each target is about: its own words first, then what is said of it, its clause, and last its sentence."""
    lemmas, clauses, sentences, described = syntax.lemmas, syntax.clauses, syntax.sentences, syntax.described
    count = len(targets.firsts)
    bounds = np.zeros(count + 1, np.int32)
    size = count * 2 * REACH + np.sum(targets.stops - targets.firsts)
    keys, weights = np.empty(size, np.uint32), np.empty(size, np.float32)
    at = 0
    for i in range(count):
        first, stop, anchor, implicit = targets.firsts[i], targets.stops[i], targets.anchors[i], targets.implicit[i]
        low, high = surroundings(sentences, first, stop)
        for token in range(low, high):
            if not content[token]:
                continue
            if implicit:
                weight = 1.0 if first <= token < stop or clauses[token] == clauses[anchor] else 0.5
            elif first <= token < stop:
                weight = 1.0
            elif cues[token] and described[token] == anchor:
                weight = 0.5
            else:
                weight = 0.2 if clauses[token] == clauses[anchor] else 0.05
            keys[at], weights[at] = lemmas[token], weight
            at += 1
        bounds[i + 1] = at
    return Sparse(bounds, keys[:at], weights[:at])
