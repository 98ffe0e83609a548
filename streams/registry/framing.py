"""Confluent's framing: a zero byte and a schema's id before the payload, or a schema's GUID in a header."""

import struct
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from typing import Any
from uuid import UUID

import msgspec

from models.review import InvalidReviewError
from streams.extras import needing_extra
from streams.registry.client import Registry, WriterSchema

PREFIX = struct.Struct(">xi")

_KINDS = {"avro": "AVRO", "protobuf": "PROTOBUF", "json-schema": "JSON"}
_GUID_HEADER_BYTES = 17

_Decoder = Callable[[BytesIO], Any]


def is_framed(raw: bytes) -> bool:
    return len(raw) >= PREFIX.size and raw[0] == 0


def decode_framed(raw: bytes, header: bytes | None, value_format: str, registry: Registry) -> Any:
    """Blocks while it fetches a schema that is new. No error quotes the record."""
    schema_id: int | UUID
    if header and len(header) >= _GUID_HEADER_BYTES and header[0] == 1:
        # What follows the GUID says which of a Protobuf schema's messages this is.
        schema_id, payload = UUID(bytes=header[1:_GUID_HEADER_BYTES]), header[_GUID_HEADER_BYTES:] + raw
    elif is_framed(raw) and (schema_id := PREFIX.unpack_from(raw)[0]) >= 0:
        payload = raw[PREFIX.size :]
    else:
        raise InvalidReviewError(f"not {value_format} in Confluent's framing, which is a zero byte and a schema's id")
    decode = _decoder(registry, schema_id, value_format)
    if isinstance(decode, str):
        raise InvalidReviewError(f"cannot use schema {schema_id}: {decode}")
    try:
        return decode(BytesIO(payload))
    except Exception as error:  # Decoders raise errors of every kind at bytes that do not fit.
        raise InvalidReviewError(f"not {value_format} of schema {schema_id}: {_cause(error)}") from None


def decoder_maker(value_format: str) -> Callable[[WriterSchema], _Decoder]:
    with needing_extra(value_format, f'value_format = "{value_format}"'):
        if value_format == "avro":
            from streams.registry import avro

            return avro.decoder
        if value_format == "protobuf":
            from streams.registry import protobuf

            return protobuf.decoder
    return lambda _: lambda payload: msgspec.json.decode(payload.read())


@lru_cache(1_000)
def _decoder(registry: Registry, schema_id: int | UUID, value_format: str) -> _Decoder | str:
    """Or why there can be none. A schema that is unknown raises instead, since it may yet be registered."""
    make = decoder_maker(value_format)
    writer = registry.schema(schema_id, "serialized" if value_format == "protobuf" else None)
    if writer.kind != _KINDS[value_format]:
        return f"its type is {writer.kind}, but value_format is {value_format}"
    try:
        return make(writer)
    except OSError:
        raise  # A full disk is not the schema's fault.
    except Exception as error:
        return str(error)[:400]


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, InvalidReviewError) else f"its bytes do not fit ({type(error).__name__})"
