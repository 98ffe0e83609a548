"""Notes where a topic ends as it is read. What lies beyond was written later, however its producer's clock is set."""

import asyncio
import time
from collections.abc import Sequence

from streams.kafka.broker import Broker, can_pass
from streams.records import Record
from streams.state.offsets import TopicNotes

_SECONDS = 1


class EndNotes:
    """One agent's. A note is made beside its batch's analysis and delivery, and only the next batch waits for it."""

    def __init__(self, notes: TopicNotes, broker: Broker) -> None:
        self._notes, self._broker = notes, broker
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
                await self._notes.note_ends(await self._broker.end_offsets(self._notes.topic), self._unnoted)
        except Exception as error:
            # The next note covers these records too.
            if not can_pass(error):
                raise
        else:
            self._unnoted.clear()
