"""Notes where a topic ends as it is read. What lies beyond was written later, however its producer's clock is set."""

import asyncio
import time
from collections.abc import Sequence

import msgspec

from streams.kafka.broker import Broker, can_pass
from streams.records import Record
from streams.state.clients import AsyncRedis
from streams.state.store import Keys, lua

_SECONDS = 1


class EndNotes:
    """One agent's. A note is made beside its batch's analysis and delivery, and only the next batch waits for it."""

    def __init__(self, redis: AsyncRedis, keys: Keys, broker: Broker, topic: str) -> None:
        self._keys, self._broker, self._topic = keys, broker, topic
        self._script = redis.register_script(lua("note_ends"))
        self._unnoted: dict[int, int] = {}
        self._noting: asyncio.Task[None] | None = None
        self._noted_at = 0.0

    async def batch_taken(self, records: Sequence[Record], *, more_waiting: bool) -> None:
        if self._noting:
            await self._noting
        self._unnoted |= {record.revision.partition: record.revision.offset for record in records}
        # In a backlog, one note serves many batches.
        if not more_waiting or time.monotonic() > self._noted_at + _SECONDS:
            self._noting, self._noted_at = asyncio.create_task(self._note()), time.monotonic()

    async def _note(self) -> None:
        try:
            # A partition with no leader must not stop the others.
            async with asyncio.timeout(_SECONDS):
                ends = msgspec.msgpack.encode(await self._broker.end_offsets(self._topic))
                keys = [self._keys.ends(self._topic, partition) for partition in self._unnoted]
                await self._script(keys=keys, args=[ends, *self._unnoted.values()])
        except Exception as error:
            # The next note covers these records too.
            if not can_pass(error):
                raise
        else:
            self._unnoted.clear()
