"""A user's edits to aspects and themes wait in Redis for the trainer, which alone publishes models."""

import asyncio
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from models.catalog import LONGEST_NAME, AspectEdits, ModelInfo, ThemeEdits
from streams.settings import Settings
from streams.state.clients import AsyncRedis, Redis
from streams.state.lineage import former_languages
from streams.state.store import Keys
from streams.state.versions import serving_description
from trainer.aspects.register import name_key, unmarked_name
from trainer.declaration_rules import Meaning, declarations_of, declares, followed_by

_PATIENCE_SECONDS = 20
_OUTCOME_SECONDS = 60


class QueuedEdits(Struct, frozen=True):
    id: str
    edits: AspectEdits


class EditOutcome(Struct, frozen=True):
    """The version that holds the edits, if they made one, or why they were refused."""

    version: str | None = None
    error: str | None = None


async def submit_edits(redis: AsyncRedis, keys: Keys, lang: str, edits: AspectEdits) -> EditOutcome | None:
    """None if no trainer has got to them yet. They stay queued."""
    queued = QueuedEdits(secrets.token_hex(8), edits)
    await redis.rpush(keys.edits(lang), msgspec.json.encode(queued))
    deadline = asyncio.get_running_loop().time() + _PATIENCE_SECONDS
    while not (outcome := await redis.get(keys.edit_outcome(queued.id))):
        if asyncio.get_running_loop().time() > deadline or not await redis.exists(keys.trainer_alive):
            return None
        await asyncio.sleep(0.1)
    return msgspec.json.decode(outcome, type=EditOutcome)


def oldest_edits(redis: Redis, keys: Keys, lang: str) -> QueuedEdits | None:
    raw = redis.lindex(keys.edits(lang), 0)
    return msgspec.json.decode(raw, type=QueuedEdits) if raw else None


def conclude_edits(
    transaction: Any, keys: Keys, lang: str, queued: QueuedEdits, outcome: EditOutcome, waiting: AspectEdits | None
) -> None:
    """Part of the transaction that publishes them, so that a crash neither loses nor repeats them.

    `waiting` is all the lineage's declarations for the next training, if these edits have changed them.
    """
    transaction.lpop(keys.edits(lang))
    transaction.set(keys.edit_outcome(queued.id), msgspec.json.encode(outcome), ex=_OUTCOME_SECONDS)
    if waiting and not outcome.error:
        transaction.set(keys.declarations(lang), msgspec.json.encode(waiting)).delete(keys.declared(lang))
        transaction.hincrby(keys.retrain_requests, lang)


def waiting_declarations(settings: Settings, redis: Redis) -> AspectEdits:
    """Over those that a former lineage has left waiting. Its strictness and its ids do not hold for all languages."""
    keys = Keys(settings.redis_prefix)
    waiting = waiting_in(redis, keys, settings.lineage)
    for lang in former_languages(settings, redis):
        if declares(left := waiting_in(redis, keys, lang)):
            former, serving = (serving_description(redis, keys, each) for each in (lang, settings.lineage))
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


def waiting_in(redis: Redis, keys: Keys, lang: str) -> AspectEdits:
    raw, stored = redis.pipeline().get(keys.declarations(lang)).hgetall(keys.declared(lang)).execute()
    # Earlier releases left a list of words for each name, and an empty one to undeclare it.
    lists = {name.decode(): msgspec.json.decode(words) for name, words in stored.items()}
    earlier = AspectEdits(
        declare={name: words for name, words in lists.items() if words},
        undeclare=[name for name, words in lists.items() if not words],
    )
    return followed_by(earlier, msgspec.json.decode(raw, type=AspectEdits)) if raw else earlier
