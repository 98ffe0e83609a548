"""Removes from our own topics what every reader finished with at least `keep_read` ago."""

import asyncio
import logging
from datetime import timedelta
from typing import Any

import msgspec
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import KafkaError

from streams.kafka.broker import Broker, open_admin
from streams.kafka.creation import TopicError
from streams.kafka.retention import read_by_all, read_configs
from streams.outages import waiting_out
from streams.settings import Settings
from streams.state.clients import AsyncRedis
from streams.state.store import Keys, now_ms
from streams.worker.dead_letters import DeadLetters

log = logging.getLogger(__name__)

_PERIOD = timedelta(hours=6)
_POLL = timedelta(minutes=1)
_MS = timedelta(milliseconds=1)

Offsets = dict[TopicPartition, int]


class Trimmer:
    def __init__(self, settings: Settings, redis: AsyncRedis, broker: Broker, dead_letters: DeadLetters) -> None:
        self._settings, self._redis, self._broker, self._dead_letters = settings, redis, broker, dead_letters
        self._keys = Keys(settings.redis_prefix)

    async def keep_trimming(self) -> None:
        """Runs until it is cancelled. One worker of the cluster trims in each period."""
        period = min(_PERIOD, self._settings.keep_read or _PERIOD)
        while True:
            await asyncio.sleep(min(_POLL, period).total_seconds())
            try:
                await waiting_out("trim the topics", lambda: self._take_turn(period))
            except (KafkaError, TopicError) as error:
                log.warning("Cannot remove read records, so the topics grow: %r. Check this user's permissions.", error)

    async def _take_turn(self, period: timedelta) -> None:
        if await self._redis.set(self._keys.trimming_turn, "", nx=True, px=max(period, _MS)):
            async with open_admin(self._settings) as admin:
                await self._trim(admin)

    async def _trim(self, admin: Any) -> None:
        settings = self._settings
        configs = await read_configs(admin, settings.topics)
        # The models topic is compacted, so its retention.ms is unused, and shows the broker's default.
        default = configs[settings.models_topic].in_force["retention.ms"] if settings.models_topic in configs else -1
        keep_ms = settings.keep_read // _MS if settings.keep_read else int(default)
        ends = {
            TopicPartition(topic, partition): end
            for topic, config in configs.items()
            if config.is_kept_until_read
            for partition, end in (await self._broker.end_offsets(topic)).items()
        }
        if keep_ms < 0 or not ends:
            return
        read = await read_by_all(admin, settings, ends)
        # A group that has since gone back holds its records again.
        due = {
            each: min(then, read[each]) for each, then in (await self._read_then(read, keep_ms)).items() if each in read
        }
        letters = {each.partition: offset for each, offset in due.items() if each.topic == settings.dead_letter_topic}
        for partition, offset in (await self._dead_letters.make_way(letters)).items():
            due[TopicPartition(settings.dead_letter_topic, partition)] = offset
        await admin.delete_records({each: RecordsToDelete(offset) for each, offset in due.items() if offset})

    async def _read_then(self, read: Offsets, age_ms: int) -> Offsets:
        """Notes what is read now, and returns what was read that long ago. Records' timestamps cannot tell."""
        notes, now = self._keys.trimming_notes, await now_ms(self._redis)
        await self._redis.zadd(
            notes, {msgspec.json.encode([(*each, offset) for each, offset in read.items()]): now}, nx=True
        )
        if not (old := await self._redis.zrangebyscore(notes, "-inf", now - age_ms)):
            return {}
        await self._redis.zrem(notes, *old)
        return {TopicPartition(topic, partition): offset for topic, partition, offset in msgspec.json.decode(old[-1])}
