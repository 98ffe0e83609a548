"""The HTTP endpoints that change nothing."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from models.review import InvalidReviewError, Review, decode_review
from streams.kafka.broker import Broker
from streams.outages import is_outage
from streams.settings import Settings
from streams.state.cluster_stats import cluster_stats
from streams.state.connection import AsyncState
from streams.state.versions import read_catalog, read_description
from streams.stats import Stats, WorkerStats
from streams.web.replies import decode_each, error_reply, is_list, json_reply, read_body
from streams.worker.answering import Answerer

_PROBE_SECONDS = 2.0
_READY = Gauge("aspectstream_ready", "1 while this worker's /readyz answers 200")


@dataclass(frozen=True)
class ReadOnlyEndpoints:
    settings: Settings
    state: AsyncState
    broker: Broker
    answerer: Answerer
    own_stats: Callable[[], WorkerStats]
    not_ready_because: Callable[[], str | None]

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/healthz", self.healthz),
            web.get("/readyz", self.readyz),
            web.get("/stats", self.stats),
            web.get("/metrics", self.metrics),
            web.get("/models", self.models),
            web.get("/models/{version}", self.model),
            web.post("/analyze", self.analyze),
        ]

    async def healthz(self, _: web.Request) -> web.Response:
        return json_reply({"status": "ok"})

    async def readyz(self, _: web.Request) -> web.Response:
        if reason := self.not_ready_because():
            return error_reply(503, reason)
        await asyncio.wait_for(self.state.ping(), _PROBE_SECONDS)
        if await self._lag() is None:
            return error_reply(503, "Kafka does not answer")
        return json_reply({"status": "ready"})

    async def stats(self, _: web.Request) -> web.Response:
        return json_reply(await self._stats())

    async def metrics(self, _: web.Request) -> web.Response:
        stats = None
        try:
            stats = await self._stats()
        except Exception as error:
            # The worker's own metrics matter most when a server is down.
            if not is_outage(error):
                raise
        _READY.set(bool(stats and stats.lag is not None and not self.not_ready_because()))
        body = generate_latest() + (generate_latest(_gauges(stats, self.settings.lineage)) if stats else b"")
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def models(self, _: web.Request) -> web.Response:
        return json_reply(await read_catalog(self.state))

    async def model(self, request: web.Request) -> web.Response:
        if info := await read_description(self.state, request.match_info["version"]):
            return json_reply(msgspec.Raw(info))
        return error_reply(404, "there is no such model; `aspectstream models list` shows them")

    async def analyze(self, request: web.Request) -> web.Response:
        body = await read_body(request)
        with self.answerer.admitting(body):
            answers = await self.answerer.answer(decode_each(body, _review), lambda: request.transport is None)
        events = [msgspec.Raw(event) for event in answers]
        return json_reply(events if is_list(body) else events[0])

    async def _stats(self) -> Stats:
        # Lag is read first, so that when it is zero the totals hold every review.
        lag = await self._lag()
        return await asyncio.wait_for(cluster_stats(self.settings, self.state, self.own_stats(), lag), _PROBE_SECONDS)

    async def _lag(self) -> int | None:
        try:
            return await asyncio.wait_for(self.broker.lag(), _PROBE_SECONDS)
        except Exception as error:
            if not is_outage(error):
                raise
            return None


def _review(raw: bytes, index: int) -> Review:
    review = decode_review(raw, fallback_id=f"request:{index}")
    if not isinstance(review, Review):
        raise InvalidReviewError("a deletion cannot be analysed; send it to the reviews topic")
    return review


def _gauges(stats: Stats, lineage: str) -> CollectorRegistry:
    registry = CollectorRegistry()
    totals = {
        "reviews": ("Distinct live reviews", stats.reviews),
        "dead_letters": ("Distinct records sent to the dead-letter topic", stats.dead_letters),
        "superseded": ("Records dropped because a later revision was stored", stats.superseded),
        "skipped": ("Offsets that Kafka removed before they were read", stats.skipped),
        "lag": ("Records not yet finished", stats.lag),
        "rescoring": ("Reviews waiting to be scored again", stats.rescoring),
        "unreachable": ("Reviews that could not be scored again, because Kafka no longer has them", stats.unreachable),
        "aspect_share": ("Share of recent sentences that have an aspect", stats.aspect_share),
        "workers": ("Workers running", len(stats.workers)),
        "trainer_up": ("1 while a trainer is running", stats.trainer.state != "absent"),
        "dashboard_up": ("1 while a dashboard role is serving", stats.dashboard.state != "absent"),
        "dashboard_lag": ("Offsets of the events topic that the dashboard has yet to read", stats.dashboard.lag),
    }
    for name, (meaning, value) in totals.items():
        if value is not None:
            Gauge(f"aspectstream_{name}", f"{meaning}, in the whole cluster", registry=registry).set(value)
    serving = Gauge("aspectstream_model", "1 for the serving version", ["lang", "version"], registry=registry)
    for lang, version in stats.models.items():
        serving.labels(lang, version).set(1)
    name, meaning = "aspectstream_last_training_timestamp_seconds", "When the last training ended, and how"
    trained = Gauge(name, meaning, ["lang", "outcome"], registry=registry)
    if attempt := stats.trainer.last.get(lineage):
        trained.labels(lineage, attempt.outcome).set(attempt.finished.timestamp())
    return registry
