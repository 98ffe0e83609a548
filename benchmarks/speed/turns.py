"""Times the stream and stock spaCy by turns, since a shared machine's speed changes from one minute to the next."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.speed.baselines import StockSpacy
from benchmarks.speed.cluster import Cluster
from models.review import Review


def by_turns(
    cluster: Cluster, stock: StockSpacy, reviews: list[Review], clocks: Callable[[], Sequence[float]], turns: int
) -> list[float]:
    """Seconds a review: of stock spaCy, which parses a part of each turn's reviews, and then of each of the clocks."""
    spent, size = np.zeros(1 + len(clocks())), -(-len(reviews) // turns)
    for start in range(0, len(reviews), size):
        part = reviews[start : start + size]
        spent[0] += stock.cost(part, sampled=128) * len(part)
        before = clocks()
        cluster.process(part)
        spent[1:] += np.subtract(clocks(), before)
    return (spent / len(reviews)).tolist()
