"""A worker's HTTP endpoints."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from models.review import InvalidReviewError, Review, decode_review
from streams.analysis import AnalysisProcess
from streams.broker import Broker
from streams.outages import is_outage
from streams.settings import Settings, SettingsError
from streams.stats import Stats, WorkerStats, cluster_stats
from streams.store import Keys
from streams.versions import read_catalog

MAX_REQUEST_BYTES = 2**20
MAX_REQUEST_REVIEWS = 1_000
_PROBE_SECONDS = 2.0


@dataclass(frozen=True, kw_only=True)
class Endpoints:
    settings: Settings
    redis: Any
    keys: Keys
    broker: Broker
    analysis: AnalysisProcess
    own_stats: Callable[[], WorkerStats]
    not_ready_because: Callable[[], str | None]

    async def healthz(self, _: web.Request) -> web.Response:
        return _json({"status": "ok"})

    async def readyz(self, _: web.Request) -> web.Response:
        if reason := self.not_ready_because():
            return _error(503, reason)
        await asyncio.wait_for(self.redis.ping(), _PROBE_SECONDS)
        if await self._lag() is None:
            return _error(503, "Kafka does not answer")
        return _json({"status": "ready"})

    async def stats(self, _: web.Request) -> web.Response:
        return _json(await self._stats())

    async def metrics(self, _: web.Request) -> web.Response:
        body = generate_latest()
        try:
            body += generate_latest(_gauges(await self._stats()))
        except Exception as error:
            # The worker's own metrics matter most when a server is down.
            if not is_outage(error):
                raise
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def models(self, _: web.Request) -> web.Response:
        return _json(await read_catalog(self.redis, self.keys))

    async def analyze(self, request: web.Request) -> web.Response:
        body = await request.read()
        many = body.lstrip().startswith(b"[")
        try:
            reviews = list(_reviews(body, many=many))
        except InvalidReviewError as error:
            return _error(400, str(error))
        events = [msgspec.Raw(event) for event in await self.analysis.answer(reviews)]
        return _json(events if many else events[0])

    async def retrain(self, request: web.Request) -> web.Response:
        served = self.settings.served_languages
        languages = request.query.getall("lang", served)
        if not set(languages) <= set(served):
            return _error(400, f"lang must be one of the languages switched on: {', '.join(served)}")
        for lang in languages:
            await self.redis.hincrby(self.keys.retrain_requests, lang)
        return _json({"requested": languages}, status=202)

    async def _stats(self) -> Stats:
        # Lag is read first, so that when it is zero the totals hold every review.
        lag = await self._lag()
        return await asyncio.wait_for(cluster_stats(self.redis, self.keys, self.own_stats(), lag), _PROBE_SECONDS)

    async def _lag(self) -> int | None:
        try:
            return await asyncio.wait_for(self.broker.lag(), _PROBE_SECONDS)
        except Exception as error:
            if not is_outage(error):
                raise
            return None


def _reviews(body: bytes, *, many: bool) -> Iterator[Review]:
    try:
        parts = [bytes(part) for part in msgspec.json.decode(body, type=list[msgspec.Raw])] if many else [body]
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidReviewError(f"not a JSON list: {error}") from None
    if len(parts) > MAX_REQUEST_REVIEWS:
        raise InvalidReviewError(f"{len(parts)} reviews are too many; send at most {MAX_REQUEST_REVIEWS} a request")
    for index, part in enumerate(parts):
        try:
            review = decode_review(part, fallback_id=f"request:{index}")
            if not isinstance(review, Review):
                raise InvalidReviewError("a deletion cannot be analysed; send it to the reviews topic")
        except InvalidReviewError as error:
            raise InvalidReviewError(f"at index {index}: {error}" if many else str(error)) from None
        yield review


def _gauges(stats: Stats) -> CollectorRegistry:
    registry = CollectorRegistry()
    totals = {
        "reviews": ("Distinct live reviews", stats.reviews),
        "dead_letters": ("Distinct records sent to the dead-letter topic", stats.dead_letters),
        "lag": ("Records not yet finished", stats.lag),
        "workers": ("Workers running", len(stats.workers)),
        "trainer_up": ("1 while a trainer is running", stats.trainer.state != "absent"),
    }
    for name, (meaning, value) in totals.items():
        if value is not None:
            Gauge(f"aspectstream_{name}", f"{meaning}, in the whole cluster", registry=registry).set(value)
    serving = Gauge("aspectstream_model", "1 for each serving version", ["lang", "version"], registry=registry)
    for lang, version in stats.models.items():
        serving.labels(lang, version).set(1)
    return registry


def _json(content: object, *, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")


def _error(status: int, reason: str) -> web.Response:
    return _json({"error": reason}, status=status)


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPRequestEntityTooLarge:
        return _error(413, f"the request is larger than {MAX_REQUEST_BYTES} bytes; send fewer reviews at once")
    except Exception as error:
        if not is_outage(error):
            raise
        return _error(503, "Redis does not answer")


@asynccontextmanager
async def serve_http(endpoints: Endpoints) -> AsyncIterator[str]:
    """Yields the base URL."""
    app = web.Application(client_max_size=MAX_REQUEST_BYTES, middlewares=[_errors_as_json])
    app.add_routes(
        [
            web.get("/healthz", endpoints.healthz),
            web.get("/readyz", endpoints.readyz),
            web.get("/stats", endpoints.stats),
            web.get("/metrics", endpoints.metrics),
            web.get("/models", endpoints.models),
            web.post("/analyze", endpoints.analyze),
            web.post("/retrain", endpoints.retrain),
        ]
    )
    host, port = endpoints.settings.host, endpoints.settings.port
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2.0)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise SettingsError(
                f"Cannot serve HTTP on {host}:{port}: {error.strerror}. Choose another with --port; 0 takes a free one."
            ) from None
        host, port = runner.addresses[0][:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        await runner.cleanup()
