"""A user's edits to aspects wait in Redis for the trainer, which alone publishes models."""

import asyncio
import secrets
from typing import Any

import msgspec
from msgspec import Struct

from models.catalog import AspectEdits
from streams.state.store import Keys

_PATIENCE_SECONDS = 20
_OUTCOME_SECONDS = 60


class QueuedEdits(Struct, frozen=True):
    id: str
    edits: AspectEdits


class EditOutcome(Struct, frozen=True):
    """The version that holds the edits, if they made one, or why they were refused."""

    version: str | None = None
    error: str | None = None


async def submit_edits(redis: Any, keys: Keys, lang: str, edits: AspectEdits) -> EditOutcome | None:
    """None if no trainer has got to them yet. They stay queued."""
    queued = QueuedEdits(secrets.token_hex(8), edits)
    await redis.rpush(keys.edits(lang), msgspec.json.encode(queued))
    deadline = asyncio.get_running_loop().time() + _PATIENCE_SECONDS
    while not (outcome := await redis.get(keys.edit_outcome(queued.id))):
        if asyncio.get_running_loop().time() > deadline or not await redis.exists(keys.trainer_alive):
            return None
        await asyncio.sleep(0.1)
    return msgspec.json.decode(outcome, type=EditOutcome)


def oldest_edits(redis: Any, keys: Keys, lang: str) -> QueuedEdits | None:
    raw = redis.lindex(keys.edits(lang), 0)
    return msgspec.json.decode(raw, type=QueuedEdits) if raw else None


def conclude_edits(transaction: Any, keys: Keys, lang: str, queued: QueuedEdits, outcome: EditOutcome) -> None:
    """Part of the transaction that publishes them, so that a crash neither loses nor repeats them."""
    transaction.lpop(keys.edits(lang))
    transaction.set(keys.edit_outcome(queued.id), msgspec.json.encode(outcome), ex=_OUTCOME_SECONDS)
    waiting = {name: list[str]() for name in queued.edits.undeclare} | queued.edits.declare
    if waiting and not outcome.error:
        declared = {name: msgspec.json.encode(words) for name, words in waiting.items()}
        transaction.hset(keys.declared(lang), mapping=declared).hincrby(keys.retrain_requests, lang)
