"""Sees to it that the events topic has the event of every live review, and only then takes the text out of Redis.

That is all there is to migrating format 1. It also refills a topic that has lost events. No step harms when it is
repeated, and a request stands until all are done, so a worker that is killed halfway leaves the work to the next.
"""

import logging
import secrets

from models.catalog import ModelInfo
from streams.kafka.broker import Broker
from streams.state.clients import AsyncRedis
from streams.state.ledger import read_entries, release_text, scan_entries
from streams.state.reports import has_earlier_workers
from streams.state.store import Keys
from streams.state.versions import read_descriptions
from streams.worker.events_topic import EventsTopic

log = logging.getLogger(__name__)


async def request_restoring(redis: AsyncRedis, keys: Keys) -> None:
    await redis.sadd(keys.restore_requests, secrets.token_hex(8))


class Restorer:
    def __init__(self, redis: AsyncRedis, keys: Keys, broker: Broker, topic: EventsTopic) -> None:
        self._redis, self._keys, self._broker, self._topic = redis, keys, broker, topic

    async def restore_if_due(self) -> None:
        redis, keys = self._redis, self._keys
        if self._topic.forgets:
            await redis.set(keys.holds_text, "", nx=True)
        elif await redis.exists(keys.holds_text):
            await request_restoring(redis, keys)
            await redis.delete(keys.holds_text)
        # A worker that lost its lease may have listed reviews after its successor had finished.
        reads = redis.pipeline().exists(keys.unsent).exists(keys.restore_requests, keys.to_rescore, keys.being_rescored)
        if await reads.execute() == [1, 0]:
            await request_restoring(redis, keys)
        # Workers of format 1 read the text and the tallies, and go on writing both.
        if not (requests := await redis.smembers(keys.restore_requests)) or await has_earlier_workers(redis, keys):
            return
        log.info("Checking that %s has the event of every review", self._topic.name)
        await self._topic.look()
        models = await read_descriptions(redis, keys)
        await self._drop_keys_of_format_1(models)
        await self._list_reviews()
        await self._strike_off_sent(hiding={info.version for info in models if any(a.hidden for a in info.aspects)})
        if not self._topic.forgets:
            await self._release_text()
        # They stay `unsent` until they are scored, since a worker that has lost its lease may still be releasing text.
        writes = redis.pipeline().scard(keys.unsent).sunionstore(keys.to_rescore, [keys.to_rescore, keys.unsent])
        unsent, *_ = await writes.srem(keys.restore_requests, *requests).execute()
        log.info("Reviews whose events are missing from %s, and are queued: %d", self._topic.name, unsent)

    async def _drop_keys_of_format_1(self, models: list[ModelInfo]) -> None:
        redis, keys = self._redis, self._keys
        cursor = None
        while cursor != 0:
            cursor, tallies = await redis.scan(cursor or 0, match=f"{keys.prefix}:insight:*", count=5_000)
            if tallies:
                await redis.unlink(*tallies)
        for lang in {info.lang for info in models}:
            if await redis.exists(ids := f"{keys.provisional}:{lang}"):
                versions = {info.version: 1 for info in models if info.lang == lang and info.provisional}
                await redis.pipeline().zadd(keys.provisional, versions).unlink(ids).execute()

    async def _list_reviews(self) -> None:
        async for entries in scan_entries(self._redis, self._keys):
            writes = self._redis.pipeline()
            # Format 1 let entries expire, after which an edit counted twice.
            for review_id in entries:
                writes.persist(self._keys.review(review_id))
            if live := [id_ for id_, entry in entries.items() if entry.is_live]:
                writes.sadd(self._keys.unsent, *live)
            await writes.execute()

    async def _strike_off_sent(self, hiding: set[str]) -> None:
        """Format 1's events lost the aspects that their model was `hiding`, so those do not count as sent."""
        redis, keys = self._redis, self._keys
        async for page in self._topic.pages({}, await self._broker.end_offsets(self._topic.name)):
            last = {each.id: each for each in page}
            live = {id_: entry for id_, entry in (await read_entries(redis, keys, last)).items() if entry.is_live}
            sent = {
                id_
                for id_, entry in live.items()
                if last[id_].standing(entry) != "outdated" and not (entry.is_format_1 and entry.model in hiding)
            }
            if sent:
                await redis.srem(keys.unsent, *sent)
            # Compaction would keep this record, and not the current one before it.
            if outdated := live.keys() - sent:
                await redis.sadd(keys.unsent, *outdated)

    async def _release_text(self) -> None:
        redis, keys = self._redis, self._keys
        async for entries in scan_entries(redis, keys):
            if held := [id_ for id_, entry in entries.items() if entry.text]:
                unsent = await redis.smismember(keys.unsent, held)
                await release_text(
                    redis, keys, {id_: entries[id_] for id_, no in zip(held, unsent, strict=True) if not no}
                )
