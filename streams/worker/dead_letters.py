"""Records that yielded no event: how they are written, counted and read back."""

import logging
from collections.abc import AsyncGenerator, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from models.event import Revision
from streams.kafka.broker import Broker
from streams.outages import waiting_out
from streams.records import Outgoing, Record, claimed_id
from streams.registry.reviews import Unframer
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.dead_letters import LetterAction, LetterFacts, are_settled, mark_letters
from streams.state.ledger import Header

log = logging.getLogger(__name__)

_FACTS = ("reason", "topic", "timestamp", "partition", "offset")
_OMITTED = ("omitted", b"true")


class DeadLetter(Struct, frozen=True):
    record: Record
    reason: str
    omitted: bool = False
    """The record was too large for the dead-letter topic, so only its position is known."""


class LetterReport(Struct, frozen=True, omit_defaults=True):
    """One line of a listing of dead letters."""

    position: str
    reason: str
    value: str | None = None
    resolved: bool = False


class DeadLetters:
    def __init__(self, settings: Settings, state: AsyncState, broker: Broker) -> None:
        self._settings, self._topic = settings, settings.dead_letter_topic
        self._state, self._broker = state, broker
        self._unframer = Unframer(settings)

    async def send(self, letters: Sequence[DeadLetter]) -> None:
        too_large = await self._broker.send([self._encode(letter) for letter in letters])
        bare = [msgspec.structs.replace(letters[index], omitted=True) for index in too_large]
        await self._broker.send_all([self._encode(letter) for letter in bare])
        await self._mark(letters, "count")
        log.warning("Dead letters: %d, the first from %s", len(letters), letters[0].record.position)

    async def resolve(self, letter: DeadLetter) -> None:
        await self._mark([letter], "resolve")

    async def link(self) -> None:
        """Tie the letters that release 0.1.0 wrote to their reviews, and erase those whose reviews are deleted."""
        async for page in self._pages():
            await self._mark([letter for _, letter in page if letter], "link")

    async def unresolved(self) -> AsyncGenerator[DeadLetter]:
        """Those now in the topic, each once however often it was sent."""
        seen = set()
        async for page in self._pages():
            for _, letter in page:
                if letter and letter.record.position not in seen:
                    seen.add(letter.record.position)
                    yield letter

    async def report(self, letter: DeadLetter) -> LetterReport:
        (record,) = await self._unframer.legible([letter.record])
        value = record.value.decode(errors="replace") if record.value else None
        return LetterReport(record.position, letter.reason, value)

    async def make_way(self, limits: Mapping[int, int]) -> dict[int, int]:
        """For each partition, an offset within its limit before which no letter is needed.

        Kafka removes only a partition's start, so a letter that waits in front of a settled one is copied to the end.
        """
        ends = dict.fromkeys(limits, 0)
        if any(limits.values()):
            async for page in self._pages():
                for message, letter in page:
                    if not letter and message.offset < limits.get(message.partition, 0):
                        ends[message.partition] = message.offset + 1
        if any(ends.values()):
            async for page in self._pages():
                waiting = [letter for each, letter in page if letter and each.offset < ends.get(each.partition, 0)]
                await self._broker.send_all([self._encode(letter) for letter in waiting])
        return ends

    async def _pages(self) -> AsyncGenerator[list[tuple[Any, DeadLetter | None]]]:
        """The topic's messages, each with its letter unless that is resolved or erased."""
        async for messages in self._broker.read_to_end(self._topic):
            letters = [_decode(each.key, each.value, list(each.headers)) for each in messages]
            marks = await are_settled(self._state, [each.record.position if each else "" for each in letters])
            yield [
                (each, None if mark else letter) for each, letter, mark in zip(messages, letters, marks, strict=True)
            ]

    async def _mark(self, letters: Sequence[DeadLetter], action: LetterAction) -> None:
        def facts(record: Record) -> LetterFacts:
            is_label, review_id = record.topic == self._settings.labels_topic, claimed_id(record, self._settings)
            return LetterFacts(record.position, astuple(record.revision), is_label, review_id)

        records = await waiting_out(
            "fetch a schema", partial(self._unframer.legible, [each.record for each in letters])
        )
        await waiting_out("write to Redis", partial(mark_letters, self._state, list(map(facts, records)), action))

    def _encode(self, letter: DeadLetter) -> Outgoing:
        """The record's own key, value and headers, and then ours."""
        record = letter.record
        facts = (letter.reason[:1_000], record.topic, *astuple(record.revision))
        ours = [(name, str(fact).encode(errors="replace")) for name, fact in zip(_FACTS, facts, strict=True)]
        if letter.omitted:
            return Outgoing(self._topic, None, b"", [_OMITTED, *ours])
        # aiokafka refuses a record with neither key nor value.
        key = b"" if record.key is None and record.value is None else record.key
        return Outgoing(self._topic, key, record.value, [*record.headers, *ours])


def _decode(key: bytes | None, value: bytes | None, headers: list[Header]) -> DeadLetter | None:
    """None for a record that something else wrote to the topic."""
    original, ours = headers[: -len(_FACTS)], dict(headers[-len(_FACTS) :])
    try:
        reason, topic, *numbers = ((ours[name] or b"").decode() for name in _FACTS)
        revision = Revision(*map(int, numbers))
    except (KeyError, ValueError):
        return None
    return DeadLetter(Record(topic, revision, key, value, original), reason, original == [_OMITTED] and not value)
