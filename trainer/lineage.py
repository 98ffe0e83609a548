"""Groups themes into aspects whose ids, names and edits carry over from the previous snapshot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.aspects import NO_ASPECT
from models.catalog import Aspect, AspectChanges, ModelInfo

_SAME_THEME = 0.7
_HEIR = 0.5


class Lineage(NamedTuple):
    aspects: list[Aspect]
    aspect_of_theme: np.ndarray
    changes: AspectChanges
    id_map: dict[str, str | None]


class Ancestry(NamedTuple):
    """The previous snapshot's aspects and themes, seen from the new themes."""

    info: ModelInfo
    aspect_of_theme: np.ndarray
    similarities: np.ndarray  # new theme, old theme


def trace_lineage(proposals: Sequence[Aspect | None], ancestry: Ancestry | None) -> Lineage:
    """Each theme proposes an aspect with no id yet, or none if it is filler. Themes of one name become one aspect.

    A theme that continues an old one stays in its aspect, unless a user's declaration claims it.
    """
    old = ancestry.info.aspects if ancestry else []
    old_map = ancestry.info.id_map if ancestry else {}
    numbers = (int(known[1:]) for known in [*old_map, *(aspect.id for aspect in old)])
    next_number = max(numbers, default=0) + 1
    by_name = {aspect.name: aspect for aspect in old}
    aspects: dict[str, Aspect] = {}
    ids: list[str | None] = []
    for theme, proposal in enumerate(proposals):
        declared = proposal is not None and bool(proposal.words)
        if not declared and ancestry and ancestry.similarities[theme].max(initial=0) >= _SAME_THEME:
            place = ancestry.aspect_of_theme[ancestry.similarities[theme].argmax()]
            # The starter's names suit many domains and none exactly, so it passes on an id only with an equal name.
            if not ancestry.info.provisional:
                proposal = None if place == NO_ASPECT else old[place]
        if proposal is not None:
            if proposal.name not in by_name:
                by_name[proposal.name] = replace(proposal, id=f"a{next_number}")
                next_number += 1
            aspect = by_name[proposal.name]
            if declared or aspect.id not in aspects:
                aspects[aspect.id] = replace(aspect, words=proposal.words) if declared else aspect
        ids.append(proposal and by_name[proposal.name].id)

    order = sorted(aspects, key=lambda id_: int(id_[1:]))
    heirs = {aspect.id: _heir(place, ids, ancestry) for place, aspect in enumerate(old) if aspect.id not in aspects}
    changes = AspectChanges(
        kept=[aspect.id for aspect in old if aspect.id in aspects],
        added=[id_ for id_ in order if id_ not in {aspect.id for aspect in old}],
        merged={id_: heir for id_, heir in heirs.items() if heir},
        retired=[id_ for id_, heir in heirs.items() if not heir],
    )
    places = np.array([NO_ASPECT if id_ is None else order.index(id_) for id_ in ids], np.int32)
    return Lineage([aspects[id_] for id_ in order], places, changes, extend_id_map(old_map, heirs))


def extend_id_map(id_map: dict[str, str | None], heirs: dict[str, str | None]) -> dict[str, str | None]:
    return {id_: heirs.get(heir, heir) if heir else None for id_, heir in id_map.items()} | heirs


def _heir(place: int, ids: list[str | None], ancestry: Ancestry | None) -> str | None:
    if ancestry is None:
        return None
    nearness = ancestry.similarities[:, ancestry.aspect_of_theme == place].max(axis=1, initial=0)
    return ids[nearness.argmax()] if nearness.max() >= _HEIR else None
