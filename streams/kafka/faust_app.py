"""Faust, set up to hand over raw records and to commit only what has been acked."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, cast

import faust
from aiokafka import TopicPartition
from faust.auth import Credentials, OAuthCredentials
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message
from mode import CrashingSupervisor

from streams.kafka.broker import METADATA_AGE_MS, servers
from streams.kafka.header_names import read_any_header_name
from streams.kafka.resets import Reset, take_resets, watch_resets
from streams.kafka.security import tls_context, token_provider
from streams.settings import Settings

# Faust's classes here log under this module's name.
log = logging.getLogger(__package__)

_NEVER_SECONDS = 1e9


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._fetching = asyncio.Lock()

    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # Faust fixes this at 1.5 s, for which a fetch of idle partitions holds up the busy ones on the same broker.
        consumer._fetch_max_wait_ms = 200
        # Faust would read the records of other people's aborted transactions.
        consumer._isolation_level = "read_committed"
        return consumer

    async def _fetch_records(self, consumer: Any, active_partitions: set[TP], *args: Any, **options: Any) -> Any:
        # One fetch at a time, or the records that another took would look like an empty stretch.
        async with self._fetching:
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


class _App(faust.App):
    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """There are no tables, so Faust needs no folder."""


def seconds_since_fetch(app: faust.App) -> float:
    consumer = cast(_Consumer, app.consumer)
    return time.monotonic() - consumer.fetched_at if consumer.assignment() else 0.0


def resets_of(app: faust.App) -> deque[Reset]:
    """The consumer adds each one before it hands over the records that follow it."""
    return cast(_Consumer, app.consumer).resets


def _credentials(settings: Settings) -> Credentials | None:
    context = tls_context(settings)
    if provider := token_provider(settings):
        return OAuthCredentials(oauth_cb=provider, ssl_context=context)
    if settings.kafka_username:
        return faust.SASLCredentials(
            username=settings.kafka_username,
            password=settings.kafka_password,
            mechanism=settings.kafka_sasl,
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None


def create_app(settings: Settings) -> faust.App:
    read_any_header_name()
    watch_resets()
    session_seconds = settings.session_timeout.total_seconds()
    return _App(
        settings.consumer_group,
        broker=[f"kafka://{server}" for server in servers(settings)],
        broker_credentials=_credentials(settings),
        # Otherwise variables meant for other programs, such as BROKER_URL, override these settings.
        env={},
        monitor=_QuietMonitor(),
        web_enabled=False,
        key_serializer="raw",
        value_serializer="raw",
        # Restarting a failed agent would skip its batch.
        agent_supervisor=CrashingSupervisor,
        topic_allow_declare=False,
        topic_disable_leader=True,
        # With no standbys Faust assigns round-robin, so the topics may differ in their number of partitions.
        table_standby_replicas=0,
        consumer_auto_offset_reset="earliest",
        broker_client_id="aspectstream",
        broker_commit_interval=1.0,
        broker_commit_every=None,
        broker_session_timeout=session_seconds,
        broker_heartbeat_interval=session_seconds / 10,
        broker_request_timeout=max(90.0, session_seconds),
        # Past this, as in a long outage of Redis, aiokafka leaves the group until Faust fetches, while Faust does not
        # fetch until it is back in the group.
        broker_max_poll_interval=_NEVER_SECONDS,
        consumer_metadata_max_age_ms=METADATA_AGE_MS,
        stream_recovery_delay=0.0,
        cython_optimizations=True,
    )
