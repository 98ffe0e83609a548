"""Interleavings that real processes meet too rarely to test. Redis is real, and Kafka's part is scripted."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest

from dashboard.store import Store
from models.catalog import ModelInfo
from streams.indexing.feed import Feed
from streams.state.store import connect_async
from streams.worker.following import Follower
from streams.worker.reading import UnusableSnapshotError
from streams.worker.restoring import Restorer, request_restoring
from tests.streams.book import FORMAT_1


@pytest.fixture
def deployment(deploy):
    return deploy()


def with_redis(deployment, work):
    async def run():
        async with connect_async(deployment.settings) as redis:
            await work(redis)

    asyncio.run(run())


def empty_topic(meanwhile):
    async def pages(*_):
        await meanwhile()
        for page in ():
            yield page

    return Mock(forgets=False, look=AsyncMock(), pages=pages)


def test_worker_that_lost_its_lease_while_restoring_releases_no_text_that_is_yet_to_be_sent(deployment):
    keys, broker = deployment.keys, AsyncMock()
    deployment.redis.set(keys.review("a"), FORMAT_1)

    async def restore_twice(redis):
        await request_restoring(redis, keys)
        successor = Restorer(redis, keys, broker, empty_topic(AsyncMock()))
        await Restorer(redis, keys, broker, empty_topic(successor.restore_if_due)).restore_if_due()

    with_redis(deployment, restore_twice)
    assert deployment.entry("a").original.review.text == "The food was bad."
    assert deployment.redis.smembers(keys.to_rescore) == {b"a"}


def test_reviews_that_a_worker_listed_after_its_successor_had_finished_are_checked_again(deployment):
    keys, topic = deployment.keys, empty_topic(AsyncMock())
    deployment.redis.sadd(keys.unsent, "a")
    with_redis(deployment, lambda redis: Restorer(redis, keys, AsyncMock(), topic).restore_if_due())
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
        with_redis(deployment, lambda redis: Feed(store, redis, deployment.keys, broker, reader).catch_up())
    assert deployment.redis.exists(deployment.keys.restore_requests) == bool(first)


def test_worker_that_cannot_load_the_serving_model_does_not_describe_its_own_over_it(deployment):
    keys = deployment.keys
    starter = ModelInfo(version="en-starter", lang="en", method="default", provisional=True, aspects=[])
    analysis = Mock(models={"en": starter}, versions={"en": "en-starter"})
    analysis.swap = AsyncMock(side_effect=UnusableSnapshotError("too new"))
    analysis.profile = AsyncMock(return_value=("en-starter", b"{}"))
    deployment.redis.hset(keys.catalog, "en-1", "{}")
    for key in (keys.serving, keys.profile_versions):
        deployment.redis.hset(key, "en", "en-1")
    with_redis(deployment, lambda redis: Follower(deployment.settings, redis, AsyncMock(), analysis).catch_up())
    assert deployment.redis.hget(keys.profile_versions, "en") == b"en-1"
