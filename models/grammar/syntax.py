"""What is known about each token once the rules have read a parse."""

from enum import IntEnum
from typing import NamedTuple

from models.arrays import Flags, Ints, Keys


class Kind(IntEnum):
    """One bit for each of a language's word lists, under the list's name."""

    NEGATORS = 1 << 0
    NOT_NEGATED_BEFORE = 1 << 1
    NEGATION_CARRIERS = 1 << 2
    HYPOTHETICALS = 1 << 3
    CONTRASTS = 1 << 4
    ADDITIVES = 1 << 5
    LUKEWARM = 1 << 6
    SPEAKERS = 1 << 7
    ANAPHORS = 1 << 8
    RELATIVES = 1 << 9
    VAGUE_NOUNS = 1 << 10
    CONTAINERS = 1 << 11
    PLAIN_ADJECTIVES = 1 << 12
    STOP_WORDS = 1 << 13
    PAUSES = 1 << 14
    ABILITIES = 1 << 15
    DEGREES = 1 << 16


class Mood(IntEnum):
    PLAIN = 0
    NEGATED = 1
    HYPOTHETICAL = 2


class Syntax(NamedTuple):
    """One entry a token. Entries that point to a token are -1 where there is none."""

    words: Keys
    lemmas: Keys
    labels: Keys
    pos: Ints
    roles: Ints
    kinds: Ints
    moods: Ints
    heads: Ints
    sentences: Ints
    clauses: Ints  # the head of the token's clause
    subjects: Ints
    objects: Ints
    obliques: Ints  # the first noun after the token that hangs on it by a preposition or a case
    complements: Ints
    conjuncts: Ints  # the next one in a list
    nameable: Flags  # a noun that is specific enough to be spoken of
    described: Ints  # the noun that an adjective or verb speaks of
