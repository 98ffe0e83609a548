"""Keeps a worker on the serving version. Each is on the models topic before any event names it."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from streams.kafka.broker import Broker
from streams.outages import waiting_out
from streams.records import Outgoing
from streams.settings import Settings
from streams.state.clients import AsyncRedis
from streams.state.compatibility import check_redis
from streams.state.sentinel import replicated
from streams.state.store import Keys
from streams.state.versions import abridged, expired_by, is_starter, predecessor, version_order
from streams.worker.analysis import AnalysisDiedError, AnalysisProcess
from streams.worker.reading import UnusableSnapshotError

log = logging.getLogger(__name__)


class Follower:
    def __init__(self, settings: Settings, redis: AsyncRedis, broker: Broker, analysis: AnalysisProcess) -> None:
        self._settings = settings
        self._redis = redis
        self._keys = Keys(settings.redis_prefix)
        self._broker = broker
        self._analysis = analysis
        self._refused: set[str] = set()
        self._turn = asyncio.Lock()
        self._starter = {analysis.model.version: msgspec.json.encode(analysis.model)}

    async def start(self) -> None:
        await waiting_out("copy the models topic to Redis", self._recall_versions)
        await self._announce(self._starter)
        # Another release, or other languages, may have described the same version differently.
        await waiting_out("write to Redis", lambda: self._redis.hdel(self._keys.profile, "version"))
        await self.catch_up()

    async def _recall_versions(self) -> None:
        """A Redis that was emptied or restored from a backup must not give out a version a second time."""
        redis, keys, topic = self._redis, self._keys, self._settings.models_topic
        ends = await self._broker.end_offsets(topic)
        # Redis loses these together with the descriptions before them. A topic that was made anew may be shorter.
        noted = {int(each): int(offset) for each, offset in (await redis.hgetall(keys.recalled)).items()}
        starts = {each: offset for each, offset in noted.items() if offset <= ends.get(each, 0)}
        found: dict[str, bytes] = {}
        async for records in self._broker.read_between(topic, starts if await redis.exists(keys.catalog) else {}, ends):
            for record in records:
                if record.key and record.value:
                    found.setdefault(version := record.key.decode(errors="replace"), record.value)
                    if (expired := expired_by(version)) in found:
                        found[expired] = abridged(found[expired])
        # A release may describe its starter anew.
        writes = redis.pipeline().hset(keys.catalog, mapping=self._starter).hset(keys.recalled, mapping=ends)
        for version, info in found.items():
            writes.hsetnx(keys.catalog, version, info)
        await writes.execute()

    async def catch_up(self) -> None:
        async with self._turn:
            await waiting_out("look for new models in Redis", self._catch_up)

    async def _catch_up(self) -> None:
        redis, keys = self._redis, self._keys
        if not await redis.exists(keys.catalog):
            log.error("Redis has lost its data. Counts are too low until it is restored or the reviews are replayed.")
            await check_redis(self._settings)
            await self._recall_versions()
        reads = redis.pipeline().hget(keys.serving, self._settings.lineage).smembers(keys.unannounced)
        reads.hget(keys.profile, "version")
        # A model that a failover could still take back must not be named by any event.
        serving, unannounced, shown = await replicated(redis, keys.replicated, reads.execute)
        # Versions that came and went while no worker ran are announced too: their id maps are links in a chain.
        if versions := sorted((each.decode() for each in unannounced), key=version_order):
            await self._announce(dict(zip(versions, await redis.hmget(keys.catalog, versions), strict=True)))
            await redis.srem(keys.unannounced, *versions)
        # In place of a version that cannot be read, its nearest readable ancestor serves.
        version = serving and serving.decode()
        while version and version != self._analysis.model.version and not await self._swap(version):
            version = predecessor(await redis.hget(keys.catalog, version))
        # A worker that cannot load the serving version leaves the description to those that can.
        if (shown or b"") not in (self._analysis.model.version.encode(), serving):
            await self._show()

    async def _show(self) -> None:
        """Describe the model to the dashboard role, which thus loads none."""
        with suppress(AnalysisDiedError):
            version, shown = await self._analysis.profile()
            await self._redis.hset(
                self._keys.profile, mapping={"version": version, "at": time.time_ns(), "json": shown}
            )

    async def _swap(self, version: str) -> bool:
        if version in self._refused:
            return False
        raw = None if is_starter(version) else await self._redis.get(self._keys.snapshot(version)) or b""
        try:
            await self._analysis.swap(raw)
        except (UnusableSnapshotError, AnalysisDiedError) as error:
            self._refused.add(version)
            log.error("Cannot load model %s, so an earlier one serves: %s", version, error)
            return False
        log.info("Now serving model %s", version)
        return True

    async def _announce(self, infos: Mapping[str, bytes | None]) -> None:
        topic = self._settings.models_topic
        for version, info in infos.items():
            if info and await self._broker.send([Outgoing(topic, version.encode(), info)]):
                log.warning("%s is announced abridged. Raise the max.message.bytes of the topic %s.", version, topic)
                await self._broker.send_all([Outgoing(topic, version.encode(), abridged(info))])
