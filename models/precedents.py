"""What corrections have taught: patterns of words, each with the answer that an opinion gets if it shows one."""

from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from models.arrays import Floats, Ints, Keys, owners_of, tokens_of
from models.grammar.syntax import Kind, Mood
from models.keys import KeyTable, combine_all
from models.parsing.parse import Pos
from models.sentiment.reading import Reading

NOT_AN_OPINION = 3  # an answer beside the three polarities
_TELLING_SENTENCE = 6  # tokens. A shorter sentence, such as "Just great.", may mean something else in another review
_MOST_CUE_WORDS, _NEAREST_WORDS = 3, 12


class Scope(IntEnum):
    """What a pattern consists of, the narrowest first."""

    QUOTE = 0  # this target and cue, in this sentence
    TARGET_AND_WORD = 1
    TWO_WORDS = 2
    WORD = 3  # of the cue
    TARGET = 4


class Patterns(NamedTuple):
    """A row for each pattern that each opinion shows, in the order of `Scope`."""

    opinions: Ints  # places in `Reading.found`
    scopes: Ints
    keys: Keys


class Rulings(NamedTuple):
    opinions: Ints
    answers: Ints
    confidences: Floats


class Precedents(Struct, frozen=True):
    """Each table has an answer and a confidence for the key of a pattern. They hold no text."""

    polarities: KeyTable
    aspects: KeyTable  # places among the model's aspects, or `OVERALL_VERDICT`
    of_single_words: bool = False  # learned before format 5 without the reader, when a cue was a few separate words

    def rulings(self, reading: Reading) -> tuple[Rulings, Rulings]:
        patterns = patterns_of(reading)
        if self.of_single_words:
            patterns = Patterns._make(map(np.concatenate, zip(_single_word_quotes(reading), patterns, strict=True)))
        return _narrowest(self.polarities, patterns), _narrowest(self.aspects, patterns)


def _narrowest(table: KeyTable, patterns: Patterns) -> Rulings:
    rows = table.index.find(patterns.keys)
    opinions, firsts = np.unique(patterns.opinions[rows >= 0], return_index=True)
    answers, confidences = table.rows[rows[rows >= 0][firsts]].T
    return Rulings(opinions, answers.astype(np.int32), confidences)


def patterns_of(reading: Reading) -> Patterns:
    syntax, (targets, cues, negated_cues) = reading.syntax, reading.found
    everyone = np.arange(len(targets.firsts), dtype=np.int32)
    bounds, tokens = tokens_of(cues)
    owners = owners_of(bounds)
    things = np.where(targets.implicit, np.uint32(0), syntax.lemmas[targets.anchors])
    quotes = combine_all(combine_all(_contexts(reading), things), _totals(syntax.words[tokens], bounds))

    denials = negated_cues[owners] | (syntax.moods[tokens] == Mood.NEGATED)
    negated = np.bincount(owners, denials, len(everyone)) > 0
    pos, kinds = syntax.pos[tokens], syntax.kinds[tokens]
    degrees = (pos == Pos.ADV) & np.isin(syntax.pos[syntax.heads[tokens]], (Pos.ADJ, Pos.ADV))
    telling = (pos >= Pos.NOUN) & (pos <= Pos.ADV) & (kinds & Kind.STOP_WORDS == 0) & ~degrees
    # A cue of nothing but small words, such as "never again", counts only as a whole.
    bare = everyone[np.bincount(owners[telling], minlength=len(everyone)) == 0]
    speakers = np.concatenate([owners[telling], bare])
    words = np.concatenate([syntax.lemmas[tokens[telling]], _totals(syntax.lemmas[tokens], bounds)[bare]])
    words = combine_all(words, negated[speakers].astype(np.uint32))
    paired, named = np.flatnonzero(speakers[1:] == speakers[:-1]), everyone[~targets.implicit]

    by_scope = [
        (everyone, quotes),
        (speakers, combine_all(things[speakers], words)),
        (speakers[paired], combine_all(words[paired], words[paired + 1])),
        (speakers, words),
        (named, things[named]),
    ]
    opinions, keys = map(np.concatenate, zip(*by_scope, strict=True))
    scopes = np.repeat(np.arange(len(Scope), dtype=np.int32), [len(each) for each, _ in by_scope])
    return Patterns(opinions, scopes, combine_all(scopes.astype(np.uint32), keys))


def _single_word_quotes(reading: Reading) -> Patterns:
    """The quotes that each opinion may have been stored as. A key cannot be taken apart, so each likely one is tried.

    Such a quote shares a word with the opinion's cue, and its target is the opinion's unless one of the two has none.
    """
    syntax, (targets, cues, _) = reading.syntax, reading.found
    could_judge = ((syntax.pos >= Pos.NOUN) & (syntax.pos <= Pos.ADV)) | (syntax.kinds & Kind.LUKEWARM != 0)
    words, lemmas, bounds = syntax.words.tolist(), syntax.lemmas.tolist(), reading.sentence_bounds
    rows = []
    for opinion, sentence in enumerate(reading.sentence_of(targets.anchors)):
        (first, stop), tokens = cues[opinion], np.arange(bounds[sentence], bounds[sentence + 1])
        tokens = tokens[could_judge[tokens]]
        distances = np.maximum(first - tokens, tokens + 1 - stop).clip(min=0)
        near = tokens[np.argsort(distances, kind="stable")[:_NEAREST_WORDS]].tolist()  # the cue's own come first
        named = range(targets.firsts[opinion], targets.stops[opinion])
        nouns = [token for token in near if syntax.nameable[token]] if targets.implicit[opinion] else named
        totals = [
            (words[near[at]] + sum(words[token] for token in others)) % 2**32
            for at in range(min(np.sum(distances == 0), len(near)))
            for count in range(_MOST_CUE_WORDS)
            for others in combinations(near[at + 1 :], count)
        ]
        rows += [(opinion, target, total) for target in [*(lemmas[noun] for noun in nouns), 0] for total in totals]
    opinions, things, said = np.array(rows, np.uint32).reshape(-1, 3).T.copy()
    scopes = np.full(len(rows), Scope.QUOTE, np.uint32)
    keys = combine_all(scopes, combine_all(combine_all(_contexts(reading)[opinions], things), said))
    return Patterns(opinions.astype(np.int32), scopes.astype(np.int32), keys)


def _contexts(reading: Reading) -> Keys:
    """For each opinion, a key of the words of its sentence, or of its review if the sentence is short."""
    targets, words, bounds = reading.found.targets, reading.syntax.words, reading.sentence_bounds
    sentences = reading.sentence_of(targets.anchors)
    of_reviews = _totals(words, reading.parse.review_bounds)[reading.review_of(targets)]
    return np.where(np.diff(bounds)[sentences] >= _TELLING_SENTENCE, _totals(words, bounds)[sentences], of_reviews)


def _totals(keys: Keys, bounds: Ints) -> Keys:
    """One key for each run. The sums wrap around, so a run's does not depend on what precedes it."""
    return np.diff(np.append(np.uint32(0), np.cumsum(keys, dtype=np.uint32))[bounds])
