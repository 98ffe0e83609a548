"""The OpenAPI description of the HTTP endpoints, made from the types that they read and write."""

import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import msgspec

from dashboard.question import Question
from streams.schemas import review_schema
from streams.web.access import PROBES
from streams.web.operations import OPERATIONS, Error, Lines, Operation, SentReviews
from streams.web.replies import MAX_REQUEST_REVIEWS

_COMPONENTS = "#/components/schemas/"
_JSON = "application/json"
_SENT_REVIEW = {"$ref": f"{_COMPONENTS}SentReview"}
_SENT_REVIEWS = {"anyOf": [_SENT_REVIEW, {"type": "array", "items": _SENT_REVIEW, "maxItems": MAX_REQUEST_REVIEWS}]}


def openapi_text() -> str:
    return json.dumps(describe(), indent=1) + "\n"


def describe() -> dict[str, Any]:
    used = [Error, *(kind for each in OPERATIONS.values() for kind in (each.answer, each.body))]
    kinds = [each.of if isinstance(each, Lines) else each for each in used if each not in (None, SentReviews)]
    schemas, components = msgspec.json.schema_components(kinds, ref_template=_COMPONENTS + "{name}")
    schema_of = {SentReviews: _SENT_REVIEWS, **dict(zip(kinds, schemas, strict=True))}
    paths: dict[str, dict[str, Any]] = {}
    for route, operation in OPERATIONS.items():
        method, path = route.lower().split()
        paths.setdefault(path, {})[method] = _operation(method, path, operation, schema_of)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "aspectstream",
            "version": version("aspectstream"),
            "description": "What a worker serves. docs/stream.md and docs/dashboard.md say what the fields mean.",
        },
        "servers": [{"url": "/"}],
        # A worker on loopback needs no token unless one is set.
        "security": [{"bearer": []}, {"basic": []}, {}],
        "paths": paths,
        "components": {
            "schemas": components | _sent_review_components(),
            "responses": {"Error": {"description": "Why it failed", "content": {_JSON: {"schema": schema_of[Error]}}}},
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "basic": {"type": "http", "scheme": "basic", "description": "The token as any user's password"},
            },
        },
    }


def _operation(method: str, path: str, operation: Operation, schema_of: Mapping[Any, Any]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    if isinstance(operation.answer, Lines):
        content["application/x-ndjson"] = {"schema": schema_of[operation.answer.of]}
    elif operation.answer:
        content[_JSON] = {"schema": schema_of[operation.answer]}
    content |= {media: {} for media in operation.other_media}
    meaning = "One of these a line" if isinstance(operation.answer, Lines) else "The answer"
    described = {
        "operationId": "_".join([method, *(re.findall(r"[a-z]+", path) or ["page"])]),
        "summary": operation.summary,
        "parameters": _parameters(path, operation.query),
        "responses": {
            **{str(status): {"description": meaning, "content": content} for status in operation.statuses},
            "default": {"$ref": "#/components/responses/Error"},
        },
    }
    if operation.body:
        body = {"schema": schema_of[operation.body], "example": operation.example}
        described["requestBody"] = {"required": True, "content": {_JSON: body}}
    return described | ({"security": []} if path in PROBES else {})


def _parameters(path: str, query: str) -> list[dict[str, Any]]:
    """The page's JSON and the other endpoints use the same names for the same things."""
    known = msgspec.json.schema(Question)["$defs"]["Question"]["properties"]
    known["position"] = {"type": "array", "items": {"type": "string"}}
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]
    in_query = [
        {"name": name.rstrip("*"), "in": "query", "required": "*" in name, "schema": _given(known[name.rstrip("*")])}
        for name in query.split()
    ]
    return in_path + in_query


def _given(schema: dict[str, Any]) -> dict[str, Any]:
    """A parameter is left out, and never null."""
    (given,) = (each for each in schema.get("anyOf", [schema]) if each.get("type") != "null")
    # Python's end of a string, which other languages write as $.
    return {name: value.replace(r"\Z", "$") if name == "pattern" else value for name, value in given.items()}


def _sent_review_components() -> dict[str, Any]:
    definitions = json.loads(json.dumps(review_schema()["$defs"]).replace("#/$defs/", f"{_COMPONENTS}Sent"))
    return {f"Sent{name}": schema for name, schema in definitions.items() if name != "Deletion"}
