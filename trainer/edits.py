"""A user's renames, merges and hidings. They change a model's description and nothing that it has learned."""

import logging
from functools import partial

from msgspec.structs import replace

from models.catalog import Aspect, AspectEdits, ModelInfo
from models.labels import OVERALL
from models.snapshot import Snapshot
from trainer.aspects.register import find_aspect, marked, name_key, recalling, with_aspects
from trainer.errors import OptionError

log = logging.getLogger(__name__)


def apply_edits(snapshot: Snapshot, edits: AspectEdits, *, standing: bool = False) -> Snapshot:
    """Everything but declarations, which take a retrain. Applying the same edits again changes nothing.

    `standing` edits were given before training. One that does not fit is skipped, as it must not cost the model.
    """
    info = recalling(snapshot.info, [])
    for edit in [
        *(partial(_unmerge, reference) for reference in edits.unmerge),
        *(partial(_rename, *pair) for pair in edits.rename.items()),
        *(partial(_merge, *pair) for pair in edits.merge.items()),
        *(partial(_hide, reference, True) for reference in edits.hide),
        *(partial(_hide, reference, False) for reference in edits.show),
    ]:
        try:
            changed = {aspect.id: aspect for aspect in edit(info)}
        except OptionError as error:
            if not standing:
                raise
            log.warning("Skipped an edit: %s", error)
        else:
            info = with_aspects(info, [changed.get(aspect.id, aspect) for aspect in info.aspects])
    merged = {id_: heir for id_, heir in info.id_map.items() if heir and not snapshot.info.id_map.get(id_)}
    kept, added = ([id_ for id_ in ids if id_ not in merged] for ids in (info.changes.kept, info.changes.added))
    changes = replace(info.changes, kept=kept, added=added, merged=info.changes.merged | merged)
    return replace(snapshot, info=replace(info, changes=changes), hidden_gives_way=False)


def _rename(reference: str, name: str, info: ModelInfo) -> list[Aspect]:
    aspect, name = _find(info, reference), name.strip()
    if name_key(name) == OVERALL:
        raise OptionError(f"{name!r} stands for opinions that have no aspect. Choose another name.")
    holders = [other for other in info.aspects if name_key(other.name) == name_key(name) and other is not aspect]
    if any(other in info.active for other in holders):
        raise OptionError(
            f"There is already an aspect named {holders[0].name!r}. Merge {aspect.name!r} into it instead."
        )
    names = [*aspect.former_names, aspect.name, name]
    return [replace(aspect, name=name, former_names=names[: names.index(name)]), *map(marked, holders)]


def _merge(reference: str, into: str, info: ModelInfo) -> list[Aspect]:
    aspect, heir = _find(info, reference), _find_heir(info, into)
    return [] if info.heir(aspect.id) == heir.id else [replace(aspect, merged_into=heir.id)]


def _unmerge(reference: str, info: ModelInfo) -> list[Aspect]:
    return [replace(_find(info, reference), merged_into=None)]


def _hide(reference: str, hidden: bool, info: ModelInfo) -> list[Aspect]:
    return [replace(_find_heir(info, reference), hidden=hidden)]


def _find(info: ModelInfo, reference: str) -> Aspect:
    if not (aspect := find_aspect(info.aspects, reference)):
        known = ", ".join(aspect.name for aspect in info.active)
        raise OptionError(f"{info.version} has no aspect {reference!r}. Its aspects: {known}.")
    return aspect


def _find_heir(info: ModelInfo, reference: str) -> Aspect:
    return _find(info, info.heir(_find(info, reference).id))
