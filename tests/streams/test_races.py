"""Interleavings that real processes meet too rarely to test. Redis is real, and Kafka's part is scripted."""

import asyncio
from functools import partial
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import msgspec
import pytest

from dashboard.profile import Profile
from dashboard.store import Store
from models.catalog import ModelInfo
from models.event import Revision
from streams.indexing.feed import Feed
from streams.indexing.mirror import Mirror
from streams.kafka.retention import COMPACTED, TopicConfig
from streams.state.connection import open_async_state
from streams.state.lineage import LineageHistory
from streams.state.restoring import request_restoring
from streams.worker.auditing import Auditor
from streams.worker.events_topic import SentEvent
from streams.worker.following import Follower
from streams.worker.reading import UnusableSnapshotError
from streams.worker.restoring import restore_if_due
from tests.streams.book import FORMAT_1


@pytest.fixture
def deployment(deploy):
    return deploy()


def with_state(deployment, work):
    async def run():
        async with open_async_state(deployment.settings) as state:
            await work(state)

    asyncio.run(run())


def empty_topic(meanwhile):
    async def pages(*_):
        await meanwhile()
        for page in ():
            yield page

    return Mock(may_expire=False, refresh_config=AsyncMock(), pages=pages)


def test_worker_that_lost_its_lease_while_restoring_releases_no_text_that_is_yet_to_be_sent(deployment):
    keys, broker = deployment.keys, AsyncMock()
    deployment.redis.set(keys.review("a"), FORMAT_1)

    async def restore_twice(state):
        await request_restoring(state)
        successor = partial(restore_if_due, state, broker, empty_topic(AsyncMock()))
        await restore_if_due(state, broker, empty_topic(successor))

    with_state(deployment, restore_twice)
    assert deployment.entry("a").original.review.text == "The food was bad."
    assert deployment.redis.smembers(keys.to_rescore) == {b"a"}


def test_reviews_that_a_worker_listed_after_its_successor_had_finished_are_checked_again(deployment):
    keys, topic = deployment.keys, empty_topic(AsyncMock())
    deployment.redis.sadd(keys.unsent, "a")
    with_state(deployment, lambda state: restore_if_due(state, AsyncMock(), topic))
    assert deployment.redis.smembers(keys.to_rescore) == {b"a"}


@pytest.mark.parametrize(("offsets", "first"), [([0, 5], 5), ([0], 6), ([0, 5], 0)], ids=["some", "all", "compacted"])
def test_events_that_expire_while_the_dashboard_reads_their_partition_are_asked_for_again(deployment, offsets, first):
    reader = Mock(bounds=AsyncMock(return_value=(0, 6)))

    async def pages(partition, start, end):
        for offset in (each for each in offsets if start <= each < end):
            yield [SimpleNamespace(partition=partition, offset=offset, timestamp=1, key=b"a", value=None, headers=())]
            reader.bounds.return_value = (first, 6)

    reader.pages, broker = pages, Mock(end_offsets=AsyncMock(return_value={0: 6}))
    with Store(None) as store:
        with_state(deployment, lambda state: Feed(store, state, deployment.settings, broker, reader).catch_up())
    assert deployment.redis.exists(deployment.keys.restore_requests) == bool(first)


def test_deletion_reaches_an_event_from_before_partitions_were_added_and_the_topic_was_first_audited(deployment):
    async def pages(*_):
        for partition, model in enumerate(["en-1", None]):  # Of two partitions, "gone" belongs to the second.
            record = SimpleNamespace(partition=partition, offset=0, headers=())
            yield [SentEvent("gone", Revision(partition, 0, 0), model, record)]

    topic = Mock(may_expire=False, config=TopicConfig(COMPACTED, {}), pages=pages)
    broker = AsyncMock(end_offsets=AsyncMock(return_value={0: 1, 1: 1}))
    with_state(deployment, lambda state: Auditor(state, broker, topic).audit())
    ([sent],) = broker.send_all.await_args.args
    assert (sent.key, sent.value, sent.partition) == (b"gone", None, 0)


def serving_starter(words):
    info = ModelInfo(version="en-starter", lang="en", method="default", provisional=True, aspects=[])
    profile = AsyncMock(return_value=(info.version, msgspec.json.encode([Profile(info, words)])))
    return Mock(model=info, profile=profile)


def test_starter_of_a_new_release_reaches_a_running_dashboard_though_its_version_is_the_same(deployment):
    broker = AsyncMock(read_between=empty_topic(AsyncMock()).pages, **{"end_offsets.return_value": {0: 0}})
    store, broker.send.return_value = Mock(), []

    async def upgrade(state):
        mirror = Mirror(store, state)
        for release in ("old", "new"):
            follower = Follower(
                deployment.settings, state, broker, serving_starter({"a1": release}), LineageHistory("en")
            )
            await follower.start()
            await mirror.catch_up()

    with_state(deployment, upgrade)
    assert store.serve.call_args.args[0][0].words == {"a1": "new"}


def test_worker_that_cannot_load_the_serving_model_does_not_describe_its_own_over_it(deployment):
    keys = deployment.keys
    analysis = serving_starter({})
    analysis.swap = AsyncMock(side_effect=UnusableSnapshotError("too new"))
    deployment.redis.hset(keys.catalog, "en-1", "{}")
    deployment.redis.hset(keys.serving, "en", "en-1")
    deployment.redis.hset(keys.profile, "version", "en-1")
    with_state(
        deployment,
        lambda state: Follower(deployment.settings, state, AsyncMock(), analysis, LineageHistory("en")).catch_up(),
    )
    assert deployment.redis.hget(keys.profile, "version") == b"en-1"
