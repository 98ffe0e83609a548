"""Turns framed records of the reviews topic into JSON, which then takes the same path as any other."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from models.review import InvalidReviewError
from streams.mapping import OWN_FORMAT, value_at
from streams.outages import waiting_out
from streams.records import KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER, Record, Rejected
from streams.registry.client import registry_of
from streams.registry.framing import decode_framed, decoder_maker, is_framed
from streams.settings import Settings

# Times become ISO 8601, and bytes Base64.
_TO_JSON = msgspec.json.Encoder(decimal_format="number")


class Unframer:
    """Records that are not framed pass through as they are: labels, those of `produce`, and all of a JSON topic."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        if settings.reviews_are_framed:
            # A missing extra or a wrong option is reported at the start, and not at the first record.
            self._registry = registry_of(settings)
            decoder_maker(settings.value_format)

    async def unframe(self, records: Sequence[Record]) -> Sequence[Record | Rejected]:
        """Waits for as long as the registry is away."""
        if not any(map(self._is_framed, records)):
            return records
        return await waiting_out("fetch a schema", lambda: asyncio.to_thread(list, map(self._unframe, records)))

    async def legible(self, records: Sequence[Record]) -> Sequence[Record]:
        """Each with as much of its key and value as can be read. Raises while the registry is away."""
        if not any(map(self._is_framed, records)):
            return records
        return await asyncio.to_thread(list, map(self._legible, records))

    def _is_framed(self, record: Record) -> bool:
        settings = self._settings
        is_foreign = record.topic == settings.reviews_topic and OWN_FORMAT not in record.headers
        return settings.reviews_are_framed and is_foreign

    def _unframe(self, record: Record) -> Record | Rejected:
        if not self._is_framed(record):
            return record
        try:
            uses_key = record.value is None or self._settings.key_is_id
            return replace(record, key=self._key(record) if uses_key else record.key, value=self._value(record))
        except InvalidReviewError as error:
            return Rejected(str(error))

    def _legible(self, record: Record) -> Record:
        if self._is_framed(record):
            with suppress(InvalidReviewError):
                record = replace(record, key=self._key(record))
            with suppress(InvalidReviewError):
                record = replace(record, value=self._value(record))
        return record

    def _value(self, record: Record) -> bytes | None:
        if record.value is None:
            return None
        try:
            return _TO_JSON.encode(self._decode(record.value, dict(record.headers).get(VALUE_SCHEMA_HEADER)))
        except RecursionError:
            raise InvalidReviewError("not a valid review: it nests too deep") from None

    def _key(self, record: Record) -> bytes | None:
        """Many topics have framed values and plain keys."""
        header = dict(record.headers).get(KEY_SCHEMA_HEADER)
        if record.key is None or not (header or is_framed(record.key)):
            return record.key
        try:
            key = self._decode(record.key, header)
        except InvalidReviewError as error:
            raise InvalidReviewError(f"its key: {error}") from None
        if isinstance(key, dict):
            key = next(iter(key.values())) if len(key) == 1 else value_at(key, self._settings.fields.get("id", "id"))
        # As in a value, where a UUID is a string and a whole decimal an integer.
        if isinstance(key, dict | list) or type(key := msgspec.json.decode(_TO_JSON.encode(key))) not in (str, int):
            raise InvalidReviewError("its key must be the review's id, or hold that alone or where a value does")
        return str(key).encode()

    def _decode(self, raw: bytes, header: bytes | None) -> Any:
        return decode_framed(raw, header, self._settings.value_format, self._registry)
