"""Joins the clusters of opinions that say the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, unit
from trainer.themes.clusters import Cluster, commonest_words
from trainer.themes.opinion_table import OpinionTable

# Similarities. "Rude staff" and "rude waiter" are one theme, though no nearer than "bland food" and "cold food".
_SAME_ANYWHERE, _SAME, _SAME_IF_FEW, _SAME_IF_SAME_WORD = 0.925, 0.87, 0.86, 0.78
_SAME_CENTRE, _SAME_NAME = 0.88, 0.89
_MOST_POINTS = 12


def joined(
    known: Sequence[Cluster], aspects: Sequence[str | None], found: Sequence[Cluster], table: OpinionTable, *, few: int
) -> list[Cluster]:
    """The known ones, and then the new ones, the largest first. One that repeats another becomes a point of it."""
    clusters = list(known)
    likenesses = [
        _Likeness.of(cluster, table)._replace(aspect=own) for cluster, own in zip(known, aspects, strict=True)
    ]
    for cluster in sorted(found, key=lambda cluster: -len(cluster.members)):
        own, usual = _Likeness.of(cluster, table), _SAME_IF_FEW if len(cluster.members) < few else _SAME
        margins = [own.margin_to(other, usual) for other in likenesses]
        if max(margins, default=-1) < 0:
            clusters.append(cluster)
            likenesses.append(own)
        else:
            points, earlier, names = clusters[same := int(np.argmax(margins))]
            if len(points) < _MOST_POINTS:
                points = np.vstack([points, cluster.points])[:_MOST_POINTS]
                clusters[same] = Cluster(points, np.append(earlier, cluster.members), names)
    return clusters


class _Likeness(NamedTuple):
    """What two clusters are compared by."""

    point: Floats
    centre: Floats  # of its opinions
    name: Floats  # its point, where the name is not at hand
    aspect: str | None
    word: list[int]  # its commonest one, if any

    @classmethod
    def of(cls, cluster: Cluster, table: OpinionTable) -> "_Likeness":
        centre, words = unit(table.vectors[cluster.members].sum(axis=0)), commonest_words(cluster, table)[0]
        point = unit(cluster.points[0])
        return cls(
            point,
            centre,
            cluster.names[0].vector if cluster.names else point,
            table.aspect_of(cluster.members),
            words[:1].tolist(),
        )

    def margin_to(self, other: "_Likeness", usual: float) -> float:
        """From zero on, they say the same."""
        points, centres = self.point @ other.point, self.centre @ other.centre
        if self.aspect != other.aspect:
            by_name = min(self.name @ other.name - _SAME_NAME, centres - _SAME_CENTRE)
            return float(max(max(points, centres) - _SAME_ANYWHERE, by_name))
        needed = _SAME_IF_SAME_WORD if self.word and self.word == other.word else usual
        return float(max(points - needed, centres - _SAME_CENTRE))
