"""Learns precedents from corrections: each one's own quote, and the patterns that several of them share.

Nothing else in a model learns from corrections, so they change no opinion that shows none of their patterns.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from models.arrays import Floats, Ints
from models.judgement import judge_found
from models.keys import KeyTable
from models.precedents import NOT_AN_OPINION, Patterns, Precedents, Scope, patterns_of
from models.sentiment.polarity import POLARITIES, SIDES
from models.sentiment.reading import Reading
from models.snapshot import Snapshot
from models.tags import tag_opinions
from trainer.corpus import Corpus
from trainer.labels import aspect_finder, covered_opinions

_LEAST_QUOTES, _WIDENING = 3, 5 / 3
_AGREEMENT = 0.75
_QUOTE_CONFIDENCE = 0.99
# Mistakes gather on hard words, so chance is taken to favour any one pattern this many times.
_CLUMPING, _SIGNIFICANCE = 3, 0.001
# What one label outweighs: of the corpus's opinions, the share that it moves to another aspect, or against their stars.
_SHARE_MOVED, _SHARE_CONTRADICTED = 0.003, 0.002
_BENEFIT_OF_DOUBT = 0.25  # to the model, as if every review leaned its way by this much
_REVIEWS_TO_WEIGH = 5_000
_ANSWERS: dict[str | None, int] = {**{name: place for place, name in enumerate(POLARITIES)}, "none": NOT_AN_OPINION}
_SIDES = np.append(SIDES, 0)


class _Vote(NamedTuple):
    quote: int  # its key, so that copies of one sentence count once
    answer: int
    corrects: bool  # the model gives another


_Votes = dict[tuple[int, int], set[_Vote]]  # by a pattern's scope and key


class _Answers(NamedTuple):
    """What a model without precedents says of each opinion that may be in some reviews."""

    reading: Reading
    patterns: Patterns
    polarities: Ints
    aspects: Ints
    sureness: Floats  # of the aspects

    @classmethod
    def of(cls, snapshot: Snapshot, reviews: Corpus) -> "_Answers":
        reading = reviews.read(snapshot.sentiment)
        polarities, _, kept = judge_found(reading, snapshot.polarity)
        scored = reviews.score_opinions(reading, snapshot.by_meaning) if snapshot.by_meaning else None
        tags = tag_opinions(reading, snapshot, polarities, kept, scored)
        polarities = np.where(kept, polarities, NOT_AN_OPINION)
        return cls(reading, patterns_of(reading), polarities, tags.aspects, tags.scores.max(axis=1, initial=0))


class _Usage:
    """How the corpus uses each pattern, and so how many labels it takes to change the pattern's answer."""

    def __init__(self, answers: _Answers, review_tones: Floats) -> None:
        self._answers, self._size = answers, max(len(answers.polarities), 1)
        self._sides = sides = _SIDES[answers.polarities]
        reviews = answers.reading.review_of(answers.reading.found.targets)
        others = (np.bincount(reviews, sides)[reviews] - sides) / np.maximum(np.bincount(reviews)[reviews] - 1, 1)
        # How much happier than usual each opinion's review is: by its stars, or else by its other opinions.
        tones = np.where(np.isnan(review_tones[reviews]), others, review_tones[reviews])
        self._tones = tones - tones.sum() / self._size

    def labels_to_judge(self, key: int, polarity: int) -> float:
        """A few sarcastic "great"s must not outweigh all those in happy reviews."""
        opinions = self._showing(key)
        turns = self._sides[opinions] - _SIDES[polarity]
        contradicted = turns @ self._tones[opinions] + _BENEFIT_OF_DOUBT * np.abs(turns).sum()
        return float(contradicted / self._size / _SHARE_CONTRADICTED)

    def labels_to_move(self, key: int, aspect: int) -> float:
        opinions = self._showing(key)
        moved = self._answers.sureness[opinions] ** 2 @ (self._answers.aspects[opinions] != aspect)
        return float(moved / self._size / _SHARE_MOVED)

    def is_coincidence(self, key: int, showing: int, among: int) -> bool:
        """Of a hundred unrelated corrections, a few will share any common word."""
        share = min(_CLUMPING * len(self._showing(key)) / self._size, 0.5)
        return bool(binom.sf(showing - 1, among, share) > _SIGNIFICANCE)

    def _showing(self, key: int) -> Ints:
        opinions = np.unique(self._answers.patterns.opinions[self._answers.patterns.keys == key])
        reported: Ints = opinions[self._answers.polarities[opinions] != NOT_AN_OPINION]
        return reported


def learn_precedents(snapshot: Snapshot, corpus: Corpus, review_tones: Floats, labels: Corpus) -> Precedents | None:
    if not labels:
        return None
    own, usage = (
        _Answers.of(snapshot, labels),
        _Usage(_Answers.of(snapshot, corpus.sample(_REVIEWS_TO_WEIGH)), review_tones),
    )
    labelled = [(each, label) for opinions, label in covered_opinions(own.reading, labels) for each in opinions]
    place_of = aspect_finder(snapshot.info.aspects)
    polarities = [(opinion, _ANSWERS[label.polarity]) for opinion, label in labelled if label.polarity in _ANSWERS]
    places = [(opinion, place_of(label.category)) for opinion, label in labelled if label.category]
    aspects = [(opinion, place) for opinion, place in places if place is not None]
    return Precedents(
        _table(_votes(own.patterns, polarities, own.polarities), usage, of_polarity=True),
        _table(_votes(own.patterns, aspects, own.aspects), usage, of_polarity=False),
    )


def _votes(patterns: Patterns, labels: list[tuple[int, int]], given: Ints) -> _Votes:
    """`labels` pairs opinions with their right answers, and `given` has the model's."""
    shown = defaultdict(list)
    for opinion, scope, key in zip(*(column.tolist() for column in patterns), strict=True):
        shown[opinion].append((scope, key))
    votes: _Votes = defaultdict(set)
    for opinion, answer in labels:
        (_, quote), *_ = shown[opinion]
        for pattern in shown[opinion]:
            votes[pattern].add(_Vote(quote, answer, bool(given[opinion] != answer)))
    return votes


def _table(votes: _Votes, usage: _Usage, *, of_polarity: bool) -> KeyTable:
    corrections = Counter(vote.answer for vote in set().union(*votes.values()) if vote.corrects)
    labels_to_change = usage.labels_to_judge if of_polarity else usage.labels_to_move
    rows: dict[int, tuple[int, float]] = {}
    narrowest: dict[frozenset[_Vote], int] = {}
    for (scope, key), cast in sorted(votes.items()):
        ((answer, agreeing),) = Counter(vote.answer for vote in cast).most_common(1)
        if agreeing < _AGREEMENT * len(cast):
            continue
        if scope == Scope.QUOTE:  # also where the model is right, since a wider precedent might overrule it
            rows[key] = answer, _QUOTE_CONFIDENCE
            continue
        judges, mistakes = of_polarity and answer != NOT_AN_OPINION, sum(vote.corrects for vote in cast)
        if agreeing < _LEAST_QUOTES or (judges and scope == Scope.TARGET) or 2 * mistakes < len(cast):
            continue
        needed = max(_LEAST_QUOTES, labels_to_change(key, answer))
        if narrowest.setdefault(frozenset(cast), scope) != scope:
            # Labels that all say "cheap fabric" say less of the polarity of "cheap", or the aspect of "fabric".
            if not judges and (of_polarity or scope != Scope.TARGET):
                continue
            needed *= _WIDENING
        if agreeing < needed:
            continue
        if not usage.is_coincidence(key, agreeing, corrections[answer] + len(cast) - mistakes):
            rows[key] = answer, (agreeing + 1) / (len(cast) + 2)
    return KeyTable.of(list(rows), np.reshape(list(rows.values()), (-1, 2)))
