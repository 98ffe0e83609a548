"""The dashboard role. Each that runs keeps a file of its own up to date, and one serves and sends the alerts."""

import asyncio
import gc
import logging
import secrets
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from dashboard.alerts import Alert, check_alerts
from dashboard.document import render_page
from dashboard.routes import routes
from dashboard.store import Store, StoreBusyError, StoreDamagedError, StoreError
from streams.indexing.feed import Feed, ForeignFileError
from streams.indexing.mirror import Mirror
from streams.kafka.broker import Broker, can_pass, open_broker, servers
from streams.kafka.overrides.header_names import read_any_header_name
from streams.notifying.notifier import Notifier
from streams.notifying.recipients import Recipient, recipients_of
from streams.outages import waiting_out
from streams.records import Outgoing
from streams.service import first_error, serve_until_stopped
from streams.settings import Settings, SettingsError
from streams.state.compatibility import check_redis
from streams.state.connection import AsyncState, open_async_state
from streams.state.lease import whenever_leading
from streams.state.roles import report_dashboard_lag, serving_dashboard
from streams.web.access import base_url
from streams.web.openapi import describe
from streams.web.relay import OPENAPI_PATH, REFRESH_PATH
from streams.web.replies import error_reply, json_reply
from streams.web.server import serve_http

log = logging.getLogger(__name__)

# Events gather meanwhile, because a write of a few costs nearly as much as one of hundreds.
_POLL_SECONDS = 0.4
_CHORE_SECONDS = 2


def run_dashboard(settings: Settings) -> None:
    """Work until SIGTERM or SIGINT. Raises on a fatal error. Call this from the main thread."""
    servers(settings)
    if settings.digest and not settings.notify:
        raise SettingsError("digest is set, but notify names nobody to send it to.")
    recipients = recipients_of(settings)
    read_any_header_name()
    gc.freeze()  # Else going over the libraries' objects takes a quarter of the time of indexing.
    try:
        serve_until_stopped(partial(_work, settings, recipients))
    except StoreError as error:
        raise SettingsError(str(error)) from None


async def _work(settings: Settings, recipients: Sequence[Recipient], resources: AsyncExitStack) -> None:
    state = await resources.enter_async_context(open_async_state(settings))
    settings = await waiting_out("reach Redis", partial(check_redis, settings))
    broker = await resources.enter_async_context(open_broker(settings))
    notifiers = [Notifier(settings, state, broker, each) for each in recipients]
    path = settings.dashboard_file
    while True:
        try:
            with await _open(path) as store:
                async with broker.reader(settings.events_topic) as reader:
                    feed = Feed(store, state, settings, broker, reader)
                    await _Dashboard(settings, state, broker, store, feed, notifiers).run()
        except* (StoreDamagedError, ForeignFileError, _FileGoneError) as failures:
            cause = str(first_error(failures)).partition("\n")[0]
            log.warning("The dashboard's file is built anew from %s: %s", settings.events_topic, cause)
            for each in (path, Path(f"{path}.wal")):
                each.unlink(missing_ok=True)


class _FileGoneError(Exception):
    pass


async def _open(path: Path) -> Store:
    def is_busy(error: BaseException) -> bool:
        return isinstance(error, StoreBusyError)

    return await waiting_out("open the dashboard's file", lambda: asyncio.to_thread(Store, path), waits_for=is_busy)


class _Dashboard:
    def __init__(
        self,
        settings: Settings,
        state: AsyncState,
        broker: Broker,
        store: Store,
        feed: Feed,
        notifiers: Sequence[Notifier],
    ) -> None:
        self._settings, self._state, self._broker, self._store, self._feed = settings, state, broker, store, feed
        self._notifiers = notifiers
        self._mirror = Mirror(store, state)
        self._page = render_page(None)
        self._damage: StoreDamagedError | None = None

    async def run(self) -> None:
        settings = self._settings
        # Only workers are let in, so their rules hold whatever this role's own host and token are.
        token = secrets.token_urlsafe(32)
        async with (
            serve_http(settings.host, settings.dashboard_port, self._routes(), token) as url,
            asyncio.TaskGroup() as tasks,
        ):
            tasks.create_task(_keep("read the events", self._feed.catch_up, _POLL_SECONDS))
            tasks.create_task(_keep("read models and corrections", self._mirror.catch_up, _POLL_SECONDS / 2))
            tasks.create_task(_keep("tidy the file", self._tend_file, _CHORE_SECONDS))
            while not self._mirror.has_models:
                await asyncio.sleep(_POLL_SECONDS / 2)
            address = await _address(settings, url)
            log.info("Dashboard ready at %s, with its file in %s", address, settings.dashboard_file)
            await whenever_leading(self._state, "dashboard", f"{address} {token}", self._lead)

    async def _lead(self) -> None:
        log.info("This dashboard role now serves")
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_keep("report to Redis", self._report, _POLL_SECONDS))
            for notifier in self._notifiers:
                await waiting_out("enrol a recipient", notifier.enrol, waits_for=can_pass)  # before the first alert
                tasks.create_task(_keep("notify", partial(self._notify, notifier), _CHORE_SECONDS))
            tasks.create_task(_keep("check for alerts", self._check_alerts, _CHORE_SECONDS))

    async def _tend_file(self) -> None:
        if self._damage:
            raise self._damage
        if not self._settings.dashboard_file.exists():
            raise _FileGoneError("it has been deleted")
        await asyncio.to_thread(self._store.tidy)

    async def _report(self) -> None:
        if self._feed.lag is not None:
            await report_dashboard_lag(self._state, self._feed.lag)

    async def _check_alerts(self) -> None:
        # Part of an item's history can look like a rise.
        if self._feed.has_caught_up:
            await check_alerts(self._store, self._send)

    async def _notify(self, notifier: Notifier) -> None:
        await notifier.send_alerts()
        if self._settings.digest and self._feed.has_caught_up:
            await notifier.send_digest(self._store, self._settings.digest)

    async def _send(self, alerts: Sequence[Alert]) -> None:
        topic = self._settings.alerts_topic
        await self._broker.send_all([Outgoing(topic, each.item.encode(), msgspec.json.encode(each)) for each in alerts])

    def _routes(self) -> list[web.RouteDef]:
        async def page(_: web.Request) -> web.Response:
            headers = {"Content-Security-Policy": f"{self._page.policy}; frame-ancestors 'none'"}
            return web.Response(text=self._page.html, content_type="text/html", headers=headers)

        async def openapi(_: web.Request) -> web.Response:
            return json_reply(await asyncio.to_thread(describe))

        async def healthz(_: web.Request) -> web.Response:
            return json_reply({"status": "ok"})

        async def readyz(_: web.Request) -> web.Response:
            if self._mirror.has_models and await serving_dashboard(self._state):
                return json_reply({"status": "ready"})
            return error_reply(503, "the dashboard role is starting, or waits for a worker to describe its models")

        async def refresh(_: web.Request) -> web.Response:
            await self._mirror.catch_up()
            return json_reply({})

        async def minding_damage(handler: Handler, request: web.Request) -> web.StreamResponse:
            try:
                return await handler(request)
            except StoreDamagedError as error:
                self._damage = error
                return error_reply(503, "the dashboard's file is damaged, and is being built anew")

        own = [web.get("/", page), web.get("/healthz", healthz), web.get("/readyz", readyz)]
        using_file = [*routes(self._store), web.post(REFRESH_PATH, refresh)]
        return [
            *own,
            web.get(OPENAPI_PATH, openapi),
            *(web.route(each.method, each.path, partial(minding_damage, each.handler)) for each in using_file),
        ]


async def _keep(purpose: str, step: Callable[[], Awaitable[None]], pause_seconds: float) -> None:
    while True:
        await waiting_out(purpose, step, waits_for=can_pass)
        await asyncio.sleep(pause_seconds)


async def _address(settings: Settings, url: str) -> str:
    """Where workers reach this role. One that listens on every address gives the one that faces Redis."""
    if settings.dashboard_url:
        return settings.dashboard_url
    with suppress(ValueError):
        if (own := ip_address(settings.host)).is_unspecified and (redis := urlsplit(settings.redis or "").hostname):
            # Connecting a datagram socket sends nothing, and only chooses the route.
            family = socket.AF_INET6 if own.version == 6 else socket.AF_INET
            with socket.socket(family, socket.SOCK_DGRAM) as probe, suppress(OSError):
                await asyncio.to_thread(probe.connect, (redis, 1))
                return base_url(probe.getsockname()[0], urlsplit(url).port or 80)
    return url
