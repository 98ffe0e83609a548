"""A user's merges and hidings, as a view over the aspects and themes that the tagger keeps apart."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Floats
from models.catalog import Entry, ModelInfo, heirs_of
from models.event import AspectRef, ThemeRef


class EditedAspects(NamedTuple):
    """The lists have an entry for each of the model's aspects, and a last one for no aspect."""

    shown: list[AspectRef | None]
    found_as: list[str | None]
    folding: Floats | None  # turns scores of the tagger's aspects into those to show. None if no edit changes them

    @classmethod
    def of(cls, info: ModelInfo, tagged: int) -> Self:
        """The tagger scores the first `tagged` aspects."""
        visible = {aspect.id: AspectRef(aspect.id, aspect.name) for aspect in info.aspects if not aspect.hidden}
        shown = [visible.get(info.heir(aspect.id)) for aspect in info.aspects]
        found_as = _found_as(info.aspects, shown)
        folding = np.zeros((tagged, tagged), np.float32)
        columns: dict[AspectRef, int] = {}
        # Merged aspects add up in their heir's column, or in that of the first of them if it has none.
        for place in sorted(range(tagged), key=lambda place: found_as[place] is not None):
            if ref := shown[place]:
                folding[place, columns.setdefault(ref, place)] = 1
        return cls([*shown, None], [*found_as, None], folding if any(found_as[:tagged]) else None)


class EditedThemes(NamedTuple):
    """The lists have an entry for each of the model's themes, and a last one for no theme."""

    shown: list[ThemeRef | None]
    found_as: list[str | None]

    @classmethod
    def of(cls, info: ModelInfo) -> Self:
        hidden = {aspect.id for aspect in info.aspects if aspect.hidden}
        visible = {
            theme.id: ThemeRef(theme.id, theme.name)
            for theme in info.themes
            if not theme.hidden and not (theme.aspect and info.heir(theme.aspect) in hidden)
        }
        heirs = heirs_of(info.themes)
        shown = [visible.get(heirs.get(theme.id, theme.id)) for theme in info.themes]
        return cls([*shown, None], [*_found_as(info.themes, shown), None])


def _found_as(entries: Sequence[Entry], shown: Sequence[AspectRef | ThemeRef | None]) -> list[str | None]:
    return [None if ref and ref.id == entry.id else entry.id for ref, entry in zip(shown, entries, strict=True)]
