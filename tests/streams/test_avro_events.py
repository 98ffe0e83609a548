"""Events in Avro, against a real registry."""

import asyncio
import json
from pathlib import Path

import msgspec
import pytest
from confluent_kafka import OFFSET_END, TopicPartition
from confluent_kafka.admin import AdminClient

from aspectstream.client.latest import latest_events
from benchmarks.chaos.faults import configure_topic
from models.event import AspectRef, AspectScore, Cue, Event, JudgedTarget, Opinion, Revision, Sentence, Span, ThemeRef
from streams.mapping import OWN_FORMAT
from streams.records import Outgoing
from streams.registry.event_schema import avro_schema, to_avro_values
from streams.registry.events import EventWriter, value_as_json
from streams.settings import Settings, SettingsError
from tests.streams.producers import (
    FIELDS,
    FIRST,
    SECOND,
    UNKNOWN,
    avro_producer,
    read_avro,
    register,
)
from tests.streams.registry import request


def full_event(**changes):
    aspect, cues = AspectRef("a1", "food", 0.88), [Cue("cold", 13, 17, False)]
    opinions = [
        Opinion(0, aspect, Span("soup", 4, 8), cues, "negative", 0.96, "a2", False, ThemeRef("t1", "cold"), "t2"),
        Opinion(0, None, None, cues, "neutral", 0.5, overall=True, theme=None),
    ]
    event = Event(
        **{"id": "r", "text": "The soup was cold.", "item": None, "rating": 3, "time": None, "lang": "en"},
        **{"meta": {"big": 10**30, "deep": [{"a": None}]}, "status": "ok", "model": "en-1", "provisional": False},
        sentences=[Sentence(0, 18, [AspectScore("a1", "food", 0.5)])],
        opinions=opinions,
        revision=Revision(1, 2, 3),
    )
    return msgspec.json.encode(msgspec.structs.replace(event, **changes))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"rating": 2.5, "targets": [JudgedTarget(start=4, end=8, polarity="negative", confidence=1.0)]},
        {"rating": None},
    ],
)
def test_event_in_avro_is_read_by_others_and_comes_back_whole_with_no_registry(registry, changes):
    event, writer = full_event(**changes), EventWriter(Settings(schema_registry=registry, events_format="avro"))
    (sent,) = asyncio.run(writer.encode([Outgoing("events", b"r", event)]))
    assert read_avro(registry, sent.value)["opinions"][0]["theme"] == {"id": "t1", "name": "cold"}
    assert value_as_json(sent.value, sent.headers, Settings()) == event
    assert value_as_json(sent.value[:30], sent.headers, Settings()) == sent.value[:30]


def test_avro_event_of_another_release_is_read_by_its_own_schema(registry):
    later = avro_schema()
    later["fields"].insert(0, {"name": "mood", "type": "string", "default": ""})
    framed = avro_producer(registry, later)(to_avro_values(full_event(opinions=[])) | {"mood": "grim"})
    headers = [("aspectstream-avro", b"another")]
    assert value_as_json(framed, headers, Settings(schema_registry=registry)) == full_event(opinions=[])
    with pytest.raises(SettingsError, match="Set schema_registry"):
        value_as_json(framed, headers, Settings())


def test_events_subject_that_holds_an_incompatible_schema_stops_the_start(registry):
    register(registry, json.dumps(FIRST), "AVRO", subject="taken-value")
    assert request(f"{registry}/config/taken-value", b'{"compatibility": "BACKWARD"}', "PUT")[0] == 200
    with pytest.raises(SettingsError, match="taken-value that the events do not fit"):
        asyncio.run(
            EventWriter(Settings(schema_registry=registry, events_format="avro", events_topic="taken")).register()
        )


def test_published_avro_schema_is_the_one_that_is_written():
    published = Path(__file__).parents[2] / "docs/schemas/event.avsc"
    assert json.loads(published.read_text()) == avro_schema(), f"aspectstream schema avro > {published}"


def test_stream_of_avro_in_and_out_outlasts_the_registry(deploy, kafka, registry, gateway):
    deployment = deploy(value_format="avro", events_format="avro", schema_registry=gateway.url)
    deployment.given["fields"] = json.dumps(FIELDS)
    settings, wait_for = deployment.settings, deployment.wait_for
    first, second = avro_producer(registry, FIRST), avro_producer(registry, SECOND)
    deployment.start_worker()
    deployment.start_dashboard()

    def events():
        return [each for each in deployment.read(settings.events_topic) if each.value()]

    deployment.send(first({"no": 1, "body": "Good soup."}), partition=0, headers={"trace": "t"})
    deployment.send({"id": "own", "text": "Fine wine."}, partition=0, headers=[OWN_FORMAT])
    deployment.send(first({"no": 3, "body": "x" * 100_001}), UNKNOWN, b"plain", partition=0)
    assert deployment.settle()["dead_letters"] == 3
    letters = [json.loads(line) for line in deployment.command("dead-letters", "list").splitlines()]
    assert json.loads(letters[0]["value"])["no"] == 3
    assert deployment.read(settings.dead_letter_topic)[1].value() == UNKNOWN

    gateway.close()
    deployment.send(
        second({"no": 2, "body": "Cold soup.", "rating": 1}), first({"no": 1, "body": "Bad soup."}), partition=0
    )
    wait_for(lambda: "Waiting to fetch a schema" in deployment.log.read_text())
    assert [deployment.stats()[each] for each in ("reviews", "dead_letters", "lag")] == [2, 3, 2]
    gateway.start()
    # The deletion erases the dead letter that has its id.
    deployment.send(None, key=avro_producer(registry, "long")(3), partition=0)
    stats = deployment.settle()
    assert (stats["reviews"], stats["dead_letters"]) == (3, 2)
    assert len([read_avro(registry, each.value()) for each in events()]) == 4

    # All that reads the events back does so with the registry away: the page, re-scoring, the audit and `tail`.
    gateway.close()
    texts = {"1": "Bad soup.", "2": "Cold soup.", "own": "Fine wine."}
    wait_for(lambda: deployment.shown() == texts)
    deployment.redis.sadd(deployment.keys.to_rescore, "own")
    wait_for(lambda: len(events()) == 5)
    before, again = (each for each in events() if each.key() == b"own")
    assert (again.value(), again.headers()) == (before.value(), before.headers())
    outdated = next(each for each in events() if each.key() == b"1")
    where = {"topic": settings.events_topic, "partition": outdated.partition()}
    deployment.send(outdated.value(), key=b"1", headers=outdated.headers(), **where)
    assert {each.id: each.text for each in latest_events(settings)} == texts
    wait_for(lambda: len(events()) == 7)
    assert read_avro(registry, [each for each in events() if each.key() == b"1"][-1].value())["text"] == "Bad soup."

    # A review whose event is lost is read again from its own record.
    configure_topic(kafka, settings.events_topic, "cleanup.policy", "compact,delete")
    ends = [TopicPartition(settings.events_topic, number, OFFSET_END) for number in range(settings.partitions)]
    admin = AdminClient({"bootstrap.servers": kafka})
    assert [each.result() for each in admin.delete_records(ends).values()]
    deployment.redis.sadd(deployment.keys.to_rescore, "2")
    wait_for(lambda: "Cold soup." in [each.text for each in latest_events(settings)])
