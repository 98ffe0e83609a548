"""Counts themes in every slice of some reviews at once. A slice is an item, a language or a value of a column."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dashboard.cells import ListedColumn
from dashboard.languages import LANGUAGE
from dashboard.theme_sample import ThemeSample
from dashboard.transaction import among, strings
from dashboard.view import View

WHOLE = 0  # the place of the slice that has every review


class Slice(NamedTuple):
    column: str | None  # None for an item
    value: str  # "" for every review


class SliceCounts(NamedTuple):
    hits: csr_array  # by slice and theme
    sizes: np.ndarray  # by slice and by kind of theme: those of a kind are found by the same models
    kinds: np.ndarray  # by theme

    def at(self, slices: np.ndarray, themes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the reviews that have the theme and those that could."""
        hits = self.hits[slices, themes] if len(slices) else np.zeros(0, np.int64)
        return hits, self.sizes[slices, self.kinds[themes]]


def sliced_by(view: View) -> str:
    """The columns of `reviews` that `Slices` needs."""
    return "item, lang" if view.is_multilingual else "item"


class Slices:
    def __init__(self, view: View, sample: ThemeSample, columns: Sequence[ListedColumn]) -> None:
        """The sample's reviews have the columns of `sliced_by` too."""
        self._view = view
        numbers, every = sample.reviews["number"].to_numpy(), np.arange(len(sample.reviews))
        items = sample.reviews["item"].combine_chunks().dictionary_encode()
        self._items = ["", *items.dictionary.to_pylist()]
        rows = np.full(view.reading.note("numbers", 0) + 1, -1)
        rows[numbers] = every
        cells = view.table(
            "SELECT number, key FROM cells JOIN sampled USING (number) WHERE name IN (FROM names)",
            sampled=sample.reviews.select(["number"]),
            names=strings([each.name for each in columns]),
        )
        owners, keys = cells["number"].to_numpy(), cells["key"].combine_chunks().dictionary_encode()
        self._keys = keys.dictionary.to_numpy()
        self._examples = np.zeros(len(self._keys), np.int64)
        self._examples[keys.indices.to_numpy()] = owners
        has_item = np.array([bool(item) for item in self._items])[item_places := items.indices.to_numpy() + 1]
        members = [every, every[has_item], rows[owners]]
        places = [0 * every + WHOLE, item_places[has_item], keys.indices.to_numpy() + len(self._items)]
        self._first_language = len(self._items) + len(self._keys)
        self._languages: list[str] = []
        if "lang" in sample.reviews.column_names:
            languages = sample.reviews["lang"].combine_chunks().dictionary_encode()
            if len(languages.dictionary) > 1:
                self._languages = languages.dictionary.to_pylist()
                members.append(every)
                places.append(languages.indices.to_numpy() + self._first_language)
        shape = (len(every), self._first_language + len(self._languages))
        self._members = _ones(np.concatenate(members), np.concatenate(places), shape)
        self.size = np.count_nonzero(self._members.sum(axis=0))
        self._themes = _ones(*sample.comparable(), (len(every), len(view.themes)))
        self._models = _ones(every, sample.models, (len(every), len(sample.finds)))
        self._finders, self._kinds = np.unique(sample.finds, axis=1, return_inverse=True)

    def is_item(self, places: np.ndarray) -> np.ndarray:
        return places < len(self._items)

    def count(self, first: int = 0, end: int | None = None) -> SliceCounts:
        """Among these rows of the sample."""
        members = self._members[first:end].T.tocsr()
        hits = members @ self._themes[first:end]
        hits.sort_indices()
        return SliceCounts(hits, (members @ self._models[first:end]) @ self._finders.astype(np.int32), self._kinds)

    def names(self, places: Iterable[int]) -> dict[int, Slice]:
        """Values are slow to read, so each is read from one review that has it."""
        wanted, items = set(map(int, places)), len(self._items)
        cells = {int(self._keys[place - items]): place for place in wanted if items <= place < self._first_language}
        examples = among(sorted({int(self._examples[place - items]) for place in cells.values()}))
        rows = self._view.rows(f"SELECT key, name, value FROM cells WHERE {examples}")
        names = {cells[key]: Slice(name, value) for key, name, value in rows if key in cells}
        names |= {place: Slice(LANGUAGE, lang) for place, lang in enumerate(self._languages, self._first_language)}
        return names | {place: Slice(None, self._items[place]) for place in wanted if place < items}


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=shape)
