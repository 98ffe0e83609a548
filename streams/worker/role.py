"""The worker role: starts the analysis process, the agents and HTTP, and stops them in order."""

import asyncio
import logging
import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from typing import Any, cast

from aiohttp import web
from faust import Stream, StreamT

from streams.insight.live import Insight
from streams.kafka.broker import Broker, can_pass, open_broker, servers
from streams.kafka.faust_app import create_app, resets_of, seconds_since_fetch
from streams.outages import waiting_out
from streams.records import Source
from streams.settings import Settings
from streams.state.compatibility import check_redis
from streams.state.ledger import link_corrections
from streams.state.reports import report
from streams.state.store import Keys, connect_async
from streams.stats import WorkerStats
from streams.web.access import required_token
from streams.web.controls import Controls
from streams.web.endpoints import Endpoints
from streams.web.server import serve_http
from streams.worker.agents import Agent
from streams.worker.analysis import AnalysisProcess
from streams.worker.answering import Answerer
from streams.worker.dead_letters import DeadLetters
from streams.worker.delivery import Delivery
from streams.worker.ends import EndNotes
from streams.worker.following import Follower
from streams.worker.meters import Meter
from streams.worker.rescoring import Rescorer
from streams.worker.skips import Skips
from streams.worker.trimming import Trimmer

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_DRAIN_SECONDS = 20
_STALL_SECONDS = 30
_REPORT_SECONDS = 1
_POLL_SECONDS = 0.5


def run_worker(settings: Settings, *, on_ready: Callable[[str], None] | None = None) -> None:
    """Work until SIGTERM or SIGINT, then finish the batches in hand. Raises on a fatal error.

    `on_ready` gets the HTTP base URL once the topics exist, the models are loaded and partitions are assigned.
    Call this from the main thread.
    """
    servers(settings)
    # Faust's warnings are about waits that are normal here, such as for a batch in a rebalance.
    for chatty in ("faust", "mode", create_app.__module__):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    # aiokafka logs an error for every failed attempt to connect; `waiting_out` reports an outage once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    # Faust's shutdown blocks on its consumer thread, so no timeout on the event loop can bound it.
    deadline = threading.Timer(_DRAIN_SECONDS, _give_up)
    deadline.daemon = True
    try:
        asyncio.run(_run_until_stopped(settings, on_ready, deadline))
    finally:
        deadline.cancel()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _give_up() -> None:
    log.error("Could not stop cleanly in %d s. Whatever is unfinished will be delivered again.", _DRAIN_SECONDS)
    os._exit(1)


async def _run_until_stopped(
    settings: Settings, on_ready: Callable[[str], None] | None, deadline: threading.Timer
) -> None:
    stop = asyncio.Event()
    for number in _STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with AsyncExitStack() as resources:
        working = asyncio.create_task(_work(settings, resources, on_ready))
        await asyncio.wait([working, asyncio.create_task(stop.wait())], return_when=asyncio.FIRST_COMPLETED)
        deadline.start()
        working.cancel()
        with suppress(asyncio.CancelledError):
            await working


async def _work(settings: Settings, resources: AsyncExitStack, on_ready: Callable[[str], None] | None) -> None:
    """Ends only by an error or by being cancelled. `resources` then closes, last opened first."""
    redis = await resources.enter_async_context(connect_async(settings))
    analysis = resources.enter_context(closing(AnalysisProcess(settings)))
    loading = asyncio.create_task(analysis.start())
    resources.callback(loading.cancel)
    await waiting_out("reach Redis", partial(check_redis, settings))
    broker = await resources.enter_async_context(open_broker(settings))
    await loading
    follower = Follower(settings, redis, broker, analysis)
    await follower.start()

    worker = _Worker(settings, redis, broker, analysis)
    insight = Insight(settings, redis, broker, analysis)
    token = await waiting_out("reach Redis", partial(required_token, settings, redis))
    url = await resources.enter_async_context(serve_http(settings, [*worker.routes(), *insight.routes()], token))
    resources.push_async_callback(worker.stop)

    async def start_and_report() -> None:
        await worker.start()
        log.info("Worker ready at %s, serving %s", url, ", ".join(analysis.versions.values()))
        if on_ready:
            on_ready(url)
        await worker.keep_reporting()

    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(start_and_report())
            tasks.create_task(worker.keep_up(follower))
            tasks.create_task(worker.keep_house())
            tasks.create_task(insight.watch())
            tasks.create_task(worker.raise_on_crash())
    except ExceptionGroup as failures:
        raise _first(failures) from None


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


class _Worker:
    """One Faust app with its two agents."""

    def __init__(self, settings: Settings, redis: Any, broker: Broker, analysis: AnalysisProcess) -> None:
        self._settings, self._redis, self._broker, self._analysis = settings, redis, broker, analysis
        self._id = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._keys = Keys(settings.redis_prefix)
        self._app = create_app(settings)
        self._started = False
        self._delivery = Delivery(settings, redis, broker)
        self._dead_letters = DeadLetters(settings, redis, broker)
        self._skips = Skips(settings, redis, broker, resets_of(self._app))

        def agent(source: Source, topic: str, keys: Keys) -> Agent:
            return Agent(
                topic=topic,
                source=source,
                batch_reviews=settings.batch_reviews,
                meter=Meter(source),
                analysis=analysis,
                delivery=self._delivery,
                dead_letters=self._dead_letters,
                ends=EndNotes(redis, keys, broker, topic),
                skips=self._skips,
            )

        self._agents = {
            "reviews": agent("reviews", settings.reviews_topic, self._keys),
            "labels": agent("labels", settings.labels_topic, self._keys.labels),
        }
        for name, each in self._agents.items():
            self._register(name, each)

    def _register(self, name: str, agent: Agent) -> None:
        async def consume(stream: StreamT[bytes]) -> None:
            try:
                await agent.consume(cast("Stream[bytes]", stream))
            except Exception as error:
                await self._app.crash(_first(error))

        self._app.agent(self._app.topic(agent.topic, allow_empty=True), name=name)(consume)

    def routes(self) -> list[web.RouteDef]:
        shared = {"redis": self._redis, "keys": self._keys, "broker": self._broker}
        endpoints = Endpoints(
            answerer=Answerer(self._analysis),
            own_stats=self._stats,
            not_ready_because=self._not_ready_because,
            **shared,
        )
        controls = Controls(
            settings=self._settings,
            analysis=self._analysis,
            delivery=self._delivery,
            dead_letters=self._dead_letters,
            **shared,
        )
        return [*endpoints.routes(), *controls.routes()]

    async def start(self) -> None:
        await self._app.start()
        self._started = not self._app.should_stop
        if not self._started:
            await self.raise_on_crash()

    async def raise_on_crash(self) -> None:
        await self._app.wait_until_stopped()
        raise self._app.crash_reason or RuntimeError("Faust stopped unasked")

    async def keep_reporting(self) -> None:
        while True:
            await waiting_out("report to Redis", lambda: report(self._redis, self._keys, self._stats()))
            await asyncio.sleep(_REPORT_SECONDS)

    async def keep_up(self, follower: Follower) -> None:
        """Swap models in, and score history again whenever no new review is waiting."""
        rescorer = Rescorer(self._settings, self._redis, self._analysis, self._delivery)
        while True:
            await follower.catch_up()
            await self._skips.catch_up()
            if not (self._is_idle() and await waiting_out("score reviews again", rescorer.step)):
                await asyncio.sleep(_POLL_SECONDS)

    async def keep_house(self) -> None:
        # At every start, since a worker of the earlier release may have run beside the last one.
        await waiting_out("link corrections to reviews", partial(link_corrections, self._redis, self._keys))
        await waiting_out("link dead letters to reviews", self._dead_letters.link, waits_for=can_pass)
        await Trimmer(self._settings, self._redis, self._broker, self._dead_letters).keep_trimming()

    def _is_idle(self) -> bool:
        return all(agent.meter.is_idle for agent in self._agents.values())

    async def stop(self) -> None:
        """Faust stops fetching, waits for the batches in hand to be acked, commits, and leaves the group."""
        if self._app.crashed:
            # The failed agent's batches will never be acked.
            self._app.conf.stream_wait_empty = False
        await self._app.stop()
        with suppress(Exception):
            await asyncio.wait_for(self._redis.hdel(self._keys.workers, self._id), 1)

    def _stats(self) -> WorkerStats:
        assigned = self._app.consumer.assignment() if self._started else set()
        agents = {
            name: agent.meter.stats(sorted(each.partition for each in assigned if each.topic == agent.topic))
            for name, agent in self._agents.items()
        }
        return WorkerStats(self._id, self._analysis.versions, agents, self._agents["reviews"].meter.coverage)

    def _not_ready_because(self) -> str | None:
        if self._app.should_stop:
            return "the worker is stopping"
        if not self._started:
            return "the worker is joining its consumer group"
        for name, agent in self._agents.items():
            if agent.meter.oldest_batch_seconds > _STALL_SECONDS:
                return f"the {name} agent has been on one batch for more than {_STALL_SECONDS} s"
        # An agent that is behind holds the fetching up, and that is no stall.
        if self._is_idle() and seconds_since_fetch(self._app) > _STALL_SECONDS:
            return f"the consumer has not asked Kafka for records for more than {_STALL_SECONDS} s"
        return None
