"""The opinions of a corpus, as a model reads them before it gives them themes."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, softmax, unit
from models.catalog import Side
from models.encoder import Quotes
from models.judgement import judge_found
from models.sentiment.polarity import POLARITIES
from models.snapshot import Snapshot
from models.subjects import best_columns
from models.tagging import OVERALL_VERDICT, Heard, MeaningTagger
from trainer.corpus import Corpus

_INCUMBENCY = 1.5


class Said(NamedTuple):
    snapshot: Snapshot
    tagger: MeaningTagger
    corpus: Corpus
    heard: Heard
    reviews: Ints
    sides: Ints  # polarities; -1 for an opinion that is not reported, or is a verdict on the whole
    shares: Floats  # of the aspects and of none

    @classmethod
    def of(cls, snapshot: Snapshot, corpus: Corpus) -> "Said":
        tagger, reading = snapshot.by_meaning, corpus.read(snapshot.sentiment)
        assert tagger
        polarities, _, kept = judge_found(reading, snapshot.polarity)
        heard = tagger.hear(reading, Quotes.of_opinions(reading.found), snapshot.lang)
        odds = tagger.decide(reading, heard)
        specific = kept & (best_columns(odds) != OVERALL_VERDICT) & (heard.meanings.overall < 0.5)
        reviews, shares = reading.review_of(reading.found.mentions), softmax(odds)[:, :OVERALL_VERDICT]
        return cls(snapshot, tagger, corpus, heard, reviews, np.where(specific, polarities, -1), shares)

    @property
    def vectors(self) -> Floats:
        return self.heard.meanings.vectors

    @property
    def aspects(self) -> list[str]:
        return [aspect.id for aspect in self.snapshot.info.aspects[: len(self.tagger.thresholds)]]

    def on(self, side: Side) -> Ints:
        return np.flatnonzero(self.sides == POLARITIES.index(side)).astype(np.int32)

    def aspect_of(self, opinions: Ints, present: str | None = None) -> str | None:
        """That of most of them. The present one stays unless it is clearly beaten."""
        ids = [*self.aspects, None]
        favour = [_INCUMBENCY if id_ and id_ == present else 1 for id_ in ids]
        return ids[int(np.argmax(self.shares[opinions].sum(axis=0) * favour))]

    def aspect_near(self, point: Floats) -> str:
        return self.snapshot.info.aspects[self.tagger.similarities(unit(point[None])).argmax()].id
