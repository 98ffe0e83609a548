"""Whether this release can keep its state in this Redis. Each role asks before it reads or writes anything else."""

import logging
from contextlib import suppress
from typing import Any

from redis.exceptions import ResponseError

from streams.settings import Settings, SettingsError
from streams.state.connection import AsyncState, open_async_state
from streams.state.keys import FORMAT
from streams.state.lineage import choose_among_lineages, with_stored_lineage

log = logging.getLogger(__name__)


async def check_redis(settings: Settings) -> Settings:
    """Refuse a server that would corrupt the counts, and state of a newer format. Any other is given ours.

    Returns the settings to go on with.
    """
    async with open_async_state(settings) as state:
        check_server(await _facts(state), settings)
        found = await state.redis.set(state.keys.format, FORMAT, nx=True, get=True)
        if found in (b"1", b"2"):
            await _begin_migration(settings, state, int(found))
        elif found not in (None, b"%d" % FORMAT):
            raise SettingsError(
                f"The state under {settings.redis_prefix}: in Redis has format {found.decode(errors='replace')}, and "
                f"this release reads format {FORMAT}. Upgrade aspectstream, or start afresh with another redis_prefix."
            )
        return await with_stored_lineage(settings, state)


async def _begin_migration(settings: Settings, state: AsyncState, found: int) -> None:
    """Earlier workers can no longer start. Once none is left, `restoring` and `rescoring` do the rest."""
    log.info("Migrating the state in Redis from format %d to %d", found, FORMAT)
    await choose_among_lineages(settings, state)
    writes = state.redis.pipeline()
    if found == 1:
        # Their lock on re-scoring is taken for good, because they would take an entry without text for a deletion.
        writes.set(f"{state.keys.to_rescore}:lock", "migrated").sadd(state.keys.restore_requests, "migration")
    writes.delete(f"{state.keys.prefix}:profiles", f"{state.keys.prefix}:profiles:versions")
    await writes.set(state.keys.unread_unlisted, "").set(state.keys.format, FORMAT).execute()


async def _facts(state: AsyncState) -> dict[str, Any]:
    """An ACL may refuse either command, and hosted servers leave fields out."""
    facts: dict[str, Any] = {}
    with suppress(ResponseError):
        facts |= await state.redis.info()
    if not facts.keys() >= {"maxmemory", "maxmemory_policy"}:
        with suppress(ResponseError):
            facts |= {
                name.replace("-", "_"): value for name, value in (await state.redis.config_get("maxmemory*")).items()
            }
    return facts


def check_server(info: dict[str, Any], settings: Settings) -> None:
    # Older ones lack commands that the scripts reach only after writing, or hide why a script was refused.
    if int(str(version := info.get("redis_version", 7)).partition(".")[0]) < 7:
        raise SettingsError(f"Redis {version} is too old. Use Redis 7.0 or later, or Valkey.")
    if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
        raise SettingsError("That is a Sentinel. Write its address as redis+sentinel://HOST:PORT/NAME_OF_THE_PRIMARY.")
    if info.get("cluster_enabled"):
        raise SettingsError("Redis runs in cluster mode, but a batch is one script over many keys. Use one primary.")
    # A limit that is not reported may still be there.
    policy = "noeviction" if str(info.get("maxmemory")) == "0" else info.get("maxmemory_policy", "")
    # An evicted review would be counted twice. The volatile policies take only keys that expire.
    if policy.startswith("allkeys"):
        raise SettingsError(f"Redis would drop reviews when full: its maxmemory-policy is {policy}. Set noeviction.")
    if not policy and not settings.redis_never_evicts:
        raise SettingsError(
            "Redis does not say whether it drops reviews when full. Allow this user INFO, or make sure that "
            "maxmemory-policy is noeviction and set redis_never_evicts to true."
        )
    if info.get("aof_enabled") == 0:
        log.warning("Redis has appendonly off, so if it crashes it forgets reviews that Kafka will not deliver again")
