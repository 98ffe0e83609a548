"""Counts of adjectives that modify a noun, alone and together. They depend on the parse, never on a snapshot."""

import numpy as np

from models.arrays import Flags
from models.grammar.attachment import with_listed_nouns
from models.grammar.syntax import Kind, Mood, Syntax
from models.languages import Role
from models.parsing.parse import Parse, Pos

NEGATED_PREFIX = "not-"
SEPARATOR = "\t"
# An adjective pairs with this many before it on the same noun, so that a long list costs linear time.
_PAIRED = 8


def adjectives_of(syntax: Syntax) -> Flags:
    participle = (syntax.pos == Pos.VERB) & (syntax.roles == Role.PREDICATE)
    adjectives: Flags = (syntax.pos == Pos.ADJ) | participle | (syntax.kinds & Kind.LUKEWARM != 0)
    adjectives &= syntax.kinds & Kind.PLAIN_ADJECTIVES == 0
    return adjectives


def count_modifications(parse: Parse, syntax: Syntax) -> list[dict[str, int]]:
    """For each review, counts keyed by noun and adjective, and by noun and two adjectives in alphabetical order."""
    nouns, adjectives = with_listed_nouns(syntax, np.flatnonzero(adjectives_of(syntax)).astype(np.int32))
    reviews = parse.review_of_sentence[syntax.sentences[nouns]]
    negated = syntax.moods[adjectives] == Mood.NEGATED
    counts: list[dict[str, int]] = [{} for _ in parse.review_bounds[1:]]
    lemmas, current, earlier = parse.lemmas, -1, list[str]()
    for review, noun, adjective, denied in zip(
        reviews.tolist(), nouns.tolist(), adjectives.tolist(), negated.tolist(), strict=True
    ):
        name = NEGATED_PREFIX + lemmas[adjective] if denied else lemmas[adjective]
        if noun != current:
            current, earlier = noun, []
        elif name in earlier:
            continue
        tally, prefix = counts[review], lemmas[noun] + SEPARATOR
        tally[prefix + name] = tally.get(prefix + name, 0) + 1
        for other in earlier:
            key = f"{prefix}{min(name, other)}{SEPARATOR}{max(name, other)}"
            tally[key] = tally.get(key, 0) + 1
        earlier = [*earlier[1 - _PAIRED :], name]
    return counts
