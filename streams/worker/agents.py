"""The agents: take a batch, analyse it, write it to Redis, send, ack."""

import asyncio
from dataclasses import dataclass
from typing import cast

from faust import EventT, Stream
from msgspec import Struct

from models.event import Revision
from streams.records import Accepted, Origin, Record, RecordOutcome
from streams.state.ledger import Header
from streams.worker.analysis import AnalysisProcess
from streams.worker.dead_letters import DeadLetters
from streams.worker.delivery import Delivery
from streams.worker.ends import EndNotes
from streams.worker.meters import Meter
from streams.worker.skips import Skips

# Bounds the analysis process's memory when reviews are long.
_BATCH_BYTES = 500_000


class _Batch(Struct, frozen=True):
    arrivals: list[EventT[bytes]]
    records: list[Record]
    outcomes: list[RecordOutcome]


@dataclass(frozen=True, kw_only=True)
class Agent:
    """Reads one topic. Labels take the same path as reviews, but have their own ledger and yield no events."""

    topic: str
    origin: Origin
    batch_reviews: int
    meter: Meter
    analysis: AnalysisProcess
    delivery: Delivery
    dead_letters: DeadLetters
    ends: EndNotes
    skips: Skips

    async def consume(self, stream: Stream[bytes]) -> None:
        """Three stages, so that one batch is analysed while the one before is delivered and the next gathers."""
        waiting: asyncio.Queue[EventT[bytes]] = asyncio.Queue(self.batch_reviews)
        analysed: asyncio.Queue[_Batch] = asyncio.Queue(1)

        async def analyse() -> None:
            while True:
                arrivals = await _take(waiting)
                self.meter.batch_taken()
                records = [_record(arrival) for arrival in arrivals]
                await self.skips.catch_up()
                await self.ends.batch_taken(records, more_waiting=not waiting.empty())
                outcomes = await self.analysis.read(records, self.origin)
                await analysed.put(_Batch(arrivals, records, outcomes))

        async def deliver() -> None:
            while True:
                await self._deliver(await analysed.get())

        async with asyncio.TaskGroup() as stages:
            stages.create_task(analyse())
            stages.create_task(deliver())
            async for arrival in stream.noack().events():
                await waiting.put(arrival)

    async def _deliver(self, batch: _Batch) -> None:
        """A crash at any point before the acks redelivers the batch."""
        if failed := await self.delivery.deliver(batch.records, batch.outcomes, self.origin, in_turn=True):
            await self.dead_letters.send(failed)
        # Only now may Faust commit these offsets.
        for arrival in batch.arrivals:
            arrival.ack()
        accepted = [outcome for outcome in batch.outcomes if isinstance(outcome, Accepted)]
        self.meter.batch_done(
            records=len(batch.records),
            errors=len(failed),
            sentences=sum(each.sentences for each in accepted),
            with_aspect=sum(each.with_aspect for each in accepted),
        )


async def _take(waiting: asyncio.Queue[EventT[bytes]]) -> list[EventT[bytes]]:
    """Whatever has gathered, with no timer: one record at once when idle, a full batch under load."""
    arrivals = [await waiting.get()]
    size = len(arrivals[0].message.value or b"")
    while not waiting.empty() and len(arrivals) < waiting.maxsize and size < _BATCH_BYTES:
        arrivals.append(waiting.get_nowait())
        size += len(arrivals[-1].message.value or b"")
    return arrivals


def _record(arrival: EventT[bytes]) -> Record:
    message = arrival.message
    revision = Revision(round((message.timestamp or 0) * 1000), message.partition, message.offset)
    return Record(message.topic, revision, message.key, message.value, cast("list[Header]", message.headers or ()))
