"""Avro into plain values."""

import json
from collections.abc import Callable
from io import BytesIO
from typing import Any

import fastavro
from fastavro import _read_py

from models.review import InvalidReviewError
from streams.registry.client import WriterSchema

_Named = dict[str, Any]


def decoder(writer: WriterSchema) -> Callable[[BytesIO], Any]:
    named = _named_in_references(writer)
    # Only a record carries the named types with it, and a record of one field is written as that field is.
    holder = {"type": "record", "name": "_Holder", "fields": [{"name": "value", "type": json.loads(writer.text)}]}
    schema: Any = fastavro.parse_schema(holder, named)
    if any(each["type"] == "array" and _takes_no_bytes(each["items"], named) for each in _within(schema, named)):
        raise InvalidReviewError("it has an array of empty items, of which a few bytes can claim any number")
    is_recursive = any(each is inner for each in named.values() for inner in _within(each, named))
    # Deep nesting overflows the compiled reader's stack and ends the process. The Python one raises an error.
    read: Callable[..., Any] = _read_py.schemaless_reader if is_recursive else fastavro.schemaless_reader

    def decode(payload: BytesIO) -> Any:
        value = read(payload, schema, None)["value"]
        if payload.read(1):
            raise InvalidReviewError("bytes are left over")
        return value

    return decode


def _named_in_references(writer: WriterSchema) -> _Named:
    named: _Named = {}
    for reference in writer.references.values():
        fastavro.parse_schema(json.loads(reference.text), own := _named_in_references(reference))
        named |= own
    return named


def _within(schema: dict[str, Any], named: _Named) -> list[dict[str, Any]]:
    """Every complex type that a value of this one may hold, at any depth."""
    found: dict[int, dict[str, Any]] = {}
    waiting = _parts(schema)
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part := named.get(part) if isinstance(part, str) else part, dict) and id(part) not in found:
            found[id(part)] = part
            waiting += _parts(part)
    return list(found.values())


def _parts(schema: dict[str, Any]) -> list[Any]:
    return [schema.get("items"), schema.get("values"), *(field["type"] for field in schema.get("fields", ()))]


def _takes_no_bytes(schema: Any, named: _Named) -> bool:
    if isinstance(schema, str):
        return _takes_no_bytes(named[schema], named) if schema in named else schema == "null"
    if isinstance(schema, dict) and "fields" in schema:
        return all(_takes_no_bytes(field["type"], named) for field in schema["fields"])
    return isinstance(schema, dict) and (schema["type"] == "null" or schema.get("size") == 0)
