"""Where Faust, left to itself, would drop records or stop for good."""

import asyncio
from contextlib import aclosing, closing

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from faust.types import ConsumerMessage

from streams.kafka.faust_app import create_app
from streams.settings import Settings
from tests.streams.deployment import Deployment

# Brings Faust's limits within a test's reach.
SMALL_FAUST = """
from faust.types.settings import Settings
Settings.SETTINGS["broker_max_poll_interval"].default = 2
Settings.SETTINGS["stream_buffer_maxsize"].default = 20
"""


def reviews(name, count):
    return [{"id": f"{name}-{number}", "text": "The soup was hot."} for number in range(count)]


def answered(deployment, name):
    return len({event["id"] for event in deployment.events() if event["id"].startswith(name)})


def create(admin, *topics):
    for made in admin.create_topics([NewTopic(name, 1) for name in topics]).values():
        made.result()


@pytest.fixture(scope="module")
def admin(kafka):
    return AdminClient({"bootstrap.servers": kafka})


@pytest.fixture(scope="module")
def system(tmp_path_factory, kafka, redis_url, admin):
    """Its worker starts before its topics exist, and its group's offset is past their end, as after a power cut."""
    folder = tmp_path_factory.mktemp("consuming")
    with closing(Deployment(folder, kafka, redis_url, create_topics=False, batch_reviews=8)) as made:
        worker, topics = made.start("worker", SMALL_FAUST), made.settings.topics
        made.wait_for(lambda: "Waiting to find the topics" in made.log.read_text())
        made.topics_while_waiting = set(topics) & admin.list_topics(timeout=10).topics.keys()
        create(admin, made.settings.reviews_topic)
        made.send(*reviews("early", 5))
        with closing(Consumer({"bootstrap.servers": kafka, "group.id": made.settings.consumer_group})) as consumer:
            consumer.commit(offsets=[TopicPartition(made.settings.reviews_topic, 0, 1_000)], asynchronous=False)
        create(admin, *set(topics) - {made.settings.reviews_topic})
        made.when_ready(worker)
        yield made


def test_worker_that_must_not_create_topics_does_not_make_the_broker_create_them(system):
    assert system.topics_while_waiting == set()


def test_partition_that_ends_before_the_committed_offset_is_read_from_its_start(system):
    system.settle()
    assert answered(system, "early") == 5
    assert system.committed() < 1_000


def test_outage_longer_than_the_poll_interval_is_waited_out(system):
    system.redis.client_pause(4_000, all=False)
    system.send(*reviews("stalled", 200))
    system.settle()
    assert answered(system, "stalled") == 200


def test_topic_that_is_made_anew_is_read_from_its_start(system, admin):
    topic = system.settings.reviews_topic
    system.settle()
    admin.delete_topics([topic])[topic].result()
    # The worker's own requests make the broker create it again.
    system.wait_for(lambda: topic in admin.list_topics(timeout=10).topics)
    system.send(*reviews("anew", 3))
    system.wait_for(lambda: answered(system, "anew") == 3)
    system.wait_for(lambda: system.committed() == 3)


def test_record_that_faust_skips_after_a_rebalance_is_not_committed():
    async def offset_to_commit():
        app = create_app(Settings(kafka="localhost:1"))  # It is never started.
        stream = app.topic("reviews").stream().noack()
        app.topics.acking_topics.add("reviews")
        app.flow_control.resume()
        for offset, generation in [(900, app.consumer_generation_id - 1), (5, app.consumer_generation_id)]:
            message = ConsumerMessage("reviews", 0, offset, 0, 0, [], None, b"{}", None, generation_id=generation)
            message.incref()
            await stream.channel.put(await stream.channel.decode(message))
        # The iterator that Faust uses where it has no C extension.
        async with aclosing(stream._py_aiter()) as values:
            await anext(values)
            stream.current_event.ack()
            return app.consumer._new_offset(message.tp)

    assert asyncio.run(offset_to_commit()) == 6
