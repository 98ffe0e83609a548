"""The events topic as the place where reviews' text is kept: how it is set up, and what its records say."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import msgspec
from aiokafka.errors import KafkaError
from msgspec import Struct

from models.event import Revision
from models.review import Review, Target
from streams.kafka.broker import Broker, open_admin
from streams.kafka.retention import TopicConfig, read_configs
from streams.outages import is_outage, waiting_out
from streams.records import model_or_unread, revision_header
from streams.registry.events import EventWriter, records_as_json
from streams.settings import Settings
from streams.state.ledger import Header, LedgerEntry, Original

log = logging.getLogger(__name__)

_LOOK_SECONDS = 30


class SentEvent(Struct, frozen=True, gc=False):
    """An event or a tombstone that is on the topic."""

    id: str
    revision: Revision
    model: str | None
    """None for a tombstone."""
    record: Any

    def standing(self, entry: LedgerEntry | None) -> Literal["current", "outdated"] | None:
        """None if Redis has never got this far, as after it was restored from a backup."""
        if entry is None or self.revision > entry.revision:
            return None
        agrees = entry.is_live == bool(self.model) and entry.model in (None, self.model)
        return "current" if self.revision == entry.revision and agrees else "outdated"


class _Stamp(Struct, gc=False):
    revision: Revision
    lang: str
    model: str | None


class _Echo(Struct, gc=False):
    """The fields of an event that repeat its review."""

    id: str
    text: str
    item: str | None
    rating: int | float | None
    time: str | None
    lang: str
    meta: dict[str, Any]
    targets: list[Target] | None = None


_STAMP = msgspec.json.Decoder(_Stamp)


def original_of(event: bytes, headers: Sequence[Header]) -> Original:
    echo = msgspec.json.decode(event, type=_Echo)
    targets = echo.targets and [msgspec.structs.replace(each, polarity=None) for each in echo.targets]
    fields = msgspec.structs.asdict(msgspec.structs.replace(echo, targets=targets))
    return Original(Review(**fields), headers)


class EventsTopic:
    def __init__(self, settings: Settings, broker: Broker) -> None:
        self._settings, self._broker = settings, broker
        self.name = settings.events_topic
        self.writer = EventWriter(settings)
        self.config: TopicConfig | None = None
        """None if Kafka does not tell."""
        self._has_warned = False

    @property
    def may_expire(self) -> bool:
        """Whether it may drop the last event of a live review, whose text must then stay in Redis."""
        return self.config is None or self.config.may_expire

    async def refresh_config(self) -> None:
        self.config = await waiting_out("look at the events topic", self._read_config)
        if self.may_expire and not self._has_warned:
            log.warning(
                "The topic %s is not known to keep its events, so Redis keeps each review's text as well. "
                "To free that memory, set its cleanup.policy to compact and allow DescribeConfigs on it.",
                self.name,
            )
        self._has_warned = self.may_expire

    async def keep_refreshing_config(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            await self.refresh_config()

    async def _read_config(self) -> TopicConfig | None:
        async with open_admin(self._settings) as admin:
            try:
                return (await read_configs(admin, [self.name])).get(self.name)
            except KafkaError as error:
                if is_outage(error):
                    raise
                return None

    async def pages(self, starts: Mapping[int, int], ends: Mapping[int, int]) -> AsyncIterator[list[SentEvent]]:
        """Without the records that something else wrote. No page is empty, or spans partitions."""
        async for records in self._broker.read_between(self.name, starts, ends):
            if page := list(filter(None, map(_decode, await records_as_json(records, self._settings)))):
                yield page


def _decode(record: Any) -> SentEvent | None:
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        review_id = (record.key or b"").decode()
        if record.value is None:
            revision = msgspec.json.decode(revision_header(record.headers) or b"", type=Revision)
            return SentEvent(review_id, revision, None, record)
        stamp = _STAMP.decode(record.value)
        return SentEvent(review_id, stamp.revision, model_or_unread(stamp.model, stamp.lang), record)
    return None
