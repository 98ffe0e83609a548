"""A user's merges and hidings, as a view over the aspects that the tagger keeps apart."""

from typing import NamedTuple, Self

import numpy as np

from models.arrays import Floats
from models.catalog import ModelInfo
from models.event import AspectRef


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
        found_as = [
            None if ref and ref.id == each.id else each.id for ref, each in zip(shown, info.aspects, strict=True)
        ]
        folding = np.zeros((tagged, tagged), np.float32)
        columns: dict[AspectRef, int] = {}
        # Merged aspects add up in their heir's column, or in that of the first of them if it has none.
        for place in sorted(range(tagged), key=lambda place: found_as[place] is not None):
            if ref := shown[place]:
                folding[place, columns.setdefault(ref, place)] = 1
        return cls([*shown, None], [*found_as, None], folding if any(found_as[:tagged]) else None)
