"""One language's opinions, as the discovery of aspects needs them."""

from typing import NamedTuple, Self

import numpy as np

from models.arrays import Keys
from models.encoder import Meanings
from models.sentiment.reading import Reading, Sentiment
from trainer.aspects.own_names import own_names
from trainer.aspects.topics import Documents, Topics, documents_of, fit_topics
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.options import TrainOptions

_MOST_SENTENCES = 50_000


class Lda(NamedTuple):
    documents: Documents
    topics: Topics

    @classmethod
    def of(cls, corpus: Corpus, options: TrainOptions) -> "Lda":
        documents, steps = documents_of(corpus), options.steps
        sentences = range(len(documents.bounds) - 1)
        k = min(steps.topics or len(sentences), 8 + int(np.sqrt(len(sentences)) / 4))
        return cls(
            documents, fit_topics(documents, sentences[:_MOST_SENTENCES], k=k, sweeps=steps.sweeps, seed=options.seed)
        )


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
