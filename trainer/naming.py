"""Tells the themes that are aspects from those that are filler, and names each after its most typical noun."""

import numpy as np

from models.arrays import Floats
from models.catalog import Aspect

_FREQUENCY_WEIGHT = 0.09
_FILLER = 0.4


def propose_aspects(
    nouns: list[str], noun_similarities: Floats, target_counts: np.ndarray, filler_similarities: Floats
) -> list[Aspect | None]:
    """The tables have a column for each theme, and a row for each noun or each example of filler.

    A name must be near the theme's centre and be what opinions in the theme are often about. "Food" beats "gnocchi".
    """
    fitness = np.where(target_counts > 0, noun_similarities + _FREQUENCY_WEIGHT * np.log1p(target_counts), -np.inf)
    proposals: list[Aspect | None] = []
    for theme, noun in enumerate(fitness.argmax(axis=0)):
        fillerness = np.sort(filler_similarities[:, theme])[-2:].mean()
        is_aspect = target_counts[noun, theme] > 0 and fillerness < min(_FILLER, noun_similarities[noun, theme])
        proposals.append(Aspect(id="", name=nouns[noun]) if is_aspect else None)
    return proposals
