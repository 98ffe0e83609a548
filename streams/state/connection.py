"""How a role connects to its state."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeVar, cast

import redis
import redis.asyncio
import redis.asyncio.retry
import redis.retry
from redis.backoff import NoBackoff

from streams.kafka.tls import NEEDLESS_CHECKS
from streams.settings import Settings, SettingsError
from streams.state.clients import AsyncRedis, Redis
from streams.state.keys import RedisKeys
from streams.state.sentinel import connect_through_sentinel, connect_through_sentinel_async, is_sentinel_url, replicated

T = TypeVar("T")

_CONNECTION: dict[str, Any] = {"socket_timeout": 30, "socket_connect_timeout": 3, "protocol": 2}
# These close the connection, so that after a failover the host's name is looked up again. The client itself repeats
# nothing, because it cannot know whether a command such as RPUSH has run.
_RECONNECT_AFTER = (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError)


@dataclass(frozen=True)
class State:
    """One deployment's, for code that may block. Its fields are for this package alone."""

    redis: Redis
    keys: RedisKeys

    @property
    def labels(self) -> "State":
        return State(self.redis, self.keys.labels)


@dataclass(frozen=True)
class AsyncState:
    """The same, for code on an event loop."""

    redis: AsyncRedis
    keys: RedisKeys

    @property
    def labels(self) -> "AsyncState":
        return AsyncState(self.redis, self.keys.labels)

    async def durably(self, request: Callable[[], Awaitable[T]]) -> T:
        """Returns once a failover can no longer undo what the request wrote or read."""
        return await replicated(self.redis, self.keys.replicated, request)

    async def now_ms(self) -> int:
        """By Redis's clock, since the workers' own may disagree."""
        seconds, microseconds = await self.redis.time()
        return int(seconds * 1000 + microseconds // 1000)

    async def ping(self) -> None:
        await self.redis.ping()


@contextmanager
def open_state(settings: Settings) -> Iterator[State]:
    with connect(settings) as client:
        yield State(client, RedisKeys(settings.redis_prefix))


@asynccontextmanager
async def open_async_state(settings: Settings) -> AsyncIterator[AsyncState]:
    async with connect_async(settings) as client:
        yield AsyncState(client, RedisKeys(settings.redis_prefix))


def connect(settings: Settings) -> Redis:
    retry = redis.retry.Retry(NoBackoff(), 0, _RECONNECT_AFTER)
    if is_sentinel_url(url := _url(settings)):
        return connect_through_sentinel(url, retry=retry, **_options(url))
    return cast("Redis", Redis.from_url(url, retry=retry, **_options(url)))


def connect_async(settings: Settings) -> AsyncRedis:
    retry = redis.asyncio.retry.Retry(NoBackoff(), 0, _RECONNECT_AFTER)
    if is_sentinel_url(url := _url(settings)):
        return connect_through_sentinel_async(url, retry=retry, **_options(url))
    # A burst of HTTP requests waits its turn; the default pool would fail them, and the agents' writes too.
    pool = redis.asyncio.BlockingConnectionPool.from_url(url, retry=retry, **_options(url))
    return cast("AsyncRedis", AsyncRedis.from_pool(pool))


def lua(*names: str) -> str:
    """One script: the last of these files, after those whose functions it calls."""
    return "".join((files("streams") / "lua" / f"{name}.lua").read_text(encoding="utf-8") for name in names)


def _options(url: str) -> dict[str, Any]:
    return _CONNECTION | ({"ssl_exclude_verify_flags": [NEEDLESS_CHECKS]} if url.startswith("rediss") else {})


def _url(settings: Settings) -> str:
    if settings.redis is None:
        raise SettingsError("No Redis is set. Name one with --redis or ASPECTSTREAM_REDIS.")
    return settings.redis
