"""On our own topics nothing unread expires, and what is read goes in time. On others, a loss is counted."""

import asyncio
import json
import time
from contextlib import closing

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic

from benchmarks.chaos.faults import configure_topic, first_offset
from streams.kafka.broker import create_topics
from streams.kafka.retention import KEPT_UNTIL_READ, TopicConfig
from tests.streams.deployment import create

LONG_AGO = int(time.time() * 1000) - 60 * 86_400_000
ROOMY = {"max.message.bytes": "16777216"}


def in_force(kafka, topic, name):
    admin, resource = AdminClient({"bootstrap.servers": kafka}), ConfigResource("topic", topic)
    return admin.describe_configs([resource])[resource].result()[name].value


def reviews(count):
    return [{"text": "Good soup."}] * count


def stop(worker):
    worker.terminate()
    assert worker.wait(30) == 0


def test_backfill_with_old_timestamps_waits_until_it_is_read(deploy, hasty):
    deployment = deploy(hasty)
    asyncio.run(create_topics(deployment.settings))
    deployment.send(*reviews(300), timestamp=LONG_AGO)
    for _ in range(2):  # The first may have been looked at after our topic.
        deployment.send(b"old", topic="canary", timestamp=LONG_AGO)
        deployment.wait_for(lambda: not deployment.read("canary"))
    deployment.start_worker()
    stats = deployment.settle()
    assert (stats["reviews"], stats["skipped"]) == (300, 0)


def test_records_that_expire_unread_from_another_topic_are_logged_and_counted_once(deploy, hasty):
    deployment = deploy(hasty)
    topic = deployment.settings.reviews_topic
    create(hasty, NewTopic(topic, 2))
    worker = deployment.start_worker()
    configure_topic(hasty, topic, "retention.ms", "-1")
    deployment.send(*reviews(3), partition=0, timestamp=LONG_AGO)
    assert deployment.settle()["reviews"] == 3
    stop(worker)
    configure_topic(hasty, topic, "retention.ms", None)
    # The group has an offset in the first partition, and none in the second.
    for partition, end in [(0, 23), (1, 20)]:
        deployment.send(*reviews(20), partition=partition, timestamp=LONG_AGO)
        deployment.wait_for(lambda: first_offset(hasty, topic, partition) == end)  # noqa: B023
    deployment.send(*reviews(1), partition=0)

    for _ in range(2):
        worker = deployment.start_worker()
        deployment.wait_for(lambda: deployment.stats()["skipped"] >= 40)
        stats = deployment.settle()
        assert (stats["reviews"], stats["skipped"]) == (4, 40)
        assert "aspectstream_skipped 40.0" in deployment.http("/metrics")[1]
        stop(worker)
    assert deployment.log.read_text().count(f"Skipped 20 offsets of {topic}:0, from 3 to 22") == 1


@pytest.mark.parametrize(
    ("partitions", "config", "retention"),
    [(2, {}, "-1"), (3, {}, "604800000"), (2, {"retention.ms": "5000000"}, "5000000")],
    ids=["ours", "of another shape", "with a retention of its own"],
)
def test_topics_of_the_first_release_stop_expiring_and_others_are_left_alone(
    deploy, kafka, partitions, config, retention
):
    deployment = deploy()
    settings = deployment.settings
    create(
        kafka,
        NewTopic(settings.reviews_topic, partitions, config=config),
        NewTopic(settings.events_topic, 2, config={"max.message.bytes": "20000000"}),
        NewTopic(settings.dead_letter_topic, 1, config=ROOMY),
        NewTopic(settings.labels_topic, 1),
    )
    asyncio.run(create_topics(settings))
    ours = [settings.dead_letter_topic, settings.labels_topic, settings.alerts_topic]
    deployment.wait_for(lambda: {in_force(kafka, topic, "retention.ms") for topic in ours} == {"-1"}, 10)
    assert in_force(kafka, settings.reviews_topic, "retention.ms") == retention
    assert {in_force(kafka, topic, "flush.messages") for topic in (*ours, settings.events_topic)} == {"1"}
    assert (in_force(kafka, settings.reviews_topic, "flush.messages") == "1") == (retention == "-1")
    assert in_force(kafka, settings.events_topic, "max.message.bytes") == "20000000"
    assert in_force(kafka, settings.events_topic, "cleanup.policy") == "compact"


@pytest.mark.parametrize(
    ("config", "policy"), [(KEPT_UNTIL_READ | ROOMY, "compact"), ({"retention.ms": "-1"}, "delete"), ({}, "delete")]
)
def test_events_topic_that_workers_trimmed_is_compacted_and_another_is_left_alone(deploy, kafka, config, policy):
    settings = deploy().settings
    create(kafka, NewTopic(settings.events_topic, 1, config=config))
    create(kafka, NewTopic(settings.dead_letter_topic, 1, config=ROOMY))
    asyncio.run(create_topics(settings))
    time.sleep(0.3)  # The broker learns of a change after its controller.
    assert in_force(kafka, settings.events_topic, "cleanup.policy") == policy


def test_earlier_topic_is_compacted_though_the_broker_forbids_flushing(deploy, kafka, monkeypatch):
    monkeypatch.setattr("streams.kafka.retention.durability", lambda replicas: {"flush.messages": "refused"})
    settings = deploy().settings
    create(kafka, NewTopic(settings.events_topic, 1, config=ROOMY))
    asyncio.run(create_topics(settings))
    time.sleep(0.3)
    assert in_force(kafka, settings.events_topic, "cleanup.policy") == "compact"


@pytest.mark.parametrize(
    ("reported", "forgets"), [({}, True), ({"retention.ms": "-1"}, True), ({"cleanup.policy": "compact"}, False)]
)
def test_topic_is_taken_to_forget_where_a_hosted_broker_leaves_settings_out(reported, forgets):
    assert TopicConfig(reported, {}).may_expire == forgets


def test_what_every_group_has_read_is_trimmed_but_no_waiting_dead_letter_and_no_topic_of_the_users(deploy, kafka):
    deployment = deploy(keep_read=0.5, partitions=1)
    settings = deployment.settings
    create(kafka, NewTopic(settings.labels_topic, 1, config={"retention.ms": "-1"}))
    asyncio.run(create_topics(settings))
    with closing(Consumer({"bootstrap.servers": kafka, "group.id": f"{settings.consumer_group}-slow"})) as slow:
        slow.commit(offsets=[TopicPartition(settings.reviews_topic, 0, 2)], asynchronous=False)
    deployment.send({"id": "label", "deleted": True}, topic=settings.labels_topic)
    deployment.send(*reviews(5), b"waiting", {"id": "gone", "text": ["secret"]}, b"unwanted")
    deployment.start_worker()
    deployment.settle()
    unwanted = json.loads(deployment.command("dead-letters", "list").splitlines()[-1])["position"]
    deployment.command("dead-letters", "discard", unwanted)
    deployment.send(None, key="gone")

    def letters():
        return {each.value() for each in deployment.read(settings.dead_letter_topic)}

    deployment.wait_for(lambda: letters() == {b"waiting"} and first_offset(kafka, settings.reviews_topic, 0))
    assert first_offset(kafka, settings.reviews_topic, 0) == 2
    assert (len(deployment.events()), len(deployment.read(settings.labels_topic))) == (6, 1)
    stats = deployment.settle()
    assert (stats["reviews"], stats["dead_letters"], stats["skipped"]) == (5, 1, 0)
