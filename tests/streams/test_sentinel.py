"""A real primary, replica and Sentinel."""

import asyncio
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import pytest
import redis

from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.valkey import valkey_server
from models.event import Revision
from streams.outages import waiting_out
from streams.settings import Settings, SettingsError, load_settings
from streams.state.compatibility import check_redis
from streams.state.connection import AsyncState, State, connect, connect_async
from streams.state.keys import RedisKeys
from streams.state.ledger import Change, Ledger, read_counts
from tests.streams.deployment import Deployment

wait_for = Deployment.wait_for
_DATA = 'requirepass pass/word\nmasterauth pass/word\nsave ""\nrepl-diskless-sync-delay 0\n'
_WATCH = """requirepass watchword
sentinel monitor Main 127.0.0.1 {} 1
sentinel auth-pass Main pass/word
sentinel down-after-milliseconds Main 1000
sentinel failover-timeout Main 2000
"""


@pytest.fixture
def servers(tmp_path):
    processes = []

    def start(name, configuration, password, *flags):
        (folder := tmp_path / name).mkdir()
        port = remembered_port(folder / "port")
        (folder / "conf").write_text(f"bind {LOOPBACK}\nport {port}\nlogfile log\n{configuration}")
        processes.append(subprocess.Popen([valkey_server(), "conf", *flags], cwd=folder))
        client = redis.Redis(LOOPBACK, port, password=password, protocol=2, retry=None)

        def answers():
            with suppress(redis.ConnectionError):
                return client.ping()

        wait_for(answers)
        return SimpleNamespace(port=port, client=client, process=processes[-1])

    try:
        primary = start("primary", _DATA, "pass/word")
        replica = start("replica", f"{_DATA}replicaof {LOOPBACK} {primary.port}\n", "pass/word")
        wait_for(lambda: replica.client.info()["master_link_status"] == "up")
        sentinel = start("sentinel", _WATCH.format(primary.port), "watchword", "--sentinel")
        wait_for(lambda: [each["master-link-status"] for each in sentinel.client.sentinel_slaves("Main")] == ["ok"])
        # The first of the two Sentinels is down.
        hosts = f"{LOOPBACK}:{remembered_port(tmp_path / 'unused')},{LOOPBACK}:{sentinel.port}"
        url = f"redis+sentinel://:pass%2Fword@{hosts}/Main/1?sentinel_password=watchword"
        yield SimpleNamespace(primary=primary, replica=replica, sentinel=sentinel, url=url)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def check_that_no_pin_or_model_counts_until_the_replica_has_it(deployment, servers):
    def announced():
        return b"en-1" in [each.key() for each in deployment.read(deployment.settings.models_topic)]

    servers.sentinel.client.sentinel_set("Main", "down-after-milliseconds", 60_000)
    servers.replica.process.send_signal(signal.SIGSTOP)
    deployment.redis.pipeline().hset(deployment.keys.catalog, "en-1", "{}").sadd(
        deployment.keys.unannounced, "en-1"
    ).execute()
    assert [deployment.http(f"/models/{path}", b"")[0] for path in ("en-starter/pin", "unpin")] == [503, 503]
    assert not announced()
    servers.replica.process.send_signal(signal.SIGCONT)
    wait_for(announced)
    assert deployment.http("/models/unpin", b"")[0] == 200
    wait_for(lambda: servers.sentinel.client.sentinel_slaves("Main")[0]["last-ok-ping-reply"] < 300)
    servers.sentinel.client.sentinel_set("Main", "down-after-milliseconds", 1_000)


def test_primary_that_dies_under_a_worker_loses_no_review_and_counts_none_twice(deploy, kafka, servers):
    deployment = deploy(redis_url=servers.url, batch_reviews=8)
    deployment.start_worker()
    check_that_no_pin_or_model_counts_until_the_replica_has_it(deployment, servers)
    text = "The hot tasty soup came with stale bread."
    deployment.send({"id": "alone", "text": text})
    deployment.settle()
    assert (each_adds := deployment.counts())

    def counted():
        return int(deployment.redis.hget(deployment.keys.totals, "reviews"))

    deployment.send(*({"id": f"r{number % 1_500}", "text": text} for number in range(2_000)))
    wait_for(lambda: counted() > 100)
    assert counted() < 1_500
    servers.primary.process.kill()
    assert deployment.settle()["reviews"] == 1_501
    assert servers.replica.client.info()["role"] == "master"
    assert deployment.counts() == {key: 1_501 * count for key, count in each_adds.items()}
    assert len({event["id"] for event in deployment.events()}) == 1_501
    assert "watchword" not in deployment.log.read_text()
    assert "pass/word" not in deployment.log.read_text()


def test_primary_that_is_replaced_while_it_still_takes_writes_loses_none_that_was_acked(servers):
    settings, keys = Settings(redis=servers.url), RedisKeys("test")

    async def write_through_a_failover():
        async with connect_async(settings) as client:
            ledger, acked = Ledger(AsyncState(client, keys)), Counter()
            # It waits its turn, and leaves the pool full of connections to the old primary.
            assert await asyncio.gather(*(client.ping() for _ in range(300))) == [True] * 300
            while acked["after"] < 20:
                if (number := acked.total()) == 20:
                    servers.sentinel.client.sentinel_failover("Main")
                change = Change.of_review(str(number), Revision(1, 0, number), lang="en", counts={"a": 1}, parsed=b"p")
                await waiting_out("write", lambda change=change: ledger.apply([change]))
                has_switched = servers.sentinel.client.sentinel_master("Main")["port"] == servers.replica.port
                acked["after" if has_switched else "before"] += 1
            return acked.total()

    acked = asyncio.run(write_through_a_failover())
    with connect(settings) as client:
        assert read_counts(State(client, keys), "en") == {"a": acked}


def test_mistakes_in_the_address_are_named_without_its_passwords(servers):
    with pytest.raises(SettingsError, match=r"That is a Sentinel.*redis\+sentinel://"):
        asyncio.run(check_redis(Settings(redis=f"redis://:watchword@{LOOPBACK}:{servers.sentinel.port}")))
    with pytest.raises(redis.ConnectionError, match="AuthenticationError") as refusal:
        asyncio.run(check_redis(Settings(redis=servers.url.replace("watchword", "hunter2"))))
    assert "hunter2" not in str(refusal.value)
    for wrong in (f"redis+sentinel://{LOOPBACK}:26379", servers.url.replace("%2F", "/")):
        with pytest.raises(SettingsError, match="the primary's name"):
            load_settings(redis=wrong)
