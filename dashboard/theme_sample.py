"""Some reviews and their themes as arrays, from which every figure about themes is counted."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.themes import themes_found_by
from dashboard.view import View


class ThemeSample(NamedTuple):
    reviews: pa.Table
    models: np.ndarray  # for each review, a row of `finds`
    finds: np.ndarray  # see `themes_found_by`
    # For each mention of a theme:
    owners: np.ndarray  # its row of `reviews`
    themes: np.ndarray
    stars_lost: np.ndarray

    @classmethod
    def of(cls, view: View, query: str) -> Self:
        """`query` gives reviews, with at least their `number` and `model`."""
        reviews = view.table(query if view.shown_themes else f"FROM ({query}) LIMIT 0")
        models = reviews["model"].combine_chunks().dictionary_encode()
        finds = themes_found_by(view.reading, models.dictionary.to_pylist(), view.themes, view.model)
        rows = np.full(view.reading.note("numbers", 0), -1, np.int32)
        rows[reviews["number"].to_numpy()] = np.arange(len(reviews), dtype=np.int32)
        # Fetching every mention and choosing here takes half the time of a join.
        mentions = view.table("FROM theme_mentions" if len(reviews) else "FROM theme_mentions LIMIT 0")
        owners = pa.array(rows).take(mentions["number"])
        mentions = mentions.set_column(0, "owner", owners).filter(pc.greater_equal(owners, 0))
        return cls(reviews, models.indices.to_numpy(), finds, *(column.to_numpy() for column in mentions.columns))

    def comparable(self) -> tuple[np.ndarray, np.ndarray]:
        """`owners` and `themes`, less the mentions by a model that could find only a part of a merged theme."""
        if not (~self.finds.all(axis=0)).take(self.themes).any():
            return self.owners, self.themes
        kept = self.finds[self.models[self.owners], self.themes]
        return self.owners[kept], self.themes[kept]
