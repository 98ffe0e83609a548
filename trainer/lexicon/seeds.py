"""Brody and Elhadad's seed adjectives: pairs that negate each other, oriented by the graph alone."""

from collections import defaultdict

import numpy as np
from scipy.sparse.csgraph import dijkstra

from models.grammar.modifications import NEGATED_PREFIX
from models.languages import Language
from trainer.counts import AdjectiveGraph
from trainer.options import Seeds

_SHORTEST_STEM = 3

# Adjectives that negate one another, as node: side. "kind", "unkind" and "not-kind" are two pairs, which share a
# member and so must turn together.
Family = dict[int, int]


def given_seeds(graph: AdjectiveGraph, seeds: Seeds) -> np.ndarray:
    signs = dict.fromkeys(seeds.positive, 1) | dict.fromkeys(seeds.negative, -1)
    return np.array([signs.get(adjective, 0) for adjective in graph.adjectives])


def negation_seeds(graph: AdjectiveGraph, language: Language) -> np.ndarray:
    """For each adjective: 1 if it is a positive seed, -1 if a negative one, else 0."""
    families = opposing_families(graph, language)
    signs = _orient_by_nearest(graph, families)
    _make_consistent(graph, families, signs)
    return -signs if signs @ graph.frequencies < 0 else signs


def opposing_families(graph: AdjectiveGraph, language: Language) -> list[Family]:
    """The most frequent first, each with its most frequent member on side 1."""
    known = set(graph.adjectives)
    by_stem: dict[str, Family] = defaultdict(dict)
    for node, adjective in enumerate(graph.adjectives):
        stem, side = adjective.removeprefix(NEGATED_PREFIX), -1 if adjective.startswith(NEGATED_PREFIX) else 1
        if stem not in language.false_opposites:
            bare = (stem.removeprefix(prefix) for prefix in language.negative_prefixes if stem.startswith(prefix))
            if denied := next((word for word in bare if word in known and len(word) >= _SHORTEST_STEM), None):
                stem, side = denied, -side
        by_stem[stem][node] = side
    families = []
    for family in by_stem.values():
        if len(set(family.values())) == 2:
            commonest = max(family, key=lambda node: (graph.frequencies[node], family[node]))
            families.append({node: side * family[commonest] for node, side in family.items()})
    return sorted(families, key=lambda family: (-graph.frequencies[list(family)].sum(), min(family)))


def _orient_by_nearest(graph: AdjectiveGraph, families: list[Family]) -> np.ndarray:
    """An edge's length is the inverse of its weight. With no path, or a tie, the commonest member is positive."""
    signs = np.zeros(len(graph.adjectives), int)
    lengths = graph.weights.copy()
    lengths.data = 1 / lengths.data
    for family in families:
        members, sides = list(family), np.array(list(family.values()))
        labelled = np.flatnonzero(signs)
        distances = dijkstra(lengths, indices=members)[:, labelled]
        nearest = np.isfinite(distances) & np.isclose(distances, distances.min(initial=np.inf))
        signs[members] = -sides if sides @ nearest @ signs[labelled] < 0 else sides
    return signs


def _make_consistent(graph: AdjectiveGraph, families: list[Family], signs: np.ndarray) -> None:
    """Turn any family whose members would then agree with more of their neighbours, until none would."""
    adjacent = (graph.weights > 0).astype(int)
    rows = [adjacent[list(family)] for family in families]
    turned = True
    while turned:
        turned = False
        for family, neighbours in zip(families, rows, strict=True):
            members, others = list(family), signs.copy()
            others[members] = 0
            if signs[members] @ (neighbours @ others) < 0:
                signs[members] *= -1
                turned = True
