"""Records that yielded no event: how they are written, counted and read back."""

import logging
from collections.abc import AsyncGenerator, Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from models.event import Revision
from streams.kafka.broker import Broker
from streams.outages import waiting_out
from streams.records import Outgoing, Record
from streams.settings import Settings
from streams.state.ledger import Header
from streams.state.store import Keys, lifetime_ms, lua

log = logging.getLogger(__name__)

_FACTS = ("reason", "topic", "timestamp", "partition", "offset")
_OMITTED = ("omitted", b"true")
_RESOLVED = b"resolved"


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
    def __init__(self, settings: Settings, redis: Any, broker: Broker) -> None:
        self._topic = settings.dead_letter_topic
        self._retention_ms = lifetime_ms(settings.retention)
        self._redis, self._keys, self._broker = redis, Keys(settings.redis_prefix), broker
        self._count = redis.register_script(lua("count_dead_letters"))

    async def send(self, letters: Sequence[DeadLetter]) -> None:
        too_large = await self._broker.send([self._encode(letter) for letter in letters])
        bare = [msgspec.structs.replace(letters[index], omitted=True) for index in too_large]
        await self._broker.send_all([self._encode(letter) for letter in bare])
        await self._mark(letters, b"")
        log.warning("Dead letters: %d, the first from %s", len(letters), letters[0].record.position)

    async def resolve(self, letter: DeadLetter) -> None:
        await self._mark([letter], _RESOLVED)

    async def unresolved(self) -> AsyncGenerator[DeadLetter]:
        """Those now in the topic, each once however often it was sent."""
        seen = set()
        async for messages in self._broker.read_to_end(self._topic):
            letters = [letter for each in messages if (letter := _decode(each.key, each.value, list(each.headers)))]
            marks = await self._redis.mget(self._markers(letters)) if letters else []
            for letter, mark in zip(letters, marks, strict=True):
                if mark != _RESOLVED and letter.record.position not in seen:
                    seen.add(letter.record.position)
                    yield letter

    async def _mark(self, letters: Sequence[DeadLetter], mark: bytes) -> None:
        keys = [self._keys.totals, *self._markers(letters)]
        await waiting_out("write to Redis", partial(self._count, keys=keys, args=[mark, self._retention_ms]))

    def _markers(self, letters: Sequence[DeadLetter]) -> list[str]:
        return [self._keys.dead_letter(letter.record.position) for letter in letters]

    def _encode(self, letter: DeadLetter) -> Outgoing:
        """The record's own key, value and headers, and then ours."""
        record = letter.record
        facts = (letter.reason[:1_000], record.topic, *msgspec.structs.astuple(record.revision))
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
