"""Reads the events topic into the file, which stores how far it has come in the same transaction."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from typing import Any

from dashboard.records import Removal, read_record
from dashboard.store import Store
from streams.kafka.broker import Broker
from streams.kafka.reader import TopicReader
from streams.records import revision_header
from streams.registry.events import records_as_json
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.ledger import scan_entries
from streams.state.restoring import request_restoring
from streams.state.roles import identity_of

log = logging.getLogger(__name__)

_BATCH_RECORDS, _BATCH_BYTES = 4_000, 16 * 2**20


class ForeignFileError(Exception):
    """The file was filled from another topic, beside another Redis."""


class Feed:
    """A position is an offset with the timestamp of the record before it, which tells a topic that was made anew."""

    def __init__(
        self, store: Store, state: AsyncState, settings: Settings, broker: Broker, reader: TopicReader
    ) -> None:
        self._store, self._state, self._broker, self._reader = store, state, broker, reader
        self._settings = settings
        self._positions = store.positions()
        self._ends: Mapping[int, int] | None = None
        self._read_to: dict[int, int] = {}
        self._batch: list[Any] = []
        self._batch_bytes = 0
        self._may_lack_deletions = True
        self.has_caught_up = False

    @property
    def lag(self) -> int | None:
        if self._ends is None:
            return None
        done = {each: max(self._read_to.get(each, 0), self._offset(each)) for each in self._ends}
        return sum(max(0, end - done[each]) for each, end in self._ends.items())

    async def catch_up(self) -> None:
        self._batch, self._batch_bytes = [], 0
        self._ends = ends = await self._broker.end_offsets(self._reader.topic)
        for partition, end in ends.items():
            if end != self._read_to.get(partition):
                if not (start := await self._start_of(partition, end)) and self._offset(partition):
                    await self._begin_again()
                    return
                await self._read(partition, start, end)
        await self._flush()
        self._read_to = dict(ends)
        if self._may_lack_deletions:
            await self._copy_deletions()
            await self._add([], {"identity": await identity_of(self._state)})
        self._may_lack_deletions, self.has_caught_up = False, True

    def _offset(self, partition: int) -> int:
        return self._positions.get(str(partition), 0)

    async def _start_of(self, partition: int, end: int) -> int:
        """Where to go on. 0 if the partition is not the one that was read."""
        offset = self._offset(partition)
        async with aclosing(self._reader.pages(partition, max(0, offset - 1), min(end, offset))) as pages:
            if (last := await anext(pages, None)) and last[0].timestamp == self._positions[f"{partition}:timestamp"]:
                return offset
        first = await self._mind_gap(partition, offset)
        return first if first >= offset else 0

    async def _mind_gap(self, partition: int, offset: int) -> int:
        """For an offset that has no record. Returns the partition's first, which is higher if that has expired."""
        first, _ = await self._reader.bounds(partition)
        if first > offset:
            log.warning("%s:%d has dropped events that the dashboard lacks", self._reader.topic, partition)
            await self._make_up_for_loss({str(partition): first, f"{partition}:timestamp": 0})
        return first

    async def _begin_again(self) -> None:
        """What the file has stays, since it may be the only copy."""
        if self._positions.get("identity") not in (None, await identity_of(self._state)):
            raise ForeignFileError("it belongs to a deployment that has since been started afresh")
        log.warning("%s has changed since it was last read, so it is read from its start", self._reader.topic)
        await self._make_up_for_loss({name: 0 for name in self._positions if name != "identity"})
        self._read_to, self.has_caught_up = {}, False

    async def _make_up_for_loss(self, positions: dict[str, int]) -> None:
        await request_restoring(self._state)
        await self._add([], positions)
        self._may_lack_deletions = True

    async def _read(self, partition: int, start: int, end: int) -> None:
        async for records in self._reader.pages(partition, start, end):
            if records[0].offset > start:
                await self._mind_gap(partition, start)
            start = records[-1].offset + 1
            self._batch += records
            self._batch_bytes += sum(len(each.value or b"") for each in records)
            if len(self._batch) >= _BATCH_RECORDS or self._batch_bytes >= _BATCH_BYTES:
                await self._flush()
        if start < end:
            await self._mind_gap(partition, start)

    async def _flush(self) -> None:
        records, self._batch, self._batch_bytes = self._batch, [], 0
        positions: dict[str, int] = {}
        for partition, last in {each.partition: each for each in records}.items():
            positions |= {str(partition): last.offset + 1, f"{partition}:timestamp": last.timestamp}
        if positions:
            records = await records_as_json(records, self._settings)
            await self._add(await asyncio.to_thread(self._decode, records), positions)

    def _decode(self, records: Sequence[Any]) -> list[Any]:
        read = [read_record(each.value, key=each.key, revision=revision_header(each.headers)) for each in records]
        if strays := [record for record, change in zip(records, read, strict=True) if change is None]:
            where = f"{strays[0].topic}:{strays[0].partition}:{strays[0].offset}"
            log.warning("Records that are not events, and are left out: %d, the first at %s", len(strays), where)
        return [each for each in read if each is not None]

    async def _copy_deletions(self) -> None:
        """A topic of the user's own may have dropped a tombstone while this role was away. Redis keeps them all."""
        removals: list[Removal] = []
        async for entries in scan_entries(self._state):
            removals += [Removal(id_, entry.revision) for id_, entry in entries.items() if not entry.is_live]
            if len(removals) >= _BATCH_RECORDS:
                await self._add(removals, {})
                removals = []
        await self._add(removals, {})

    async def _add(self, changes: Sequence[Any], positions: dict[str, int]) -> None:
        await asyncio.to_thread(self._store.add, changes, positions=self._positions | positions)
        self._positions |= positions
