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
        check_server(await _facts(redis), settings)
        found = await redis.set(Keys(settings.redis_prefix).format, FORMAT, nx=True, get=True)
    if found not in (None, b"%d" % FORMAT):
        raise SettingsError(
            f"The state under {settings.redis_prefix}: in Redis has format {found.decode(errors='replace')}, and this "
            f"release reads format {FORMAT}. Upgrade aspectstream, or start afresh with another redis_prefix."
        )


async def _facts(redis: Any) -> dict[str, Any]:
    """An ACL may refuse either command, and hosted servers leave fields out."""
    facts: dict[str, Any] = {}
    with suppress(ResponseError):
        facts |= await redis.info()
    if not facts.keys() >= {"maxmemory", "maxmemory_policy"}:
        with suppress(ResponseError):
            facts |= {name.replace("-", "_"): value for name, value in (await redis.config_get("maxmemory*")).items()}
    return facts


def check_server(info: dict[str, Any], settings: Settings) -> None:
    # Older ones lack commands that the scripts reach only after writing, or hide why a script was refused.
    if int(str(version := info.get("redis_version", 7)).partition(".")[0]) < 7:
        raise SettingsError(f"Redis {version} is too old. Use Redis 7.0 or later, or Valkey.")
    if info.get("cluster_enabled"):
        raise SettingsError("Redis runs in cluster mode, but a batch is one script over many keys. Use one primary.")
    # An evicted review would be counted twice. The volatile policies take only keys that expire.
    evicting = ("allkeys", "volatile") if settings.retention else ("allkeys",)
    # A limit that is not reported may still be there.
    policy = "noeviction" if str(info.get("maxmemory")) == "0" else info.get("maxmemory_policy", "")
    if policy.startswith(evicting):
        raise SettingsError(f"Redis would drop reviews when full: its maxmemory-policy is {policy}. Set noeviction.")
    if not policy and not settings.redis_never_evicts:
        raise SettingsError(
            "Redis does not say whether it drops reviews when full. Allow this user INFO, or make sure that "
            "maxmemory-policy is noeviction and set redis_never_evicts to true."
        )
    if info.get("aof_enabled") == 0:
        log.warning("Redis has appendonly off, so if it crashes it forgets reviews that Kafka will not deliver again")
