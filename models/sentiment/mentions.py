"""The things to be judged: targets that cues point to, or that a review names itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, Keys, Sparse
from models.compilation import compiled
from models.grammar.attachment import with_listed_nouns
from models.grammar.modifications import adjectives_of
from models.grammar.syntax import Kind, Mood, Syntax
from models.keys import key_of
from models.languages import Role
from models.parsing.parse import Parse, Pos
from models.review import Target
from models.sentiment.valence import Voice

_STRONG_WORD, _LEANING_WORD = 0.5, 0.25  # mostly out of context
_STRONG_ADJECTIVE = 0.6  # in the lexicon
_STRONG_CLAUSE, _LOUD_CLAUSE = 1.0, 1.7
_LONGEST_NAME = 5
REACH = 40  # tokens from a mention, past which a sentence is not read: the cost of a mention is bounded


class Mentions(NamedTuple):
    firsts: Ints
    stops: Ints
    anchors: Ints  # a target's head or an implicit opinion's first cue; -1 if the mention is a whole span
    implicit: Flags
    entities: Keys  # the two halves of a category such as FOOD#QUALITY; 0 without one
    attributes: Keys

    def take(self, chosen: Ints | Flags) -> "Mentions":
        return Mentions._make(column[chosen] for column in self)


class Found(NamedTuple):
    mentions: Mentions
    cue_bounds: Ints
    cues: Ints


def uncategorised(firsts: Ints, stops: Ints, anchors: Ints, implicit: Flags) -> Mentions:
    none = np.zeros(len(firsts), np.uint32)
    return Mentions(firsts.astype(np.int32), stops.astype(np.int32), anchors.astype(np.int32), implicit, none, none)


def mark_cues(syntax: Syntax, scores: Floats) -> Flags:
    """Words that judge: by their meaning, by being said of a noun, or as the loudest in a clause that sounds polar."""
    adjectives = adjectives_of(syntax)
    head_pos = syntax.pos[syntax.heads]
    intensifiers = (syntax.roles == Role.ADVERB) & ((head_pos == Pos.ADJ) | (head_pos == Pos.ADV))
    valence, meaning = scores[:, Voice.TAUGHT] + scores[:, Voice.STARS], scores[:, Voice.WORD]
    asserted = adjectives & (syntax.roles != Role.ATTRIBUTE) & (syntax.roles != Role.COMPOUND)
    # "The lid is blue" judges the lid, perhaps. With no noun, it takes a word that leans: "It is heavy".
    subjects = np.where(syntax.subjects >= 0, syntax.subjects, syntax.subjects[syntax.heads])
    of_a_person = (subjects >= 0) & (syntax.kinds[subjects] & Kind.SPEAKERS != 0)
    asserted &= (syntax.described >= 0) | ((np.abs(meaning) >= _LEANING_WORD) & ~of_a_person)
    force = np.abs(np.where(syntax.moods == Mood.NEGATED, 3 * meaning, meaning) + 0.25 * valence * (meaning != 0))
    cues: Flags = (
        (force >= _STRONG_WORD)
        | (np.abs(scores[:, Voice.LEXICON]) >= _STRONG_ADJECTIVE)
        | (scores[:, Voice.LUKEWARM] > 0)
        | asserted
    ) & ~intensifiers
    eligible = (meaning * valence > 0) | ((syntax.pos == Pos.VERB) & (syntax.moods == Mood.NEGATED))
    _add_loudest(cues, eligible & ~intensifiers, syntax.clauses, valence / _STRONG_CLAUSE)
    # No one word judges in "I will definitely be back".
    any_word = (syntax.pos >= Pos.ADJ) & (syntax.pos <= Pos.ADV) & (syntax.kinds & Kind.NEGATORS == 0)
    _add_loudest(cues, any_word & ~intensifiers, syntax.clauses, valence / _LOUD_CLAUSE)
    return cues


@compiled
def _add_loudest(cues: Flags, eligible: Flags, clauses: Ints, valence: Floats) -> None:
    totals, cued = np.zeros(len(cues), np.float32), np.zeros(len(cues), np.bool_)
    for token in range(len(cues)):
        totals[clauses[token]] += valence[token]
        cued[clauses[token]] |= cues[token]
    loudest, volume = np.full(len(cues), -1, np.int32), np.zeros(len(cues), np.float32)
    for token in range(len(cues)):
        clause = clauses[token]
        if eligible[token] and valence[token] * totals[clause] > volume[clause]:
            loudest[clause], volume[clause] = token, valence[token] * totals[clause]
    for clause in range(len(cues)):
        if loudest[clause] >= 0 and not cued[clause] and abs(totals[clause]) >= 1:
            cues[loudest[clause]] = True


def find_mentions(syntax: Syntax, cues: Flags) -> Found:
    """One mention for each noun that cues speak of, and one for each other clause that has cues, in text order."""
    speakers = np.flatnonzero(cues).astype(np.int32)
    nouns, attached = with_listed_nouns(syntax, speakers)
    # A noun that is itself a cue, as in "a total *disaster*", is not what is being judged.
    judged = ~cues[nouns] | (syntax.described[nouns] < 0)
    attached, nouns = attached[judged], nouns[judged]

    spoken_for = np.zeros(len(cues), bool)
    spoken_for[syntax.clauses[attached]] = True
    loose = speakers[~spoken_for[syntax.clauses[speakers]]]
    _, earliest, clause = np.unique(syntax.clauses[loose], return_index=True, return_inverse=True)

    # Each cue with its mention's anchor, doubled, plus one if the mention is implicit.
    owners = np.concatenate([2 * nouns, 2 * loose[earliest][clause] + 1])
    order = np.argsort(owners, kind="stable")
    distinct, starts = np.unique(owners[order], return_index=True)
    anchors, implicit = distinct // 2, distinct % 2 == 1
    firsts = np.where(implicit, anchors, name_starts(syntax, cues, anchors))
    mentions = uncategorised(firsts, anchors + 1, anchors, implicit)
    return Found(mentions, np.append(starts, len(order)).astype(np.int32), np.concatenate([attached, loose])[order])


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


def locate_targets(parse: Parse, targets: Sequence[Sequence[Target]]) -> tuple[Mentions, Flags]:
    """The targets that each review names, and for each whether it touches any token."""
    starts, ends = parse.tokens["start"], parse.tokens["end"]
    rows = []
    for review, named in enumerate(targets):
        low, high = parse.review_bounds[review : review + 2].tolist()
        for target in named:
            first = low + int(np.searchsorted(ends[low:high], target.start, "right"))
            stop = low + int(np.searchsorted(starts[low:high], target.end))
            heads = parse.heads[first:stop]
            tops = first + np.flatnonzero((heads < first) | (heads >= stop) | (heads == np.arange(first, stop)))
            nouns = tops[np.isin(parse.tokens["pos"][tops], (Pos.NOUN, Pos.PROPN))]
            anchor = -1 if target.implicit or first >= stop else (nouns if len(nouns) else tops)[-1]
            entity, _, attribute = (target.category or "").upper().partition("#")
            rows.append((first, stop, anchor, target.implicit, key_of(entity), key_of(attribute)))
    columns = np.array(rows, np.int64).reshape(-1, 6).T
    types = (np.int32, np.int32, np.int32, bool, np.uint32, np.uint32)
    mentions = Mentions._make(column.astype(kind) for column, kind in zip(columns, types, strict=True))
    return mentions, mentions.firsts < mentions.stops


@compiled
def surroundings(sentences: Ints, first: int, stop: int) -> tuple[int, int]:
    """The tokens of the sentences that a mention touches, up to REACH away from it."""
    low, high = first, stop
    while low > max(first - REACH, 0) and sentences[low - 1] == sentences[first]:
        low -= 1
    while high < min(stop + REACH, len(sentences)) and sentences[high] == sentences[stop - 1]:
        high += 1
    return low, high


@compiled
def mention_bags(syntax: Syntax, content: Flags, cues: Flags, mentions: Mentions) -> Sparse:
    """What each mention is about: its target first, then what is said of it, its clause, and last its sentence."""
    lemmas, clauses, sentences, described = syntax.lemmas, syntax.clauses, syntax.sentences, syntax.described
    count = len(mentions.firsts)
    bounds = np.zeros(count + 1, np.int32)
    size = count * (2 * REACH + _LONGEST_NAME)
    keys, weights = np.empty(size, np.uint32), np.empty(size, np.float32)
    at = 0
    for i in range(count):
        first, stop, anchor, implicit = mentions.firsts[i], mentions.stops[i], mentions.anchors[i], mentions.implicit[i]
        low, high = surroundings(sentences, first, stop)
        for token in range(low, high):
            if not content[token]:
                continue
            if implicit:
                weight = 1.0 if clauses[token] == clauses[anchor] else 0.5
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
