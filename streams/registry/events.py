"""Events as Avro on their way to the topic, and as JSON again on their way back. A topic may hold both."""

import asyncio
import dataclasses
import hashlib
import json
from collections.abc import Sequence
from functools import cache, partial
from io import BytesIO
from typing import Any

from msgspec.structs import replace

from streams.extras import needing_extra
from streams.outages import waiting_out
from streams.records import Outgoing
from streams.registry.client import registry_of
from streams.registry.event_schema import avro_schema, from_avro_values, to_avro_values
from streams.registry.framing import PREFIX, decode_framed, is_framed
from streams.settings import Settings, SettingsError
from streams.state.ledger import Header

_SCHEMA_TEXT = json.dumps(avro_schema(), separators=(",", ":"))
# It tells our events from stray bytes, and lets a release read its own with no registry.
_MARK: Header = ("aspectstream-avro", hashlib.sha256(_SCHEMA_TEXT.encode()).hexdigest()[:16].encode())


class EventWriter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._prefix: bytes | None = None

    async def register(self) -> None:
        """Once this has returned, writing needs no registry."""
        if self._settings.events_format == "avro" and not self._prefix:
            _avro()
            register = partial(registry_of(self._settings).register_avro, f"{self._settings.events_topic}-value")
            schema_id = await waiting_out("register the events", lambda: asyncio.to_thread(register, _SCHEMA_TEXT))
            self._prefix = PREFIX.pack(schema_id)

    async def encode(self, events: list[Outgoing]) -> list[Outgoing]:
        """In the `events_format`. Tombstones stay as they are."""
        await self.register()
        return await asyncio.to_thread(list, map(self._as_avro, events)) if self._prefix else events

    def _as_avro(self, event: Outgoing) -> Outgoing:
        if event.value is None:
            return event
        (fastavro, schema), written = _avro(), BytesIO()
        written.write(self._prefix or b"")
        fastavro.schemaless_writer(written, schema, to_avro_values(event.value))
        return replace(event, value=written.getvalue(), headers=[*event.headers, _MARK])


def value_as_json(value: bytes | None, headers: Sequence[Header], settings: Settings) -> bytes | None:
    """Anything but a sound Avro event comes back as it is. Another release's may block on the registry."""
    if not (value and _is_avro(value, headers)):
        return value
    fastavro, schema = _avro()
    is_own = headers[-1] == _MARK
    if not (is_own or settings.schema_registry):
        raise SettingsError(f"{settings.events_topic} has Avro events of another release. Set schema_registry.")
    try:
        if is_own:
            return from_avro_values(fastavro.schemaless_reader(BytesIO(value[PREFIX.size :]), schema))
        return from_avro_values(decode_framed(value, None, "avro", registry_of(settings)))
    except (ConnectionError, SettingsError):
        raise
    except Exception:  # Decoders raise errors of every kind at bytes that do not fit.
        return value


async def records_as_json(records: list[Any], settings: Settings) -> list[Any]:
    """aiokafka's records of the events topic, as they would be in JSON. Waits if it needs a registry that is away."""

    def as_json(record: Any) -> Any:
        if not _is_avro(record.value, record.headers):
            return record
        value = value_as_json(record.value, record.headers, settings)
        return dataclasses.replace(record, value=value, headers=record.headers[:-1])

    if not any(_is_avro(each.value, each.headers) for each in records):
        return records
    return await waiting_out("fetch a schema", lambda: asyncio.to_thread(list, map(as_json, records)))


def _is_avro(value: bytes | None, headers: Sequence[Header]) -> bool:
    return bool(value and is_framed(value) and headers and headers[-1][0] == _MARK[0])


@cache
def _avro() -> tuple[Any, Any]:
    """The library, and the events' schema as it takes it."""
    with needing_extra("avro", "An event in Avro"):
        import fastavro
    return fastavro, fastavro.parse_schema(avro_schema())
