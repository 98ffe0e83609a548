"""The list of every aspect that a deployment has known. None leaves it, and no two share a name."""

import unicodedata
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from models.catalog import Aspect, ModelInfo
from models.labels import OVERALL


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def plain_name(aspect: Aspect) -> str:
    return aspect.name.removesuffix(f" ({aspect.id})")


def marked(aspect: Aspect) -> Aspect:
    """With its id after its name, since another aspect has that name."""
    return replace(aspect, name=f"{aspect.name} ({aspect.id})")


def find_aspect(aspects: Sequence[Aspect], reference: str) -> Aspect | None:
    """By id, else by name, else by a former name."""
    key = name_key(reference)
    found = [aspect for aspect in aspects if aspect.id == reference]
    found += [aspect for aspect in aspects if name_key(aspect.name) == key]
    found += [aspect for aspect in aspects if key in map(name_key, aspect.former_names)]
    return found[0] if found else None


def with_aspects(info: ModelInfo, aspects: Sequence[Aspect]) -> ModelInfo:
    """Settles their names, and derives `id_map` from their merges."""
    merges = {aspect.id: aspect.merged_into for aspect in aspects if aspect.merged_into}

    def heir(id_: str) -> str:
        return heir(merges[id_]) if id_ in merges else id_

    ids = {aspect.id for aspect in aspects}
    forgotten = {id_: old for id_, old in info.id_map.items() if id_ not in ids}
    return replace(info, aspects=_uniquely_named(aspects), id_map=forgotten | {id_: heir(id_) for id_ in merges})


def recalling(info: ModelInfo, others: Iterable[ModelInfo]) -> ModelInfo:
    """Adds, as dormant, the aspects that only `others` describe. The first to describe one names it.

    Those are aspects of versions that were rolled back, and ones that a snapshot of format 1 or 2 had dropped.
    """
    names = {aspect.id: aspect.name for other in reversed(list(others)) for aspect in other.aspects}
    names = {id_: id_ for id_, heir in info.id_map.items() if heir} | names
    known = {aspect.id for aspect in info.aspects}
    recalled = [
        Aspect(id=id_, name=name, merged_into=info.id_map.get(id_), dormant=True)
        for id_, name in names.items()
        if id_ not in known
    ]
    # Those formats list a merged aspect's name among the former names of its heir.
    merged = {(aspect.merged_into, aspect.name) for aspect in recalled}
    own = [
        replace(aspect, former_names=[name for name in aspect.former_names if (aspect.id, name) not in merged])
        for aspect in info.aspects
    ]
    return with_aspects(info, own + recalled)


def _uniquely_named(aspects: Sequence[Aspect]) -> list[Aspect]:
    """The holder of a name keeps it. An aspect that had to give its name up gets it back once it is free."""
    taken, named = {OVERALL}, {}
    for aspect in sorted(aspects, key=lambda aspect: aspect.name != plain_name(aspect)):
        aspect = replace(aspect, name=plain_name(aspect))
        while name_key(aspect.name) in taken:
            aspect = marked(aspect)
        taken.add(name_key(aspect.name))
        named[aspect.id] = aspect
    return [named[aspect.id] for aspect in aspects]
