"""The lists of the aspects and themes that a deployment has known. No id is used twice, and no two share a name."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from models.catalog import Aspect, Entry, ModelInfo, Side, Theme, heirs_of
from models.labels import OVERALL

Listed = TypeVar("Listed", bound=Entry)


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def unmarked_name(entry: Entry) -> str:
    return entry.name.removesuffix(f" ({entry.id})")


def marked(entry: Listed) -> Listed:
    """With its id after its name, since another has that name."""
    return replace(entry, name=f"{entry.name} ({entry.id})")


def side_of(entry: Entry) -> Side | None:
    """Only entries of one side compete for a name, or merge. Aspects have none."""
    return entry.polarity if isinstance(entry, Theme) else None


def referred_to(entries: Sequence[Listed], reference: str) -> list[Listed]:
    """By id, else by name, else by a former name. A complaint and a praise may share a name."""
    key = name_key(reference)
    return (
        [entry for entry in entries if entry.id == reference]
        or [entry for entry in entries if name_key(entry.name) == key]
        or [entry for entry in entries if key in map(name_key, entry.former_names)]
    )


def find_aspect(aspects: Sequence[Aspect], reference: str) -> Aspect | None:
    return next(iter(referred_to(aspects, reference)), None)


def touched(entries: Sequence[Entry]) -> set[str]:
    """The ids of those that a user has declared or edited."""
    edited = {each.id for each in entries if each.declaration or each.former_names or each.hidden or each.merged_into}
    return edited | {each.merged_into for each in entries if each.merged_into}


def last_theme_number(themes: Iterable[Theme]) -> int:
    """A new theme's id is "t" and a higher number."""
    return max(map(_number, themes), default=0)


def with_aspects(info: ModelInfo, aspects: Sequence[Aspect]) -> ModelInfo:
    """Settles their names, and derives `id_map` from their merges."""
    ids = {aspect.id for aspect in aspects}
    forgotten = {id_: old for id_, old in info.id_map.items() if id_ not in ids}
    return replace(info, aspects=uniquely_named(aspects), id_map={**forgotten, **heirs_of(aspects)})


def with_themes(info: ModelInfo, themes: Sequence[Theme]) -> ModelInfo:
    """Settles their names."""
    return replace(info, themes=uniquely_named(themes))


def recalling(info: ModelInfo, others: Iterable[ModelInfo]) -> ModelInfo:
    """Appends, as dormant, the aspects and themes that only `others` describe. The first to describe one names it.

    Those are of versions that were rolled back, and aspects that a snapshot of format 1 or 2 had dropped.
    """
    last_first = list(others)[::-1]
    names = {aspect.id: aspect.name for other in last_first for aspect in other.aspects}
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
    # A theme with a lower number is listed, or was dropped for good.
    last = last_theme_number(info.themes)
    later = {theme.id: theme for other in last_first for theme in other.themes if _number(theme) > last}
    themes = [
        Theme(id=theme.id, name=theme.name, aspect=theme.aspect, polarity=theme.polarity, dormant=True)
        for theme in sorted(later.values(), key=_number)
    ]
    return with_themes(with_aspects(info, own + recalled), info.themes + themes)


def uniquely_named(entries: Sequence[Listed]) -> list[Listed]:
    """The holder of a name keeps it. One that had to give its name up gets it back once it is free."""
    taken, named = set(), {}
    for entry in sorted(entries, key=lambda entry: entry.name != unmarked_name(entry)):
        entry = replace(entry, name=unmarked_name(entry))
        while (key := name_key(entry.name)) == OVERALL or (side_of(entry), key) in taken:
            entry = marked(entry)
        taken.add((side_of(entry), key))
        named[entry.id] = entry
    return [named[entry.id] for entry in entries]


def _number(theme: Theme) -> int:
    return int(theme.id.removeprefix("t"))
