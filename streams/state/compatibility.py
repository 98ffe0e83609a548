"""Whether this release can keep its state in this Redis. Each role asks before it reads or writes anything else."""

import logging
from contextlib import suppress
from typing import Any

from redis.exceptions import ResponseError

from streams.settings import Settings, SettingsError
from streams.state.store import Keys, connect_async

log = logging.getLogger(__name__)

# Of every key and value. docs/operations.md says which changes keep the number.
FORMAT = 1


async def check_redis(settings: Settings) -> None:
    """Refuse a server that would corrupt the counts, and state of another format. A new state is given ours."""
    async with connect_async(settings) as redis:
        with suppress(ResponseError):  # This user may not ask.
            check_server(await redis.info(), settings)
        found = await redis.set(Keys(settings.redis_prefix).format, FORMAT, nx=True, get=True)
    if found not in (None, b"%d" % FORMAT):
        raise SettingsError(
            f"The state under {settings.redis_prefix}: in Redis has format {found.decode(errors='replace')}, and this "
            f"release reads format {FORMAT}. Upgrade aspectstream, or start afresh with another redis_prefix."
        )


def check_server(info: dict[str, Any], settings: Settings) -> None:
    # Older ones lack commands that the scripts reach only after writing, or hide why a script was refused.
    if int(str(version := info["redis_version"]).partition(".")[0]) < 7:
        raise SettingsError(f"Redis {version} is too old. Use Redis 7.0 or later, or Valkey.")
    if info.get("cluster_enabled"):
        raise SettingsError("Redis runs in cluster mode, but a batch is one script over many keys. Use one primary.")
    # An evicted review would be counted twice. The volatile policies take only keys that expire.
    evicting = ("allkeys", "volatile") if settings.retention else ("allkeys",)
    if info.get("maxmemory") and (policy := str(info.get("maxmemory_policy"))).startswith(evicting):
        raise SettingsError(f"Redis would drop reviews when full: its maxmemory-policy is {policy}. Set noeviction.")
    if info.get("aof_enabled") == 0:
        log.warning("Redis has appendonly off, so if it crashes it forgets reviews that Kafka will not deliver again")
