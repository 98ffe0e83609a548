"""Requests to a worker."""

import shutil
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException, IncompleteRead
from typing import Any, BinaryIO, Self, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode

import msgspec

from aspectstream.client.endpoints import find_endpoints
from aspectstream.errors import CommandError
from streams.settings import Settings
from streams.stats import Stats

T = TypeVar("T")

_QUICK_SECONDS = 10
# Going through every stored review or dead letter can take minutes.
_PATIENT_SECONDS = 3600

# A worker is on this machine or its network, where the proxy for the internet would not find it.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Worker:
    url: str
    token: str | None = field(default=None, repr=False)

    @classmethod
    def find(cls, settings: Settings, http: str | None) -> Self:
        return cls(http or find_endpoints(settings.data_dir, flag="--http").http, settings.token)

    def get(self, path: str, kind: type[T]) -> T:
        with self._open(path, "GET", _QUICK_SECONDS) as reply:
            return msgspec.json.decode(reply.read(), type=kind)

    def post(self, path: str, content: object = None) -> dict[str, Any]:
        body = None if content is None else msgspec.json.encode(content)
        with self._open(path, "POST", _PATIENT_SECONDS, body) as reply:
            return msgspec.json.decode(reply.read(), type=dict[str, Any])

    def download(self, path: str, stream: BinaryIO) -> None:
        with self._open(path, "GET", _PATIENT_SECONDS) as reply:
            shutil.copyfileobj(reply, stream)
            if reply.length:
                raise IncompleteRead(b"", reply.length)

    def lines(self, path: str, kind: type[T], *, method: str = "GET") -> Iterator[T]:
        with self._open(path, method, _PATIENT_SECONDS) as reply:
            for line in reply:
                yield msgspec.json.decode(line, type=kind)

    @contextmanager
    def _open(self, path: str, method: str, seconds: float, body: bytes | None = None) -> Iterator[Any]:
        if "@" in self.url:
            raise CommandError("A worker's address holds no password. Give its token as ASPECTSTREAM_TOKEN.")
        if not self.url.startswith(("http://", "https://")):
            raise CommandError(f"{self.url} is not a worker's address, which looks like http://127.0.0.1:6066.")
        url = self.url.rstrip("/") + path
        try:
            asked = urllib.request.Request(url, body, method=method)
            if self.token:
                asked.add_unredirected_header("Authorization", f"Bearer {self.token}")
            with _DIRECT.open(asked, timeout=seconds) as reply:
                yield reply
        except HTTPError as error:
            raise CommandError(_refusal(error)) from None
        except msgspec.DecodeError as error:
            raise CommandError(f"{self.url} does not answer like a worker of this version: {error}.") from None
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            raise CommandError(f"No answer from {url}: {reason}. Is a worker running?") from None


def _refusal(error: HTTPError) -> str:
    if error.code == 401:
        return "The worker needs its token. Set ASPECTSTREAM_TOKEN; `aspectstream token` prints it."
    reason = error.reason
    with error, suppress(msgspec.DecodeError, KeyError):
        reason = msgspec.json.decode(error.read(), type=dict[str, str])["error"]
    return f"The worker answered {error.code}: {str(reason).removesuffix('.')}."


def with_query(path: str, **parameters: str | Sequence[str] | None) -> str:
    return f"{path}?{urlencode({name: value for name, value in parameters.items() if value}, doseq=True)}"


def is_ready(base_url: str) -> bool:
    try:
        Worker(base_url).get("/readyz", object)
    except CommandError:
        return False
    return True


def read_stats(base_url: str) -> Stats:
    return Worker(base_url).get("/stats", Stats)
