"""What a language must say about itself for the shared rules to read it."""

from enum import IntEnum

from msgspec import Struct


class Role(IntEnum):
    """What a word does for its head. Each language maps its parser's labels to these."""

    OTHER = 0
    SUBJECT = 1
    OBJECT = 2
    ATTRIBUTE = 3  # a *warm* room
    PREDICATE = 4  # the room was *warm*
    COMPLEMENT = 5  # wanted to *leave*
    CONJUNCT = 6
    COMPOUND = 7  # *battery* life
    ADVERB = 8
    PREPOSITION = 9  # where the preposition heads its noun
    OBLIQUE = 10  # the noun of a prepositional or case-marked phrase
    RELATIVE = 11  # soup that *tasted* of salt
    CLAUSE = 12
    AUXILIARY = 13
    SUBORDINATOR = 14
    APPOSITION = 15
    DETERMINER = 16


class Language(Struct, frozen=True, kw_only=True):
    """Word lists hold lower-case lemmas."""

    code: str
    pipeline: str
    pipeline_version: str
    lemmatizer: str | None = None  # a spaCy lemmatizer mode that replaces the pipeline's own
    alphabet: str  # a regular expression for one lower-case letter
    spelling: dict[str, str] = {}  # letters that writers use interchangeably
    roles: dict[str, Role]
    negators: frozenset[str]
    negation_reach: int  # in tokens
    not_negated_before: frozenset[str]  # not *only*
    negation_carriers: frozenset[str]  # don't *think* it was good
    abilities: frozenset[str] = frozenset()  # *can*'t recommend it enough
    degrees: frozenset[str] = frozenset()  # can't recommend it *enough*
    negative_prefixes: tuple[str, ...]
    false_opposites: frozenset[str]  # prefixed adjectives that do not deny their stem
    hypotheticals: frozenset[str]
    contrasts: frozenset[str]
    additives: frozenset[str]
    lukewarm: frozenset[str]  # judge a thing to be neither good nor bad
    speakers: frozenset[str]  # pronouns for the writer and the reader
    anaphors: frozenset[str]  # pronouns that stand for a thing named earlier
    relatives: frozenset[str]
    vague_nouns: frozenset[str]  # never targets
    containers: frozenset[str]  # a *piece* of cake is about the cake
    plain_adjectives: frozenset[str]  # count or point, and judge nothing
    set_phrases: tuple[tuple[str, ...], ...] = ()  # two lemmas that make a name: a "hard drive" is no complaint
    stop_words: frozenset[str]  # say nothing about a sentence's subject
    pauses: frozenset[str] = frozenset([*",.;:!?()—–…", "--", "..", "...", "...."])


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def phrases(listing: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(phrase.split()) for phrase in listing.split(","))


def roles(**labels: str) -> dict[str, Role]:
    return {label: Role[role.upper()] for role, listing in labels.items() for label in listing.split()}
