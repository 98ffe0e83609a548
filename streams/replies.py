"""HTTP answers as JSON."""

import msgspec
from aiohttp import web


class RequestError(Exception):
    """Ends a request with this status and `{"error": reason}`."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def json_reply(content: object, *, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")


def error_reply(status: int, reason: str) -> web.Response:
    return json_reply({"error": reason}, status=status)
