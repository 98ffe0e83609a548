"""Co-modification counts, folded into a graph of adjectives for any set of nouns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models.grammar.modifications import SEPARATOR


class AdjectiveGraph(NamedTuple):
    adjectives: list[str]
    frequencies: np.ndarray
    weights: csr_array  # symmetric

    @classmethod
    def of(cls, frequencies: Mapping[str, int], together: Mapping[tuple[str, str], int]) -> "AdjectiveGraph":
        adjectives = sorted(frequencies)
        place = {adjective: i for i, adjective in enumerate(adjectives)}
        edges = [(place[a], place[b], count) for (a, b), count in together.items() if a in place and b in place]
        rows, columns, counts = np.array(edges, np.int32).reshape(-1, 3).T
        half = csr_array((1 + np.log(counts), (rows, columns)), shape=(len(place), len(place)))
        return cls(adjectives, np.array([frequencies[adjective] for adjective in adjectives]), half + half.T)


class CoModifications:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self._by_noun: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for key, count in counts.items():
            noun, _, adjectives = key.partition(SEPARATOR)
            self._by_noun[noun].append((adjectives, count))

    def graph(self, nouns: Iterable[str] | None, *, least: int) -> AdjectiveGraph:
        """Adjectives that modify these nouns, or any noun, `least` times or more; joined where they did so together."""
        totals: Counter[str] = Counter()
        for noun in self._by_noun if nouns is None else nouns:
            for adjectives, count in self._by_noun.get(noun, ()):
                totals[adjectives] += count
        alone = {adjective: count for adjective, count in totals.items() if SEPARATOR not in adjective}
        together = {key.partition(SEPARATOR)[::2]: count for key, count in totals.items() if key not in alone}
        return AdjectiveGraph.of({adjective: count for adjective, count in alone.items() if count >= least}, together)
