"""The agents: take a batch, analyse it, write it to Redis, send, ack."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from faust import EventT, Stream
from msgspec import Struct

from models.event import Revision
from streams.analysis import AnalysisProcess
from streams.broker import Broker
from streams.ledger import Ledger
from streams.meters import Meter
from streams.outages import waiting_out
from streams.records import Accepted, Outcome, Record, Rejected, dead_letter_of, event_of
from streams.settings import Settings

# Bounds the analysis process's memory when reviews are long.
_BATCH_BYTES = 500_000


class _Batch(Struct, frozen=True):
    deliveries: list[EventT[bytes]]
    records: list[Record]
    outcomes: list[Outcome]


@dataclass(frozen=True, kw_only=True)
class Agent:
    """Reads one topic. Labels take the same path as reviews, but have their own ledger and yield no events."""

    topic: str
    as_labels: bool
    ledger: Ledger
    dead_letter_ledger: Ledger
    meter: Meter
    analysis: AnalysisProcess
    broker: Broker
    settings: Settings

    async def consume(self, stream: Stream[bytes]) -> None:
        """Three stages, so that one batch is analysed while the one before is delivered and the next gathers."""
        waiting: asyncio.Queue[EventT[bytes]] = asyncio.Queue(self.settings.batch_reviews)
        analysed: asyncio.Queue[_Batch] = asyncio.Queue(1)

        async def analyse() -> None:
            while True:
                deliveries = await _take(waiting)
                self.meter.batch_taken()
                records = [_record(delivery) for delivery in deliveries]
                outcomes = await self.analysis.read(records, as_labels=self.as_labels)
                await analysed.put(_Batch(deliveries, records, outcomes))

        async def deliver() -> None:
            while True:
                await self._deliver(await analysed.get())

        async with asyncio.TaskGroup() as stages:
            stages.create_task(analyse())
            stages.create_task(deliver())
            async for delivery in stream.noack().events():
                await waiting.put(delivery)

    async def _deliver(self, batch: _Batch) -> None:
        """The delivery order. A crash at any point redelivers the batch, and each step can be repeated."""
        pairs = list(zip(batch.records, batch.outcomes, strict=True))
        accepted = [(record, outcome) for record, outcome in pairs if isinstance(outcome, Accepted)]
        rejected = [(record, outcome.reason) for record, outcome in pairs if isinstance(outcome, Rejected)]
        # 1. One atomic write, which also says what a higher revision has superseded.
        changes = [outcome.change for _, outcome in accepted]
        latest = await waiting_out("write to Redis", partial(self.ledger.apply, changes))
        # 2. Send the rest, and wait for Kafka to acknowledge it.
        if not self.as_labels:
            rejected += await self._send_events([pair for pair, keep in zip(accepted, latest, strict=True) if keep])
        if rejected:
            await self._send_dead_letters(rejected)
        # 3. Only now may Faust commit these offsets.
        for delivery in batch.deliveries:
            delivery.ack()
        self.meter.batch_done(records=len(pairs), errors=len(rejected))

    async def _send_events(self, accepted: Sequence[tuple[Record, Accepted]]) -> list[tuple[Record, str]]:
        topic = self.settings.events_topic
        too_large = await self.broker.send([event_of(record, outcome, topic) for record, outcome in accepted])
        reason = f"its event is larger than the topic {topic} takes; raise the topic's max.message.bytes"
        return [(accepted[index][0], reason) for index in too_large]

    async def _send_dead_letters(self, rejected: Sequence[tuple[Record, str]]) -> None:
        letter = partial(dead_letter_of, topic=self.settings.dead_letter_topic)
        too_large = await self.broker.send([letter(*each) for each in rejected])
        await self.broker.send_all([letter(*rejected[index], with_original=False) for index in too_large])
        positions = [record.position for record, _ in rejected]
        await waiting_out("write to Redis", partial(self.dead_letter_ledger.count_dead_letters, positions))


async def _take(waiting: asyncio.Queue[EventT[bytes]]) -> list[EventT[bytes]]:
    """Whatever has gathered, with no timer: one record at once when idle, a full batch under load."""
    deliveries = [await waiting.get()]
    size = len(deliveries[0].message.value or b"")
    while not waiting.empty() and len(deliveries) < waiting.maxsize and size < _BATCH_BYTES:
        deliveries.append(waiting.get_nowait())
        size += len(deliveries[-1].message.value or b"")
    return deliveries


def _record(delivery: EventT[bytes]) -> Record:
    message = delivery.message
    revision = Revision(round((message.timestamp or 0) * 1000), message.partition, message.offset)
    return Record(message.topic, revision, message.key, message.value)
