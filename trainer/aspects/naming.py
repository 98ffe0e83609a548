"""Proposes an aspect for each cluster, or none if it is filler. Ids come later, from `trainer.aspects.lineage`."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats
from models.aspects import NO_ASPECT
from models.catalog import Aspect
from models.keys import keys_of
from models.snapshot import Snapshot
from trainer.aspects.clusters import SHARPNESS

_FREQUENCY_WEIGHT = 0.09
_FILLER = 0.4
_KNOWN_CLUSTER, _KNOWN_DESPITE_FILLER, _KNOWN_NAME = 0.7, 0.8, 0.45

_LEAST_OF_COMMONEST = 0.15
_CORROBORATED = 0.08

Proposals = list[Aspect | None]


class Usage(NamedTuple):
    """How often a cluster's sentences use each word, on average."""

    vocabulary: list[str]
    rates: np.ndarray  # word, cluster

    def corroborates(self, aspect: Aspect, cluster: int) -> bool:
        """Nearness alone misleads in a new domain, where a cluster of apps' features may lie nearest to food."""
        listed = np.isin(self.vocabulary, [phrase.rpartition(" ")[2] for phrase in aspect.words])
        return bool(self.rates[listed, cluster].sum() >= _CORROBORATED)


def propose_aspects(
    nouns: list[str], noun_similarities: Floats, target_counts: np.ndarray, filler_similarities: Floats
) -> Proposals:
    """The tables have a column for each cluster, and a row for each noun or each example of filler.

    A name must be near the cluster's centre and be what its opinions are often about. "Food" beats "gnocchi".
    """
    common = target_counts > np.maximum(_LEAST_OF_COMMONEST * target_counts.max(axis=0), 1)
    fitness = np.where(common, noun_similarities + _FREQUENCY_WEIGHT * np.log1p(target_counts), -np.inf)
    proposals: Proposals = []
    for cluster, noun in enumerate(fitness.argmax(axis=0)):
        fillerness = np.sort(filler_similarities[:, cluster])[-2:].mean()
        is_aspect = target_counts[noun, cluster] > 1 and fillerness < min(
            _FILLER, noun_similarities[noun, cluster] - 0.1
        )
        proposals.append(Aspect(id="", name=nouns[noun]) if is_aspect else None)
    return proposals


def adopt_known_names(proposals: Proposals, starter: Snapshot, similarities: Floats, usage: Usage) -> Proposals:
    """A cluster that the starter has too, or whose name it lists or places firmly, goes by the starter's name.

    So "oysters" and "ribs" are both food, and "waiter" and "staff" both service.
    """
    adopted = list(proposals)
    listed = {word: place for place, aspect in enumerate(starter.info.aspects) for word in aspect.words}
    for cluster, (proposal, nearness) in enumerate(zip(proposals, similarities, strict=True)):
        by_name = starter.tagger.word_weights.look_up(keys_of([proposal.name if proposal else ""]))[0] / SHARPNESS
        if nearness.max(initial=0) >= (_KNOWN_CLUSTER if proposal else _KNOWN_DESPITE_FILLER):
            place = starter.tagger.aspect_of_cluster[nearness.argmax()]
        elif by_name.max() >= _KNOWN_NAME:
            place = starter.tagger.aspect_of_cluster[by_name.argmax()]
        else:
            continue
        if place == NO_ASPECT and proposal:
            place = listed.get(proposal.name, NO_ASPECT)
        if place == NO_ASPECT:
            adopted[cluster] = None
        elif usage.corroborates(known := starter.info.aspects[place], cluster):
            adopted[cluster] = Aspect(id="", name=known.name)
    return adopted


def claim_for_declared(
    proposals: Proposals, declared: list[Aspect], clusters: Floats, least: float, usage: Usage
) -> Proposals:
    """The first clusters are the declared aspects' own. Each takes over clusters near it, or named by its words."""
    claimed = list(proposals)
    by_word = {word: aspect for aspect in declared for word in aspect.words}
    for cluster, similarities in enumerate(clusters @ clusters[: len(declared)].T):
        if cluster < len(declared):
            claimed[cluster] = declared[cluster]
        elif (proposal := proposals[cluster]) and proposal.name in by_word:
            claimed[cluster] = by_word[proposal.name]
        elif similarities.max(initial=0) >= least and usage.corroborates(declared[similarities.argmax()], cluster):
            claimed[cluster] = declared[similarities.argmax()]
    return claimed
