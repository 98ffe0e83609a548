"""Scores reviews again under the serving model. They keep their revision, and none is counted twice."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from models.review import InvalidReviewError, Review
from streams.kafka.broker import Broker
from streams.kafka.reader import TopicReader
from streams.records import Origin, Record, decode_record
from streams.registry.reviews import Unframer
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.ledger import LedgerEntry, Original, read_entries, release_text
from streams.state.rescoring import RescoringRound, queue_what_is_due
from streams.worker.analysis import AnalysisProcess
from streams.worker.delivery import Delivery
from streams.worker.events_topic import EventsTopic, original_of

log = logging.getLogger(__name__)

# Small, because a review that arrives meanwhile waits for it.
_BATCH_REVIEWS = 32
_PAGE = 500


@dataclass(frozen=True)
class Rescorer:
    """An id leaves the queue only after its event is sent, so a crash repeats a batch and loses none."""

    settings: Settings
    state: AsyncState
    broker: Broker
    events: EventsTopic
    analysis: AnalysisProcess
    delivery: Delivery
    give_way: Callable[[], Awaitable[None]]
    """Returns once no new review is waiting and the serving model is loaded."""

    @property
    def _round(self) -> RescoringRound:
        return RescoringRound(self.state)

    async def rescore_if_due(self) -> None:
        """One round. Ids that are queued meanwhile wait for the next, since this one may have passed their events."""
        await queue_what_is_due(self.settings, self.state, self.analysis.model)
        await self._round.begin()
        for source in (self._from_redis, self._from_events, self._from_reviews):
            if await self._round.size():
                await source()

    async def _from_redis(self) -> None:
        async for entries in self._waiting():
            await self._rescore(entries, {id_: found for id_, each in entries.items() if (found := each.original)})

    async def _from_events(self) -> None:
        async for starts, ends in self._stretches_from_end():
            async for page in self.events.pages(starts, ends):
                is_waiting = await self._round.holds([each.id for each in page])
                events = [each for each, waits in zip(page, is_waiting, strict=True) if waits and each.model]
                entries = await read_entries(self.state, {each.id for each in events})
                originals = {
                    each.id: original_of(each.record.value, each.record.headers)
                    for each in events
                    if each.id in entries and each.revision == entries[each.id].revision
                }
                await self._rescore(entries, originals)
                if not await self._round.size():
                    return

    async def _stretches_from_end(self) -> AsyncIterator[tuple[dict[int, int], dict[int, int]]]:
        """The whole topic, in ever longer steps back from its end, so that the latest reviews cost no long search."""
        ends = last = await self.broker.end_offsets(self.events.name)
        step = _PAGE + await self._round.size() // len(ends)
        while any(ends.values()):
            starts = {partition: max(0, end - step) for partition, end in ends.items()}
            yield starts, ends
            ends, step = starts, 2 * step
        # For the reviews that were edited meanwhile.
        yield last, await self.broker.end_offsets(self.events.name)

    async def _from_reviews(self) -> None:
        """The last resort, for a review whose event was never sent, or has been lost or compacted away."""
        topic, unframer = self.settings.reviews_topic, Unframer(self.settings)
        partitions = await self.broker.end_offsets(topic)
        async with self.broker.reader(topic) as reader:
            async for entries in self._waiting():
                originals = {}
                for id_, entry in entries.items():
                    if entry.revision.partition in partitions:
                        original = await self._original_in_reviews(entry, reader, unframer)
                        if original and original.review.id == id_:
                            originals[id_] = original
                await self._rescore(entries, originals)
                if lost := entries.keys() - originals.keys():
                    log.error("Reviews that cannot be scored again, because Kafka no longer has them: %d", len(lost))
                    await self._round.finish(lost, unreachable=True)

    async def _original_in_reviews(
        self, entry: LedgerEntry, reader: TopicReader, unframer: Unframer
    ) -> Original | None:
        where = msgspec.structs.replace(entry.revision, timestamp=entry.stamped)
        found = await reader.record_at(where.partition, where.offset)
        if not found or found.timestamp != where.timestamp:
            return None
        framed = Record(self.settings.reviews_topic, where, found.key, found.value, found.headers)
        (record,) = await unframer.unframe([framed])
        if isinstance(record, Record):
            with suppress(InvalidReviewError):
                if isinstance(review := decode_record(record, "reviews", self.settings), Review):
                    return Original(review, record.senders_headers)
        return None

    async def _waiting(self) -> AsyncIterator[dict[str, LedgerEntry]]:
        """Those that are deleted, or were read in a language that has since been switched off, leave the queue."""
        async for ids in self._round.pages():
            found = await read_entries(self.state, ids)
            entries = {id_: each for id_, each in found.items() if each.is_live and self._can_replace(each)}
            if dropped := ids - entries.keys():
                await self._round.finish(dropped)
            yield entries

    def _can_replace(self, entry: LedgerEntry) -> bool:
        return entry.is_unread or entry.lang in self.settings.served_languages

    async def _rescore(self, entries: Mapping[str, LedgerEntry], originals: Mapping[str, Original]) -> None:
        unread = {id_: each for id_, each in originals.items() if not entries[id_].corpus_lang}
        await self._send(entries, {id_: each for id_, each in originals.items() if id_ not in unread}, "stored")
        await self._send(entries, unread, "unread")

    async def _send(
        self, entries: Mapping[str, LedgerEntry], originals: Mapping[str, Original], origin: Origin
    ) -> None:
        ids = list(originals)
        for start in range(0, len(ids), _BATCH_REVIEWS):
            await self.give_way()
            batch = {id_: originals[id_] for id_ in ids[start : start + _BATCH_REVIEWS]}
            records = [
                Record("stored", entries[id_].revision, None, msgspec.json.encode(each.review), each.headers)
                for id_, each in batch.items()
            ]
            outcomes = await self.analysis.read(records, origin)
            if failed := await self.delivery.deliver(records, outcomes, origin):
                log.warning("Reviews that keep their earlier event: %d. The first: %s", len(failed), failed[0].reason)
            if not self.events.may_expire:
                unsent = [each.record for each in failed]
                sent = {id_: entries[id_] for id_, record in zip(batch, records, strict=True) if record not in unsent}
                await release_text(self.state, sent)
            await self._round.finish(batch)
