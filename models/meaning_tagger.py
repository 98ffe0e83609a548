"""Tags quotes with aspects by what they mean: each aspect is a few points in the encoder's space."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats, Ints, Sparse, owners_of, product, softmax, weighted_sums
from models.compilation import compiled
from models.declared_words import DeclaredWords
from models.encoder import ZONES, Meanings, Quotes, load_encoder, zone_bags
from models.keys import KeyTable, combine_all
from models.sentiment.reading import Reading
from models.topics import sentence_bags, topic_posteriors

OTHER, OVERALL_VERDICT = -2, -1  # the scores' last columns: about no known aspect, and about the whole
SHARPNESS = 20  # turns similarities into probabilities
# A quote that is less similar than this to every aspect is about none. Many sentences are mere story.
OPINION_FLOOR, SENTENCE_FLOOR = 0.42, 0.65
DECLARED_WORD = 40  # more than all other evidence together
_TOPIC_WEIGHT = 0.4


class ScoredQuotes(NamedTuple):
    """What the tagger goes by, with a row for each quote."""

    quotes: Quotes
    meanings: Meanings
    scores: Floats  # log odds of each aspect, of none, and of a verdict on the whole
    uses_declared: Flags  # in the same columns: it uses one of the aspect's declared words

    def take(self, chosen: Flags) -> "ScoredQuotes":
        return ScoredQuotes(
            self.quotes.take(chosen), self.meanings.take(chosen), self.scores[chosen], self.uses_declared[chosen]
        )


class LabelWeights(Struct, frozen=True):
    """What labelled categories add to the scores."""

    by_meaning: np.ndarray  # dimension, column
    by_word: KeyTable
    bias: np.ndarray
    trust: float  # in the untaught scores
    declared_word: np.ndarray  # by column


class MeaningTagger(Struct, frozen=True, dict=True):
    prototypes: np.ndarray  # the aspects' points, in the order of their aspects
    aspect_of_prototype: np.ndarray
    handicaps: np.ndarray  # by aspect: taken from its similarity, the more the rarer it is
    thresholds: np.ndarray  # by aspect: the probability from which a sentence is tagged
    own_names: np.ndarray  # keys of the lemmas that name the thing under review
    topic_words: KeyTable  # LDA's P(lemma | topic), each row scaled to sum to one
    topic_lifts: np.ndarray  # topic, aspect: P(aspect | topic) / P(aspect)
    words: DeclaredWords
    takes_verdicts: int | None = None  # a declared aspect that stands for verdicts on the whole
    taught: LabelWeights | None = None

    def score(
        self, reading: Reading, quotes: Quotes, lang: str, floors: float | Floats = OPINION_FLOOR
    ) -> ScoredQuotes:
        meanings = load_encoder(lang).encode(reading.syntax, reading.parse.review_bounds, quotes, self.own_names)
        return self.score_encoded(reading, quotes, meanings, floors)

    def score_opinions_and_sentences(self, reading: Reading, lang: str) -> tuple[ScoredQuotes, ScoredQuotes]:
        """In one pass, so that words are looked up and topics inferred once."""
        opinions, bounds = Quotes.of_opinions(reading.found), reading.sentence_bounds
        quotes = Quotes._make(map(np.vstack, zip(opinions, Quotes.whole(bounds[:-1], bounds[1:]), strict=True)))
        is_opinion = np.arange(len(quotes.cues)) < len(opinions.cues)
        scored = self.score(
            reading, quotes, lang, np.where(is_opinion, OPINION_FLOOR, SENTENCE_FLOOR).astype(np.float32)
        )
        return scored.take(is_opinion), scored.take(~is_opinion)

    def score_encoded(
        self, reading: Reading, quotes: Quotes, meanings: Meanings, floors: float | Floats = OPINION_FLOOR
    ) -> ScoredQuotes:
        """Like `score`, for quotes that are already encoded."""
        syntax, scores = reading.syntax, np.pad(self.similarities(meanings.vectors), [(0, 0), (0, 2)])
        scores[:, OTHER] = floors
        scores *= SHARPNESS
        if len(self.topic_lifts):
            topics, _ = topic_posteriors(self.topic_words, sentence_bags(syntax, reading.parse.sentence_bounds))
            lifts = _TOPIC_WEIGHT * np.log(product(topics, self.topic_lifts))
            scores[:, :OTHER] += lifts[syntax.sentences[quotes.cues[:, 0]]]
        scores[:, OVERALL_VERDICT] = -np.inf
        shares = softmax(scores) * (1 - meanings.overall[:, None])
        shares[:, OVERALL_VERDICT if self.takes_verdicts is None else self.takes_verdicts] += meanings.overall
        uses_declared = np.pad(self.words.used_in(syntax, quotes), [(0, 0), (0, 2)])
        return ScoredQuotes(quotes, meanings, np.log(shares + np.float32(1e-9)), uses_declared)

    def similarities(self, vectors: Floats) -> Floats:
        """Quote, aspect: to its nearest prototype."""
        nearest = np.full((len(self.thresholds), len(vectors)), -2, np.float32)
        _keep_nearest(product(self._points, vectors.T), self.aspect_of_prototype.astype(np.int32), nearest)
        return np.ascontiguousarray(nearest.T - self.handicaps)

    def log_odds(self, reading: Reading, scored: ScoredQuotes) -> Floats:
        """The scores, with what declared words and labels add."""
        if not (taught := self.taught):
            return np.asarray(scored.scores + np.float32(DECLARED_WORD) * scored.uses_declared, np.float32)
        bounds, keys, weights = word_features(reading, scored.quotes)
        scores: Floats = weighted_sums(taught.by_word.rows, bounds, taught.by_word.index.find(keys), weights)
        scores += product(scored.meanings.vectors, taught.by_meaning) + taught.bias
        scores += taught.trust * scored.scores + taught.declared_word * scored.uses_declared
        return scores

    @cached_property
    def _points(self) -> Floats:
        return np.ascontiguousarray(self.prototypes, np.float32)


@compiled
def _keep_nearest(similarities: Floats, aspect_of_prototype: Ints, nearest: Floats) -> None:
    for prototype in range(len(similarities)):
        own = nearest[aspect_of_prototype[prototype]]
        for quote in range(len(own)):
            own[quote] = max(own[quote], similarities[prototype, quote])


def word_features(reading: Reading, quotes: Quotes) -> Sparse:
    """Each lemma of a quote's sentence, keyed by its zone."""
    bounds, lemmas, weights = zone_bags(reading.syntax, reading.syntax.lemmas.view(np.int32), quotes)
    zones = (owners_of(bounds) % len(ZONES)).astype(np.uint32)
    return Sparse(np.ascontiguousarray(bounds[:: len(ZONES)]), combine_all(lemmas.view(np.uint32), zones), weights)
