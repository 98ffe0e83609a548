"""Finds opinions by rules: in a language that has no reader, for the papers' method, and for snapshots of format 1."""

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.compilation import compiled
from models.grammar.attachment import with_listed_nouns
from models.grammar.modifications import adjectives_of
from models.grammar.syntax import Kind, Mood, Syntax
from models.keys import Table, combine_all
from models.languages import Role
from models.parsing.parse import Pos
from models.sentiment.mentions import Found, name_starts, uncategorised
from models.sentiment.valence import CARRY_OVER, Voice

_STRONG_WORD, _LEANING_WORD = 0.5, 0.25  # mostly out of context
_STRONG_ADJECTIVE = 0.6  # in the lexicon
_STRONG_CLAUSE, _LOUD_CLAUSE = 1.0, 1.7
_UNMISTAKABLE = 0.7


def score_words(scores: Floats, syntax: Syntax, words: Table) -> None:
    """Fill in the voices WORD and LUKEWARM."""
    meanings: Floats = words.look_up(combine_all(syntax.lemmas, syntax.pos.view(np.uint32)))[:, 0]
    # With little to go on, as in "Delicious.", the tagger takes an adjective for a noun.
    bare = syntax.nameable & (meanings == 0) & (syntax.words == syntax.lemmas) & (syntax.roles != Role.COMPOUND)
    bare[syntax.heads[(syntax.roles == Role.COMPOUND) | (syntax.roles == Role.DETERMINER)]] = False
    as_adjective = words.look_up(combine_all(syntax.lemmas[bare], np.full(bare.sum(), Pos.ADJ, np.uint32)))[:, 0]
    meanings[bare] = np.where(np.abs(as_adjective) >= _UNMISTAKABLE, as_adjective, 0)
    scores[:, Voice.WORD] = meanings * np.take(CARRY_OVER, syntax.moods)
    scores[:, Voice.LUKEWARM] = (syntax.kinds & Kind.LUKEWARM != 0) & (syntax.moods == Mood.PLAIN)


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
    words = np.concatenate([attached, loose])[order]
    bounds = np.append(starts, len(order)).astype(np.int32)
    return Found(mentions, bounds, np.column_stack([words, words + 1]), syntax.moods[words] == Mood.NEGATED)
