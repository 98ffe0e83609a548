"""Gives each cluster an aspect, so that ids, names and edits carry over from earlier models."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from models.aspects import NO_ASPECT
from models.catalog import Aspect
from models.snapshot import Snapshot
from trainer.aspects.register import find_aspect, name_key, plain_name, recalling

_SAME_CLUSTER = 0.75
SAME_SUBJECT = 0.7

Owners = list[str | None]  # for each of some clusters, the id of its aspect


class Heritage(NamedTuple):
    """What earlier models pass on. They never answer."""

    previous: Snapshot | None = None
    abandoned: Sequence[Snapshot] = ()  # by a rollback
    undeclared: frozenset[str] = frozenset()  # these pass on their ids by name alone

    @classmethod
    def of(cls, previous: Snapshot, starter: Snapshot, abandoned: Sequence[Snapshot], undeclare: list[str]) -> Self:
        info = recalling(previous.info, [each.info for each in (*abandoned, starter)])
        undeclared = frozenset(aspect.id for name in undeclare if (aspect := find_aspect(info.declared, name)))
        declared = {aspect.id for aspect in info.declared} - undeclared
        aspects = [aspect if aspect.id in declared else replace(aspect, words=[]) for aspect in info.aspects]
        return cls(replace(previous, info=replace(info, aspects=aspects)), abandoned, undeclared)

    @property
    def aspects(self) -> list[Aspect]:
        return self.previous.info.aspects if self.previous else []


class Resemblance(NamedTuple):
    """How near each new cluster is to each of some old ones."""

    similarities: np.ndarray  # new, old
    owners: Owners

    def nearest(self, cluster: int, least: float) -> Owners:
        """The owners of those that are near enough, the nearest first."""
        row = self.similarities[cluster]
        return [self.owners[old] for old in np.argsort(-row, kind="stable") if row[old] >= least]


class Lineage(NamedTuple):
    aspects: list[Aspect]  # those that have a cluster come first
    owners: Owners

    @classmethod
    def of(cls, aspects: Sequence[Aspect], owners: Owners) -> Self:
        return cls(sorted(aspects, key=lambda aspect: (aspect.id not in owners, int(aspect.id[1:]))), owners)

    @property
    def tagged(self) -> list[Aspect]:
        return [aspect for aspect in self.aspects if aspect.id in self.owners]

    @property
    def aspect_of_cluster(self) -> np.ndarray:
        places: dict[str | None, int] = {aspect.id: place for place, aspect in enumerate(self.aspects)}
        return np.array([places.get(owner, NO_ASPECT) for owner in self.owners], np.int32)


def trace_lineage(
    proposals: Sequence[Aspect | None], heritage: Heritage, previous: Resemblance, abandoned: Resemblance | None = None
) -> Lineage:
    """Each cluster goes to the first of these that there is. An aspect that gets none is dormant.

    1. The declaration that claims it.
    2. The aspect of the previous model's cluster that it continues.
    3. The aspect of the name that it proposes.
    4. An aspect that it resembles, and that no cluster has gone to by the rules above.
    5. A new aspect.
    """
    aspects = {aspect.id: aspect for aspect in heritage.aspects}
    used = [*aspects, *(heritage.previous.info.id_map if heritage.previous else ())]
    numbers = count(1 + max((int(id_[1:]) for id_ in used), default=0))

    def by_name(proposal: Aspect) -> str | None:
        """A user declares by today's names, and discovery proposes the names that it once gave."""
        known, key = list(aspects.values()), name_key(proposal.name)
        first = next((each for each in known if name_key([*each.former_names, plain_name(each)][0]) == key), None)
        present = find_aspect(known, proposal.name)
        aspect = (present or first) if proposal.words else (first or present)
        return aspect.id if aspect else None

    owners: Owners = []
    unplaced: dict[int, Aspect] = {}
    for cluster, proposal in enumerate(proposals):
        continued = [] if proposal and proposal.words else previous.nearest(cluster, _SAME_CLUSTER)
        owners.append(continued[0] if continued else by_name(proposal) if proposal else None)
        if proposal and not continued and not owners[cluster]:
            unplaced[cluster] = proposal

    unclaimed = aspects.keys() - set(owners)
    for cluster, proposal in unplaced.items():
        near = [owner for old in (previous, abandoned) if old for owner in old.nearest(cluster, SAME_SUBJECT)]
        resembled = None if proposal.words else next((owner for owner in near if owner in unclaimed), None)
        owner = owners[cluster] = resembled or by_name(proposal) or f"a{next(numbers)}"
        aspects.setdefault(owner, replace(proposal, id=owner))

    for id_, proposal in reversed(list(zip(owners, proposals, strict=True))):
        if id_ and proposal and proposal.words:
            aspects[id_] = replace(aspects[id_], words=proposal.words)
    return Lineage.of([replace(each, nouns=[], dormant=each.id not in owners) for each in aspects.values()], owners)
