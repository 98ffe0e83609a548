"""Which servers and states are refused, and how the client bears bursts, failovers and losses."""

import asyncio

import pytest
from redis.exceptions import ReadOnlyError

from aspectstream.local.valkey import local_valkey
from models.event import Revision
from streams.settings import Settings, SettingsError
from streams.state.append_only import rewrite_after_erasures
from streams.state.compatibility import check_redis, check_server
from streams.state.connection import AsyncState, connect, connect_async
from streams.state.ledger import Change
from streams.state.versions import next_version
from tests.streams.book import Book
from tests.streams.deployment import Deployment


@pytest.fixture
def own_server(tmp_path):
    with local_valkey(tmp_path) as url:
        yield url


def test_new_state_is_marked_as_format_3(deploy):
    deployment = deploy()
    for _ in range(2):
        asyncio.run(check_redis(deployment.settings))
    assert deployment.redis.get(f"{deployment.keys.prefix}:format") == b"3"


@pytest.mark.parametrize("role", ["worker", "trainer", "dashboard"])
def test_state_of_a_newer_format_is_refused_and_left_as_it_is(deploy, role):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.format, 4)
    assert deployment.start(role).wait(60) == 1
    assert "has format 4, and this release reads format 3" in deployment.log.read_text()
    assert {key: redis.get(key) for key in redis.keys(f"{keys.prefix}:*")} == {keys.format.encode(): b"4"}


def test_server_that_may_evict_reviews_is_refused(own_server):
    connect(Settings(redis=own_server)).config_set("maxmemory", "1gb", "maxmemory-policy", "volatile-lru")
    asyncio.run(check_redis(Settings(redis=own_server)))
    connect(Settings(redis=own_server)).config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(SettingsError, match="noeviction"):
        asyncio.run(check_redis(Settings(redis=own_server)))


def test_server_that_refuses_info_is_asked_another_way_or_must_be_vouched_for(own_server):
    settings = Settings(redis=own_server)
    redis = connect(settings)
    redis.execute_command("ACL SETUSER default -info")
    asyncio.run(check_redis(settings))
    redis.config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    with pytest.raises(SettingsError, match="is allkeys-lru"):
        asyncio.run(check_redis(settings))
    redis.execute_command("ACL SETUSER default -config")
    with pytest.raises(SettingsError, match="redis_never_evicts"):
        asyncio.run(check_redis(settings))
    asyncio.run(check_redis(Settings(redis=own_server, redis_never_evicts=True)))


@pytest.mark.parametrize(
    ("info", "reason"),
    [
        ({"redis_version": "6.2.14"}, "too old"),
        ({"cluster_enabled": 1}, "cluster mode"),
        ({"maxmemory": 1, "maxmemory_policy": "allkeys-lru"}, "is allkeys-lru"),
        ({"maxmemory_policy": "allkeys-lru"}, "is allkeys-lru"),
        ({"maxmemory": 1}, "does not say"),
    ],
)
def test_server_that_cannot_keep_exact_counts_is_refused_with_the_reason(info, reason):
    with pytest.raises(SettingsError, match=reason):
        check_server({"redis_version": "7.0.0"} | info, Settings())


def test_burst_of_requests_waits_for_connections(redis_url):
    async def burst():
        async with connect_async(Settings(redis=redis_url)) as redis:
            return await asyncio.gather(*(redis.ping() for _ in range(300)))

    assert asyncio.run(burst()) == [True] * 300


def test_connection_to_a_primary_that_became_a_replica_is_given_up(own_server):
    async def fail_over():
        async with connect_async(Settings(redis=own_server)) as redis:
            before, address = await redis.client_id(), redis.get_connection_kwargs()
            await redis.replicaof(address["host"], address["port"])
            with pytest.raises(ReadOnlyError):
                await redis.eval("redis.call('SET', 'a', 1)", 0)
            return before, await redis.client_id()

    before, after = asyncio.run(fail_over())
    assert before != after


def test_redis_that_is_emptied_under_a_running_worker_gives_out_no_version_twice(deploy, kafka):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    deployment.start_worker()
    deployment.send({"version": "en-7"}, key="en-7", topic=deployment.settings.models_topic)
    redis.delete(*redis.keys(f"{keys.prefix}:*"))
    deployment.wait_for(lambda: redis.exists(keys.catalog))
    assert (next_version(deployment.state, "en"), redis.get(keys.format)) == ("en-8", b"3")


def test_deleted_review_leaves_the_append_only_file_which_is_otherwise_left_alone(own_server, tmp_path):
    book = Book(own_server)

    async def rewrite():
        async with connect_async(book.settings) as redis:
            await rewrite_after_erasures(AsyncState(redis, book.keys))

    def rewrites():
        asyncio.run(rewrite())
        busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled")
        Deployment.wait_for(lambda: not any(map(book.redis.info("persistence").get, busy)))
        return book.redis.info("persistence")["aof_rewrites"]

    def is_on_disk():
        return any(b"secret" in path.read_bytes() for path in tmp_path.rglob("*.aof*"))

    book.apply(Change.of_review("r", Revision(1, 0, 0), lang="en", counts={}, parsed=b"secret"))
    before = book.redis.info("persistence")["aof_rewrites"]
    assert (rewrites(), is_on_disk()) == (before, True)
    book.apply(Change.of_deletion("r", Revision(2, 0, 1)))
    assert [rewrites(), rewrites()] == [before + 1, before + 1]
    Deployment.wait_for(lambda: not is_on_disk())
