"""A user's renames, merges and hidings. They change a model's description and nothing that it has learned."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Generic

from msgspec.structs import replace

from models.catalog import AspectEdits, Edits, Side, heirs_of
from models.labels import OVERALL
from models.snapshot import Snapshot
from trainer.aspects.register import (
    Listed,
    marked,
    name_key,
    recalling,
    referred_to,
    side_of,
    uniquely_named,
    with_aspects,
    with_themes,
)
from trainer.errors import OptionError

log = logging.getLogger(__name__)

_NAMES_OFFERED = 30


def apply_edits(snapshot: Snapshot, edits: AspectEdits, *, standing: bool = False) -> Snapshot:
    """Everything but declarations, which take a retrain. Applying the same edits again changes nothing.

    `standing` edits were given before training. One that does not fit is skipped, as it must not cost the model.
    """
    info = recalling(snapshot.info, [])
    info = with_aspects(info, _Editor("aspect", info.version, info.aspects).apply(edits, standing))
    info = with_themes(info, _Editor("theme", info.version, info.themes).apply(edits.themes, standing))
    merged = {id_: heir for id_, heir in info.id_map.items() if heir and not snapshot.info.id_map.get(id_)}
    kept, added = ([id_ for id_ in ids if id_ not in merged] for ids in (info.changes.kept, info.changes.added))
    changes = replace(info.changes, kept=kept, added=added, merged=info.changes.merged | merged)
    return replace(snapshot, info=replace(info, changes=changes), hidden_gives_way=False)


@dataclass
class _Editor(Generic[Listed]):
    """Edits a model's aspects, or its themes. Each kind of edit returns the entries that it changes."""

    kind: str
    version: str
    entries: Sequence[Listed]

    def apply(self, edits: Edits, standing: bool) -> Sequence[Listed]:
        for edit in [
            *(partial(self._unmerge, reference) for reference in edits.unmerge),
            *(partial(self._rename, *pair) for pair in edits.rename.items()),
            *(partial(self._merge, *pair) for pair in edits.merge.items()),
            *(partial(self._hide, reference, True) for reference in edits.hide),
            *(partial(self._hide, reference, False) for reference in edits.show),
        ]:
            try:
                changed = {entry.id: entry for entry in edit()}
            except OptionError as error:
                if not standing:
                    raise
                log.warning("Skipped an edit: %s", error)
            else:
                self.entries = uniquely_named([changed.get(entry.id, entry) for entry in self.entries])
        return self.entries

    def _rename(self, reference: str, name: str) -> list[Listed]:
        entry, name = self._find(reference), name.strip()
        if (key := name_key(name)) == OVERALL:
            raise OptionError(f"{name!r} stands for verdicts on the whole, which have no aspect. Choose another name.")
        rivals = [other for other in self.entries if side_of(other) == side_of(entry) and other is not entry]
        holders = [other for other in rivals if name_key(other.name) == key]
        if any(other in self._active() for other in holders):
            one = "an aspect" if self.kind == "aspect" else "a theme"
            raise OptionError(
                f"There is already {one} named {holders[0].name!r}. Merge {entry.name!r} into it instead."
            )
        names = [*entry.former_names, entry.name, name]
        return [replace(entry, name=name, former_names=names[: names.index(name)]), *map(marked, holders)]

    def _merge(self, reference: str, into: str) -> list[Listed]:
        entry = self._find(reference)
        heir = self._heir(self._find(into, preferring=side_of(entry)))
        if side_of(heir) != side_of(entry):
            raise OptionError(
                f"{entry.name!r} is {side_of(entry)} and {heir.name!r} is {side_of(heir)}. "
                "Only themes of one polarity merge."
            )
        return [] if self._heir(entry) is heir else [replace(entry, merged_into=heir.id)]

    def _unmerge(self, reference: str) -> list[Listed]:
        return [replace(self._find(reference), merged_into=None)]

    def _hide(self, reference: str, hidden: bool) -> list[Listed]:
        return [replace(self._heir(self._find(reference)), hidden=hidden)]

    def _find(self, reference: str, preferring: Side | None = None) -> Listed:
        found = referred_to(self.entries, reference)
        found = [entry for entry in found if side_of(entry) == preferring] or found
        if not found:
            raise OptionError(f"{self.version} has no {self.kind} {reference!r}. {self._offer(reference)}")
        if len(set(map(side_of, found))) > 1:
            ids = " or ".join(f"{entry.id} ({side_of(entry)})" for entry in found)
            raise OptionError(f"More than one theme is named {reference!r}. Give its id: {ids}.")
        return found[0]

    def _heir(self, entry: Listed) -> Listed:
        return self._find(heirs_of(self.entries).get(entry.id, entry.id))

    def _active(self) -> list[Listed]:
        heirs = heirs_of(self.entries)
        ids = {heirs.get(entry.id, entry.id) for entry in self.entries if not entry.dormant}
        return [entry for entry in self.entries if entry.id in ids]

    def _offer(self, reference: str) -> str:
        names = [entry.name for entry in self._active()]
        if len(names) <= _NAMES_OFFERED:
            return f"Its {self.kind}s: {', '.join(names) or 'none yet'}."
        return f"The nearest names: {', '.join(get_close_matches(reference[:100], names, n=5, cutoff=0))}."
