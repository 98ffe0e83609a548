"""Turns analysed records into Redis state and events. Agents, re-scoring and resent dead letters all end here."""

import logging
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from streams.kafka.broker import Broker
from streams.kafka.creation import MAX_RECORD_BYTES
from streams.outages import waiting_out
from streams.records import Accepted, Origin, Record, RecordOutcome, Rejected, event_of
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.ledger import BatchOffsets, Change, Ledger
from streams.state.rescoring import note_provisional
from streams.worker.dead_letters import DeadLetter
from streams.worker.events_topic import EventsTopic, original_of

log = logging.getLogger(__name__)

# A record, what it turned into, and the timestamp of its revision if that was raised.
_Applied = tuple[Record, Accepted, int | None]


class Delivery:
    def __init__(self, settings: Settings, state: AsyncState, broker: Broker, topic: EventsTopic) -> None:
        self._settings, self._state, self._broker, self._topic = settings, state, broker, topic
        self._reviews = Ledger(state, corpus_reviews=settings.corpus_reviews)
        self._labels = Ledger(state, of_labels=True)

    async def deliver(
        self, records: Sequence[Record], outcomes: Sequence[RecordOutcome], origin: Origin, *, in_turn: bool = False
    ) -> list[DeadLetter]:
        """Returns the records that yielded no event. Each step can be repeated after a crash.

        An agent's records come `in_turn`, in the order of their partitions. Resent and re-scored ones do not.
        """
        pairs = list(zip(records, outcomes, strict=True))
        accepted = [(record, outcome) for record, outcome in pairs if isinstance(outcome, Accepted)]
        if origin == "reviews" and self._topic.may_expire:
            accepted = [(record, _with_text(record, outcome)) for record, outcome in accepted]
        failed = [DeadLetter(record, outcome.reason) for record, outcome in pairs if isinstance(outcome, Rejected)]
        last = {record.revision.partition: record.revision.offset for record in records}
        offsets = BatchOffsets(records[0].topic, last) if in_turn else None
        # 1. One atomic write, which also says what a later revision has superseded.
        latest = await _write(self._labels if origin == "labels" else self._reviews, accepted, offsets)
        if origin == "labels":
            return failed
        # 2. Send the rest, and wait for Kafka to acknowledge it.
        topic = self._settings.events_topic
        events = await self._topic.writer.encode([event_of(*each, topic) for each in latest])
        too_large = [latest[index] for index in await self._broker.send(events)]
        # 3. A review that no event describes is not counted. One that is only being scored again has its event.
        if too_large and origin == "reviews":
            await self._withdraw(too_large)
        # 4. Note that the starter has answers to be scored again by the first trained model.
        if self._settings.rescore_provisional:
            for version in {outcome.provisional_model for _, outcome, _ in latest if outcome.provisional_model}:
                await waiting_out("write to Redis", partial(note_provisional, self._state, version))
        reason = (
            f"its event is larger than the max.message.bytes of {topic}, "
            f"than the broker takes in one request, or than {MAX_RECORD_BYTES >> 20} MiB"
        )
        return failed + [DeadLetter(record, reason) for record, _, _ in too_large]

    async def _withdraw(self, too_large: Sequence[_Applied]) -> None:
        """Consumers may hold an earlier revision that Redis no longer counts, so they get a tombstone."""
        withdrawals = [
            # Its headers may be what made it too large.
            (replace(record, headers=()), Accepted(Change.of_withdrawal(outcome.change.id, record.revision)))
            for record, outcome, _ in too_large
        ]
        withdrawn = await _write(self._reviews, withdrawals, None)
        await self._broker.send_all([event_of(*each, self._settings.events_topic) for each in withdrawn])


def _with_text(record: Record, outcome: Accepted) -> Accepted:
    if outcome.event is None:
        return outcome
    return replace(outcome, change=outcome.change.with_text(original_of(outcome.event, record.senders_headers)))


async def _write(
    ledger: Ledger, accepted: Sequence[tuple[Record, Accepted]], offsets: BatchOffsets | None
) -> list[_Applied]:
    """Returns those that no later revision has superseded."""
    changes = [outcome.change for _, outcome in accepted]
    receipt = await waiting_out("write to Redis", partial(ledger.apply, changes, offsets))
    if receipt.superseded:
        first = accepted[receipt.superseded[0]][0].position
        log.warning(
            "Records dropped for a later revision of their review: %d, the first from %s",
            len(receipt.superseded),
            first,
        )
    return [(*pair, receipt.raised.get(index)) for index, pair in enumerate(accepted) if receipt.latest[index]]
