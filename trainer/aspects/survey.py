"""One language's opinions, as the discovery of aspects needs them."""

from typing import NamedTuple, Self

import numpy as np

from models.arrays import Keys
from models.encoder import Meanings
from models.sentiment.reading import Reading, Sentiment
from trainer.aspects.own_names import own_names
from trainer.aspects.proposals import Lda
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.options import TrainOptions


class Survey(NamedTuple):
    corpus: Corpus
    reading: Reading
    lda: Lda | None
    own_names: Keys = np.zeros(0, np.uint32)

    @classmethod
    def of(cls, corpus: Corpus, sentiment: Sentiment, options: TrainOptions, *, is_large: bool, is_alone: bool) -> Self:
        """Beside other languages, one with too few reviews or words goes without topics."""
        try:
            lda = Lda.of(corpus, options) if corpus and (is_large or is_alone) else None
        except CorpusTooSmallError:
            if is_alone:
                raise
            lda = None
        reading = corpus.read(sentiment)
        return cls(corpus, reading, lda, own_names(reading, corpus.lang))

    @property
    def meanings(self) -> Meanings:
        return self.corpus.meanings(self.reading, self.own_names)
