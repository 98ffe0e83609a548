"""Scores stored reviews again under the serving model. They keep their revision, and no count changes."""

import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from redis.exceptions import LockError

from streams.records import Accepted, Record
from streams.settings import Settings
from streams.state.ledger import Change, decode_entry, revision_of
from streams.state.store import Keys
from streams.worker.analysis import AnalysisProcess
from streams.worker.delivery import Delivery

log = logging.getLogger(__name__)

# Small, because a review that arrives meanwhile waits for it.
_BATCH_REVIEWS = 32
_LOCK_SECONDS = 15
_PAGE = 500


async def queue_history(redis: Any, keys: Keys, serving: Collection[str]) -> int:
    """Queue every stored review that another model than these scored. Returns how many."""
    queued, cursor = 0, None
    while cursor != 0:
        cursor, names = await redis.scan(cursor or 0, match=keys.review("*"), count=_PAGE)
        stored = filter(None, map(decode_entry, await redis.mget(names) if names else ()))
        if ids := [each.review.id for each in stored if each.model not in serving]:
            queued += await redis.sadd(keys.to_rescore, *ids)
    return queued


class Rescorer:
    """An id leaves the queue only after its event is sent, so a crash repeats a batch and loses none."""

    def __init__(self, settings: Settings, redis: Any, analysis: AnalysisProcess, delivery: Delivery) -> None:
        self._redis, self._analysis, self._delivery = redis, analysis, delivery
        self._keys = Keys(settings.redis_prefix)

    async def step(self) -> bool:
        """Score one batch. False if there is none, or another worker is at it."""
        redis, queue = self._redis, self._keys.to_rescore
        await self._queue_provisional()
        lock = redis.lock(self._keys.rescoring_lock, timeout=_LOCK_SECONDS, blocking=False)
        if not await redis.exists(queue) or not await lock.acquire():
            return False
        if ids := [each.decode() for each in await redis.srandmember(queue, _BATCH_REVIEWS)]:
            await self._rescore(ids)
            await redis.srem(queue, *ids)
        with suppress(LockError):
            await lock.release()
        return True

    async def _queue_provisional(self) -> None:
        for lang, model in list(self._analysis.models.items()):
            noted = self._keys.provisional(lang)
            while not model.provisional and (ids := await self._redis.zrange(noted, 0, _PAGE - 1)):
                await self._redis.pipeline().sadd(self._keys.to_rescore, *ids).zrem(noted, *ids).execute()

    async def _rescore(self, ids: Sequence[str]) -> None:
        sent = await self._send_events(await self._entries(ids))
        # An edit or a deletion may have been sent just ahead of our event. It must have the last word.
        while overtaken := {
            id_: entry
            for id_, entry in (await self._entries(list(sent))).items()
            if revision_of(entry) != sent[id_].revision
        }:
            sent = await self._send_events(overtaken)
            for id_ in overtaken.keys() - sent.keys():
                record = Record("", revision_of(overtaken[id_]), None, None)
                await self._delivery.deliver([record], [Accepted(Change.of_deletion(id_, record.revision))], "stored")

    async def _entries(self, ids: Sequence[str]) -> dict[str, bytes]:
        entries = await self._redis.mget([self._keys.review(each) for each in ids]) if ids else []
        return {id_: entry for id_, entry in zip(ids, entries, strict=True) if entry}

    async def _send_events(self, entries: dict[str, bytes]) -> dict[str, Record]:
        """Returns the records of the live reviews among them."""
        live = {
            id_: Record("redis", stored.revision, None, msgspec.json.encode(stored.review), stored.headers)
            for id_, entry in entries.items()
            if (stored := decode_entry(entry))
        }
        records = list(live.values())
        outcomes = await self._analysis.read(records, "stored")
        if failed := await self._delivery.deliver(records, outcomes, "stored"):
            log.warning("Reviews that keep their earlier event: %d. The first: %s", len(failed), failed[0].reason)
        return live
