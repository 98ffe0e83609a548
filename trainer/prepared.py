"""Each language's material as a training takes it: within its quota, split, and with what its stars say of words."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Floats
from models.keys import KeyTable
from models.sentiment.lexicon import Lexicon
from models.sentiment.reading import Sentiment
from models.snapshot import Snapshot
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.counts import CoModifications
from trainer.material import Material
from trainer.options import Method
from trainer.polarity.valence import adapt_valence
from trainer.quotas import LEAST_REVIEWS, quotas
from trainer.stars import star_tones, trusted_stars


class Prepared(NamedTuple):
    teaching: Corpus
    held_out: Corpus
    counts: CoModifications
    labels: Corpus | None
    starter: Snapshot
    stars: Floats  # of the reviews that teach. NaN where they are missing or cannot be trusted
    knowledge: Sentiment  # the starter's, moved towards those stars

    @classmethod
    def of(cls, material: Material, starter: Snapshot, steps: Method) -> Self:
        teaching, held_out = material.reviews.split()
        stars, knowledge = np.full_like(teaching.stars, np.nan), starter.sentiment
        if len(material.reviews) >= LEAST_REVIEWS:
            stars = trusted_stars(teaching, knowledge) if steps.stars else stars
            known = knowledge.valence if steps.starter else KeyTable.empty(1)
            knowledge = Sentiment(adapt_valence(teaching, star_tones(stars), known), Lexicon())
        return cls(teaching, held_out, material.counts, material.labels, starter, stars, knowledge)

    @property
    def lang(self) -> str:
        return self.teaching.lang

    @property
    def size(self) -> int:
        return len(self.teaching) + len(self.held_out)

    @property
    def is_large(self) -> bool:
        """Enough for a lexicon and an SVM of its own."""
        return self.size >= LEAST_REVIEWS

    @property
    def tones(self) -> Floats:
        return star_tones(self.stars)

    @property
    def whole(self) -> Corpus:
        return Corpus(self.lang, [*self.teaching.reviews, *self.held_out.reviews])


def within_quotas(materials: Sequence[Material], main: str, steps: Method) -> list[Material]:
    """The main language, and then the others that have anything to teach, the largest first."""
    taken = {main: Material(Corpus(main, []), CoModifications({}))}
    for each in sorted(materials, key=lambda each: (-len(each.reviews), each.lang)):
        # The paper's aspects are made of words, which languages do not share.
        if (each.reviews or each.labels) and (steps.encoder or each.lang == main):
            taken[each.lang] = each
    sizes = quotas({lang: len(each.reviews) for lang, each in taken.items()})
    if (total := sum(sizes.values())) < LEAST_REVIEWS:
        where = f" in {main}" if len(materials) > 1 and not steps.encoder else ""
        raise CorpusTooSmallError(f"Training needs at least {LEAST_REVIEWS} reviews{where}, and there are {total}.")
    return [each._replace(reviews=each.reviews.sample(sizes[lang])) for lang, each in taken.items()]
