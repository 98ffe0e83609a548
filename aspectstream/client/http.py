"""Requests to a worker."""

import urllib.request
from http.client import HTTPException

import msgspec

from aspectstream.errors import CommandError
from streams.stats import Stats

# A worker is on this machine or its network, where the proxy for the internet would not find it.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def request(base_url: str, path: str, *, method: str = "GET") -> bytes:
    if not base_url.startswith(("http://", "https://")):
        raise CommandError(f"{base_url} is not a worker's address, which looks like http://127.0.0.1:6066.")
    url = base_url.rstrip("/") + path
    try:
        with _DIRECT.open(urllib.request.Request(url, method=method), timeout=10) as reply:
            return bytes(reply.read())
    except (OSError, HTTPException, ValueError) as error:
        raise CommandError(f"No answer from {url}: {getattr(error, 'reason', error)}. Is a worker running?") from None


def is_ready(base_url: str) -> bool:
    try:
        request(base_url, "/readyz")
    except CommandError:
        return False
    return True


def read_stats(base_url: str) -> Stats:
    try:
        return msgspec.json.decode(request(base_url, "/stats"), type=Stats)
    except msgspec.DecodeError as error:
        raise CommandError(f"{base_url} does not answer like a worker of this version: {error}.") from None
