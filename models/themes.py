"""Tags opinions with themes, each of which is a point or a few in the encoder's space."""

from enum import IntEnum
from functools import cached_property

import numpy as np
from msgspec import Struct

from models.arrays import Flags, Floats, Ints, product
from models.declared_words import DeclaredWords
from models.encoder import Meanings
from models.sentiment.polarity import NEGATIVE, POSITIVE

NO_THEME = -1
NEAR = 0.85  # the similarity from which an opinion says what a theme says
MOST_VAGUE = 0.4  # a bare verdict, such as "awful seats", says no one thing


class ThemeBasis(IntEnum):
    """Why an opinion has its theme, from the weakest on."""

    NEAR = 0
    KEY_WORD = 1
    NEAR_DECLARED = 2
    DECLARED_WORD = 3


class ThemeTagger(Struct, frozen=True, dict=True):
    """Some points are blanks, with `NO_THEME`. They keep vague opinions out of the themes around them."""

    centroids: np.ndarray
    theme_of_centroid: np.ndarray  # places among the model's themes
    polarities: np.ndarray  # by centroid
    declared: np.ndarray  # by theme: it wins over discovered ones wherever it is near
    aspects: np.ndarray  # by theme: a column of the aspects' scores
    words: DeclaredWords

    def choose(
        self, meanings: Meanings, polarities: Ints, uses_declared: Flags, by_key_word: Ints
    ) -> tuple[Ints, Ints]:
        """Each opinion's theme and its `ThemeBasis`. `uses_declared` is by opinion and theme."""
        themes, bases = np.full(len(polarities), NO_THEME, np.int32), np.zeros(len(polarities), np.int32)
        for polarity, (owners, points) in self._by_polarity.items():
            rows, is_theme = np.flatnonzero(polarities == polarity), owners != NO_THEME
            similarities = product(meanings.vectors[rows], points)
            is_near = similarities >= NEAR
            eligible = {ThemeBasis.NEAR: is_near & (meanings.vague[rows, None] <= MOST_VAGUE)}
            if (by_key_word[rows] != NO_THEME).any():
                eligible[ThemeBasis.KEY_WORD] = (by_key_word[rows, None] == owners) & is_theme
            if self.declared.any():
                eligible[ThemeBasis.NEAR_DECLARED] = is_near & self.declared[owners] & is_theme
                eligible[ThemeBasis.DECLARED_WORD] = uses_declared[rows][:, owners] & is_theme
            # A stronger basis overrules a weaker. Of the points that have the same, the nearest wins.
            for basis, allowed in eligible.items():
                met = np.flatnonzero(allowed.any(axis=1))
                themes[rows[met]] = owners[np.where(allowed[met], similarities[met], -np.inf).argmax(axis=1)]
                bases[rows[met]] = basis
        return themes, bases

    @cached_property
    def _by_polarity(self) -> dict[int, tuple[Ints, Floats]]:
        return {
            polarity: (self.theme_of_centroid[own], np.ascontiguousarray(self.centroids[own].T, np.float32))
            for polarity in (NEGATIVE, POSITIVE)
            if (own := self.polarities == polarity).any()
        }
