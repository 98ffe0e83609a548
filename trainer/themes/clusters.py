"""A cluster of opinions, and whether it says something specific enough to be a theme."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Keys, owners_of, tokens_of, unit
from models.encoder import load_encoder
from trainer.themes.naming import Name
from trainer.themes.opinion_table import OpinionTable

_MOST_OVERALL, _MOST_MEAN_VAGUE = 0.15, 0.35
_COMMONEST_WORDS, _LEAST_WITH_COMMONEST_WORDS = 3, 0.27
_PULL = 0.4  # of a name, against its cluster's centre
_SAYS_THE_NAME, _LEAST_SAYING_THE_NAME, _ENOUGH_IN_COMMON = 0.9, 0.2, 0.45  # a similarity, and two shares of opinions
# As lemmas. The encoder's space is the same in every language, so they serve all.
_EMPTY_TALK = (
    *("please fix it", "there be a problem", "have issue", "something go wrong", "it be impossible"),
    *("bad experience", "very disappointed"),
)
_SAYS_NOTHING = 0.9
_LEAST_PART = 0.22


class Cluster(NamedTuple):
    points: Floats  # the first is the one that it began with
    members: Ints
    names: Sequence[Name] = ()  # the best first


def is_specific(cluster: Cluster, table: OpinionTable) -> bool:
    """Not "never again", nor "bad service", nor a heap of opinions that the encoder could not tell apart."""
    if table.overall[cluster.members].mean() > _MOST_OVERALL or table.vague[cluster.members].mean() > _MOST_MEAN_VAGUE:
        return False
    return commonest_words(cluster, table)[1] >= _LEAST_WITH_COMMONEST_WORDS


def says_nothing(name: Name) -> bool:
    """Whether it means only that something is wrong."""
    return bool((_empty_talk() @ name.vector).max() >= _SAYS_NOTHING)


@cache
def _empty_talk() -> Floats:
    return load_encoder("en").encode_lemmas([phrase.split() for phrase in _EMPTY_TALK]).vectors


def names_true_of(cluster: Cluster, names: Sequence[Name], table: OpinionTable) -> list[Name]:
    """Where opinions have few words in common, a name may be true of few: "no staff", for all that is said of staff."""
    if commonest_words(cluster, table)[1] >= _ENOUGH_IN_COMMON:
        return list(names)
    vectors = table.vectors[cluster.members] * np.linalg.norm(cluster.points)
    return [name for name in names if np.mean(vectors @ name.vector >= _SAYS_THE_NAME) >= _LEAST_SAYING_THE_NAME]


def with_names(names: Sequence[Name], cluster: Cluster) -> Cluster:
    """A theme is what its name says, so its point moves toward the name."""
    reach = np.linalg.norm(cluster.points)
    return Cluster(reach * unit(cluster.points / reach + _PULL * names[0].vector), cluster.members, names)


def split_by_aspect(cluster: Cluster, table: OpinionTable, *, least: int) -> list[Cluster]:
    """Cancelled rides and cancelled subscriptions are near, and are two problems."""
    aspects, reach = table.shares[cluster.members].argmax(axis=1), np.linalg.norm(cluster.points[0])
    large = np.flatnonzero(np.bincount(aspects) >= max(least, _LEAST_PART * len(aspects)))
    parts = [cluster.members[aspects == aspect] for aspect in large]
    return (
        [Cluster(reach * unit(table.vectors[own].mean(axis=0))[None], own) for own in parts] if parts[1:] else [cluster]
    )


def commonest_words(cluster: Cluster, table: OpinionTable) -> tuple[Keys, float]:
    """With the share of opinions that use one. Only the cluster's commonest language counts."""
    opinions = next(iter(table.by_language(cluster.members).values()), cluster.members)
    bounds, places = tokens_of(table.content_runs[opinions])
    lemmas, counts = np.unique(used := table.content_lemmas[places], return_counts=True)
    commonest = lemmas[np.argsort(-counts, kind="stable")[:_COMMONEST_WORDS]]
    return commonest, len(np.unique(owners_of(bounds)[np.isin(used, commonest)])) / max(len(opinions), 1)
