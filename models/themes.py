"""Tags opinions with themes, each of which is a point or a few in the encoder's space."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats, Ints, product
from models.declared_words import DeclaredWords
from models.grammar.syntax import Syntax
from models.sentiment.polarity import NEGATIVE, POSITIVE
from models.tagging import Heard

NO_THEME = -1
NEAR = 0.85  # the similarity from which an opinion says what a theme says


class ThemeTagger(Struct, frozen=True, dict=True):
    """Some points are blanks, with `NO_THEME`. They keep vague opinions out of the themes around them."""

    centroids: np.ndarray
    theme_of_centroid: np.ndarray  # places among the model's themes
    polarities: np.ndarray  # by centroid
    declared: np.ndarray  # by theme: it wins over discovered ones wherever it is near
    aspects: np.ndarray  # by theme: a column of the aspects' scores
    words: DeclaredWords

    def nearest(self, syntax: Syntax, heard: Heard, polarities: Ints) -> tuple[Ints, Flags]:
        """Of the themes of each opinion's polarity: one whose declared words it uses, or else one that is near.

        Also gives whether it was the words.
        """
        themes, worded = np.full(len(polarities), NO_THEME, np.int32), self.words.used_in(syntax, heard.quotes)
        for polarity, (owners, points) in self._by_polarity.items():
            rows = np.flatnonzero(polarities == polarity)
            similarities = product(heard.meanings.vectors[rows], points)
            if self.declared.any():
                similarities += (similarities >= NEAR) & self.declared[owners] & (owners != NO_THEME)
            if worded.any():
                similarities += 4 * (worded[rows][:, owners] & (owners != NO_THEME))
            themes[rows] = np.where(similarities.max(axis=1) >= NEAR, owners[similarities.argmax(axis=1)], NO_THEME)
        return themes, (themes != NO_THEME) & worded[np.arange(len(themes)), themes]

    @cached_property
    def _by_polarity(self) -> dict[int, tuple[Ints, Floats]]:
        return {
            polarity: (self.theme_of_centroid[own], np.ascontiguousarray(self.centroids[own].T, np.float32))
            for polarity in (NEGATIVE, POSITIVE)
            if (own := self.polarities == polarity).any()
        }
