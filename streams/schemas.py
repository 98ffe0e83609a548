"""Schemas of a review and an event, made from the types that read and write them."""

import json
from typing import Any, Literal

import msgspec

from models.event import Event
from models.review import MAX_NESTING, Review
from streams.registry.event_schema import avro_schema


def schema_text(of: Literal["review", "event", "avro"]) -> str:
    if of == "avro":
        return json.dumps(avro_schema(), indent=2) + "\n"
    schema = review_schema() if of == "review" else msgspec.json.schema(Event)
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


def review_schema() -> dict[str, Any]:
    """A record as it is sent, which `review_from_fields` reads more leniently than `Review` alone would."""
    definitions = msgspec.json.schema(Review)["$defs"]
    review = definitions["Review"]
    fields, whole, null = review["properties"], {"type": "integer"}, {"type": "null"}
    id_ = {"anyOf": [fields["id"], whole]}
    del fields["meta"]
    fields["id"] = {"anyOf": [*id_["anyOf"], null]}
    fields["item"]["anyOf"].append(whole)
    fields["rating"] = {"type": ["number", "null"], "minimum": 1, "maximum": 5}
    review["required"] = ["text"]
    review["description"] = (
        "Other fields come back under the event's meta. "
        f"Not expressed here: targets lie within the text, and nesting is at most {MAX_NESTING} deep."
    )
    definitions["Deletion"] = {"type": "object", "properties": {"id": id_}, "required": ["id"]}
    return {
        "if": {"properties": {"deleted": {"const": True}}, "required": ["deleted"]},
        "then": {"$ref": "#/$defs/Deletion"},
        "else": {"$ref": "#/$defs/Review"},
        "$defs": definitions,
    }
