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
    SUBORDINATOR = 13
    APPOSITION = 14
    COORDINATOR = 15  # where "and" heads the word after it


class Language(Struct, frozen=True, kw_only=True):
    """Word lists hold lower-case lemmas."""

    code: str
    pipeline: str
    pipeline_version: str
    pipeline_licence: str = "MIT"
    lemmatizer: str | None = None  # a spaCy lemmatizer mode that replaces the pipeline's own
    no_lemma: str = ""  # what the lemmatizer answers where it has none
    adjective_tags: frozenset[str] = frozenset()  # tags of adjectives that the pipeline calls something else
    alphabet: str  # a regular expression's class of the lower-case letters
    capitalises_nouns: bool = False
    opening_marks: str = ""  # stand before a sentence's first letter
    spelling: dict[str, str] = {}  # letters that writers use interchangeably
    everyday_words: frozenset[str]  # a hundred of the commonest in reviews, as written, to tell a text's language
    telling_words: frozenset[str] = frozenset()  # common ones that no other language has
    roles: dict[str, Role]  # by the parser's label; "nk/ADJ" is the label on that part of speech alone
    negators: frozenset[str]
    negation_reach: int = 6  # in tokens
    not_negated_before: frozenset[str]  # not *only*
    negation_carriers: frozenset[str] = frozenset()  # don't *think* it was good
    abilities: frozenset[str] = frozenset()  # *can*'t recommend it enough
    degrees: frozenset[str] = frozenset()  # can't recommend it *enough*
    negative_prefixes: tuple[str, ...]
    false_opposites: frozenset[str]  # prefixed adjectives that do not deny their stem
    hypotheticals: frozenset[str]
    contrasts: frozenset[str]
    additives: frozenset[str]
    lukewarm: frozenset[str] = frozenset()  # such as "okay": counted as adjectives, whatever their tag
    speakers: frozenset[str] = frozenset()  # pronouns for the writer and the reader
    anaphors: frozenset[str] = frozenset()  # pronouns that stand for a thing named earlier
    relatives: frozenset[str]
    vague_nouns: frozenset[str]  # never counted as what an adjective speaks of
    containers: frozenset[str] = frozenset()  # a *piece* of cake is about the cake
    plain_adjectives: frozenset[str]  # count or point, and judge nothing
    set_phrases: tuple[tuple[str, ...], ...] = ()  # two lemmas that make a name: "hard" says nothing of a hard drive
    stop_words: frozenset[str]  # say nothing about a sentence's subject
    pauses: frozenset[str] = frozenset([*",.;:!?¡¿()—–…", "--", "..", "...", "...."])


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def phrases(listing: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(phrase.split()) for phrase in listing.split(","))


def roles(**labels: str) -> dict[str, Role]:
    return {label: Role[role.upper()] for role, listing in labels.items() for label in listing.split()}


# The labels of Universal Dependencies, with the subtypes that the pipelines of Western Europe use.
UNIVERSAL_ROLES = roles(
    subject="nsubj nsubj:pass",
    object="obj",
    attribute="amod",
    predicate="xcomp/ADJ",
    complement="xcomp csubj",
    conjunct="conj",
    compound="compound flat flat:name flat:foreign",
    adverb="advmod",
    oblique="obl obl:agent obl:arg obl:mod nmod iobj",
    relative="acl acl:relcl",
    clause="advcl ccomp parataxis",
    subordinator="mark",
    apposition="appos",
)
