"""A parse with a sentiment score on every token: what both serving and training look at mentions through."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from models.arrays import Floats, Ints, weighted_sums
from models.grammar.syntax import Kind, Mood, Syntax
from models.keys import Table, combine_all
from models.languages import Role
from models.parsing.parse import Parse, Pos
from models.sentiment.evidence import find_neighbours, total_evidence
from models.sentiment.features import mention_features
from models.sentiment.lexicon import Lexicon
from models.sentiment.mentions import Found, Mentions, find_mentions, mark_cues
from models.sentiment.polarity import Observations
from models.sentiment.valence import CARRY_OVER, Voice, valence_features

_UNMISTAKABLE = 0.7


class Sentiment(Struct, frozen=True):
    """What words say, before any of it is weighed for a particular target."""

    valence: Table  # a column each for the voices TAUGHT and STARS
    words: Table  # by lemma and part of speech: the voice WORD
    lexicon: Lexicon


class Reading:
    def __init__(self, parse: Parse, syntax: Syntax, sentiment: Sentiment) -> None:
        self.parse, self.syntax = parse, syntax
        self.scores = _score_tokens(syntax, sentiment)
        self.cues = mark_cues(syntax, self.scores)

    @cached_property
    def found(self) -> Found:
        return find_mentions(self.syntax, self.cues)

    def review_of(self, mentions: Mentions) -> Ints:
        return self.parse.review_of_sentence[self.parse.sentence_of[mentions.firsts]]

    def observe(self, mentions: Mentions, groups: int) -> Observations:
        neighbours = find_neighbours(self.syntax, self.cues, mentions)
        return Observations(
            total_evidence(self.parse, self.scores, mentions, neighbours),
            mentions.anchors < 0,
            mention_features(self.syntax, mentions, neighbours, groups),
        )


def _score_tokens(syntax: Syntax, sentiment: Sentiment) -> Floats:
    scores = np.empty((len(syntax.pos), len(Voice)), np.float32)
    bounds, keys, weights = valence_features(syntax)
    valence = sentiment.valence
    scores[:, [Voice.TAUGHT, Voice.STARS]] = weighted_sums(valence.rows, bounds, valence.index.find(keys), weights)
    scores[:, Voice.LEXICON] = sentiment.lexicon.token_scores(syntax)
    scores[:, Voice.WORD] = _meanings(syntax, sentiment.words) * np.take(CARRY_OVER, syntax.moods)
    scores[:, Voice.LUKEWARM] = (syntax.kinds & Kind.LUKEWARM != 0) & (syntax.moods == Mood.PLAIN)
    return scores


def _meanings(syntax: Syntax, words: Table) -> Floats:
    meanings: Floats = words.look_up(combine_all(syntax.lemmas, syntax.pos.view(np.uint32)))[:, 0]
    # With little to go on, as in "Delicious.", the tagger takes an adjective for a noun.
    bare = syntax.nameable & (meanings == 0) & (syntax.words == syntax.lemmas) & (syntax.roles != Role.COMPOUND)
    bare[syntax.heads[(syntax.roles == Role.COMPOUND) | (syntax.roles == Role.DETERMINER)]] = False
    as_adjective = words.look_up(combine_all(syntax.lemmas[bare], np.full(bare.sum(), Pos.ADJ, np.uint32)))[:, 0]
    meanings[bare] = np.where(np.abs(as_adjective) >= _UNMISTAKABLE, as_adjective, 0)
    return meanings
