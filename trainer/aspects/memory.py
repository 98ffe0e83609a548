"""The clusters of earlier models. Those of subjects that the reviews have left stay in the tagger, within a limit."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats
from models.aspects import NO_ASPECT
from models.snapshot import Snapshot
from trainer.aspects.clusters import Space
from trainer.aspects.lineage import SAME_SUBJECT, Heritage, Lineage, Owners, Resemblance

MOST_CARRIED = 48
_WORDS_A_CLUSTER = 60


class OldClusters(NamedTuple):
    centroids: Floats
    owners: Owners

    def resemblance(self, space: Space, clusters: Floats) -> Resemblance:
        return Resemblance(clusters @ space.place(self.centroids).T, self.owners)


def owners_in(snapshot: Snapshot) -> Owners:
    return [
        None if place == NO_ASPECT else snapshot.info.aspects[place].id for place in snapshot.tagger.aspect_of_cluster
    ]


def old_clusters(snapshots: Sequence[Snapshot | None], heritage: Heritage, width: int) -> OldClusters:
    """A starter has none to pass on, since the proposals have already weighed its clusters."""
    pairs = [
        (centroid, owner)
        for snapshot in snapshots
        if snapshot and not snapshot.provisional
        for centroid, owner in zip(snapshot.tagger.centroids, owners_in(snapshot), strict=False)
        if owner not in heritage.undeclared
    ]
    centroids = np.array([centroid for centroid, _ in pairs], np.float32).reshape(len(pairs), width)
    return OldClusters(centroids, [owner for _, owner in pairs])


def telling_words(previous: Snapshot | None) -> list[str]:
    """Those that a cluster needs if it is carried into a model of reviews that never use them."""
    if not previous or previous.provisional:
        return []
    tagger = previous.tagger
    weights = tagger.word_weights.values[:, tagger.aspect_of_cluster != NO_ASPECT]
    return [tagger.vocabulary[row] for row in np.unique(np.argsort(-weights, axis=0, kind="stable")[:_WORDS_A_CLUSTER])]


def carried(old: Resemblance, lineage: Lineage) -> list[int]:
    """The previous clusters that have an aspect and no successor. Over the limit, each aspect's first ones prevail."""
    nearest, seen = old.similarities.max(axis=0, initial=0), Counter[str]()
    ranked = []
    for cluster, owner in enumerate(old.owners):
        if owner and (owner not in lineage.owners or nearest[cluster] < SAME_SUBJECT):
            seen[owner] += 1
            ranked.append((seen[owner] + (owner in lineage.owners), cluster))
    return sorted(cluster for _, cluster in sorted(ranked)[:MOST_CARRIED])
