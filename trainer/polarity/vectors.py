"""word2vec on lemmas, with Mayorov and Andrianov's settings."""

from itertools import pairwise

import numpy as np

from models.arrays import unit
from models.keys import KeyTable, keys_of
from trainer.corpus import Corpus

_WORDS_TO_SEE = 2_500_000  # a small corpus is read more often


def lemma_vectors(corpora: list[Corpus], *, seed: int) -> KeyTable:
    from gensim.models import Word2Vec  # slow to import, and needed only where there are labels

    sentences = [
        corpus.parse.lemmas[first:stop] for corpus in corpora for first, stop in pairwise(corpus.parse.sentence_bounds)
    ]
    epochs = int(np.clip(_WORDS_TO_SEE / sum(map(len, sentences)), 1, 20))
    # Skip-gram, which learns more than CBOW from little text.
    model = Word2Vec(vector_size=100, window=10, sg=1, min_count=2, max_final_vocab=15_000, seed=seed, workers=1)
    model.build_vocab(sentences)
    if not len(model.wv):
        return KeyTable.empty(100)
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    return KeyTable.of(keys_of(model.wv.index_to_key), unit(model.wv.vectors - model.wv.vectors.mean(axis=0)))
