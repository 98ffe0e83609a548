"""Logs and counts the records that Kafka removed before a worker could read them."""

import asyncio
import logging
from collections import deque
from collections.abc import Iterable
from functools import partial

from streams.kafka.broker import Broker
from streams.kafka.overrides.resets import Reset
from streams.outages import waiting_out
from streams.state.offsets import TopicNotes

log = logging.getLogger(__name__)


class Skips:
    def __init__(self, notes: Iterable[TopicNotes], broker: Broker, resets: deque[Reset]) -> None:
        self._notes, self._broker, self._resets = {each.topic: each for each in notes}, broker, resets
        self._turn = asyncio.Lock()

    async def catch_up(self) -> None:
        """Must come before the records that follow a gap are written, after which Redis would see no gap."""
        async with self._turn:
            while self._resets:
                await waiting_out("write to Redis where a partition starts", partial(self._count, self._resets[0]))
                self._resets.popleft()

    async def _count(self, reset: Reset) -> None:
        notes = self._notes[reset.topic]
        # In this order, no worker can have read past the end unless the partition was made anew or lost records.
        unread = await notes.first_unread(reset.partition)
        is_rewound = unread > (await self._broker.end_offsets(reset.topic)).get(reset.partition, unread)
        if skipped := await notes.note_reset(
            reset.partition, wanted=reset.wanted, first=reset.first, is_rewound=is_rewound
        ):
            log.error(
                "Skipped %d offsets of %s:%d, from %d to %d: Kafka removed them before they were read. "
                "Raise the topic's retention.ms and retention.bytes, and send those records again.",
                *(skipped, reset.topic, reset.partition, reset.first - skipped, reset.first - 1),
            )
