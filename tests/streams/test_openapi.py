"""The description of HTTP, against the routes that there are and the answers that they give."""

import asyncio
import json
from contextlib import closing
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from jsonschema import Draft202012Validator

from dashboard.question import Question
from dashboard.store import Store
from streams.settings import Settings
from streams.web.openapi import describe, openapi_text
from streams.web.operations import OPERATIONS
from streams.web.relay import Relay
from streams.worker.role import _Worker
from tests.reviews import sample_reviews
from tests.streams.deployment import Deployment

DESCRIPTION = describe()
VALUES = {"version": "en-starter", "id": "r-1"}
# Their examples are sound, but this deployment has nothing for them to act on.
REFUSED = {"POST /models/rollback": 409}


def test_every_route_and_parameter_is_described():
    async def routes():
        settings = Settings(kafka="127.0.0.1:1")
        mocks = (MagicMock() for _ in range(4))
        return _Worker(settings, *mocks).routes(Relay(None, None), MagicMock())

    served = {f"{each.method} {each.path}" for each in asyncio.run(routes())} - {"GET /api/{subject}"}
    with Store(None) as store:
        served |= {f"GET /api/{subject}" for subject in (*store.answers, "export")}
    assert served == OPERATIONS.keys(), "give each route a line in streams/web/operations.py"
    named = {name.rstrip("*") for each in OPERATIONS.values() for name in each.query.split()}
    assert named >= set(Question.__struct_encode_fields__), "name each parameter in streams/web/operations.py"


def test_published_description_is_current():
    published = Path(__file__).parents[2] / "docs/schemas/openapi.json"
    is_current = published.read_text() == openapi_text()
    assert is_current, f"aspectstream schema openapi > {published}"


@pytest.fixture(scope="module")
def system(tmp_path_factory, kafka, redis_url):
    """Its own, since the requests pin models and discard dead letters."""
    with closing(Deployment(tmp_path_factory.mktemp("described"), kafka, redis_url)) as made:
        made.start_worker()
        made.start_dashboard()
        made.send(OPERATIONS["POST /analyze"].example | {"table": 7}, {"text": "Lovely bread, rude staff."})
        made.wait_for(lambda: len(made.shown()) == 2)
        yield made


def closed(schema):
    """Users must expect new fields, but here one that is not described is a failure."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if schema.get("type") == "object" and "properties" in schema else {}
    return {name: closed(each) for name, each in schema.items()} | extra


def check(schema, value):
    Draft202012Validator({**schema, "components": closed(DESCRIPTION["components"])}).validate(value)


def answer(system, route, query="", body=None):
    """The status, once the answer has been found to be as described."""
    method, path = route.split()
    described = DESCRIPTION["paths"][path][method.lower()]
    required = [each["name"] for each in described["parameters"] if each["required"] and each["in"] == "query"]
    query = "&".join([*(f"{name}={VALUES[name]}" for name in required), query])
    with system.open(f"{path.format(**VALUES)}?{query}", (body or b"") if method == "POST" else None) as reply:
        status, media, raw = reply.status, reply.headers.get_content_type(), reply.read()
    responses = (
        described["responses"] if status < 400 else {str(status): DESCRIPTION["components"]["responses"]["Error"]}
    )
    if schema := responses[str(status)]["content"][media].get("schema"):
        assert raw
        for document in raw.splitlines() if media.endswith("ndjson") else [raw]:
            check(schema, json.loads(document))
    return status


@pytest.mark.parametrize("route", OPERATIONS)
def test_answer_is_as_described(system, route):
    operation = OPERATIONS[route]
    if "dead-letters" in route:
        system.send(b"not a review")
        system.settle()
    if route == "POST /declarations/preview":
        assert answer(system, route, body=operation.example) == 400, "two reviews are too few"
        system.send(*({"text": review.text} for review in sample_reviews()[:100]))
        system.settle()
    if operation.body:
        method, path = route.lower().split()
        check(
            DESCRIPTION["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"],
            operation.example,
        )
        assert answer(system, route, body=b"[1") == 400
    assert answer(system, route, body=operation.example) in (REFUSED.get(route), *operation.statuses)
    if "text/csv" in operation.other_media:
        assert answer(system, route, "format=csv") == 200
    if route.startswith("GET /api/"):
        assert answer(system, route, "limit=0") == 400


def test_list_of_reviews_gets_a_list_of_events(system):
    assert answer(system, "POST /analyze", body=[{"text": "Fine.", "targets": [{"start": 0, "end": 4}]}]) == 200
