"""What a training carries over from the time when each language had models of its own."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from models.catalog import AspectEdits, Declaration, lineage_of
from models.sharing import adopting_starters
from models.snapshot import Snapshot, load_starter
from streams.retraining.sources import read_serving
from streams.settings import Settings
from streams.state.aspect_edits import waiting_in
from streams.state.connection import State
from streams.state.lineage import former_languages, former_versions
from streams.state.versions import (
    serving_description,
)
from trainer.aspects.register import Listed, find_aspect, name_key, referred_to, unmarked_name


def read_former(settings: Settings, state: State) -> list[Snapshot]:
    """Without the declarations that their user had already taken back."""
    snapshots = []
    for lineage in map(lineage_of, former_versions(settings, state)):
        (_, old), waiting = read_serving(state, lineage), waiting_in(state, lineage)
        aspects = _undeclared(old.info.aspects, waiting.undeclare)
        themes = _undeclared(old.info.themes, waiting.themes.undeclare)
        snapshots.append(replace(old, info=replace(old.info, aspects=aspects, themes=themes)))
    return snapshots


def with_shared_aspects(waiting: AspectEdits, serving: Snapshot, settings: Settings, state: State) -> AspectEdits:
    """A former lineage's declaration of a general aspect goes to its counterpart, unless that is already declared."""
    languages = former_languages(settings, state)
    info, shared_ids = adopting_starters(serving, languages).info, {}
    for lang in languages:
        former = serving_description(state, lang) or load_starter(lang).info
        for given in waiting_in(state, lang).declare:
            if (own := find_aspect(former.aspects, given)) and (shared := info.adopted[lang].get(own.id)):
                # `waiting` names it as it was given, or by name where that was an id.
                shared_ids[name_key(unmarked_name(own) if given == own.id else given)] = shared
    moved = {name: shared_ids[name_key(name)] for name in waiting.declare if name_key(name) in shared_ids}
    staying = {name: own for name, own in waiting.declare.items() if name not in moved}
    taken = {each.id for each in info.declared}
    taken |= {each.id for name in staying for each in referred_to(info.aspects, name)}
    joining = {id_: waiting.declare[name] for name, id_ in moved.items() if id_ not in taken}
    themes = {
        name: replace(theme, aspect=moved.get(theme.aspect or "", theme.aspect))
        for name, theme in waiting.themes.declare.items()
    }
    return replace(waiting, declare=joining | staying, themes=replace(waiting.themes, declare=themes))


def _undeclared(entries: Sequence[Listed], references: Sequence[str]) -> list[Listed]:
    ids = {entry.id for reference in references for entry in referred_to(entries, reference)}
    return [replace(entry, **asdict(Declaration())) if entry.id in ids else entry for entry in entries]
