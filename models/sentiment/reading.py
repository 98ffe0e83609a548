"""A parse with its opinions found and a score on every token: what both serving and training judge mentions by."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from models.arrays import Ints, owners_of, weighted_sums
from models.grammar.syntax import Syntax
from models.keys import Table
from models.parsing.parse import Parse
from models.reader.reader import Findings
from models.sentiment.evidence import find_neighbours, total_evidence
from models.sentiment.features import mention_features
from models.sentiment.lexicon import Lexicon
from models.sentiment.mentions import Mentions
from models.sentiment.polarity import Observations
from models.sentiment.rule_finder import find_mentions, mark_cues, score_words
from models.sentiment.valence import Voice, valence_features
from models.sentiment.verdicts import found_by_reader, members, score_cues, with_verdicts


class Sentiment(Struct, frozen=True):
    """What words say, before any of it is weighed for a particular target."""

    valence: Table  # a column each for the voices TAUGHT and STARS
    words: Table  # by lemma and part of speech: the voice WORD
    lexicon: Lexicon
    reader: bool = False  # the language's reader finds the opinions, and takes the place of `words` and of TAUGHT


class Reading:
    def __init__(self, parse: Parse, syntax: Syntax, sentiment: Sentiment, findings: Findings | None) -> None:
        self.parse, self.syntax, self.findings = parse, syntax, findings
        self.scores = scores = np.empty((len(syntax.pos), len(Voice)), np.float32)
        (bounds, keys, weights), valence = valence_features(syntax), sentiment.valence
        scores[:, [Voice.TAUGHT, Voice.STARS]] = weighted_sums(valence.rows, bounds, valence.index.find(keys), weights)
        scores[:, Voice.LEXICON] = sentiment.lexicon.token_scores(syntax)
        if findings is None:
            score_words(scores, syntax, sentiment.words)
            self.cues = mark_cues(syntax, scores)
            self.found = find_mentions(syntax, self.cues)
        else:
            score_cues(scores, findings)
            self.found = found_by_reader(findings, syntax)
            # A cue speaks of the target that the reader gave it, whatever the grammar says.
            (bounds, tokens), mentions = members(self.found.cues), self.found.mentions
            self.cues, self.syntax = np.zeros(len(scores), bool), syntax._replace(described=syntax.described.copy())
            self.cues[tokens] = True
            self.syntax.described[tokens] = np.where(mentions.implicit, -1, mentions.anchors)[owners_of(bounds)]

    @cached_property
    def sentence_bounds(self) -> Ints:
        """The parser's sentences, joined where an opinion runs across them, as from "Cons:" to its list."""
        mentions, cue_bounds, cues, _ = self.found
        owners, bounds = owners_of(cue_bounds), self.parse.sentence_bounds
        lows, highs = np.minimum(mentions.firsts[owners], cues[:, 0]), np.maximum(mentions.stops[owners], cues[:, 1])
        crossed = np.searchsorted(np.sort(lows), bounds) > np.searchsorted(np.sort(highs), bounds, "right")
        return bounds[~crossed] if self.findings else bounds

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.sentence_bounds, tokens, "right").astype(np.int32) - 1

    def review_of(self, mentions: Mentions) -> Ints:
        return self.parse.review_of_sentence[self.parse.sentence_of[mentions.firsts]]

    def named(self, mentions: Mentions) -> Mentions:
        """Spans that were given and not found, ready to be observed."""
        return with_verdicts(self.findings, mentions) if self.findings else mentions

    def observe(self, mentions: Mentions, groups: int) -> Observations:
        neighbours = find_neighbours(self.syntax, self.cues, mentions)
        return Observations(
            total_evidence(self.parse, self.scores, mentions, neighbours),
            mentions.anchors < 0,
            mentions.verdicts,
            mention_features(self.syntax, mentions, neighbours, groups),
        )
