"""A parse with a sentiment score on every token: what both serving and training look at mentions through."""

from functools import cached_property

import numpy as np

from models.arrays import Floats, Ints, weighted_sums
from models.evidence import find_neighbours, total_evidence
from models.features import mention_features
from models.keys import combine_all
from models.mentions import Found, Mentions, find_mentions, mark_cues
from models.parsing.parse import Parse
from models.polarity import Observations
from models.snapshot import Sentiment
from models.syntax import Kind, Mood, Syntax
from models.valence import CARRY_OVER, Voice, valence_features


class Reading:
    def __init__(self, parse: Parse, syntax: Syntax, described: Ints, sentiment: Sentiment) -> None:
        self.parse, self.syntax, self.described = parse, syntax, described
        self.scores = _score_tokens(syntax, described, sentiment)
        self.cues = mark_cues(syntax, described, self.scores)

    @cached_property
    def found(self) -> Found:
        return find_mentions(self.syntax, self.described, self.cues)

    def review_of(self, mentions: Mentions) -> Ints:
        return self.parse.review_of_sentence[self.parse.sentence_of[mentions.firsts]]

    def observe(self, mentions: Mentions, groups: int) -> Observations:
        neighbours = find_neighbours(self.syntax, self.described, self.cues, mentions)
        return Observations(
            total_evidence(self.parse, self.scores, mentions, neighbours),
            mentions.anchors < 0,
            mention_features(self.syntax, mentions, neighbours, groups),
        )


def _score_tokens(syntax: Syntax, described: Ints, sentiment: Sentiment) -> Floats:
    scores = np.empty((len(described), len(Voice)), np.float32)
    bounds, keys, weights = valence_features(syntax, described)
    valence = sentiment.valence
    scores[:, [Voice.TAUGHT, Voice.STARS]] = weighted_sums(valence.rows, bounds, valence.index.find(keys), weights)
    scores[:, Voice.LEXICON] = sentiment.lexicon.token_scores(syntax, described)
    meanings = sentiment.words.look_up(combine_all(syntax.lemmas, syntax.pos.view(np.uint32)))[:, 0]
    scores[:, Voice.WORD] = meanings * np.take(CARRY_OVER, syntax.moods)
    scores[:, Voice.LUKEWARM] = (syntax.kinds & Kind.LUKEWARM != 0) & (syntax.moods == Mood.PLAIN)
    return scores
