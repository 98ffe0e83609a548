"""HTTP requests and answers as JSON."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec
from aiohttp import web

from models.review import InvalidReviewError

T = TypeVar("T")

MAX_REQUEST_BYTES = 2**20
MAX_REQUEST_REVIEWS = 1_000
# For a request's headers to arrive, and again for its body.
ARRIVAL_SECONDS = 20


class RequestError(Exception):
    """Ends a request with this status and `{"error": reason}`."""

    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers or {}


async def read_body(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(ARRIVAL_SECONDS):
            return (await request.read()).removeprefix(BOM_UTF8)
    except TimeoutError:
        reason = f"the request's body did not arrive within {ARRIVAL_SECONDS} s; check its Content-Length"
        raise RequestError(408, reason, {"Connection": "close"}) from None


def is_list(body: bytes) -> bool:
    return body.lstrip().startswith(b"[")


def decode_each(body: bytes, decode: Callable[[bytes, int], T]) -> list[T]:
    """A body is one review or a list of them. `decode` takes each with its index."""
    many = is_list(body)
    try:
        parts = [bytes(part) for part in msgspec.json.decode(body, type=list[msgspec.Raw])] if many else [body]
    except (msgspec.DecodeError, RecursionError) as error:
        raise RequestError(400, f"not a JSON list: {error}") from None
    if len(parts) > MAX_REQUEST_REVIEWS:
        raise RequestError(400, f"{len(parts)} reviews are too many; send at most {MAX_REQUEST_REVIEWS} a request")
    decoded = []
    for index, part in enumerate(parts):
        try:
            decoded.append(decode(part, index))
        except InvalidReviewError as error:
            raise RequestError(400, f"at index {index}: {error}" if many else str(error)) from None
    return decoded


def json_reply(content: object, *, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")


def error_reply(status: int, reason: str) -> web.Response:
    return json_reply({"error": reason}, status=status)
