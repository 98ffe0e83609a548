"""Who may use HTTP: this machine or the token's holders, and never another site's page in their browser."""

import hmac
import logging
from base64 import b64decode
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.roles import shared_token
from streams.web.replies import error_reply

log = logging.getLogger(__name__)

PROBES = ("/healthz", "/readyz")
_PROTECTIVE_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def base_url(host: str, port: int) -> str:
    """Where this machine reaches a server that listens on `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def required_token(settings: Settings, state: AsyncState) -> str | None:
    """The token that is set. Failing that, beyond loopback, a random one that the cluster shares."""
    if settings.token or is_loopback(settings.host):
        return settings.token
    token = await shared_token(state)
    log.info("HTTP listens beyond loopback, so it needs a token. `aspectstream token` prints it.")
    return token


def guard(token: str | None) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if _is_from_another_site(request):
            return error_reply(403, "requests from another site's pages are refused")
        # Another site can point its own name at this machine, and its pages then count as ours.
        if token is None and not is_loopback(_host_name(request.host)):
            return error_reply(403, "without a token, the Host must be localhost or a loopback address")
        if token and request.path not in PROBES and not hmac.compare_digest(_offered(request), token.encode()):
            refusal = error_reply(401, "send the token as `Authorization: Bearer TOKEN`, or as any user's password")
            # A browser then asks for the token once, and sends it with the dashboard's requests.
            refusal.headers["WWW-Authenticate"] = 'Basic realm="aspectstream"'
            return refusal
        return await handler(request)

    return check


async def add_protective_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _PROTECTIVE_HEADERS.items():
        response.headers.setdefault(name, value)


def _is_from_another_site(request: web.Request) -> bool:
    headers = request.headers
    if site := headers.get("Sec-Fetch-Site"):
        follows_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
        return site not in ("same-origin", "none") and not follows_link
    return "Origin" in headers and headers["Origin"].partition("://")[2] != request.host


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _offered(request: web.Request) -> bytes:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    try:
        if scheme.lower() == "basic":
            return b64decode(credentials).partition(b":")[2]
        return credentials.encode() if scheme.lower() == "bearer" else b""
    except ValueError:
        return b""
