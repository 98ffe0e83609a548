"""What workers note as they follow the serving model: what is on the models topic, and what the dashboard shows."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from streams.state.connection import AsyncState
from streams.state.versions import version_order


class ModelNews(NamedTuple):
    serving: str  # empty while the starter serves
    unannounced: list[str]  # oldest first
    profiled: str  # the version that the dashboard is shown


async def has_catalog(state: AsyncState) -> bool:
    return bool(await state.redis.exists(state.keys.catalog))


async def recalled_offsets(state: AsyncState) -> dict[int, int]:
    """How far the catalog has been filled from each partition of the models topic."""
    noted = await state.redis.hgetall(state.keys.recalled) if await has_catalog(state) else {}
    return {int(partition): int(offset) for partition, offset in noted.items()}


async def recall(
    state: AsyncState, starter: Mapping[str, bytes], found: Mapping[str, bytes], ends: Mapping[int, int]
) -> None:
    """Stored descriptions stand, except the starter's, which a release may describe anew."""
    writes = state.redis.pipeline().hset(state.keys.catalog, mapping=starter).hset(state.keys.recalled, mapping=ends)
    for version, info in found.items():
        writes.hsetnx(state.keys.catalog, version, info)
    await writes.execute()


async def read_news(state: AsyncState, lineage: str) -> ModelNews:
    keys = state.keys
    reads = state.redis.pipeline().hget(keys.serving, lineage).smembers(keys.unannounced).hget(keys.profile, "version")
    # A model that a failover could still take back must not be named by any event.
    serving, unannounced, profiled = await state.durably(reads.execute)
    versions = sorted((each.decode() for each in unannounced), key=version_order)
    return ModelNews((serving or b"").decode(), versions, (profiled or b"").decode())


async def note_announced(state: AsyncState, versions: Sequence[str]) -> None:
    await state.redis.srem(state.keys.unannounced, *versions)


async def write_profile(state: AsyncState, version: str, profile: bytes) -> None:
    await state.redis.hset(state.keys.profile, mapping={"version": version, "at": time.time_ns(), "json": profile})


async def outdate_profile(state: AsyncState) -> None:
    await state.redis.hdel(state.keys.profile, "version")


async def read_profile(state: AsyncState) -> bytes | None:
    return await state.redis.hget(state.keys.profile, "json")


async def change_marks(state: AsyncState) -> tuple[object, object]:
    """Two values, which differ whenever the profile or the labels have changed."""
    reads = state.redis.pipeline().hget(state.keys.profile, "at").hgetall(state.keys.labels.totals)
    of_profile, of_labels = await reads.execute()
    return of_profile, of_labels
