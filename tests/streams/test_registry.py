"""Reviews in Avro, Protobuf and JSON Schema, against a real registry."""

import asyncio
import json
import ssl
import sys
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pytest
import trustme
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext

from models.event import Revision
from models.review import Deletion, InvalidReviewError, Review
from streams.records import Record, Rejected, decode_record
from streams.registry.client import RegistryAwayError, UnknownSchemaError, registry_of
from streams.registry.reviews import Unframer
from streams.settings import Settings, SettingsError, load_settings
from tests.streams.producers import (
    FIELDS,
    FIRST,
    SECOND,
    UNKNOWN,
    avro_producer,
    avro_record,
    generated,
    register,
)
from tests.streams.registry import Gateway


def read(url, value_format, value, *, key=None, headers=(), **given):
    """The review or the deletion, or the reason for a dead letter."""
    settings = Settings(schema_registry=url, value_format=value_format, **{"fields": FIELDS} | given)
    (record,) = asyncio.run(Unframer(settings).unframe([Record("reviews", Revision(1, 0, 7), key, value, headers)]))
    try:
        return record.reason if isinstance(record, Rejected) else decode_record(record, "reviews", settings)
    except InvalidReviewError as error:
        return str(error)


def serializer(kind, schema, registry):
    """Confluent's own, which registers the schema as it would for a user."""
    naming = {"subject.name.strategy": lambda context, _: f"{context.topic}-value"}
    client = SchemaRegistryClient({"url": registry})
    serialize = kind(schema, client, conf=naming)
    return lambda value: serialize(value, SerializationContext(kind.__name__, "value"))


def avro_versions(registry, _):
    first, second = (avro_producer(registry, each, subject="evolving") for each in (FIRST, SECOND))
    return first({"no": 1, "body": "Good soup."}), second({"no": 2, "body": "Cold soup.", "rating": 2})


def protobuf_versions(registry, folder):
    source = 'syntax = "proto3"; package %s; message Feedback {int64 no = 1; string body = 2; %s}'
    first = generated(folder, first=source % ("first", "")).Feedback
    second = generated(folder, second=source % ("second", "int64 rating = 3;")).Feedback
    # The first is registered compiled, as Confluent's Python client does it, and the second as source, as Java's does.
    prefix = register(
        registry, source % ("second", "int64 rating = 3;"), "PROTOBUF", subject="ProtobufSerializer-value"
    )
    return (
        serializer(ProtobufSerializer, first, registry)(first(no=1, body="Good soup.")),
        prefix + b"\0" + second(no=2, body="Cold soup.", rating=2).SerializeToString(),
    )


def json_versions(registry, _):
    def producer(**more):
        properties = {"no": {"type": "integer"}, "body": {"type": "string"}, **more}
        schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Feedback", "properties": properties}
        return serializer(JSONSerializer, json.dumps(schema), registry)

    first, second = producer(), producer(rating={"type": "integer"})
    return first({"no": 1, "body": "Good soup."}), second({"no": 2, "body": "Cold soup.", "rating": 2})


@pytest.mark.parametrize(
    ("value_format", "versions"),
    [("avro", avro_versions), ("protobuf", protobuf_versions), ("json-schema", json_versions)],
)
def test_schema_that_evolves_while_the_registry_is_away_is_waited_for(
    registry, gateway, tmp_path, value_format, versions
):
    first, second = versions(registry, tmp_path)
    assert first[:5] != second[:5]
    assert read(gateway.url, value_format, first) == Review(id="1", text="Good soup.")
    gateway.close()
    assert read(gateway.url, value_format, first) == Review(id="1", text="Good soup.")

    async def with_the_registry_back_later():
        reading = asyncio.create_task(asyncio.to_thread(read, gateway.url, value_format, second))
        finished, _ = await asyncio.wait([reading], timeout=0.5)
        gateway.start()
        return finished, await reading

    assert asyncio.run(with_the_registry_back_later()) == (set(), Review(id="2", text="Cold soup.", rating=2))
    assert "lacks schema 999999" in read(gateway.url, value_format, UNKNOWN + first[5:])
    assert "do not fit" in read(gateway.url, value_format, first[:-3])
    assert "Confluent's framing" in read(gateway.url, value_format, b'{"no": 1, "body": "Plain."}')
    other = "json-schema" if value_format == "avro" else "avro"
    assert f"but value_format is {other}" in read(gateway.url, other, first)
    guid = [
        (
            "__value_schema_id",
            b"\1" + UUID(int=int.from_bytes(first[1:5])).bytes + first[5:6] * (value_format == "protobuf"),
        )
    ]
    assert read(gateway.url, value_format, first[5 + (value_format == "protobuf") :], headers=guid).id == "1"


def test_avro_references_unions_and_logical_types_go_through_the_mapping(registry):
    product = avro_record("Product", sku="string", kind={"type": "enum", "name": "Kind", "symbols": ["FOOD"]})
    schema = avro_record(
        "Rich",
        no="long",
        body=["null", "string"],
        product=["null", "Product"],
        at={"type": "long", "logicalType": "timestamp-millis"},
        day={"type": "int", "logicalType": "date"},
        score={"type": "bytes", "logicalType": "decimal", "precision": 3, "scale": 1},
        photo="bytes",
    )
    value = {"no": 2**60, "body": "Вкусно 🍕", "product": {"sku": "soup", "kind": "FOOD"}, "photo": b"\xff\0"}
    value |= {"at": datetime(2026, 5, 1, 19, 30, tzinfo=UTC), "day": date(2026, 5, 2), "score": Decimal("7.5")}
    fields = FIELDS | {"item": "product.sku", "time": "at", "rating": "score"}
    framed = avro_producer(registry, schema, using=[product])(value)
    assert read(registry, "avro", framed, fields=fields, rating_scale=(0, 10)) == Review(
        id=str(2**60),
        text="Вкусно 🍕",
        item="soup",
        time="2026-05-01T19:30:00Z",
        rating=4,
        meta={"product": {"kind": "FOOD"}, "day": "2026-05-02", "photo": "/wA="},
    )
    assert "left over" in read(registry, "avro", framed + b"\0")


def test_avro_that_would_hang_or_crash_its_reader_is_a_dead_letter(registry):
    chain = avro_producer(registry, avro_record("Chain", no="long", body="string", next=["null", "Chain"]))
    short = chain({"no": 1, "body": "a", "next": {"no": 2, "body": "b", "next": None}})
    assert read(registry, "avro", short).meta == {"next": {"no": 2, "body": "b", "next": None}}
    assert "RecursionError" in read(registry, "avro", short[:5] + b"\0\0\2" * 300_000)
    nothings = avro_producer(registry, avro_record("Nothings", all={"type": "array", "items": avro_record("Nothing")}))
    assert "array of empty items" in read(registry, "avro", nothings({"all": []})[:5] + b"\xfe" * 8 + b"\1")
    plain = avro_producer(registry, FIRST)({"no": 1, "body": ""})
    assert "do not fit" in read(registry, "avro", plain[:6] + b"\xfe" * 8 + b"\1")
    assert "Confluent's framing" in read(registry, "avro", b"\0\xff\xff\xff\xff")


def test_protobuf_imports_nested_messages_and_unset_fields(registry, tmp_path):
    product = 'syntax = "proto3"; package shop; message Product {string sku = 1;}'
    order = """syntax = "proto3"; package shop;
        import "product.proto"; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
        message Other {}
        message Order {
          enum Channel {WEB = 0; APP = 1;}
          message Feedback {
            int64 no = 1; string body = 2; int32 rating = 3; Product product = 4; google.protobuf.Timestamp at = 5;
            Channel channel = 6; map<string, int64> votes = 7; google.protobuf.Int64Value spent = 8; string lang = 9;
          }
        }"""
    feedback = generated(tmp_path, product=product, order=order).Order.Feedback
    register(registry, product, "PROTOBUF", subject="product")
    prefix = register(registry, order, "PROTOBUF", references={"product.proto": "product"}) + b"\4\2\0"
    full = feedback(no=2**60, body="Good.", rating=4, product={"sku": "soup"}, at={"seconds": 1777663800}, channel=1)
    full.votes["up"], full.spent.value = 3, 12
    fields = FIELDS | {"item": "product.sku", "time": "at"}
    assert read(registry, "protobuf", prefix + full.SerializeToString(), fields=fields) == Review(
        id=str(2**60),
        text="Good.",
        item="soup",
        rating=4,
        time="2026-05-01T19:30:00Z",
        meta={"product": {}, "channel": "APP", "votes": {"up": 3}, "spent": 12},
    )
    empty = Review(id="reviews:0:7:1", text="", meta={"channel": "WEB", "votes": {}})
    assert read(registry, "protobuf", prefix, fields=fields) == empty
    assert read(registry, "protobuf", prefix, rating_scale=(0, 10)).rating == 1
    assert "do not fit" in read(registry, "protobuf", prefix[:5] + b"\2\x10")
    lacking = register(registry, 'syntax = "proto3"; import "gone.proto"; message A {}', "PROTOBUF")
    assert "does not compile" in read(registry, "protobuf", lacking + b"\0")


def test_tombstones_key_may_be_framed_or_plain(registry):
    keys = [
        b"7",
        avro_producer(registry, "string")("7"),
        avro_producer(registry, avro_record("K", id="long"))({"id": 7}),
    ]
    keys.append(avro_producer(registry, avro_record("Two", shop="int", no="long"))({"shop": 1, "no": 7}))
    assert [read(registry, "avro", None, key=each) for each in keys] == [Deletion("7")] * 4
    vague = avro_producer(registry, avro_record("Vague", a="int", b="int"))({"a": 1, "b": 2})
    assert "its key must be" in read(registry, "avro", None, key=vague)
    assert "its key: the registry lacks" in read(registry, "avro", None, key=UNKNOWN)


@pytest.mark.parametrize(
    "canned",
    [
        (503, b"<html>Down</html>"),
        (200, b"<html>Log in</html>"),
        (200, b"{}"),
        (404, b'{"error_code": 404, "message": "No such path"}'),
        (403, b'{"error_code": 40301, "message": "Denied"}'),
    ],
)
@pytest.mark.parametrize("headers", [[], [("__value_schema_id", b"\1" + UUID(int=999_999).bytes)]])
def test_only_the_registrys_own_word_makes_a_schema_unknown(gateway, canned, headers):
    gateway.canned = canned
    unframer = Unframer(settings := Settings(schema_registry=gateway.url, value_format="avro"))
    with pytest.raises(RegistryAwayError):
        asyncio.run(unframer.legible([Record("reviews", Revision(1, 0, 0), None, UNKNOWN, headers)]))
    with pytest.raises(RegistryAwayError):
        (registry := registry_of(settings)).register_avro("events-value", '"string"')
    gateway.canned = None
    with pytest.raises(UnknownSchemaError):
        registry.schema(UUID(int=999_999) if headers else 999_999)


def test_registry_behind_tls_with_a_client_certificate_and_a_password_or_a_token(registry, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    authority.cert_pem.write_to_path(tmp_path / "ca")
    authority.issue_cert("client").private_key_and_cert_chain_pem.write_to_path(tmp_path / "client")
    options = {"ssl.ca.location": str(tmp_path / "ca"), "ssl.certificate.location": str(tmp_path / "client")}
    framed = avro_producer(registry, FIRST)({"no": 1, "body": "Good."})
    with closing(Gateway(registry, login="key:se/cret", tls=tls)) as gateway:
        right, wrong = (gateway.url.replace("//", f"//key:{each}@") for each in ("se%2Fcret", "hunter2"))
        assert read(right, "avro", framed, schema_registry_options=options).id == "1"
        with pytest.raises(SettingsError, match="is not trusted"):
            read(right, "avro", framed)
        with pytest.raises(SettingsError, match="refused the login") as refusal:
            read(wrong, "avro", framed, schema_registry_options=options)
        assert "hunter2" not in str(refusal.value)
        gateway.authorization = "Bearer t0ken"
        options |= {"bearer.auth.credentials.source": "STATIC_TOKEN", "bearer.auth.token": "t0ken"}
        options |= {"bearer.auth.logical.cluster": "c", "bearer.auth.identity.pool.id": "p"}
        assert read(gateway.url, "avro", framed, schema_registry_options=options).id == "1"


def test_wrong_settings_and_a_missing_extra_are_named_before_any_record(monkeypatch):
    with pytest.raises(SettingsError, match="need the address of a schema_registry"):
        load_settings(events_format="avro")
    with pytest.raises(SettingsError, match="percent-encoded") as refusal:
        load_settings(schema_registry="https://key:hun/ter2@127.0.0.1")
    assert "ter2" not in str(refusal.value)
    settings = {"schema_registry": "http://127.0.0.1:1", "value_format": "protobuf"}
    with pytest.raises(SettingsError, match=r"ssl\.ca\.place"):
        Unframer(Settings(**settings, schema_registry_options={"ssl.ca.place": "x"}))
    monkeypatch.setitem(sys.modules, "grpc_tools", None)
    monkeypatch.delitem(sys.modules, "streams.registry.protobuf", raising=False)
    monkeypatch.delattr("streams.registry.protobuf", raising=False)
    with pytest.raises(SettingsError, match=r"pip install '\.\[protobuf]'"):
        Unframer(Settings(**settings))
