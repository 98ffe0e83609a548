"""Keeps a worker on the serving version. Each is on the models topic before any event names it."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import msgspec

from streams.kafka.broker import Broker
from streams.outages import waiting_out
from streams.records import Outgoing
from streams.settings import Settings
from streams.state.compatibility import check_redis
from streams.state.connection import AsyncState
from streams.state.following import (
    has_catalog,
    note_announced,
    outdate_profile,
    read_news,
    recall,
    recalled_offsets,
    write_profile,
)
from streams.state.ledger import Header
from streams.state.lineage import LineageHistory, store_history
from streams.state.versions import (
    abridged,
    expired_by,
    is_starter,
    predecessor,
    read_description,
    read_snapshot,
)
from streams.worker.analysis import AnalysisDiedError, AnalysisProcess
from streams.worker.lineages import history_header
from streams.worker.reading import UnusableSnapshotError

log = logging.getLogger(__name__)


class Follower:
    def __init__(
        self, settings: Settings, state: AsyncState, broker: Broker, analysis: AnalysisProcess, history: LineageHistory
    ) -> None:
        self._settings = settings
        self._state = state
        self._broker = broker
        self._analysis = analysis
        self._history = history
        self._refused: set[str] = set()
        self._turn = asyncio.Lock()
        self._starter = {analysis.model.version: msgspec.json.encode(analysis.model)}

    async def start(self) -> None:
        await waiting_out("copy the models topic to Redis", self._recall_versions)
        await self._announce(self._starter, history_header(self._history))
        # Another release, or other languages, may have described the same version differently.
        await waiting_out("write to Redis", partial(outdate_profile, self._state))
        await self.catch_up()

    async def _recall_versions(self) -> None:
        """A Redis that was emptied or restored from a backup must not give out a version a second time."""
        topic = self._settings.models_topic
        ends = await self._broker.end_offsets(topic)
        noted = await recalled_offsets(self._state)
        # A topic that was made anew may be shorter.
        starts = {each: offset for each, offset in noted.items() if offset <= ends.get(each, 0)}
        found: dict[str, bytes] = {}
        async for records in self._broker.read_between(topic, starts, ends):
            for record in records:
                if record.key and record.value:
                    found.setdefault(version := record.key.decode(errors="replace"), record.value)
                    if (expired := expired_by(version)) in found:
                        found[expired] = abridged(found[expired])
        await recall(self._state, self._starter, found, ends)

    async def catch_up(self) -> None:
        async with self._turn:
            await waiting_out("look for new models in Redis", self._catch_up)

    async def _catch_up(self) -> None:
        if not await has_catalog(self._state):
            log.error("Redis has lost its data. Counts are too low until it is restored or the reviews are replayed.")
            await check_redis(self._settings)
            # Another role may have come first, and named the lineage after a `lang` that has been changed.
            await store_history(self._state, self._history)
            await self._recall_versions()
        serving, unannounced, profiled = await read_news(self._state, self._settings.lineage)
        # Versions that came and went while no worker ran are announced too: their id maps are links in a chain.
        if unannounced:
            await self._announce({each: await read_description(self._state, each) for each in unannounced})
            await note_announced(self._state, unannounced)
        # In place of a version that cannot be read, its nearest readable ancestor serves.
        version: str | None = serving
        while version and version != self._analysis.model.version and not await self._swap(version):
            version = predecessor(await read_description(self._state, version))
        # A worker that cannot load the serving version leaves the description to those that can.
        if profiled not in (self._analysis.model.version, serving or None):
            await self._show()

    async def _show(self) -> None:
        """Describe the model to the dashboard role, which thus loads none."""
        with suppress(AnalysisDiedError):
            await write_profile(self._state, *await self._analysis.profile())

    async def _swap(self, version: str) -> bool:
        if version in self._refused:
            return False
        raw = None if is_starter(version) else await read_snapshot(self._state, version)
        try:
            await self._analysis.swap(raw)
        except (UnusableSnapshotError, AnalysisDiedError) as error:
            self._refused.add(version)
            log.error("Cannot load model %s, so an earlier one serves: %s", version, error)
            return False
        log.info("Now serving model %s", version)
        return True

    async def _announce(self, infos: Mapping[str, bytes | None], *headers: Header) -> None:
        topic = self._settings.models_topic
        for version, info in infos.items():
            if info and await self._broker.send([Outgoing(topic, version.encode(), info, list(headers))]):
                log.warning("%s is announced abridged. Raise the max.message.bytes of the topic %s.", version, topic)
                await self._broker.send_all([Outgoing(topic, version.encode(), abridged(info), list(headers))])
