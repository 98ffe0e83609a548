"""Published snapshots: how the trainer adds one, and how workers learn of it."""

import asyncio
import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec import Raw, Struct

from streams.analysis import AnalysisProcess
from streams.broker import Broker
from streams.outages import waiting_out
from streams.reading import UnusableSnapshotError
from streams.records import Outgoing
from streams.settings import Settings
from streams.store import Keys, lua

log = logging.getLogger(__name__)

_SNAPSHOTS_KEPT = 5
_POLL_SECONDS = 0.5


class Candidate(Struct, frozen=True):
    """A snapshot's file, and its description as JSON."""

    raw: bytes
    info: bytes


def version_name(lang: str, number: int) -> str:
    return f"{lang}-{number}"


def version_order(version: str) -> tuple[str, int]:
    """Sorts by language, then age, with the starter first."""
    lang, _, number = version.rpartition("-")
    return lang, int(number) if number.isdigit() else 0


def next_number(redis: Any, keys: Keys, lang: str) -> int:
    """Only publishing uses a number up, and only the lock's holder publishes."""
    return int(redis.hget(keys.last_numbers, lang) or 0) + 1


def publish(redis: Any, keys: Keys, lang: str, number: int, candidate: Candidate, *, lock_token: str) -> bool:
    """False if the trainer lock is no longer held with this token, in which case nothing is written."""
    version = version_name(lang, number)
    snapshots = [keys.snapshot(version), keys.snapshot(version_name(lang, number - _SNAPSHOTS_KEPT))]
    return bool(
        redis.register_script(lua("publish_snapshot"))(
            keys=[keys.trainer_lock, *snapshots, keys.serving, keys.last_numbers, keys.catalog, keys.unannounced],
            args=[lock_token, lang, number, version, candidate.raw, candidate.info],
        )
    )


async def read_catalog(redis: Any, keys: Keys) -> list[Raw]:
    """Every version's description, oldest first."""
    catalog = await redis.hgetall(keys.catalog)
    return [Raw(catalog[version]) for version in sorted(catalog, key=lambda each: version_order(each.decode()))]


class Follower:
    """Keeps a worker on the serving versions. Each is on the models topic before any event names it."""

    def __init__(self, settings: Settings, redis: Any, broker: Broker, analysis: AnalysisProcess) -> None:
        self._settings = settings
        self._redis = redis
        self._keys = Keys(settings.redis_prefix)
        self._broker = broker
        self._analysis = analysis
        self._refused: set[str] = set()

    async def start(self, starters: Mapping[str, bytes]) -> None:
        await waiting_out("reach Redis", partial(self._redis.hset, self._keys.catalog, mapping=starters))
        await self._announce(starters)
        await waiting_out("reach Redis", self._catch_up)

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await waiting_out("look for new models in Redis", self._catch_up)

    async def _catch_up(self) -> None:
        redis, keys = self._redis, self._keys
        serving, unannounced = await redis.pipeline().hgetall(keys.serving).smembers(keys.unannounced).execute()
        newer = {
            lang: version
            for lang, loaded in self._analysis.versions.items()
            if (version := serving.get(lang.encode(), b"").decode()) and version not in {loaded, *self._refused}
        }
        # Versions that came and went while no worker ran are announced too: their id maps are links in a chain.
        if versions := sorted({*newer.values(), *(each.decode() for each in unannounced)}, key=version_order):
            await self._announce(dict(zip(versions, await redis.hmget(keys.catalog, versions), strict=True)))
            await redis.srem(keys.unannounced, *versions)
        for lang, version in newer.items():
            try:
                await self._analysis.swap(lang, version, await redis.get(keys.snapshot(version)) or b"")
            except UnusableSnapshotError as error:
                self._refused.add(version)
                log.error("Cannot load model %s, so %s goes on: %s", version, self._analysis.versions[lang], error)
            else:
                log.info("Now serving model %s", version)

    async def _announce(self, infos: Mapping[str, bytes]) -> None:
        topic = self._settings.models_topic
        await self._broker.send_all([Outgoing(topic, name.encode(), info) for name, info in infos.items() if info])
