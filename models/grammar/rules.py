"""Reads a parse through a language's table: roles, clauses, negation, and who governs whom."""

from functools import cache

import numpy as np

from models.arrays import Flags, Ints
from models.compilation import compiled
from models.grammar.attachment import attach_to_nouns
from models.grammar.syntax import Kind, Mood, Syntax
from models.keys import KeyIndex, combine_all, key_of, keys_of
from models.languages import LANGUAGES, Role
from models.parsing.parse import Parse, Pos

_EMPHASIS_REACH = 7


def read_syntax(parse: Parse, lang: str) -> Syntax:
    words, lemmas, labels = (np.ascontiguousarray(parse.tokens[field]) for field in ("word", "lemma", "label"))
    label_index, label_roles, lemma_index, lemma_kinds = _tables(lang)
    pos, heads = parse.tokens["pos"].astype(np.int32), parse.heads
    roles, kinds = label_roles[label_index.find(labels), pos], lemma_kinds[lemma_index.find(lemmas)]
    heads = np.where((roles == Role.CONJUNCT) & (roles[heads] == Role.COORDINATOR), heads[heads], heads)
    # A hyphen with a space before it is a dash.
    spaced = parse.tokens["start"] > np.roll(parse.tokens["end"], 1)
    kinds[(lemmas == key_of("-")) & spaced] |= Kind.PAUSES
    named = np.flatnonzero(_set_phrases(lang).find(combine_all(lemmas[:-1], lemmas[1:])) >= 0)
    named = named[heads[named] > named]
    pos[named], roles[named] = Pos.PROPN, Role.COMPOUND
    noun = (pos == Pos.NOUN) | (pos == Pos.PROPN)
    subjects, objects, obliques, complements, conjuncts = _dependents(heads, roles, pos, noun)
    # "Life" says nothing, but "battery life" does.
    specific = np.zeros(len(heads), bool)
    specific[heads[(roles == Role.COMPOUND) & (pos == Pos.NOUN) & (kinds & Kind.VAGUE_NOUNS == 0)]] = True
    specific |= kinds & Kind.VAGUE_NOUNS == 0
    specific &= parse.tokens["end"] - parse.tokens["start"] > 1
    _drop_emphatic_negators(kinds, heads, roles, pos, words != lemmas)
    syntax = Syntax(
        words,
        lemmas,
        labels,
        pos,
        roles,
        kinds,
        _moods(heads, roles, pos, kinds, parse.sentence_of, LANGUAGES[lang].negation_reach),
        heads,
        parse.sentence_of,
        _clauses(heads, roles, pos, subjects),
        subjects,
        objects,
        obliques,
        complements,
        conjuncts,
        noun & specific & (kinds & (Kind.SPEAKERS | Kind.LUKEWARM) == 0),
        np.full(len(heads), -1, np.int32),
    )
    attach_to_nouns(syntax)
    return syntax


@cache
def _set_phrases(lang: str) -> KeyIndex:
    phrases = LANGUAGES[lang].set_phrases
    return KeyIndex(combine_all(keys_of(first for first, _ in phrases), keys_of(second for _, second in phrases)))


@cache
def _tables(lang: str) -> tuple[KeyIndex, Ints, KeyIndex, Ints]:
    language = LANGUAGES[lang]
    kinds: dict[str, int] = {}
    for kind in Kind:
        for lemma in getattr(language, kind.name.lower()):
            kinds[lemma] = kinds.get(lemma, 0) | kind
    labels = list(dict.fromkeys(label.partition("/")[0] for label in language.roles))
    role_of = language.roles.get
    roles = [[role_of(f"{label}/{pos.name}", role_of(label, Role.OTHER)) for pos in Pos] for label in labels]
    return (
        KeyIndex(keys_of(labels)),
        np.array([*roles, [Role.OTHER] * len(Pos)], np.int32),
        KeyIndex(keys_of(kinds)),
        np.array([*kinds.values(), 0], np.int32),
    )


@compiled
def _dependents(heads: Ints, roles: Ints, pos: Ints, noun: Flags) -> Ints:
    found = np.full((5, len(heads)), -1, np.int32)
    subjects, objects, obliques, complements, conjuncts = found[0], found[1], found[2], found[3], found[4]
    for token in range(len(heads) - 1, -1, -1):  # backwards, so that the first of several wins
        head, role = heads[token], roles[token]
        if role == Role.SUBJECT:
            subjects[head] = token
        elif role == Role.OBJECT:
            objects[head] = token
        elif role == Role.COMPLEMENT:
            complements[head] = token
        elif role == Role.CONJUNCT:
            # Some treebanks chain a list and others hang it all on its first member. This chains both.
            last = token
            while conjuncts[last] >= 0:
                last = conjuncts[last]
            conjuncts[last], conjuncts[head] = conjuncts[head], token
        elif role == Role.OBLIQUE:
            governor = heads[head] if roles[head] == Role.PREPOSITION else head
            if token > governor:
                obliques[governor] = token
        elif noun[token] and token < head and pos[head] == Pos.ADJ and roles[head] != Role.ATTRIBUTE:
            subjects[head] = token  # "Service slow."
    return found


@compiled
def _clauses(heads: Ints, roles: Ints, pos: Ints, subjects: Ints) -> Ints:
    clauses = np.full(len(heads), -1, np.int32)
    for token in range(len(heads)):
        role = roles[token]
        if (
            heads[token] == token
            or (subjects[token] >= 0 and role not in (Role.RELATIVE.value, Role.COMPLEMENT.value))
            or (role in (Role.CONJUNCT.value, Role.CLAUSE.value) and pos[token] in (Pos.VERB.value, Pos.AUX.value))
        ):
            clauses[token] = token
    for token in range(len(heads)):
        above = token
        while clauses[above] < 0:
            above = heads[above]
        clauses[token] = clauses[above]
    return clauses


@compiled
def _drop_emphatic_negators(kinds: Ints, heads: Ints, roles: Ints, pos: Ints, inflected: Flags) -> None:
    """Nothing is denied in "can't praise it enough", "couldn't be more pleased" or "couldn't be worse"."""
    for negator in range(1, len(kinds)):
        verb = heads[negator]
        if not (kinds[negator] & Kind.NEGATORS and kinds[negator - 1] & Kind.ABILITIES and heads[negator - 1] == verb):
            continue
        for token in range(negator + 1, min(negator + _EMPHASIS_REACH, len(kinds))):
            if heads[token] != verb:
                continue
            # "More" in "any more" ends a complaint, and "enough" in "enough sleep" or "loud enough" is what lacks.
            to_the_full = kinds[token] & Kind.DEGREES and pos[token - 1] != Pos.DET
            compared = (pos[token] == Pos.ADJ and inflected[token]) or kinds[token - 1] & Kind.DEGREES
            if to_the_full or (compared and roles[token] == Role.PREDICATE):
                kinds[negator] &= ~Kind.NEGATORS.value


@compiled
def _moods(heads: Ints, roles: Ints, pos: Ints, kinds: Ints, sentences: Ints, reach: int) -> Ints:
    """A negator, or a word such as "should", colours the words after it until its clause gives way."""
    moods = np.zeros(len(heads), np.int32)
    for trigger in range(len(heads) - 1):
        negator = (kinds[trigger] & Kind.NEGATORS) and not (kinds[trigger + 1] & Kind.NOT_NEGATED_BEFORE)
        if not negator and not (kinds[trigger] & Kind.HYPOTHETICALS):
            continue
        said_something = False
        for token in range(trigger + 1, min(trigger + 1 + reach, len(heads))):
            kind, role = kinds[token], roles[token]
            if (
                sentences[token] != sentences[trigger]
                or kind & (Kind.PAUSES | Kind.CONTRASTS | Kind.NEGATORS)
                or (said_something and kind & (Kind.ADDITIVES | Kind.RELATIVES))
                or (said_something and role in (Role.SUBJECT.value, Role.SUBORDINATOR.value))
            ):
                break
            # In "did not finish the cold soup", the soup is still cold.
            modifier = role in (Role.ATTRIBUTE.value, Role.COMPOUND.value)
            presupposed = said_something and modifier and roles[heads[token]] != Role.PREDICATE
            if not presupposed:
                moods[token] = (
                    Mood.NEGATED.value if negator or moods[token] == Mood.NEGATED else Mood.HYPOTHETICAL.value
                )
            if pos[token] in (Pos.VERB.value, Pos.ADJ.value, Pos.NOUN.value) and role != Role.SUBJECT:
                said_something = not (kind & (Kind.NEGATION_CARRIERS | Kind.PLAIN_ADJECTIVES))
    return moods
