"""Finds the primary through Redis Sentinel, and keeps a failover from losing what has been acked."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast
from urllib.parse import unquote

import redis
import redis.asyncio
from redis.asyncio.sentinel import SentinelConnectionPool
from redis.connection import parse_url

from streams.settings import SENTINEL_URL
from streams.state.clients import AsyncRedis, Redis

T = TypeVar("T")

_SENTINEL_SECONDS = 2
_REPLICAS_MS = 1_000


class _SentinelPool(SentinelConnectionPool, redis.asyncio.BlockingConnectionPool):  # type: ignore[misc]
    """A burst of requests waits its turn, as it does without Sentinel."""

    async def aclose(self) -> None:
        await super().aclose()
        await self.sentinel_manager.aclose()


def is_sentinel_url(url: str) -> bool:
    return "+sentinel" in url.partition("://")[0]


def connect_through_sentinel(url: str, **options: Any) -> Redis:
    sentinels, name, own = _read(url, redis.Sentinel, options)
    return cast("Redis", sentinels.master_for(name, **own))


def connect_through_sentinel_async(url: str, **options: Any) -> AsyncRedis:
    sentinels, name, own = _read(url, redis.asyncio.Sentinel, options)
    return cast("AsyncRedis", sentinels.master_for(name, connection_pool_class=_SentinelPool, **own))


def _read(url: str, make: Callable[..., Any], options: dict[str, Any]) -> tuple[Any, str, dict[str, Any]]:
    """The Sentinels, the name by which they know the primary, and the options for that."""
    parts = re.fullmatch(SENTINEL_URL, url)
    assert parts
    own = options | parse_url(f"redis://{parts['login'] or ''}_{parts['rest']}")  # type: ignore[no-untyped-call]
    del own["host"]
    own["ssl"] = parts["scheme"] == "rediss"
    theirs = {name: value for name, value in own.items() if name.startswith("ssl")}
    theirs |= {name: own.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    theirs |= {"socket_timeout": _SENTINEL_SECONDS, "socket_connect_timeout": _SENTINEL_SECONDS, "protocol": 2}
    addresses = [each.rpartition(":") for each in parts["hosts"].split(",")]
    sentinels = make([(host.strip("[]"), int(port)) for host, _, port in addresses], sentinel_kwargs=theirs)
    return sentinels, unquote(parts["name"]), own


async def replicated(client: AsyncRedis, marker: str, write: Callable[[], Awaitable[T]]) -> T:
    """Under Sentinel, a write counts as done once every replica that could take over has it. Else it is an outage."""
    if not isinstance(client.connection_pool, _SentinelPool):
        return await write()
    pool: Any = client.connection_pool
    # 1. Which replicas, and then which primary. After a failover this also closes the connections to the old one.
    needed = await _count_replicas(pool)
    primary = await pool.get_master_address()
    result = await write()
    # 2. WAIT knows only its own connection's writes, so it follows one that is behind ours in the replicas' stream.
    _, confirmed = await client.pipeline(transaction=False).set(marker, "").wait(needed, _REPLICAS_MS).execute()
    # 3. A primary that is being replaced goes on taking writes, but has lost the replica that replaces it.
    if confirmed < needed:
        raise redis.ConnectionError(f"{confirmed} of {needed} replicas have confirmed a write")
    if await pool.get_master_address() != primary:
        raise redis.ConnectionError("the primary changed during a write")
    return result


async def _count_replicas(pool: Any) -> int:
    """Those that are up and in step, as far as Sentinel knows."""
    await pool.get_master_address()  # It puts a Sentinel that answers first in the list.
    replicas = await pool.sentinel_manager.sentinels[0].sentinel_slaves(pool.service_name)
    return sum(not each["is_sdown"] and each["master-link-status"] == "ok" for each in replicas)
