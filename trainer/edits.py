"""A user's renames, merges and hidings. They become part of the snapshot, and so of its successors."""

import logging

import numpy as np
from msgspec.structs import replace

from models.aspects import NO_ASPECT
from models.catalog import Aspect, AspectEdits
from models.snapshot import Snapshot
from trainer.aspects.lineage import succession
from trainer.errors import OptionError

log = logging.getLogger(__name__)


def apply_edits(snapshot: Snapshot, edits: AspectEdits) -> Snapshot:
    """Everything but declarations, which take a retrain. Applying the same edits again changes nothing."""
    info = snapshot.info
    aspects = {aspect.id: aspect for aspect in info.aspects}
    heirs: dict[str, str | None] = {}

    def find(reference: str) -> Aspect:
        id_ = heirs.get(reference) or info.id_map.get(reference) or reference
        named = [aspect for aspect in aspects.values() if id_ in (aspect.id, aspect.name)]
        named += [aspect for aspect in aspects.values() if reference in aspect.former_names]
        if not named:
            known = ", ".join(aspect.name for aspect in aspects.values())
            raise OptionError(f"{info.version} has no aspect {reference!r}. Its aspects: {known}.")
        return named[0]

    for reference, name in edits.rename.items():
        aspect = find(reference)
        if any(other.name == name and other is not aspect for other in aspects.values()):
            raise OptionError(f"There is already an aspect named {name!r}. Merge {aspect.name!r} into it instead.")
        if name != aspect.name:
            aspects[aspect.id] = replace(aspect, name=name, former_names=[*aspect.former_names, aspect.name])
    for reference, into in edits.merge.items():
        gone, heir = find(reference), find(into)
        if gone is not heir:
            del aspects[gone.id]
            heirs = {id_: heir.id if old == gone.id else old for id_, old in heirs.items()} | {gone.id: heir.id}
            aspects[heir.id] = replace(
                heir,
                nouns=list(dict.fromkeys(heir.nouns + gone.nouns)),
                words=heir.words + gone.words,
                former_names=[*heir.former_names, *gone.former_names, gone.name],
            )
    for references, hidden in [(edits.hide, True), (edits.show, False)]:
        for aspect in map(find, references):
            aspects[aspect.id] = replace(aspect, hidden=hidden)

    order = list(aspects)
    moved = np.array([*(order.index(heirs.get(aspect.id) or aspect.id) for aspect in info.aspects), NO_ASPECT])
    tagger = replace(
        snapshot.tagger,
        aspect_of_cluster=moved[snapshot.tagger.aspect_of_cluster],
        thresholds=snapshot.tagger.thresholds[[aspect.id in aspects for aspect in info.aspects]],
    )
    merges, id_map = succession(info.aspects, order, heirs, info.id_map)
    changes = replace(
        info.changes,
        kept=[id_ for id_ in info.changes.kept if id_ in aspects],
        added=[id_ for id_ in info.changes.added if id_ in aspects],
        merged=info.changes.merged | merges.merged,
    )
    info = replace(info, aspects=list(aspects.values()), changes=changes, id_map=id_map)
    return replace(snapshot, info=info, tagger=tagger)


def without_declarations(previous: Snapshot, references: list[str]) -> Snapshot:
    """A predecessor that passes on neither these aspects' words nor their clusters. It is not fit to serve.

    Such an aspect keeps its id only if discovery finds it again by name.
    """
    info, tagger = previous.info, previous.tagger
    gone = [aspect for aspect in info.declared if not aspect.references.isdisjoint(references)]
    if gone and tagger.centroids.size:
        kept = ~np.isin(tagger.aspect_of_cluster, [info.aspects.index(aspect) for aspect in gone])
        tagger = replace(
            tagger, aspect_of_cluster=tagger.aspect_of_cluster[kept], centroids=tagger.centroids[kept[:-1]]
        )
    aspects = [replace(aspect, words=[]) if aspect in gone else aspect for aspect in info.aspects]
    return replace(previous, info=replace(info, aspects=aspects), tagger=tagger)


def apply_standing_edits(snapshot: Snapshot, edits: AspectEdits) -> Snapshot:
    """Edits given before training. One that names an aspect which these reviews lack must not cost the model."""
    for single in [
        *(AspectEdits(rename={reference: name}) for reference, name in edits.rename.items()),
        *(AspectEdits(merge={reference: into}) for reference, into in edits.merge.items()),
        *(AspectEdits(hide=[reference]) for reference in edits.hide),
        *(AspectEdits(show=[reference]) for reference in edits.show),
    ]:
        try:
            snapshot = apply_edits(snapshot, single)
        except OptionError as error:
            log.warning("Skipped an edit: %s", error)
    return snapshot
