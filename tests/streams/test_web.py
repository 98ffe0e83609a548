from codecs import BOM_UTF8
from urllib.parse import quote

import pytest


def test_analyze_answers_in_the_shape_asked_and_stores_nothing(running):
    before = running.settle()["reviews"], running.counts()
    status, event = running.http("/analyze", {"text": "The risotto was dreadful."})
    assert (status, event["opinions"][0]["polarity"]) == (200, "negative")
    status, events = running.http("/analyze", [{"id": "a", "text": "Good wine."}, {"id": "b", "text": ""}])
    assert (status, [event["id"] for event in events]) == (200, ["a", "b"])
    assert running.http("/analyze", []) == (200, [])
    assert (running.settle()["reviews"], running.counts()) == before


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b"", 400, "not a JSON object"),
        (b"[{", 400, "not a JSON list"),
        ([{"text": "Fine."}, {"txt": "Fine."}], 400, "index 1"),
        ({"id": "a", "deleted": True}, 400, "deletion"),
        ([{"text": ""}] * 1001, 400, "at most 1000"),
        ({"text": "x" * 2**20}, 413, "larger than"),
    ],
    ids=["empty", "cut short", "no text", "deletion", "too many", "too large"],
)
def test_analyze_refuses_bad_requests_with_the_reason(running, body, status, reason):
    answer = running.http("/analyze", body)
    assert answer[0] == status
    assert reason in answer[1]["error"]


def test_stats_and_metrics_describe_the_work_done(running):
    running.send({"id": "measured", "text": "Lovely bread."})
    stats = running.settle()
    agent = stats["agents"]["reviews"]
    assert agent["rate"] > 0
    assert 0 < agent["latency"]["p50_ms"] <= agent["latency"]["p95_ms"] <= agent["latency"]["p99_ms"]
    assert 0 < stats["aspect_share"] <= 1
    assert agent["partitions"][:2] == [0, 1]
    assert (stats["models"], stats["trainer"]) == ({"en": "en-starter"}, {"state": "absent", "last": {}})
    metrics = running.http("/metrics")[1]
    assert f"aspectstream_reviews {stats['reviews']}.0" in metrics
    assert f'aspectstream_records_total{{agent="reviews"}} {agent["processed"]}.0' in metrics


def test_ready_worker_says_so_on_loopback(running):
    assert running.url.startswith("http://127.0.0.1:")
    assert (running.http("/healthz")[0], running.http("/readyz")[0]) == (200, 200)


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("/retrain?lang=xx", b"", "switched on"),
        ("/aspects", {"rename": {"a1": ""}}, "1 to 60 characters"),
        ("/aspects", {"remane": {}}, "remane"),
        ("/aspects", {}, "at least one"),
        ("/labels", {"text": "Fine."}, "polarity"),
    ],
)
def test_bad_request_to_change_something_is_refused_with_the_reason(running, path, body, reason):
    status, answer = running.http(path, body)
    assert (status, reason in answer["error"]) == (400, True)


def test_label_posted_twice_is_one_label(running):
    before = running.settle()["labels"]
    label = {"text": "The view was grim.", "targets": [{"start": 4, "end": 8, "polarity": "negative"}]}
    assert [running.http("/labels", label)[0] for _ in range(2)] == [202, 202]
    assert running.settle()["labels"] == before + 1


def test_unknown_address_or_method_is_an_error_in_json(running):
    assert running.http("/analyze") == (405, {"error": "this address takes POST"})
    status, answer = running.http("/analyse")
    assert (status, "no such endpoint" in answer["error"]) == (404, True)


def test_byte_order_mark_changes_no_request_and_no_record(running):
    review = b'{"id": "marked", "text": "Good soup."}'
    assert running.http("/analyze", BOM_UTF8 + b"[%s]" % review) == running.http("/analyze", b"[%s]" % review)
    running.send(BOM_UTF8 + review)
    running.settle()
    assert [event["text"] for event in running.events("marked")] == ["Good soup."]


def test_address_may_hold_the_longest_item(running):
    assert running.http(f"/api/months?item={quote('🍕' * 1_000)}") == (200, [])
