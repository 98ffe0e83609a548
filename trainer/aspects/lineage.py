"""Groups clusters into aspects whose ids, names and edits carry over from the previous snapshot."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.aspects import NO_ASPECT
from models.catalog import Aspect, AspectChanges
from models.snapshot import Snapshot

_SAME_CLUSTER = 0.75
_HEIR = 0.7


class Lineage(NamedTuple):
    aspects: list[Aspect]
    aspect_of_cluster: np.ndarray
    changes: AspectChanges
    id_map: dict[str, str | None]


def trace_lineage(proposals: Sequence[Aspect | None], previous: Snapshot | None, similarities: np.ndarray) -> Lineage:
    """A cluster that continues one of the previous snapshot's stays in its aspect, unless a declaration claims it.

    Other clusters join the aspect of the name that they propose. `similarities` is new cluster by previous cluster.
    """
    old = previous.info.aspects if previous else []
    # The starter passes its ids on by name alone, since the proposals have already weighed its clusters.
    trained = previous is not None and not previous.provisional
    if not trained:
        old = [replace(aspect, words=[]) for aspect in old]  # the starter's words are no user's declaration
    old_map = previous.info.id_map if previous else {}
    old_places = previous.tagger.aspect_of_cluster[: similarities.shape[1]] if previous else np.zeros(0, int)
    numbers = count(1 + max((int(id_[1:]) for id_ in [*old_map, *(aspect.id for aspect in old)]), default=0))
    by_name = {name: aspect for aspect in old for name in aspect.former_names} | {aspect.name: aspect for aspect in old}
    aspects: dict[str, Aspect] = {}
    ids: list[str | None] = []
    for proposal, nearness in zip(proposals, similarities, strict=True):
        if trained and not (proposal and proposal.words) and nearness.max(initial=0) >= _SAME_CLUSTER:
            place = old_places[nearness.argmax()]
            proposal = None if place == NO_ASPECT else old[place]
        if proposal is None:
            ids.append(None)
            continue
        if proposal.name not in by_name:
            by_name[proposal.name] = replace(proposal, id=f"a{next(numbers)}")
        aspect = by_name[proposal.name]
        aspects.setdefault(aspect.id, replace(aspect, words=proposal.words or aspect.words))
        ids.append(aspect.id)

    heirs: dict[str, str | None] = {}
    for place, aspect in enumerate(old):
        if aspect.id not in aspects:
            nearness = similarities[:, old_places == place].max(axis=1, initial=0)
            heirs[aspect.id] = ids[nearness.argmax()] if nearness.max() >= _HEIR else None
    order = sorted(aspects, key=lambda id_: int(id_[1:]))
    places = np.array([NO_ASPECT if id_ is None else order.index(id_) for id_ in ids], np.int32)
    return Lineage([aspects[id_] for id_ in order], places, *succession(old, order, heirs, old_map))


def succession(
    old: list[Aspect], new_ids: list[str], heirs: dict[str, str | None], id_map: dict[str, str | None]
) -> tuple[AspectChanges, dict[str, str | None]]:
    """`heirs` has the aspects that are gone, each with the one that took it over, if any."""
    old_ids = [aspect.id for aspect in old]
    changes = AspectChanges(
        kept=[id_ for id_ in new_ids if id_ in old_ids],
        added=[id_ for id_ in new_ids if id_ not in old_ids],
        merged={id_: heir for id_, heir in heirs.items() if heir},
        retired=[id_ for id_, heir in heirs.items() if not heir],
    )
    return changes, {id_: heirs.get(heir, heir) if heir else None for id_, heir in id_map.items()} | heirs
