"""An event's Avro schema, made from its type, and the few values that differ between its JSON and its Avro."""

from typing import Any

import msgspec
from msgspec import inspect

from models.event import Event

_EVENT = inspect.type_info(Event)
# Choices are strings, since a new symbol of an enum would break the consumers of an older schema.
_PRIMITIVES = {
    inspect.BoolType: "boolean",
    inspect.IntType: "long",
    inspect.FloatType: "double",
    inspect.StrType: "string",
    inspect.LiteralType: "string",
    inspect.DictType: "string",
}


def avro_schema() -> dict[str, Any]:
    return {"namespace": "aspectstream", **_avro_type(_EVENT, set())}


def to_avro_values(event: bytes) -> dict[str, Any]:
    """`meta` may hold anything, so it travels as JSON text."""
    fields = msgspec.json.decode(event, type=dict[str, Any])
    return fields | {"meta": msgspec.json.encode(fields["meta"]).decode()}


def from_avro_values(values: dict[str, Any]) -> bytes:
    rating = values["rating"]
    whole_rating = {"rating": int(rating)} if rating and rating.is_integer() else {}
    return msgspec.json.encode(_as_sent(values, _EVENT) | whole_rating | {"meta": msgspec.Raw(values["meta"])})


def _choices(kind: inspect.Type) -> tuple[inspect.Type, ...]:
    return kind.types if isinstance(kind, inspect.UnionType) else (kind,)


def _is_nullable(kind: inspect.Type) -> bool:
    return inspect.NoneType() in _choices(kind)


def _main(kind: inspect.Type) -> inspect.Type:
    """What it is unless it is null. Of `int | float`, the float."""
    return next(each for each in reversed(_choices(kind)) if each != inspect.NoneType())


def _avro_type(kind: inspect.Type, defined: set[str]) -> Any:
    if isinstance(kind, inspect.ListType):
        return {"type": "array", "items": _avro_type(kind.item_type, defined)}
    if not isinstance(kind, inspect.StructType):
        return _PRIMITIVES[type(kind)]
    if (name := kind.cls.__name__) in defined:
        return name
    defined.add(name)
    return {"type": "record", "name": name, "fields": [_avro_field(each, defined) for each in kind.fields]}


def _avro_field(field: inspect.Field, defined: set[str]) -> dict[str, Any]:
    """A field that an event may lack has a default, which is what lets a later release add one."""
    own = _avro_type(_main(field.type), defined)
    if field.default not in (None, msgspec.NODEFAULT):
        return {"name": field.encode_name, "type": own, "default": field.default}
    if _is_nullable(field.type) or not field.required:
        return {"name": field.encode_name, "type": ["null", own], "default": None}
    return {"name": field.encode_name, "type": own}


def _as_sent(value: Any, kind: inspect.Type) -> Any:
    """Avro has null or a default where JSON leaves a field out."""
    if isinstance(value, list) and isinstance(kind := _main(kind), inspect.ListType):
        return [_as_sent(each, kind.item_type) for each in value]
    if not (isinstance(value, dict) and isinstance(kind := _main(kind), inspect.StructType)):
        return value
    omits_defaults = kind.cls.__struct_config__.omit_defaults
    sent = {}
    for field in kind.fields:
        found = value.get(field.encode_name)
        if not (omits_defaults and found == field.default) and (found is not None or _is_nullable(field.type)):
            sent[field.encode_name] = _as_sent(found, field.type) if isinstance(found, dict | list) else found
    return sent
