"""A parse with its opinions found and a score on every token: what both serving and training judge targets by."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from models.arrays import Ints, owners_of, tokens_of, weighted_sums
from models.grammar.modifications import adjectives_of
from models.grammar.syntax import Syntax
from models.keys import KeyTable
from models.parsing.parse import Parse
from models.reader.reader import Findings
from models.sentiment.evidence import find_neighbours, total_evidence
from models.sentiment.features import PAPER_FEATURES, target_features
from models.sentiment.lexicon import Lexicon
from models.sentiment.polarity import Observations
from models.sentiment.targets import Targets
from models.sentiment.valence import TokenScore, valence_features
from models.sentiment.verdicts import found_by_reader, score_cues, with_verdicts


class Sentiment(Struct, frozen=True):
    """What words say, before any of it is weighed for a particular target."""

    valence: KeyTable  # its last column is what stars say of each feature. Older snapshots have another, unused
    lexicon: Lexicon


class Reading:
    def __init__(self, parse: Parse, syntax: Syntax, sentiment: Sentiment, findings: Findings) -> None:
        self.parse, self._findings, self._grammar = parse, findings, syntax
        self.scores = scores = np.empty((len(syntax.pos), len(TokenScore)), np.float32)
        (bounds, keys, weights), valence = valence_features(syntax), sentiment.valence
        scores[:, TokenScore.STARS] = weighted_sums(valence.rows, bounds, valence.index.find(keys), weights)[:, -1]
        scores[:, TokenScore.LEXICON] = sentiment.lexicon.token_scores(syntax)
        score_cues(scores, findings)
        self.found = found_by_reader(findings, syntax)
        # A cue speaks of the target that the reader gave it, whatever the grammar says.
        (bounds, tokens), targets = tokens_of(self.found.cues), self.found.targets
        self.cues, self.syntax = np.zeros(len(scores), bool), syntax._replace(described=syntax.described.copy())
        self.cues[tokens] = True
        self.syntax.described[tokens] = np.where(targets.implicit, -1, targets.anchors)[owners_of(bounds)]

    @cached_property
    def sentence_bounds(self) -> Ints:
        """The parser's sentences, joined where an opinion runs across them, as from "Cons:" to its list."""
        (targets, cues, _), bounds = self.found, self.parse.sentence_bounds
        lows, highs = np.minimum(targets.firsts, cues[:, 0]), np.maximum(targets.stops, cues[:, 1])
        crossed = np.searchsorted(np.sort(lows), bounds) > np.searchsorted(np.sort(highs), bounds, "right")
        return bounds[~crossed]

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.sentence_bounds, tokens, "right").astype(np.int32) - 1

    def review_of(self, targets: Targets) -> Ints:
        return self.parse.review_of_sentence[self.parse.sentence_of[targets.firsts]]

    def named(self, targets: Targets) -> Targets:
        """Spans that were given and not found, ready to be observed."""
        return with_verdicts(self._findings, targets)

    def observe(self, targets: Targets, groups: int) -> Observations:
        # In the papers, what is said of a target is the adjectives that the grammar ties to it.
        is_ours = groups & ~PAPER_FEATURES
        syntax, cues = (self.syntax, self.cues) if is_ours else (self._grammar, adjectives_of(self._grammar))
        neighbours = find_neighbours(syntax, cues, targets)
        return Observations(
            total_evidence(self.parse, self.scores, targets, neighbours),
            targets.anchors < 0,
            targets.verdicts,
            target_features(syntax, targets, neighbours, groups),
        )
