"""A user's edits to aspects and themes wait in Redis for the trainer, which alone publishes models."""

import asyncio
import secrets
from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from models.catalog import LONGEST_NAME, AspectEdits, ModelInfo, ThemeEdits
from streams.settings import Settings
from streams.state.connection import AsyncState, State
from streams.state.lineage import former_languages
from streams.state.versions import serving_description
from trainer.aspects.register import name_key, unmarked_name
from trainer.declaration_rules import Meaning, declarations_of, declares, followed_by

_PATIENCE_SECONDS = 20


class QueuedEdits(Struct, frozen=True):
    id: str
    edits: AspectEdits


class EditOutcome(Struct, frozen=True):
    """The version that holds the edits, if they made one, or why they were refused."""

    version: str | None = None
    error: str | None = None


async def submit_edits(state: AsyncState, lang: str, edits: AspectEdits) -> EditOutcome | None:
    """None if no trainer has got to them yet. They stay queued."""
    queued = QueuedEdits(secrets.token_hex(8), edits)
    await state.redis.rpush(state.keys.edits(lang), msgspec.json.encode(queued))
    deadline = asyncio.get_running_loop().time() + _PATIENCE_SECONDS
    while not (outcome := await state.redis.get(state.keys.edit_outcome(queued.id))):
        if asyncio.get_running_loop().time() > deadline or not await state.redis.exists(state.keys.trainer_alive):
            return None
        await asyncio.sleep(0.1)
    return msgspec.json.decode(outcome, type=EditOutcome)


def oldest_edits(state: State, lang: str) -> QueuedEdits | None:
    raw = state.redis.lindex(state.keys.edits(lang), 0)
    return msgspec.json.decode(raw, type=QueuedEdits) if raw else None


def has_queued_edits(state: State, lang: str) -> bool:
    return bool(state.redis.exists(state.keys.edits(lang)))


def waiting_declarations(settings: Settings, state: State) -> AspectEdits:
    """Over those that a former lineage has left waiting. Its strictness and its ids do not hold for all languages."""
    waiting = waiting_in(state, settings.lineage)
    for lang in former_languages(settings, state):
        if declares(left := waiting_in(state, lang)):
            former, serving = (serving_description(state, each) for each in (lang, settings.lineage))
            waiting = followed_by(_carried_over(left, former, declarations_of(serving)), waiting)
    return waiting


def _carried_over(left: AspectEdits, former: ModelInfo | None, held: AspectEdits) -> AspectEdits:
    """By name, where they gave an id. What the serving model has declared under a name stands."""
    entries = [*former.aspects, *former.themes] if former else []
    names = {entry.id: unmarked_name(entry)[:LONGEST_NAME] for entry in entries}
    aspects: dict[str | None, str] = {given: names.get(given, given) for given in left.declare}
    themes = {name: replace(theme, aspect=aspects.get(theme.aspect)) for name, theme in left.themes.declare.items()}

    def new(declared: Mapping[str, Meaning], standing: Iterable[str]) -> dict[str, Meaning]:
        named, taken = {names.get(given, given): own for given, own in declared.items()}, set(map(name_key, standing))
        return {name: own for name, own in named.items() if name_key(name) not in taken}

    return AspectEdits(
        declare=new(left.declare, held.declare), themes=ThemeEdits(declare=new(themes, held.themes.declare))
    )


def waiting_in(state: State, lang: str) -> AspectEdits:
    raw, stored = state.redis.pipeline().get(state.keys.declarations(lang)).hgetall(state.keys.declared(lang)).execute()
    # Earlier releases left a list of words for each name, and an empty one to undeclare it.
    lists = {name.decode(): msgspec.json.decode(words) for name, words in stored.items()}
    earlier = AspectEdits(
        declare={name: words for name, words in lists.items() if words},
        undeclare=[name for name, words in lists.items() if not words],
    )
    return followed_by(earlier, msgspec.json.decode(raw, type=AspectEdits)) if raw else earlier
