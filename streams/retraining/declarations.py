"""Declarations wait in Redis for a training. One that no training could honour is refused before it gets there."""

import logging
from typing import Any

import msgspec
from msgspec.structs import replace

from models.catalog import AspectEdits, ModelInfo
from streams.settings import Settings
from streams.state.store import Keys
from trainer.errors import OptionError

log = logging.getLogger(__name__)


def checked_declarations(settings: Settings, redis: Any, lang: str, edits: AspectEdits) -> AspectEdits:
    """The same edits, with each aspect to undeclare given by its present name."""
    if edits.declare and settings.method == "paper":
        raise OptionError("The trainer's method is paper, which cannot declare aspects. Set method to default first.")
    if not edits.undeclare:
        return edits
    keys = Keys(settings.redis_prefix)
    raw = redis.hget(keys.catalog, redis.hget(keys.serving, lang) or "")
    info = msgspec.json.decode(raw, type=ModelInfo) if raw else None
    names = {name: name for name, words in _waiting(redis, keys, lang).items() if words}
    for aspect in info.declared if info else ():
        names |= dict.fromkeys([aspect.id, aspect.name, *aspect.former_names], aspect.name)
    for reference in edits.undeclare:
        if reference not in names:
            known = ", ".join(sorted(set(names.values()))) or "none"
            raise OptionError(f"No aspect {reference!r} is declared. Declared: {known}.")
    return replace(edits, undeclare=[names[reference] for reference in edits.undeclare])


def with_waiting_declarations(settings: Settings, redis: Any, lang: str, configured: AspectEdits) -> AspectEdits:
    """The edits for a training: those of the aspects file, and over them those made through HTTP."""
    waiting = _waiting(redis, Keys(settings.redis_prefix), lang)
    if settings.method == "paper" and any(waiting.values()):
        log.warning("Declarations are dropped, because the paper's method cannot follow them: %s", ", ".join(waiting))
        waiting = {}
    return replace(
        configured,
        declare={name: words for name, words in (configured.declare | waiting).items() if words},
        undeclare=[*configured.undeclare, *(name for name, words in waiting.items() if not words)],
    )


def _waiting(redis: Any, keys: Keys, lang: str) -> dict[str, list[str]]:
    """A name with no words is to be undeclared."""
    return {name.decode(): msgspec.json.decode(words) for name, words in redis.hgetall(keys.declared(lang)).items()}
