"""Logs and counts the records that Kafka removed before a worker could read them."""

import asyncio
import logging
from collections import deque
from functools import partial

from streams.kafka.broker import Broker
from streams.kafka.resets import Reset
from streams.outages import waiting_out
from streams.settings import Settings
from streams.state.clients import AsyncRedis
from streams.state.store import Keys, lua

log = logging.getLogger(__name__)


class Skips:
    def __init__(self, settings: Settings, redis: AsyncRedis, broker: Broker, resets: deque[Reset]) -> None:
        self._settings, self._redis, self._broker, self._resets = settings, redis, broker, resets
        self._note = redis.register_script(lua("note_reset"))
        self._turn = asyncio.Lock()

    async def catch_up(self) -> None:
        """Must come before the records that follow a gap are written, after which Redis would see no gap."""
        async with self._turn:
            while self._resets:
                await waiting_out("write to Redis where a partition starts", partial(self._count, self._resets[0]))
                self._resets.popleft()

    async def _count(self, reset: Reset) -> None:
        keys = Keys(self._settings.redis_prefix)
        space = keys.labels if reset.topic == self._settings.labels_topic else keys
        # In this order, no worker can have read past the end unless the partition was made anew or lost records.
        unread = int(await self._redis.hget(space.read(reset.topic), reset.partition) or 0)
        is_rewound = unread > (await self._broker.end_offsets(reset.topic)).get(reset.partition, unread)
        if skipped := await self._note(
            keys=[keys.totals, space.read(reset.topic), space.ends(reset.topic, reset.partition)],
            args=[reset.partition, -1 if reset.wanted is None else reset.wanted, reset.first, int(is_rewound)],
        ):
            log.error(
                "Skipped %d offsets of %s:%d, from %d to %d: Kafka removed them before they were read. "
                "Raise the topic's retention.ms and retention.bytes, and send those records again.",
                *(skipped, reset.topic, reset.partition, reset.first - skipped, reset.first - 1),
            )
