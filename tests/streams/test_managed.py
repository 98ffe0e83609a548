"""Apache Kafka, set to the logins and the limits of hosted services."""

import asyncio
import json
import sys
import time
import uuid
from contextlib import closing

import pytest
from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
from confluent_kafka.admin import AdminClient, ConfigResource

from aspectstream.client.topics import event_poller, send_reviews
from aspectstream.errors import CommandError
from models.review import Review
from streams.kafka import oauth
from streams.kafka.broker import create_topics, open_broker
from streams.kafka.creation import TopicError
from streams.records import Outgoing
from streams.settings import Settings, SettingsError, load_settings
from tests.streams.deployment import Deployment
from tests.streams.managed import EVENT_HUBS_REQUEST_BYTES, PASSWORD

TOPICS = [name for name in Settings.model_fields if name.endswith("_topic")]


def own_topics(prefix="", **settings):
    name = prefix + uuid.uuid4().hex[:8]
    return Settings(**{each: f"{name}-{each}" for each in TOPICS}, **settings)


def create(settings):
    asyncio.run(asyncio.wait_for(create_topics(settings), 30))


def set_on(kafka, topic):
    admin, resource = AdminClient({"bootstrap.servers": kafka}), ConfigResource("topic", topic)
    found = admin.describe_configs([resource])[resource].result()
    return {name: each.value for name, each in found.items() if each.source == 1}


@pytest.fixture(autouse=True)
def no_earlier_tokens():
    oauth._msk_tokens.cache_clear()
    oauth._oidc_tokens.cache_clear()


@pytest.fixture(scope="module")
def hosted(tmp_path_factory, managed, redis_url):
    """A worker whose tokens last four seconds. The test's own clients go in by the listener that has no login."""
    with closing(Deployment(tmp_path_factory.mktemp("hosted"), managed.plain, redis_url)) as deployment:
        deployment.when_ready(deployment.start("worker", **managed.ways["OIDC"]))
        yield deployment


def test_worker_and_commands_outlive_their_tokens_and_the_worker_an_outage_of_the_provider(hosted, managed):
    settings, provider = Settings(**hosted.given | managed.ways["OIDC"]), managed.provider

    def slowly():
        for number in range(6):
            yield Review(id=f"slow-{number}", text="The soup was good.")
            time.sleep(provider.seconds / 4)

    send_reviews(settings, slowly())
    with event_poller(settings, last=None) as poll:
        assert hosted.wait_for(poll).id.startswith("slow")
    assert hosted.settle()["reviews"] == 6
    provider.is_away = True
    try:
        time.sleep(provider.seconds + 0.5)
        hosted.send({"id": "late", "text": "The soup was cold."})
        with pytest.raises(CommandError, match="kafka_token_url answers 503"):
            send_reviews(settings, [])
        assert not hosted.events("late")
    finally:
        provider.is_away = False
    hosted.wait_for(lambda: hosted.events("late"))
    stats, log = hosted.settle(), hosted.log.read_text()
    assert (stats["reviews"], stats["dead_letters"]) == (7, 0)
    assert "Cannot renew the token for Kafka: kafka_token_url answers 503" in log
    assert provider.turned_away < 20
    assert [secret for secret in (PASSWORD, *provider.issued) if secret in log] == []


def test_review_whose_event_makes_the_broker_hang_up_is_a_dead_letter_and_its_partition_goes_on(hosted):
    long = {"id": "long", "text": "Bad food. " * 9_000}
    hosted.send({"id": "before", "text": "Good."}, long, {"id": "after", "text": "Good."}, partition=0)
    hosted.wait_for(lambda: hosted.events("after"), 60)
    assert hosted.settle()["dead_letters"] == 1
    (letter,) = map(json.loads, hosted.command("dead-letters", "list").splitlines())
    assert ("one request" in letter["reason"], json.loads(letter["value"])) == (True, long)
    assert (hosted.events("before")[-1]["text"], hosted.events("long")[-1]) == ("Good.", None)


def test_batches_of_many_partitions_never_make_one_request_too_large(managed):
    settings = own_topics(kafka=managed.plain, partitions=12)
    sizes = [*[60_000] * 100, 1_020_000, EVENT_HUBS_REQUEST_BYTES, 10]
    records = [Outgoing(settings.events_topic, b"%d" % at, bytes(size)) for at, size in enumerate(sizes)]

    async def send():
        async with open_broker(settings) as broker:
            assert await broker.send(records[:100]) == []
            assert sum((await broker.end_offsets(settings.events_topic)).values()) == 100
            return await broker.send(records[100:])

    assert asyncio.run(asyncio.wait_for(send(), 30)) == [1]


def test_produce_compresses_nothing_and_keeps_its_requests_small_enough(managed):
    settings = own_topics(kafka=managed.plain, partitions=3)
    send_reviews(settings, [Review(id=str(number), text="The same. " * 500) for number in range(1_500)])
    segments = [each.read_bytes() for each in managed.data.glob(f"{settings.reviews_topic}-*/*.log")]
    assert sum(each.count(b"The same. " * 500) for each in segments) == 1_500


def test_topics_are_made_within_the_bounds_of_a_policy_and_the_log_has_its_reason(managed, caplog):
    create(settings := own_topics(kafka=managed.plain))
    assert set_on(managed.plain, settings.events_topic) == {
        "cleanup.policy": "compact",
        "max.message.bytes": "8388608",
        "delete.retention.ms": "60566400000",
        "min.compaction.lag.ms": "3600000",
        "max.compaction.lag.ms": "86400000",
        "flush.messages": "1",
    }
    assert "max.message.bytes is over 8388608" in caplog.text


def test_settings_that_a_policy_forbids_are_left_out_but_for_those_that_keep_records(managed, caplog):
    create(settings := own_topics("fixed-", kafka=managed.plain))
    assert set_on(managed.plain, settings.reviews_topic) == {"retention.ms": "-1", "retention.bytes": "-1"}
    assert set_on(managed.plain, settings.events_topic) == {"cleanup.policy": "compact", "max.message.bytes": "8388608"}
    assert "Workers will not trim it" in caplog.text


def test_topic_that_is_refused_whatever_its_settings_is_reported_in_the_brokers_words(managed):
    with pytest.raises(TopicError, match=r"Ask the platform team\. Create the topics yourself"):
        create(own_topics("forbidden-", kafka=managed.plain))


def test_authority_with_no_key_usage_is_trusted_under_the_defaults_of_python_3_13(managed, strict_tls):
    send_reviews(own_topics(**managed.ways["Strimzi"]), [Review(id="1", text="Good.")])


def test_certificate_of_another_host_is_not_blamed_on_the_authority(managed):
    way = managed.ways["PLAIN"]
    with pytest.raises(SettingsError, match="Use a host name that the certificate lists"):
        create(Settings(**way | {"kafka": way["kafka"].replace("127.0.0.1", "localhost")}))


def test_iam_token_is_signed_anew_and_a_large_record_waits_out_the_time_without_one(managed, aws_keys, monkeypatch):
    monkeypatch.setattr(MSKAuthTokenProvider, "DEFAULT_TOKEN_EXPIRY_SECONDS", 3)
    settings = own_topics(**managed.ways["IAM"], partitions=1)

    async def send_twice():
        async with open_broker(settings) as broker:
            first = await broker.append(Outgoing(settings.events_topic, b"key", b"value"))
            monkeypatch.delenv("AWS_ACCESS_KEY_ID")
            await asyncio.sleep(3.2)
            second = asyncio.create_task(broker.append(Outgoing(settings.events_topic, b"key", bytes(1_020_000))))
            await asyncio.sleep(0.7)
            assert not second.done()
            monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DUMMYKEY")
            return first.offset, (await second).offset

    assert asyncio.run(asyncio.wait_for(send_twice(), 30)) == (0, 1)


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"AWS_REGION": "us-east-1"}, "refused the login .* the region"),
        ({"AWS_REGION": ""}, "Set AWS_REGION"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "Unable to locate credentials"),
    ],
)
def test_iam_login_that_cannot_work_says_why(managed, aws_keys, monkeypatch, variables, reason):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=reason):
        create(Settings(**managed.ways["IAM"]))


@pytest.mark.parametrize("host", ["b-1.shop.abc123.c2.kafka", "boot-abc123.c2.kafka-serverless"])
def test_region_is_read_from_the_clusters_address(aws_keys, host):
    assert oauth._aws_region(Settings(kafka=f"{host}.ap-south-1.amazonaws.com:9098")) == "ap-south-1"


def test_missing_extra_is_named(aws_keys, monkeypatch):
    monkeypatch.setitem(sys.modules, MSKAuthTokenProvider.__name__, None)
    with pytest.raises(SettingsError, match=r"pip install '\.\[aws\]'"):
        oauth.bearer_tokens(Settings(kafka_sasl="AWS_MSK_IAM"))


def test_page_that_is_not_the_token_endpoint_is_named(managed):
    way = managed.ways["OIDC"]
    with pytest.raises(SettingsError, match="no access_token"):
        send_reviews(Settings(**way | {"kafka_token_url": way["kafka_token_url"] + "s"}), [])


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"kafka_sasl": "PLAIN"}, "go together"),  # which would give the broker the client's secret
        ({"kafka_token_url": "http://login.example/token"}, "https://"),
        ({"kafka_token_url": "http://localhost.example/token"}, "https://"),
        ({"kafka_token_url": "https://me:hunter@login.example/token"}, "no password"),
        ({"kafka_token_extensions": {"pool": "a\x01auth=b"}}, "ASCII text"),
    ],
)
def test_settings_that_would_expose_the_clients_secret_or_forge_a_login_are_refused(mistake, reason):
    whole = {"kafka_sasl": "OAUTHBEARER", "kafka_token_url": "https://login.example/token"}
    with pytest.raises(SettingsError, match=reason):
        load_settings(**whole | mistake, kafka_username="me", kafka_password="hunter")
