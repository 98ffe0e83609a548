"""Whatever the bytes, a record becomes a review, a deletion or a reason; and the schemas say the same."""

import json
import time
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from models.event import Revision
from models.review import MAX_NESTING, MAX_TEXT_LENGTH, Deletion, InvalidReviewError, Review
from streams.mapping import OWN_FORMAT
from streams.records import Accepted, Record, decode_record
from streams.schemas import schema_text
from streams.settings import Settings
from streams.worker import reading

SCHEMAS = {name: jsonschema.Draft202012Validator(json.loads(schema_text(name))) for name in ("review", "event")}
SHOP = Settings(
    fields={"id": "key", "text": "review.body", "rating": "review.scores.0", "item": "product.sku", "time": "at"},
    rating_scale=(0, 10),
)

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
texts = st.text(st.characters(exclude_categories=()), max_size=30)  # lone surrogates too
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
names = st.sampled_from([*Review.__struct_fields__, "deleted", "key", "at", "review", "other"])
objects = st.dictionaries(names, values, max_size=3).map(
    lambda fields: json.dumps({"text": "Good.", "review": {"body": "Good.", "scores": [fields.get("rating")]}} | fields)
)
raw_records = st.binary(max_size=40) | objects.map(str.encode)


def record(value, headers=()):
    raw = value if isinstance(value, bytes) else json.dumps(value).encode()
    return Record("reviews", Revision(1, 0, 7), None, raw, headers)


def decode(value, mapping=None, headers=()):
    return decode_record(record(value, headers), "reviews", mapping or Settings.model_construct())


@pytest.fixture(scope="module")
def read():
    reading.start(Settings(), None)
    return lambda value: reading.read_batch([record(value)], "reviews")[0]


@quick
@given(raw_records, st.sampled_from([None, SHOP, Settings(value_format="text")]))
@example(b'{"review": {"body": "a", "scores": ["nan"]}, "at": 1e300}', SHOP)
@example(b'{"review": {"body": "a", "scores": [1%s]}}' % (b"0" * 400), SHOP)
def test_any_bytes_give_a_review_that_can_be_stored_or_a_reason(raw, mapping):
    try:
        decoded = decode(raw, mapping)
    except InvalidReviewError as error:
        assert str(error).encode()
    else:
        assert msgspec.json.decode(msgspec.json.encode(decoded), type=type(decoded)) == decoded


@quick
@given(objects)
def test_schemas_hold_for_whatever_the_stream_accepts(read, line):
    outcome = read(line.encode())
    if isinstance(outcome, Accepted):
        SCHEMAS["review"].validate(json.loads(line))
        if outcome.event:
            SCHEMAS["event"].validate(json.loads(outcome.event))
    else:
        assert not outcome.reason.startswith("analysis failed")


@quick
@given(st.text(max_size=60) | st.lists(st.sampled_from([*"\0\n .é😀", "not ", "good ", "soup ", "был "])).map("".join))
def test_any_text_yields_an_event_with_that_text(read, text):
    assert json.loads(read({"text": text}).event)["text"] == text


@pytest.mark.parametrize(
    "raw",
    [
        b'{"text": "\xff"}',
        b'{"text": "\\ud800"}',
        b'{"text": "a", "rating": NaN}',
        b'{"text": "a", "other": 1e999}',
        b'{"text": "a", "rating": true}',
        b'{"text": ["a"]}',
    ],
)
def test_invalid_utf8_lone_surrogates_nan_and_wrong_types_are_refused(raw):
    with pytest.raises(InvalidReviewError):
        decode(raw)


@pytest.mark.parametrize("wrong", [{}, {"text": 5}, {"text": "a", "rating": 9}, {"deleted": True}])
def test_review_schema_refuses_what_the_stream_does(wrong):
    assert not SCHEMAS["review"].is_valid(wrong)


@pytest.mark.parametrize("name", SCHEMAS)
def test_published_schema_is_current(name):
    published = Path(__file__).parents[2] / "docs" / "schemas" / f"{name}.schema.json"
    assert published.read_text() == schema_text(name), f"aspectstream schema {name} > {published}"


@pytest.mark.parametrize("depth", [MAX_NESTING + 1, 100_000])
def test_nesting_is_allowed_up_to_its_limit(depth):
    def nested(levels):
        return b'{"text": "a", "other": %s%s}' % (b"[" * (levels - 1), b"]" * (levels - 1))

    assert decode(nested(MAX_NESTING)).meta
    with pytest.raises(InvalidReviewError, match=f"more than {MAX_NESTING} deep"):
        decode(nested(depth))


def test_longest_text_is_read_to_its_end_and_one_more_character_is_refused(read):
    text = ("We sat down there. " * 6_000)[: MAX_TEXT_LENGTH - 21] + ". The soup was awful."
    assert json.loads(read({"text": text}).event)["opinions"][-1]["target"]["end"] == MAX_TEXT_LENGTH - 11
    assert str(MAX_TEXT_LENGTH) in read({"text": text + "!"}).reason


def test_adjectives_on_one_noun_cost_linear_time_and_space(read):
    def cost(count):
        text = "The " + ", ".join(f"{word}{n}ish" for n in range(count // 2) for word in ("good, hot",)) + " soup."
        started = time.process_time()
        outcome = read({"text": text, "lang": "en"})
        return time.process_time() - started, len(outcome.event) + len(outcome.change.entry)

    (small_seconds, small_bytes), (seconds, size) = cost(1_000), cost(8_000)
    assert seconds < 24 * small_seconds + 0.2  # Quadratic would be 64 times.
    assert size < 12 * small_bytes


def test_mapping_takes_nested_fields_and_leaves_the_rest_as_meta():
    review = {"body": "Good.", "scores": ["7.5"], "votes": 2}
    foreign = {"key": 12, "review": review, "product": {"sku": 5}, "at": 1777663800000, "text": "a title"}
    meta = {"review": {"scores": ["7.5"], "votes": 2}, "product": {}, "text": "a title"}
    expected = Review(id="12", text="Good.", item="5", rating=4, time="2026-05-01T19:30:00Z", meta=meta)
    assert decode(foreign, SHOP) == expected
    assert decode({"key": 12, "deleted": True}, SHOP) == Deletion("12")


@pytest.mark.parametrize(
    ("foreign", "reason"),
    [({"text": "Good."}, "no text at review.body"), ({"review": {"body": "a", "scores": [11]}}, "0 to 10")],
)
def test_mapped_record_is_refused_in_its_own_terms(foreign, reason):
    with pytest.raises(InvalidReviewError, match=reason):
        decode(foreign, SHOP)


def test_records_from_produce_bypass_the_mapping():
    assert decode({"text": "Good.", "rating": 5}, SHOP, [OWN_FORMAT]).rating == 5


def test_plain_text_value_is_the_review_even_if_it_looks_like_json():
    assert decode(b'{"deleted": true}', Settings(value_format="text")).text == '{"deleted": true}'


def test_scale_on_which_one_is_best_is_turned_over():
    marks = Settings(rating_scale=(5, 1))
    assert [decode({"text": "a", "rating": mark}, marks).rating for mark in (1, 2, 5)] == [5, 4, 1]
    with pytest.raises(InvalidReviewError, match="outside the rating_scale, 1 to 5"):
        decode({"text": "a", "rating": 6}, marks)
