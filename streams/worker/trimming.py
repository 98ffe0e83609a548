"""Removes from our topics what every reader finished `keep_read` ago, and from Redis's disk what was deleted."""

import asyncio
import logging
from datetime import timedelta
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import KafkaError

from streams.kafka.broker import Broker, open_admin
from streams.kafka.creation import TopicError
from streams.kafka.retention import read_by_all, read_configs
from streams.outages import waiting_out
from streams.settings import Settings
from streams.state.append_only import rewrite_after_erasures
from streams.state.connection import AsyncState
from streams.state.offsets import read_long_ago, take_trimming_turn
from streams.worker.dead_letters import DeadLetters

log = logging.getLogger(__name__)

_PERIOD = timedelta(hours=6)
_POLL = timedelta(minutes=1)
_MS = timedelta(milliseconds=1)


class Trimmer:
    def __init__(self, settings: Settings, state: AsyncState, broker: Broker, dead_letters: DeadLetters) -> None:
        self._settings, self._state, self._broker, self._dead_letters = settings, state, broker, dead_letters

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
        if await take_trimming_turn(self._state, max(period, _MS)):
            await rewrite_after_erasures(self._state)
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
        then = await read_long_ago(self._state, read, keep_ms)
        # A group that has since gone back holds its records again.
        due = {each: min(then[each], offset) for each, offset in read.items() if each in then}
        letters = {each.partition: offset for each, offset in due.items() if each.topic == settings.dead_letter_topic}
        for partition, offset in (await self._dead_letters.make_way(letters)).items():
            due[TopicPartition(settings.dead_letter_topic, partition)] = offset
        await admin.delete_records({each: RecordsToDelete(offset) for each, offset in due.items() if offset})
