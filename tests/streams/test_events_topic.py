"""The events topic keeps each review's current event, loses deleted text, and is what reviews are scored again from."""

import asyncio
import json
import time

import pytest
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from benchmarks.chaos.faults import configure_topic, first_offset
from streams.kafka.broker import create_topics
from tests.streams.deployment import create

HEADERS = [("trace", b"\xff"), ("revision", b"theirs")]


def records_of(deployment, review_id):
    return [each for each in deployment.read(deployment.settings.events_topic) if each.key() == review_id.encode()]


def send_again(deployment, record, value=None):
    """As a frozen worker does on waking, or one that was scoring the review again."""
    options = {"key": record.key(), "partition": record.partition(), "headers": record.headers() or []}
    deployment.send(value or record.value(), topic=record.topic(), **options)


def rescore(deployment, *ids):
    deployment.redis.sadd(deployment.keys.to_rescore, *ids)
    deployment.wait_for(lambda: not deployment.stats()["rescoring"])


def test_review_is_scored_again_from_its_event_to_the_byte_and_redis_has_no_text(running):
    review = {"text": "The soup was cold.", "item": "inn", "rating": 2.5, "time": "May", "big": {"n": [2**70]}}
    targets = [{"start": 4, "end": 8, "category": "food", "polarity": "positive"}]
    running.send(
        {"id": "whole", **review, "targets": targets}, {"id": "unread", **review, "lang": "fi"}, headers=HEADERS
    )
    running.settle()
    rescore(running, "whole", "unread")
    for review_id in ("whole", "unread"):
        first, again = records_of(running, review_id)
        assert (again.value(), again.headers()) == (first.value(), HEADERS)
        assert running.entry(review_id).text == b""


def test_outdated_record_that_is_sent_last_is_followed_by_the_current_one(running):
    ids = ["late-edit", "late-deletion", "late-return", "late-model"]
    running.send(*({"id": each, "text": "The soup was secret."} for each in ids), partition=0, headers=HEADERS)
    running.send({"id": "late-edit", "text": "Edited."}, partition=0, headers=HEADERS)
    running.send(*({"id": each, "deleted": True} for each in ids[1:3]), partition=0, headers=HEADERS)
    running.send({"id": "late-return", "text": "Back."}, partition=0)
    running.settle()
    edit, deletion, comeback, model = (records_of(running, each) for each in ids)
    for outdated in (edit[0], deletion[0], comeback[1]):
        send_again(running, outdated)
    send_again(running, model[0], model[0].value().replace(b"en-starter", b"en-0"))

    for review_id, before in zip(ids, (edit, deletion, comeback, model), strict=True):
        running.wait_for(lambda: len(running.events(review_id)) == len(before) + 2)  # noqa: B023
        last = records_of(running, review_id)[-1]
        assert (last.value(), (last.headers() or [None])[-1]) == (
            before[-1].value(),
            (before[-1].headers() or [None])[-1],
        )
    shown = running.http("/api/reviews?q=secret")[1]["reviews"]
    assert [each["id"] for each in shown] == ["late-model"]


def test_deleted_text_leaves_the_disk_of_a_quiet_topic_even_in_a_former_partition_and_when_sent_last(
    deploy, hasty, tmp_path_factory
):
    deployment = deploy(hasty, partitions=1)
    topic = deployment.settings.events_topic
    asyncio.run(create_topics(deployment.settings))
    configure_topic(hasty, topic, "min.compaction.lag.ms", "0")
    configure_topic(hasty, topic, "max.compaction.lag.ms", "1000")
    deployment.start_worker("import streams.kafka.broker as broker; broker.METADATA_AGE_MS = 200")
    ids = [f"gone-{number}" for number in range(6)]
    deployment.send(*({"id": each, "text": "A secret."} for each in ids), {"id": "kept", "text": "No riddle."})
    deployment.wait_for(lambda: deployment.redis.hget(deployment.keys.audited, 0) == b"7")
    outdated = deployment.read(topic)[0]

    admin = AdminClient({"bootstrap.servers": hasty})
    admin.create_partitions([NewPartitions(topic, 2)])[topic].result()
    deployment.wait_for(lambda: deployment.redis.scard(deployment.keys.partition_counts) == 2)
    deployment.send(*({"id": each, "deleted": True} for each in ids))
    deployment.settle()
    send_again(deployment, outdated)

    def on_disk():
        files = (tmp_path_factory.getbasetemp() / "hasty" / "data").glob(f"{topic}-*/*.log*")
        try:
            return b"".join(each.read_bytes() for each in files)
        except FileNotFoundError:
            return b"secret"

    deployment.wait_for(lambda: b"secret" not in on_disk(), 40)
    assert b"No riddle." in on_disk()
    assert {each.partition() for each in deployment.read(topic) if not each.value()} == {0, 1}
    # What is sent to close a segment is not itself a reason to send more.
    deployment.wait_for(lambda: not deployment.redis.exists(deployment.keys.nudges, deployment.keys.outdated), 20)


def test_topic_that_forgets_leaves_the_text_in_redis_for_rescoring_and_the_dashboard_until_it_is_compacted(
    deploy, hasty
):
    deployment = deploy(hasty)
    topic = deployment.settings.events_topic
    create(hasty, NewTopic(topic, 1))
    deployment.start_worker("import streams.worker.events_topic as topic; topic._LOOK_SECONDS = 0.5")
    deployment.send({"id": "a", "text": "Good soup."}, {"id": "b", "text": "Bad soup."}, headers=HEADERS)
    deployment.settle()
    sent = {each.key(): (each.value(), each.headers()) for each in deployment.read(topic)}
    configure_topic(hasty, topic, "retention.ms", "1")
    deployment.wait_for(lambda: first_offset(hasty, topic, 0) == 2)
    configure_topic(hasty, topic, "retention.ms", None)
    assert deployment.entry("a").original.review.text == "Good soup."

    deployment.start_dashboard()
    deployment.wait_for(lambda: deployment.shown() == {"a": "Good soup.", "b": "Bad soup."})
    assert {each.key(): (each.value(), each.headers()) for each in deployment.read(topic)} == sent
    assert deployment.entry("a").text
    configure_topic(hasty, topic, "cleanup.policy", "compact")
    deployment.wait_for(lambda: not deployment.entry("a").text and not deployment.entry("b").text)


@pytest.mark.slow
def test_topic_made_anew_is_refilled_from_the_reviews_and_the_dashboard_keeps_what_is_out_of_reach(deploy, hasty):
    deployment = deploy(hasty, partitions=1, retention=0.1)
    settings = deployment.settings
    worker = deployment.start_worker()
    deployment.start_dashboard()
    deployment.send({"id": "old", "text": "Old soup."}, {"id": "gone", "text": "Gone soup."}, timestamp=1)
    deployment.wait_for(lambda: len(deployment.shown()) == 2)
    configure_topic(hasty, settings.reviews_topic, "retention.ms", "86400000")
    deployment.wait_for(lambda: first_offset(hasty, settings.reviews_topic, 0) == 2)
    deployment.send({"id": "new", "text": "New soup."})
    time.sleep(0.2)  # Past `retention`, which once made the edit a second review.
    deployment.send({"id": "new", "text": "Hot soup."}, {"id": "gone", "deleted": True})
    assert deployment.settle()["reviews"] == 2
    worker.terminate()
    worker.wait(30)

    admin = AdminClient({"bootstrap.servers": hasty})
    admin.delete_topics([settings.events_topic])[settings.events_topic].result()
    deployment.send(*({"id": str(number), "text": "More."} for number in range(9)))
    deployment.start_worker()
    expected = {"old": "Old soup.", "new": "Hot soup."} | dict.fromkeys(map(str, range(9)), "More.")
    deployment.wait_for(lambda: deployment.shown() == expected and deployment.stats()["unreachable"])
    assert {json.loads(each.value())["text"] for each in records_of(deployment, "new")} == {"Hot soup."}
