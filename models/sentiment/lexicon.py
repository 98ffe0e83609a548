"""The polarity of adjectives, aspect by aspect."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from models.arrays import Floats
from models.grammar.modifications import NEGATED_PREFIX, adjectives_of
from models.grammar.syntax import Mood, Syntax
from models.keys import KeyIndex, KeyTable, combine_all, key_of, keys_of

POOLED = "*"  # the graph of all nouns, which answers where an aspect's own graph does not


class Lexicon(Struct, frozen=True, dict=True):
    adjectives: dict[str, dict[str, float]] = {}  # by aspect id: from 0, the worst, to 1
    aspect_of_noun: dict[str, str] = {}

    def token_scores(self, syntax: Syntax) -> Floats:
        """From -1 to 1 for each adjective, by the aspect of its noun. Zero for every other token."""
        tokens = np.flatnonzero(adjectives_of(syntax))
        lemmas, nouns, negated = syntax.lemmas[tokens], syntax.described[tokens], syntax.moods[tokens] == Mood.NEGATED
        graphs = np.where(nouns < 0, -1, self._nouns.find(syntax.lemmas[nouns]))
        own, pooled = (
            self._scores.index.find(combine_all(self._graph_keys[graph], lemmas))
            for graph in (graphs, np.full_like(graphs, -1))
        )
        scores = np.zeros(len(syntax.pos), np.float32)
        scores[tokens] = self._scores.rows[np.where(own < 0, pooled, own), negated.astype(int)]
        return scores

    @cached_property
    def _nouns(self) -> KeyIndex:
        return KeyIndex(keys_of(self.aspect_of_noun))

    @cached_property
    def _graph_keys(self) -> np.ndarray:
        return keys_of([*self.aspect_of_noun.values(), POOLED])

    @cached_property
    def _scores(self) -> KeyTable:
        """A column for the adjective and one for its negation. Either, if unseen, is the other's opposite."""
        graphs, lemmas, rows = [], [], []
        for graph, scores in self.adjectives.items():
            for lemma in dict.fromkeys(name.removeprefix(NEGATED_PREFIX) for name in scores):
                denial = NEGATED_PREFIX + lemma
                plain = scores[lemma] if lemma in scores else 1 - scores[denial]
                graphs.append(key_of(graph))
                lemmas.append(lemma)
                rows.append((plain, scores.get(denial, 1 - plain)))
        keys = combine_all(np.array(graphs, np.uint32), keys_of(lemmas))
        return KeyTable.of(keys, 2 * np.reshape(rows, (-1, 2)) - 1)
