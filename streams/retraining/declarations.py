"""Declarations wait in Redis for a training. One that no training could honour is refused before it gets there."""

import logging
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from models.catalog import AspectEdits, Entry, ModelInfo
from streams.settings import Settings
from streams.state.aspect_edits import waiting_declarations, waiting_in
from streams.state.connection import State
from streams.state.versions import serving_description
from trainer.aspects.register import find_aspect, name_key, referred_to
from trainer.declaration_rules import (
    check_limits,
    check_strict,
    declarations_of,
    declared_themes,
    declares,
    followed_by,
    handle_of,
)
from trainer.errors import OptionError

log = logging.getLogger(__name__)


def check_method(settings: Settings, edits: AspectEdits) -> None:
    if declares(edits) and settings.method == "paper":
        raise OptionError(
            "The trainer's method is paper, which cannot declare aspects or themes. Set method to default first."
        )


def waiting_after(
    settings: Settings, state: State, lang: str, configured: AspectEdits, edits: AspectEdits
) -> AspectEdits:
    """The declarations that will wait for a training once these have joined them."""
    check_method(settings, edits)
    info = serving_description(state, lang)
    waiting = waiting_declarations(settings, state) if lang == settings.lineage else waiting_in(state, lang)
    held = declarations_of(info)
    before = followed_by(held, waiting)
    aspects, themes = (info.declared, declared_themes(info)) if info else ([], [])
    # A theme has one polarity for good, so declaring it with the other takes the first declaration back.
    turned = [
        handle_of(theme, themes)
        for name, declaration in edits.themes.declare.items()
        for theme in referred_to(themes, name)
        if theme.polarity != declaration.polarity
    ]
    undeclared = _handles("theme", edits.themes.undeclare, themes, before.themes.declare)
    edits = replace(
        edits,
        undeclare=_handles("aspect", edits.undeclare, aspects, before.declare),
        themes=replace(edits.themes, undeclare=undeclared + turned),
    )
    waiting = followed_by(waiting, edits)
    given = followed_by(configured, waiting)
    check_strict(given, info)
    if edits.declare or edits.themes.declare:
        check_limits(together := followed_by(held, given))
        _check_aspects_of_themes(edits, together.declare, info)
    return waiting


def declarations_to_train(settings: Settings, state: State) -> AspectEdits:
    """Those that wait, if the method can follow them."""
    waiting = waiting_declarations(settings, state)
    if settings.method == "paper" and declares(waiting):
        names = ", ".join([*waiting.declare, *waiting.themes.declare])
        log.warning("Declarations are dropped, because the paper's method cannot follow them: %s", names)
        return AspectEdits()
    return waiting


def _handles(kind: str, references: list[str], held: Sequence[Entry], declared: Collection[str]) -> list[str]:
    """Each one to undeclare, as `declared` names it."""
    handles = []
    for reference in references:
        found = [handle_of(entry, held) for entry in referred_to(held, reference)]
        found += [name for name in declared if name_key(name) == name_key(reference)]
        if not found:
            raise OptionError(
                f"No {kind} {reference!r} is declared. Declared: {', '.join(sorted(declared)) or 'none'}."
            )
        handles += found
    return handles


def _check_aspects_of_themes(edits: AspectEdits, declared: Collection[str], info: ModelInfo | None) -> None:
    names = set(map(name_key, declared))
    for name, theme in edits.themes.declare.items():
        if (aspect := theme.aspect) is None or name_key(aspect) in names:
            continue
        if not (info and find_aspect(info.aspects, aspect)):
            raise OptionError(f"There is no aspect {aspect!r} for the theme {name!r}. Declare it too, or leave it out.")
