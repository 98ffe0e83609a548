"""Passes the page and its JSON on to the dashboard role, once the worker's own rules have let a request in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import msgspec
from aiohttp import web
from yarl import URL

from streams.outages import is_outage
from streams.state.connection import AsyncState
from streams.state.roles import serving_dashboard
from streams.web.replies import RequestError

REFRESH_PATH = "/refresh"
# The dashboard role serves it, since it needs the types of the page's JSON, which workers do not import.
OPENAPI_PATH = "/openapi.json"

_PASSED_ON = ("Content-Type", "Content-Length", "Content-Disposition", "Content-Security-Policy", "Cache-Control")
# An export is written whole before its first byte is sent. A role that hangs loses its lease long before.
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=3, sock_read=1_800)


class Relay:
    def __init__(self, state: AsyncState, session: aiohttp.ClientSession) -> None:
        self._state, self._session = state, session
        self._known: bytes | None = None

    def routes(self) -> list[web.RouteDef]:
        return [web.get(path, self._pass_on) for path in ("/", "/api/{subject}", OPENAPI_PATH)]

    async def ask(self, method: str, path: URL) -> bytes:
        """The body of the role's answer. Its refusal becomes ours."""
        async with self._request(method, path) as reply:
            body = await reply.read()
        if reply.status != 200:
            is_json = reply.content_type == "application/json"
            raise RequestError(reply.status, msgspec.json.decode(body)["error"] if is_json else "the dashboard failed")
        return body

    async def _pass_on(self, request: web.Request) -> web.StreamResponse:
        async with self._request(request.method, request.rel_url) as reply:
            headers = {name: reply.headers[name] for name in _PASSED_ON if name in reply.headers}
            response = web.StreamResponse(status=reply.status, headers=headers)
            try:
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    await response.write(chunk)
            except (aiohttp.ClientError, OSError):
                # Either end has gone. Only a broken connection tells a client that its answer is incomplete.
                if request.transport:
                    request.transport.abort()
            return response

    @asynccontextmanager
    async def _request(self, method: str, path: URL) -> AsyncIterator[aiohttp.ClientResponse]:
        if not (found := await self._find()):
            raise RequestError(503, "no dashboard role is running; start one with `aspectstream dashboard`")
        role, token = found.decode().split()
        url, headers = URL(role + path.raw_path_qs, encoded=True), {"Authorization": f"Bearer {token}"}
        try:
            async with self._session.request(method, url, headers=headers, allow_redirects=False) as reply:
                if reply.status == 401:
                    raise RequestError(503, f"the dashboard role at {role} has just restarted, or is another one")
                yield reply
        except aiohttp.ClientError:
            reason = f"the dashboard role does not answer at {role}; on another machine it needs host = 0.0.0.0"
            raise RequestError(503, reason) from None

    async def _find(self) -> bytes | None:
        """The role's address and token. While Redis is away, the last that were known."""
        try:
            self._known = await serving_dashboard(self._state)
        except Exception as error:
            if not (is_outage(error) and self._known):
                raise
        return self._known


@asynccontextmanager
async def open_relay(state: AsyncState) -> AsyncIterator[Relay]:
    async with aiohttp.ClientSession(timeout=_TIMEOUT, connector=aiohttp.TCPConnector(limit=0)) as session:
        yield Relay(state, session)
