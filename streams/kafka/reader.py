"""Reads stretches of a topic by their offsets, in no consumer group."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any

from aiokafka import TopicPartition

_ANSWER_SECONDS = 10


class TopicReader:
    """One stretch at a time."""

    def __init__(self, consumer: Any, topic: str) -> None:
        self._consumer, self.topic = consumer, topic

    async def bounds(self, partition: int) -> tuple[int, int]:
        """Its first offset, and the one that its next record will get."""
        where = TopicPartition(self.topic, partition)
        async with asyncio.timeout(_ANSWER_SECONDS):
            first, end = await self._consumer.beginning_offsets([where]), await self._consumer.end_offsets([where])
        return first[where], end[where]

    async def pages(self, partition: int, start: int, end: int) -> AsyncGenerator[list[Any]]:
        """The records from `start` on that Kafka still has, up to `end`. No page is empty."""
        consumer, where = self._consumer, TopicPartition(self.topic, partition)
        if start >= end:
            return
        consumer.assign([where])
        consumer.seek(where, start)
        position = start
        while position < end:
            fetched = (await consumer.getmany(where, timeout_ms=200, max_records=500)).get(where, ())
            if records := [each for each in fetched if start <= each.offset < end]:
                yield records
            if not fetched:
                # The partition may have been cut short meanwhile.
                end = min(end, (await self.bounds(partition))[1])
            async with asyncio.timeout(_ANSWER_SECONDS):
                position = await consumer.position(where)
        consumer.pause(where)

    async def record_at(self, partition: int, offset: int) -> Any:
        """None if Kafka does not have it. The partition must exist."""
        first, end = await self.bounds(partition)
        pages = [page async for page in self.pages(partition, max(first, offset), min(end, offset + 1))]
        return pages[0][0] if pages else None
