"""The trainers' lock, and their record of what is done. Each piece of work ends in one transaction."""

import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from redis.exceptions import LockError

from models.catalog import AspectEdits, lineage_of
from streams.state.aspect_edits import EditOutcome, QueuedEdits
from streams.state.connection import AsyncState, State
from streams.state.versions import Candidate, publish
from streams.stats import Attempt

log = logging.getLogger(__name__)

# Begins the token in the lock while its holder only looks for new themes.
LOOKING = b"looking:"

_LOCK_SECONDS = 15
_ALIVE_SECONDS = 5
_OUTCOME_SECONDS = 60


class Look(Struct, frozen=True):
    """The trainer's last look at the latest reviews."""

    changes: int
    finished: datetime


async def request_retrain(state: AsyncState, lineage: str) -> None:
    await state.redis.hincrby(state.keys.retrain_requests, lineage)


class TrainingLog:
    """The `conclude` methods return False, and write nothing, where `publish` would."""

    def __init__(self, state: State, lineage: str) -> None:
        self._state, self._redis, self._keys, self._lineage = state, state.redis, state.keys, lineage
        self._lock = state.redis.lock(state.keys.trainer_lock, timeout=_LOCK_SECONDS, blocking=False)

    def show_alive(self) -> None:
        self._redis.set(self._keys.trainer_alive, "", ex=_ALIVE_SECONDS)

    @contextmanager
    def locked(self, *, only_looking: bool) -> Iterator[bool]:
        """Gives False if another trainer has the lock."""
        if not self._lock.acquire(token=(LOOKING if only_looking else b"") + secrets.token_hex(16).encode()):
            yield False
            return
        try:
            yield True
        except LockError:
            log.warning("The trainer's lock expired, so its work is dropped")
        finally:
            with suppress(LockError):
                self._lock.release()

    def renew_lock(self) -> None:
        """If it has expired, this ends the `locked` block."""
        self._lock.reacquire()
        self.show_alive()

    def count_requests(self) -> int:
        return sum(map(int, self._redis.hvals(self._keys.retrain_requests)))

    def last_attempt(self) -> Attempt | None:
        raw = self._redis.hget(self._keys.attempts, self._lineage)
        return msgspec.json.decode(raw, type=Attempt) if raw else None

    def last_look(self) -> Look | None:
        raw = self._redis.hget(self._keys.looks, self._lineage)
        return msgspec.json.decode(raw, type=Look) if raw else None

    def conclude_look(self, version: str, candidate: Candidate | None, look: Look) -> bool:
        raw = msgspec.json.encode(look)
        return self._publish(version, candidate, lambda writes: writes.hset(self._keys.looks, self._lineage, raw))

    def conclude_training(
        self, version: str, candidate: Candidate | None, attempt: Attempt, lineages: Sequence[str]
    ) -> bool:
        """A candidate holds the declarations that were waiting in these lineages."""

        def record(writes: Any) -> None:
            writes.hset(self._keys.attempts, self._lineage, msgspec.json.encode(attempt))
            if candidate:
                writes.delete(*map(self._keys.declarations, lineages), *map(self._keys.declared, lineages))

        return self._publish(version, candidate, record)

    def conclude_edits(
        self,
        version: str,
        candidate: Candidate | None,
        queued: QueuedEdits,
        outcome: EditOutcome,
        waiting: AspectEdits | None,
    ) -> bool:
        """`waiting` is all the lineage's declarations for the next training, if these edits have changed them."""
        keys, lang = self._keys, lineage_of(version)

        def record(writes: Any) -> None:
            writes.lpop(keys.edits(lang))
            writes.set(keys.edit_outcome(queued.id), msgspec.json.encode(outcome), ex=_OUTCOME_SECONDS)
            if waiting and not outcome.error:
                writes.set(keys.declarations(lang), msgspec.json.encode(waiting)).delete(keys.declared(lang))
                writes.hincrby(keys.retrain_requests, lang)

        return self._publish(version, candidate, record)

    def _publish(self, version: str, candidate: Candidate | None, record: Callable[[Any], object]) -> bool:
        token = self._lock.local.token
        if not (done := publish(self._state, version, candidate, lock_token=token, bookkeeping=record)):
            log.warning("Work on %s is dropped: the lock expired, or the models changed meanwhile", version)
        return done
