"""Faust, set up to hand over raw records and to commit only what has been acked."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import faust
from aiokafka import TopicPartition
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from mode import CrashingSupervisor

from streams.broker import servers
from streams.settings import Settings


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # Faust fixes this at 1.5 s, for which a fetch of idle partitions holds up the busy ones on the same broker.
        consumer._fetch_max_wait_ms = 200
        return consumer

    async def on_thread_stop(self) -> None:
        # While Kafka is away, aiokafka's stop() leaks the cancellation of its own fetch, and Faust would wait forever.
        with suppress(asyncio.CancelledError):
            await super().on_thread_stop()


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def seek_to_committed(self) -> Mapping[TP, int]:
        # Faust drops what it fetched during a rebalance and seeks back, but only where an offset was committed.
        committed = await super().seek_to_committed()
        if untouched := [TopicPartition(*partition) for partition, offset in committed.items() if not offset]:
            await self._thread.seek_to_beginning(*untouched)
        return committed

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


def create_app(settings: Settings) -> faust.App:
    session_seconds = settings.session_timeout.total_seconds()
    return _App(
        settings.consumer_group,
        broker=[f"kafka://{server}" for server in servers(settings)],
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
        stream_recovery_delay=0.0,
        cython_optimizations=True,
    )
