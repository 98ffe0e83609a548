"""The trainer role: decides when to retrain, holds the cluster's lock meanwhile, and publishes the result."""

import logging
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct
from redis.exceptions import LockError, RedisError

from streams.children import kill_child, spawn_child
from streams.outages import is_outage
from streams.settings import Settings
from streams.store import Keys, connect
from streams.training_job import Conclusion, Result, train_candidate
from streams.versions import next_number, publish, version_name

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_LOCK_SECONDS = 15
_ALIVE_SECONDS = 5
_NICENESS = 3

Trigger = Literal["request", "count", "time"]


class Progress(Struct, frozen=True):
    """Two counters of a language that only rise: changes to its reviews and labels, and requests to retrain."""

    changes: int = 0
    requests: int = 0


class Attempt(Struct, frozen=True, kw_only=True):
    """A finished training. One that was cut short leaves no record, so it is still due."""

    trigger: Trigger
    outcome: Conclusion
    reason: str
    version: str | None
    finished: datetime
    seconds: float
    covers: Progress


def why_due(
    settings: Settings, progress: Progress, last: Attempt | None, *, up_since: datetime, now: datetime
) -> Trigger | None:
    covered, since = (last.covers, last.finished) if last else (Progress(), up_since)
    if progress.requests > covered.requests:
        return "request"
    # A young model is retrained each time that its reviews have doubled.
    if progress.changes - covered.changes >= min(settings.retrain_every, max(settings.retrain_first, covered.changes)):
        return "count"
    unlearned = progress.changes > covered.changes or (last is not None and last.outcome == "failed")
    return "time" if unlearned and now - since >= settings.retrain_interval else None


def run_trainer(settings: Settings) -> None:
    """Retrain whenever it is due, until SIGTERM or SIGINT. Any number may run; one trains at a time."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with connect(settings) as redis:
        scheduler = _Scheduler(settings, redis, stopping)
        waiting = False
        while not stopping.is_set():
            try:
                scheduler.retrain_what_is_due()
                waiting = False
            except RedisError as error:
                if not is_outage(error):
                    raise
                if not waiting:
                    log.warning("The trainer is waiting for Redis: %s: %s", type(error).__name__, error)
                waiting = True
            # Not `stopping.wait`: a signal handler that sets an event deadlocks if it interrupts a wait for it.
            time.sleep(_POLL_SECONDS)


class _Scheduler:
    def __init__(self, settings: Settings, redis: Any, stopping: threading.Event) -> None:
        self._settings = settings
        self._redis = redis
        self._keys = Keys(settings.redis_prefix)
        self._stopping = stopping
        self._up_since = datetime.now(UTC)
        self._lock = redis.lock(self._keys.trainer_lock, timeout=_LOCK_SECONDS, blocking=False)

    def retrain_what_is_due(self) -> None:
        self._redis.set(self._keys.trainer_alive, "", ex=_ALIVE_SECONDS)
        for lang in self._settings.served_languages:
            if self._stopping.is_set() or not self._due(lang) or not self._lock.acquire():
                continue
            try:
                # Another trainer may have finished between the first look and the lock.
                if due := self._due(lang):
                    self._retrain(lang, *due)
            except LockError:
                log.warning("The trainer's lock expired, so this training of %s is dropped", lang)
            finally:
                with suppress(LockError):
                    self._lock.release()

    def _due(self, lang: str) -> tuple[Trigger, Progress] | None:
        keys = self._keys
        reviews, labels, requests, raw = (
            self._redis.pipeline()
            .hget(keys.totals, f"changes:{lang}")
            .hget(keys.labels.totals, f"changes:{lang}")
            .hget(keys.retrain_requests, lang)
            .hget(keys.attempts, lang)
            .execute()
        )
        progress = Progress(int(reviews or 0) + int(labels or 0), int(requests or 0))
        last = msgspec.json.decode(raw, type=Attempt) if raw else None
        trigger = why_due(self._settings, progress, last, up_since=self._up_since, now=datetime.now(UTC))
        return (trigger, progress) if trigger else None

    def _retrain(self, lang: str, trigger: Trigger, progress: Progress) -> None:
        number = next_number(self._redis, self._keys, lang)
        version = version_name(lang, number)
        log.info("Training %s (trigger: %s)", version, trigger)
        started = time.monotonic()
        result = self._train_in_child(lang, version)
        if result is None:
            return
        token = self._lock.local.token
        if result.candidate and not publish(self._redis, self._keys, lang, number, result.candidate, lock_token=token):
            raise LockError("The lock expired before publishing")
        attempt = Attempt(
            trigger=trigger,
            outcome=result.outcome,
            reason=result.reason,
            version=version if result.candidate else None,
            finished=datetime.now(UTC),
            seconds=round(time.monotonic() - started, 1),
            covers=progress,
        )
        self._redis.hset(self._keys.attempts, lang, msgspec.json.encode(attempt))
        level = logging.ERROR if result.outcome == "failed" else logging.INFO
        log.log(level, "Candidate %s after %.0f s: %s (%s)", version, attempt.seconds, result.outcome, result.reason)

    def _train_in_child(self, lang: str, version: str) -> Result | None:
        """A new process each time, so that its memory is returned. None if the trainer is told to stop."""
        child = spawn_child(niceness=_NICENESS)
        try:
            job = child.submit(train_candidate, self._settings, lang, version)
            while not wait([job], timeout=_POLL_SECONDS).done:
                if self._stopping.is_set():
                    return None
                self._renew()
            return job.result()
        except BrokenExecutor:
            return Result("failed", "the training process died; if memory ran out, lower corpus_reviews")
        finally:
            kill_child(child)

    def _renew(self) -> None:
        try:
            self._lock.reacquire()
            self._redis.set(self._keys.trainer_alive, "", ex=_ALIVE_SECONDS)
        except RedisError as error:
            # An outage shorter than the lock's life need not cost the training.
            if not is_outage(error):
                raise
