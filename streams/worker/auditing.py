"""Compaction keeps a key's last record, so each review's last record on the events topic must be its current one.

A worker that is frozen, or scoring a review again, can send an outdated event after the current one and then die. No
sender can see that, so one worker reads the topic back and compares it with Redis.
"""

import asyncio
import logging
from collections.abc import Sequence

from aiokafka.partitioner import DefaultPartitioner
from msgspec.structs import replace

from streams.kafka.broker import Broker, can_pass
from streams.outages import waiting_out
from streams.records import tombstone
from streams.state.audit import AuditNotes, Nudge
from streams.state.connection import AsyncState
from streams.state.ledger import read_entries
from streams.state.rescoring import queue_reviews
from streams.state.restoring import is_restoring_requested, request_restoring
from streams.worker.events_topic import EventsTopic, SentEvent

log = logging.getLogger(__name__)

_PERIOD_SECONDS = 2
# The current record is most often on its way.
_GRACE_MS = 3_000
_NUDGE = ("aspectstream-nudge", b"1")
_NUDGES_A_SEGMENT = 24


class Auditor:
    """Each step may be repeated, and what it sends is audited in turn."""

    def __init__(self, state: AsyncState, broker: Broker, topic: EventsTopic) -> None:
        self._state, self._notes, self._broker, self._topic = state, AuditNotes(state), broker, topic

    async def keep_auditing(self) -> None:
        while True:
            await waiting_out("audit the events topic", self.audit, waits_for=can_pass)
            await asyncio.sleep(_PERIOD_SECONDS)

    async def audit(self) -> None:
        began, starts = await self._state.now_ms(), await self._notes.offsets()
        ends = await self._broker.end_offsets(self._topic.name)
        if any(offset > ends.get(partition, 0) for partition, offset in starts.items()):
            log.error("The topic %s has lost events or was made anew. They will be sent again.", self._topic.name)
            await request_restoring(self._state)
            await self._notes.begin_again()
            return
        if starts != ends:
            await self._notes.add_partition_counts(len(ends))
            async for page in self._topic.pages(starts, ends):
                await self._compare(page, len(ends))
            await self._notes.advance(ends)
        await self._mend(began - _GRACE_MS)
        await self._nudge(began)

    async def _compare(self, page: Sequence[SentEvent], partitions: int) -> None:
        last = {each.id: each for each in page}
        entries = await read_entries(self._state, last)
        standings = {id_: each.standing(entries.get(id_)) for id_, each in last.items()}
        outdated = [id_ for id_, standing in standings.items() if standing == "outdated"]
        current = [id_ for id_, standing in standings.items() if standing == "current"]
        now, partition = await self._state.now_ms(), page[0].record.partition
        await self._notes.note_last_records(outdated=outdated, current=current, now_ms=now)
        # A worker of format 1 may wake after the migration.
        is_unmigrated = not self._topic.may_expire and any(entries[id_].is_format_1 for id_ in current)
        if is_unmigrated and not await is_restoring_requested(self._state):
            await request_restoring(self._state)
        await self._note_former_partitions(page, partitions)
        deletions = [each for each in page if not each.model and _NUDGE not in each.record.headers]
        if deletions and (config := self._topic.config) and config.is_compacted:
            await self._erase_from_former_partitions(deletions, partitions)
            step = max(1, config.segment_ms // _NUDGES_A_SEGMENT)
            due = (now // step + 1) * step + config.segment_ms
            await self._notes.plan(Nudge(partition, due, deletions[-1].id))
        await self._notes.advance({partition: page[-1].record.offset + 1})

    async def _mend(self, until: int) -> None:
        """Have the current record sent again wherever none has followed an outdated one."""
        if not (ids := await self._notes.outdated(until)):
            return
        log.warning("Reviews whose last event on %s is outdated, and is sent anew: %d", self._topic.name, len(ids))
        await self._repeat(ids)
        await self._notes.forget_outdated(until)

    async def _nudge(self, now: int) -> None:
        """Kafka compacts only closed segments, and closes one only when a record comes. A quiet partition gets one."""
        for nudge in await self._notes.nudges():
            if nudge.due_ms < now:
                if nudge.partition in await self._broker.end_offsets(self._topic.name):
                    await self._repeat([nudge.review_id], nudging=nudge.partition)
                await self._notes.forget(nudge)

    async def _repeat(self, ids: Sequence[str], *, nudging: int | None = None) -> None:
        entries = await read_entries(self._state, ids)
        await queue_reviews(self._state, [id_ for id_, entry in entries.items() if entry.is_live])
        headers = [] if nudging is None else [_NUDGE]
        deleted = [
            tombstone(self._topic.name, id_, each.revision, headers)
            for id_, each in entries.items()
            if not each.is_live
        ]
        await self._broker.send_all([replace(each, partition=nudging) for each in deleted])

    async def _note_former_partitions(self, page: Sequence[SentEvent], partitions: int) -> None:
        """Partitions may have been added before any worker audited the topic. Where its events lie then tells."""
        here = page[0].record.partition
        if not (strays := [each.id for each in page if each.model and _partition_of(each.id, partitions) != here]):
            return
        counts = await self._notes.partition_counts()
        for review_id in strays:
            if all(_partition_of(review_id, count) != here for count in counts):
                counts.update(count for count in range(1, partitions) if _partition_of(review_id, count) == here)
        await self._notes.add_partition_counts(partitions, *counts)

    async def _erase_from_former_partitions(self, deletions: Sequence[SentEvent], partitions: int) -> None:
        """Once partitions are added, a review's earlier events may lie where its tombstone does not go."""
        counts = await self._notes.partition_counts()
        copies = [
            replace(tombstone(self._topic.name, each.id, each.revision), partition=former)
            for each in deletions
            if each.record.partition == _partition_of(each.id, partitions)
            for former in {_partition_of(each.id, count) for count in counts if count < partitions}
            if former != each.record.partition
        ]
        await self._broker.send_all(copies)


def _partition_of(review_id: str, partitions: int) -> int:
    return int(DefaultPartitioner()(review_id.encode(), range(partitions), ()))
