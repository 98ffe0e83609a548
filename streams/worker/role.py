"""The worker role: starts the analysis process, the agents and HTTP, and stops them in order."""

import asyncio
import logging
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from typing import cast

from aiohttp import web
from faust import Stream, StreamT

from streams.kafka.broker import Broker, can_pass, open_broker, servers
from streams.kafka.faust_app import create_app
from streams.outages import waiting_out
from streams.records import Origin
from streams.service import first_error, serve_until_stopped
from streams.settings import Settings
from streams.state.compatibility import check_redis
from streams.state.connection import AsyncState, open_async_state
from streams.state.corrections import link_corrections
from streams.state.lease import whenever_leading
from streams.state.lineage import with_stored_lineage
from streams.state.offsets import TopicNotes
from streams.state.roles import report, sign_off
from streams.stats import WorkerStats
from streams.web.access import required_token
from streams.web.controls import Controls
from streams.web.corrections import Corrector
from streams.web.declaring import Previewer
from streams.web.endpoints import ReadOnlyEndpoints
from streams.web.relay import Relay, open_relay
from streams.web.server import serve_http
from streams.worker.agents import Agent
from streams.worker.analysis import AnalysisProcess
from streams.worker.answering import Answerer
from streams.worker.auditing import Auditor
from streams.worker.dead_letters import DeadLetters
from streams.worker.delivery import Delivery
from streams.worker.ends import EndNotes
from streams.worker.events_topic import EventsTopic
from streams.worker.following import Follower
from streams.worker.lineages import settle_history
from streams.worker.meters import Meter
from streams.worker.rescoring import Rescorer
from streams.worker.restoring import restore_if_due
from streams.worker.skips import Skips
from streams.worker.trimming import Trimmer

log = logging.getLogger(__name__)

_STALL_SECONDS = 30
_REPORT_SECONDS = 1
_POLL_SECONDS = 0.5
_IDLE_POLL_SECONDS = 0.1


def run_worker(settings: Settings, *, on_ready: Callable[[str], None] | None = None) -> None:
    """Work until SIGTERM or SIGINT, then finish the batches in hand. Raises on a fatal error.

    `on_ready` gets the HTTP base URL once the topics exist, the models are loaded and partitions are assigned.
    Call this from the main thread.
    """
    servers(settings)
    if settings.retention:
        log.warning("The setting retention has no effect: Redis keeps what it needs to count each review once.")
    serve_until_stopped(partial(_work, settings, on_ready))


async def _work(settings: Settings, on_ready: Callable[[str], None] | None, resources: AsyncExitStack) -> None:
    state = await resources.enter_async_context(open_async_state(settings))
    settings = await waiting_out("reach Redis", partial(check_redis, settings))
    broker, analysis = await _connect_while_loading(settings, resources)
    history = await waiting_out("look at the models topic", partial(settle_history, settings, state, broker))
    if history.main != settings.lineage:
        settings = await waiting_out("reach Redis", partial(with_stored_lineage, settings, state))
    await analysis.adopt(history)
    follower = Follower(settings, state, broker, analysis, history)
    await follower.start()

    events = EventsTopic(settings, broker)
    await events.refresh_config()
    await events.writer.register()
    worker = _Worker(settings, state, broker, analysis, events)
    relay = await resources.enter_async_context(open_relay(state))
    token = await waiting_out("reach Redis", partial(required_token, settings, state))
    routes = worker.routes(relay, resources.enter_context(closing(Previewer(settings))))
    url = await resources.enter_async_context(serve_http(settings.host, settings.port, routes, token))
    resources.push_async_callback(worker.stop)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(worker.start_and_report(url, on_ready))
        tasks.create_task(worker.keep_up(follower))
        tasks.create_task(worker.keep_house())
        tasks.create_task(worker.tend_events(follower))
        tasks.create_task(events.keep_refreshing_config())
        tasks.create_task(worker.raise_on_crash())


async def _connect_while_loading(settings: Settings, resources: AsyncExitStack) -> tuple[Broker, AnalysisProcess]:
    analysis = resources.enter_context(closing(AnalysisProcess(settings)))
    loading = asyncio.create_task(analysis.start())
    resources.callback(loading.cancel)
    broker = await resources.enter_async_context(open_broker(settings))
    await loading
    return broker, analysis


class _Worker:
    """One Faust app with its two agents."""

    def __init__(
        self, settings: Settings, state: AsyncState, broker: Broker, analysis: AnalysisProcess, events: EventsTopic
    ) -> None:
        self._settings, self._state, self._broker, self._analysis = settings, state, broker, analysis
        self._events = events
        self._id = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._app = create_app(settings)
        self._started = False
        self._delivery = Delivery(settings, state, broker, events)
        self._dead_letters = DeadLetters(settings, state, broker)
        of_reviews = TopicNotes(state, settings.reviews_topic, of_labels=False)
        of_labels = TopicNotes(state, settings.labels_topic, of_labels=True)
        self._skips = Skips([of_reviews, of_labels], broker, self._app.resets)

        def agent(origin: Origin, notes: TopicNotes) -> Agent:
            return Agent(
                topic=notes.topic,
                origin=origin,
                batch_reviews=settings.batch_reviews,
                meter=Meter(origin),
                analysis=analysis,
                delivery=self._delivery,
                dead_letters=self._dead_letters,
                ends=EndNotes(notes, broker),
                skips=self._skips,
            )

        self._agents = {"reviews": agent("reviews", of_reviews), "labels": agent("labels", of_labels)}
        for name, each in self._agents.items():
            self._register(name, each)

    def _register(self, name: str, agent: Agent) -> None:
        async def consume(stream: StreamT[bytes]) -> None:
            try:
                await agent.consume(cast("Stream[bytes]", stream))
            except Exception as error:
                await self._app.crash(first_error(error))

        self._app.agent(self._app.topic(agent.topic, allow_empty=True), name=name)(consume)

    def routes(self, relay: Relay, previewer: Previewer) -> list[web.RouteDef]:
        settings, state, broker, analysis = self._settings, self._state, self._broker, self._analysis
        endpoints = ReadOnlyEndpoints(settings, state, broker, Answerer(analysis), self._stats, self._not_ready_because)
        controls = Controls(settings, state, broker, analysis, self._delivery, self._dead_letters, previewer)
        corrector = Corrector(settings, state, broker, analysis, self._delivery, relay)
        return [*endpoints.routes(), *controls.routes(), *corrector.routes(), *relay.routes()]

    async def start_and_report(self, url: str, on_ready: Callable[[str], None] | None) -> None:
        await self._app.start()
        self._started = not self._app.should_stop
        if not self._started:
            await self.raise_on_crash()
        languages = ", ".join(self._settings.served_languages)
        log.info("Worker ready at %s, serving %s in %s", url, self._analysis.model.version, languages)
        if on_ready:
            on_ready(url)
        while True:
            await waiting_out("report to Redis", lambda: report(self._state, self._stats()))
            await asyncio.sleep(_REPORT_SECONDS)

    async def raise_on_crash(self) -> None:
        await self._app.wait_until_stopped()
        raise self._app.crash_reason or RuntimeError("Faust stopped unasked")

    async def keep_up(self, follower: Follower) -> None:
        while True:
            await follower.catch_up()
            await self._skips.catch_up()
            await asyncio.sleep(_POLL_SECONDS)

    async def tend_events(self, follower: Follower) -> None:
        """One worker of the cluster audits the events topic, restores it, and scores history again."""

        async def give_way() -> None:
            await follower.catch_up()
            while not self._is_idle():
                await asyncio.sleep(_IDLE_POLL_SECONDS)

        state, broker, events = self._state, self._broker, self._events
        rescorer = Rescorer(self._settings, state, broker, events, self._analysis, self._delivery, give_way)
        restore = partial(restore_if_due, state, broker, events)

        async def tend() -> None:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(Auditor(state, broker, events).keep_auditing())
                while True:
                    await waiting_out("restore the events topic", restore, waits_for=can_pass)
                    await waiting_out("score reviews again", rescorer.rescore_if_due, waits_for=can_pass)
                    await asyncio.sleep(_POLL_SECONDS)

        await whenever_leading(state, "worker", self._id, tend)

    async def keep_house(self) -> None:
        # At every start, since a worker of the earlier release may have run beside the last one.
        await waiting_out("link corrections to reviews", partial(link_corrections, self._state))
        await waiting_out("link dead letters to reviews", self._dead_letters.link, waits_for=can_pass)
        await Trimmer(self._settings, self._state, self._broker, self._dead_letters).keep_trimming()

    def _is_idle(self) -> bool:
        return all(agent.meter.is_idle for agent in self._agents.values())

    async def stop(self) -> None:
        """Faust stops fetching, waits for the batches in hand to be acked, commits, and leaves the group."""
        if self._app.crashed:
            # The failed agent's batches will never be acked.
            self._app.conf.stream_wait_empty = False
        await self._app.stop()
        with suppress(Exception):
            await asyncio.wait_for(sign_off(self._state, self._id), 1)

    def _stats(self) -> WorkerStats:
        assigned = self._app.consumer.assignment() if self._started else set()
        agents = {
            name: agent.meter.stats(sorted(each.partition for each in assigned if each.topic == agent.topic))
            for name, agent in self._agents.items()
        }
        models = dict.fromkeys(self._settings.served_languages, self._analysis.model.version)
        return WorkerStats(self._id, models, agents, self._agents["reviews"].meter.coverage)

    def _not_ready_because(self) -> str | None:
        if self._app.should_stop:
            return "the worker is stopping"
        if not self._started:
            return "the worker is joining its consumer group"
        for name, agent in self._agents.items():
            if agent.meter.oldest_batch_seconds > _STALL_SECONDS:
                return f"the {name} agent has been on one batch for more than {_STALL_SECONDS} s"
        # An agent that is behind holds the fetching up, and that is no stall.
        if self._is_idle() and self._app.seconds_since_fetch > _STALL_SECONDS:
            return f"the consumer has not asked Kafka for records for more than {_STALL_SECONDS} s"
        return None
