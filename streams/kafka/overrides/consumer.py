"""Faust's consumer, changed to commit exactly what has been acked, and to drop no record."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, cast

import faust
from aiokafka import TopicPartition
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message

from streams.kafka.overrides.header_names import read_any_header_name
from streams.kafka.overrides.resets import Reset, take_resets, watch_resets

# Faust's classes here log under this module's name.
log = logging.getLogger(__package__)


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fetching = asyncio.Lock()

    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # Faust fixes this at 1.5 s, for which a fetch of idle partitions holds up the busy ones on the same broker.
        consumer._fetch_max_wait_ms = 200
        # Faust would read the records of other people's aborted transactions.
        consumer._isolation_level = "read_committed"
        return consumer

    async def _fetch_records(self, consumer: Any, active_partitions: set[TP], *args: Any, **options: Any) -> Any:
        # One fetch at a time, or the records that another took would look like an empty stretch.
        async with self.fetching:
            before = _positions(consumer)
            fetched = await super()._fetch_records(consumer, active_partitions, *args, **options)
        owner = cast(_Consumer, self.consumer)
        owner.fetched_at = time.monotonic()
        owner.resets.extend(take_resets(consumer._subscription.subscription.assignment))
        for partition, position in _positions(consumer).items():
            records = fetched.get(partition)
            if records:
                owner.follow_rewind(partition, records[0].offset)
            start = records[-1].offset + 1 if records else before.get(partition, position)
            if start < position:
                first, end = owner.empty_stretches.get(partition, (start, start))
                owner.empty_stretches[partition] = (first if end == start else start, position)
        return fetched

    async def on_thread_stop(self) -> None:
        # While Kafka is away, aiokafka's stop() leaks the cancellation of its own fetch, and Faust would wait forever.
        with suppress(asyncio.CancelledError):
            await super().on_thread_stop()


def _positions(consumer: Any) -> dict[TP, int]:
    assignment = consumer._subscription.subscription.assignment
    states = {partition: assignment.state_value(partition) for partition in assignment.tps} if assignment else {}
    return {partition: state.position for partition, state in states.items() if state.has_valid_position}


class _Consumer(driver.Consumer):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fetched_at = time.monotonic()
        # For each partition, the latest offsets that held no record, such as the markers that end transactions.
        self.empty_stretches: dict[TP, tuple[int, int]] = {}
        self.resets: deque[Reset] = deque()

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def seek_to_committed(self) -> Mapping[TP, int]:
        # Faust drops what it fetched during a rebalance and seeks back, but only where an offset was committed.
        committed = await super().seek_to_committed()
        if untouched := [TopicPartition(*partition) for partition, offset in committed.items() if not offset]:
            await self._thread.seek_to_beginning(*untouched)
            # Faust also notes a commit that a rebalance refused, and would not make it again.
            self._committed_offset.update(dict.fromkeys(untouched))
        return committed

    def follow_rewind(self, tp: TP, offset: int) -> None:
        """A partition that was made anew or lost its end is read from its start. Faust would drop that as old."""
        if offset < (reached := self._read_offset.get(tp) or 0):
            log.warning("%s:%d has gone back from offset %d, so it is read again from %d", *tp, reached, offset)
            self._read_offset[tp] = self._committed_offset[tp] = None
            self.empty_stretches.pop(tp, None)

    def ack(self, message: Message) -> bool:
        # Without its C extension, Faust acks the records that it skips in a rebalance, which no agent has seen.
        return message.tracked and super().ack(message)

    def _new_offset(self, tp: TP) -> int | None:
        """Agents ack in order, so all before the last ack is done. Faust's own sums stall at gaps in the offsets."""
        done = max(self._acked[tp]) + 1 if self._acked[tp] else self._committed_offset[tp]
        self._acked[tp].clear()
        self._acked_index[tp].clear()
        start, end = self.empty_stretches.get(tp, (0, 0))
        return end if start <= (done or 0) < end else done

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """`_new_offset` needs no record of gaps."""

    def _filter_tps_with_pending_acks(self, topics: Any = None) -> Iterator[TP]:
        return iter({*self._acked, *list(self.empty_stretches)})

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's stall warnings need the sensors that `_QuietMonitor` turns off. `/readyz` reports stalls."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _QuietMonitor(faust.Monitor):
    """Skips Faust's bookkeeping for every message; the agents measure whole batches."""

    def on_message_in(self, *args: Any) -> None: ...

    def on_stream_event_in(self, *args: Any) -> None: ...


class AckingApp(faust.App):
    def __init__(self, consumer_group: str, **settings: Any) -> None:
        read_any_header_name()
        watch_resets()
        # Faust's warnings are about waits that are normal here, such as for a batch in a rebalance.
        for chatty in ("faust", "mode", __name__):
            logging.getLogger(chatty).setLevel(logging.ERROR)
        super().__init__(consumer_group, monitor=_QuietMonitor(), **settings)

    @property
    def seconds_since_fetch(self) -> float:
        consumer = cast(_Consumer, self.consumer)
        return time.monotonic() - consumer.fetched_at if consumer.assignment() else 0.0

    @property
    def resets(self) -> deque[Reset]:
        """The consumer adds each one before it hands over the records that follow it."""
        return cast(_Consumer, self.consumer).resets

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """There are no tables, so Faust needs no folder."""
