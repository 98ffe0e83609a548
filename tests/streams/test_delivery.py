"""Nothing is lost and nothing is counted twice when processes and servers come and go."""

import time

import psutil
from confluent_kafka.admin import AdminClient, NewTopic

from aspectstream.local.kafka import local_kafka, mock_kafka
from aspectstream.local.valkey import local_valkey


def reviews(start, stop):
    return [{"id": str(number), "text": "The soup was hot. " + "We sat down. " * 9} for number in range(start, stop)]


def assert_each_delivered_and_counted_once(deployment, total):
    assert deployment.settle()["reviews"] == total
    assert {event["id"] for event in deployment.events()} == {str(number) for number in range(total)}
    assert deployment.counts()["soup\thot"] == total


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_second_worker_shares_the_partitions_and_takes_over_from_a_killed_one(deploy, kafka):
    cluster = deploy()
    first, second = map(cluster.when_ready, [cluster.start("worker"), cluster.start("worker")])

    def partitions():
        return sorted(worker["agents"]["reviews"]["partitions"] for worker in cluster.stats()["workers"])

    cluster.wait_for(lambda: partitions() == [[0], [1]])
    children = psutil.Process(first.pid).children()
    cluster.send(*reviews(0, 1000), partition=0)
    cluster.send(*reviews(1000, 2000), partition=1)
    cluster.wait_for(lambda: cluster.stats()["reviews"] > 300)
    first.kill()
    assert_each_delivered_and_counted_once(cluster, 2000)
    cluster.wait_for(lambda: partitions() == [[0, 1]])
    assert children
    assert all(map(has_ended, children))

    # SIGTERM under load: whatever was sent is committed, so a restart repeats nothing.
    cluster.send(*reviews(2000, 5000))
    cluster.wait_for(lambda: cluster.stats()["reviews"] > 2000)
    second.terminate()
    assert second.wait(30) == 0
    sent = sum(int(event["id"]) >= 2000 for event in cluster.events())
    assert cluster.committed() == cluster.counts()["soup\thot"] == 2000 + sent


def test_redis_that_is_full_or_frozen_is_waited_out_and_a_fatal_error_acks_nothing(deploy, tmp_path):
    with local_valkey(tmp_path / "valkey") as url:
        deployment = deploy(redis_url=url)
        worker = deployment.start_worker()
        redis = deployment.redis

        redis.config_set("maxmemory", 1)
        deployment.send(*reviews(0, 50))
        deployment.wait_for(lambda: "Waiting to write to Redis" in deployment.log.read_text())
        time.sleep(1.5)
        assert (deployment.stats()["lag"], deployment.events()) == (50, [])
        redis.config_set("maxmemory", 0)
        assert_each_delivered_and_counted_once(deployment, 50)

        redis.script_flush()
        redis.client_kill_filter(_type="normal", skipme=True)
        redis.client_pause(3_000)
        deployment.send(*reviews(50, 100))
        assert deployment.http("/readyz")[0] == 503
        assert_each_delivered_and_counted_once(deployment, 100)

        redis.hset(deployment.keys.review("100"), "of the wrong", "type")
        deployment.send(*reviews(100, 101))
        assert worker.wait(15) != 0
        assert deployment.committed() == 100
        assert deployment.read(deployment.settings.dead_letter_topic) == []


def test_restart_of_both_servers_under_load_is_waited_out(deploy, kafka, tmp_path, monkeypatch):
    # The local Valkey would otherwise come back with a new password.
    monkeypatch.setattr("secrets.token_hex", lambda _: "same")
    with local_kafka(tmp_path / "kafka") as address, local_valkey(tmp_path / "valkey") as url:
        deployment = deploy(kafka=address, redis_url=url)
        worker = deployment.start_worker()
        deployment.send(*reviews(0, 3000))
        deployment.wait_for(lambda: deployment.stats()["reviews"] > 0)
    assert (deployment.http("/healthz")[0], deployment.http("/readyz")[0]) == (200, 503)
    with local_valkey(tmp_path / "valkey"):
        deployment.wait_for(lambda: deployment.http("/readyz")[1] == {"error": "Kafka does not answer"})
        assert deployment.stats()["lag"] is None
        with local_kafka(tmp_path / "kafka"):
            deployment.send(*reviews(3000, 3100))
            assert_each_delivered_and_counted_once(deployment, 3100)
            worker.terminate()
            assert worker.wait(30) == 0


def test_records_too_large_for_existing_topics_do_not_block_the_partition(deploy, kafka):
    deployment = deploy(key_is_id=True)
    small = (deployment.settings.events_topic, deployment.settings.dead_letter_topic)
    admin = AdminClient({"bootstrap.servers": kafka})
    for made in admin.create_topics(
        [NewTopic(name, 1, config={"max.message.bytes": "5000"}) for name in small]
    ).values():
        made.result()
    deployment.start_worker()
    large = {"text": "Good food. " * 100}
    deployment.send(large, b"x" * 10_000, *[{"text": "Good food."}] * 50, key="from-key", partition=0)
    assert deployment.settle()["dead_letters"] == 2
    assert [event["id"] for event in deployment.events()] == ["from-key"] * 50
    letters = {bool(each.value()): dict(each.headers()) for each in deployment.read(small[1])}
    assert b"max.message.bytes" in letters[True]["reason"]
    assert letters[False]["omitted"] == b"true"


def test_worker_runs_on_a_cluster_that_cannot_create_topics(deploy):
    with mock_kafka() as address:
        deployment = deploy(kafka=address, create_topics=False)
        worker = deployment.start_worker()
        deployment.send(*reviews(0, 20))
        assert_each_delivered_and_counted_once(deployment, 20)
        worker.terminate()
        assert worker.wait(30) == 0
