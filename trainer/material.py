"""What a training is given of each language."""

from typing import NamedTuple, Self

from trainer.corpus import Corpus
from trainer.counts import CoModifications


class Material(NamedTuple):
    reviews: Corpus
    counts: CoModifications
    labels: Corpus | None = None

    @classmethod
    def of(cls, reviews: Corpus, labels: Corpus | None = None) -> Self:
        """With the counts of these reviews alone."""
        return cls(reviews, CoModifications(reviews.counts()), labels)

    @property
    def lang(self) -> str:
        return self.reviews.lang
