"""Gives aspects their ids, so that ids, names and edits carry over from earlier models."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from msgspec.structs import replace

from models.arrays import Floats
from models.catalog import Aspect
from models.sharing import aspect_points
from models.snapshot import Snapshot
from trainer.aspects.declared import texts_of
from trainer.aspects.register import find_aspect, name_key, recalling, unmarked_name

_OWN = "a"  # begins the ids that a deployment gives. A starter that grows takes another letter, so that none collides


class LocatedAspect(NamedTuple):
    """An aspect with its points in the encoder's space."""

    aspect: Aspect
    points: Floats


def located_aspects(snapshot: Snapshot) -> list[LocatedAspect]:
    return list(map(LocatedAspect, snapshot.info.aspects, aspect_points(snapshot).values()))


def learned_points(snapshot: Snapshot) -> dict[str, Floats]:
    """By aspect id. A declared aspect's first points are those of its texts, which each training reads afresh."""
    points = {
        aspect.id: own[len(texts_of(aspect.declaration) or [aspect.name]) :] if aspect.declaration else own
        for aspect, own in located_aspects(snapshot)
    }
    return {id_: own for id_, own in points.items() if len(own)}


class Heritage(NamedTuple):
    """What earlier models pass on. They never answer."""

    previous: Snapshot
    points: Mapping[str, Floats]  # by id: those that aspects have learned, and those of adopted themes
    general: Sequence[LocatedAspect]  # the starter's aspects

    @classmethod
    def of(cls, previous: Snapshot, starter: Snapshot, abandoned: Sequence[Snapshot]) -> Self:
        """Models were `abandoned` by a rollback."""
        info = recalling(previous.info, [each.info for each in (*abandoned, starter)])
        if info.provisional:  # the words of a starter before format 4 are no user's declarations
            info = replace(info, aspects=[replace(aspect, words=[]) for aspect in info.aspects])
        points = {id_: own for each in (*abandoned, previous) for id_, own in learned_points(each).items()}
        return cls(replace(previous, info=info), points, located_aspects(starter))


class KnownAspects:
    """Every aspect so far, to which a training adds those that it finds."""

    def __init__(self, heritage: Heritage) -> None:
        info = heritage.previous.info
        self.by_id = {aspect.id: aspect for aspect in info.aspects}
        self._last = max((int(id_[1:]) for id_ in (*self.by_id, *info.id_map) if id_.startswith(_OWN)), default=0)

    def named(self, name: str, *, by_user: bool = False) -> Aspect:
        """A user goes by today's names, and discovery by the names that it once gave."""
        known, key = list(self.by_id.values()), name_key(name)
        first = next((each for each in known if name_key(first_name(each)) == key), None)
        present = find_aspect(known, name)
        return ((present or first) if by_user else (first or present)) or self.added(name)

    def added(self, name: str) -> Aspect:
        self._last += 1
        aspect = self.by_id[f"{_OWN}{self._last}"] = Aspect(id=f"{_OWN}{self._last}", name=name.strip())
        return aspect

    def listed(self, tagged: Sequence[Aspect]) -> list[Aspect]:
        """Those that the tagger has, in its order, and then the others, dormant."""
        ids = {aspect.id for aspect in tagged}
        return [
            *tagged,
            *(replace(each, nouns=[], dormant=True) for each in self.by_id.values() if each.id not in ids),
        ]


def first_name(aspect: Aspect) -> str:
    return [*aspect.former_names, unmarked_name(aspect)][0]
