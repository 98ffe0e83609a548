"""Spreads polarity over a graph of adjectives: Brody and Elhadad's equation 3, with optional pull towards priors."""

import numpy as np

from trainer.counts import AdjectiveGraph

_TOLERANCE = 1e-7


def propagate(graph: AdjectiveGraph, anchors: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """Each score becomes the weighted mean of its neighbours', mixed with its anchor by the share `holds`.

    The paper holds seeds wholly and other adjectives not at all. An adjective that no seed reaches stays at its anchor.
    """
    degrees = graph.weights.sum(axis=1)
    holds = np.where(degrees > 0, holds, 1)
    scores = anchors.astype(float)
    while True:
        updated: np.ndarray = holds * anchors + (1 - holds) * (graph.weights @ scores) / np.maximum(degrees, 1e-12)
        if np.abs(updated - scores).max(initial=0) < _TOLERANCE:
            return updated
        scores = updated


def propagate_seeds(graph: AdjectiveGraph, signs: np.ndarray) -> np.ndarray:
    return propagate(graph, (signs + 1) / 2, np.abs(signs))
