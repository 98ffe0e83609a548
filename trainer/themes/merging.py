"""Joins the clusters of opinions that say the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, unit
from trainer.themes.clusters import Cluster, commonest_words
from trainer.themes.opinion_table import OpinionTable

# Similarities. "Rude staff" and "rude waiter" are one theme, though no nearer than "bland food" and "cold food".
_SAME_ANYWHERE, _SAME, _SAME_IF_FEW, _SAME_IF_SAME_WORD = 0.925, 0.87, 0.86, 0.78
_SAME_CENTRE, _SAME_NAME, _CENTRES_IF_SAME_NAME = 0.88, 0.89, 0.8
# "Screen freezes" lies beside "app keeps crashing", and is not what that name says.
_RELATED_NAME, _RELATED_NAME_IF_SAME_WORD = 0.8, 0.75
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
        own = _Likeness.of(cluster, table)
        margins = [own.margin_to(other, is_small=len(cluster.members) < few) for other in likenesses]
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

    def margin_to(self, other: "_Likeness", *, is_small: bool) -> float:
        """From zero on, they say the same. One that is large enough to stand alone joins only a name that covers it."""
        points, centres, names = self.point @ other.point, self.centre @ other.centre, self.name @ other.name
        same_word = bool(self.word) and self.word == other.word
        by_opinions = centres - _SAME_ANYWHERE
        if self.aspect == other.aspect:
            needed = _SAME_IF_SAME_WORD if same_word else _SAME_IF_FEW if is_small else _SAME
            by_opinions = max(points - needed, centres - _SAME_CENTRE)
        if not is_small:
            by_opinions = min(by_opinions, names - (_RELATED_NAME_IF_SAME_WORD if same_word else _RELATED_NAME))
        by_name = min(names - _SAME_NAME, centres - _CENTRES_IF_SAME_NAME)
        # The centres of broad clusters lie close whatever they say, so their points must agree too.
        beyond_doubt = max(points - _SAME_ANYWHERE, min(centres - _SAME_ANYWHERE, points - _SAME))
        return float(max(by_opinions, by_name, beyond_doubt))
