"""Tags aspects by words and topics, for the paper's method and for snapshots before format 4."""

from functools import cached_property

import numpy as np
from msgspec import Struct, field

from models.arrays import Floats, Ints, Sparse, product, softmax, weighted_sums
from models.compilation import compiled
from models.keys import KeyTable
from models.topics import topic_posteriors


class WordTagger(Struct, frozen=True, dict=True):
    """Scores clusters of sentences, each of which belongs to one aspect or to none."""

    vocabulary: list[str]  # the lemmas of `word_weights`
    topic_words: KeyTable  # P(lemma | topic), each row scaled to sum to one
    word_weights: KeyTable  # lemma, cluster
    topic_weights: np.ndarray  # topic, cluster
    bias: np.ndarray
    aspect_of_cluster: np.ndarray = field(name="aspect_of_theme")  # as snapshots store it
    thresholds: np.ndarray  # by aspect: the probability from which a sentence is tagged
    target_share: float  # how much of a sentence's aspects comes from those of its opinions' targets

    def probabilities(self, bags: Sparse) -> Floats:
        """For each bag, the probability of each aspect. What is missing from a row's sum belongs to none."""
        topics, known = topic_posteriors(self.topic_words, bags)
        words = self.word_weights.index.find(bags.keys)
        scores = weighted_sums(
            self.word_weights.rows, bags.bounds, words, _unit_weights(bags.bounds, words, bags.weights)
        )
        clusters = softmax(scores + product(np.log(topics), self.topic_weights) + self.bias)
        known |= scores.any(axis=1)
        return product(clusters * known[:, None], self._membership)

    @cached_property
    def _membership(self) -> Floats:
        return np.asarray(np.equal.outer(self.aspect_of_cluster, np.arange(len(self.thresholds))), np.float32)


@compiled
def _unit_weights(bounds: Ints, positions: Ints, weights: Floats) -> Floats:
    """Scale each bag's known words to length one."""
    scaled = np.empty(len(weights), np.float32)
    for bag in range(len(bounds) - 1):
        squares = np.float32(1e-9)
        for i in range(bounds[bag], bounds[bag + 1]):
            scaled[i] = weights[i] if positions[i] >= 0 else 0
            squares += scaled[i] * scaled[i]
        for i in range(bounds[bag], bounds[bag + 1]):
            scaled[i] /= np.sqrt(squares)
    return scaled
