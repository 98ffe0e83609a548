"""Nothing is lost and nothing is counted twice when processes and servers come and go."""

import json
import time

import psutil
import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from aspectstream.commands.demo import SAMPLE
from aspectstream.errors import CommandError
from aspectstream.local.kafka import mock_kafka
from aspectstream.local.valkey import local_valkey
from benchmarks.chaos import faults
from benchmarks.chaos.trial import trial
from benchmarks.chaos.workload import workload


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


def test_full_or_frozen_redis_and_refused_sends_are_waited_out_and_a_fatal_error_acks_nothing(deploy, kafka, tmp_path):
    with local_valkey(tmp_path / "valkey") as url:
        deployment = deploy(redis_url=url)
        worker = deployment.when_ready(
            deployment.start("worker", "import streams.worker.role as w; w._STALL_SECONDS = 2")
        )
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

        with faults.refusing(kafka, deployment.settings.events_topic):
            deployment.send(*reviews(100, 400))
            deployment.wait_for(lambda: "on one batch" in deployment.http("/readyz")[1].get("error", ""))
            assert "Waiting to send to Kafka" in deployment.log.read_text()
        assert_each_delivered_and_counted_once(deployment, 400)
        assert deployment.http("/readyz")[0] == 200

        redis.hset(deployment.keys.review("400"), "of the wrong", "type")
        deployment.send(*reviews(400, 401))
        assert worker.wait(15) != 0
        assert deployment.committed() == 400
        assert deployment.read(deployment.settings.dead_letter_topic) == []


def test_record_too_large_blocks_nothing_is_not_counted_and_can_be_resent_under_its_revision(deploy, kafka):
    deployment = deploy(key_is_id=True)
    small = (deployment.settings.events_topic, deployment.settings.dead_letter_topic)
    admin = AdminClient({"bootstrap.servers": kafka})
    for made in admin.create_topics(
        [NewTopic(name, 1, config={"max.message.bytes": "5000"}) for name in small]
    ).values():
        made.result()
    deployment.start_worker()
    large = {"text": "Good soup. " * 100}
    deployment.send({"text": "Bad soup."}, key="large", partition=0)
    deployment.send(large, key="large", partition=0, headers={"topic": "theirs"})
    deployment.send(large, b"x" * 10_000, *[{"text": "Good food."}] * 50, key="edited", partition=0)
    assert (deployment.settle()["dead_letters"], deployment.counts()) == (3, {"food\tgood": 1})
    # The earlier revision is no longer counted, and consumers are told so.
    assert [event and event["text"] for event in deployment.events("large")] == ["Bad soup.", None]
    assert [event["text"] for event in deployment.events("edited")] == ["Good food."] * 50
    letters = [json.loads(line) for line in deployment.command("dead-letters", "list").splitlines()]
    assert sorted(("max.message.bytes" in each["reason"], "value" in each) for each in letters) == [
        (False, False),
        *2 * [(True, True)],
    ]

    faults.configure_topic(kafka, small[0], "max.message.bytes", None)
    with pytest.raises(CommandError, match="still fail: 1"):
        deployment.command("dead-letters", "resend")
    # The review that has since been edited is resolved without an event.
    [resent] = deployment.read(small[0])[52:]
    assert (resent.key(), resent.headers()) == (b"large", [("topic", b"theirs")])
    assert json.loads(resent.value())["revision"]["offset"] == 1
    assert (deployment.stats()["dead_letters"], deployment.counts()["soup\tgood"]) == (1, 100)
    assert len(deployment.command("dead-letters", "list").splitlines()) == 1


@pytest.mark.slow
def test_short_chaos_trial_loses_nothing_and_counts_nothing_twice(tmp_path, kafka):
    chosen = [
        faults.kill_analysis_process,
        faults.skew_clocks_across_partitions,
        faults.kill_valkey,
        faults.send_outdated_events_last,
        faults.kill_dashboard_and_delete_its_file,
        faults.kill_worker_while_sends_are_refused,
        faults.kill_broker,
    ]
    assert trial(tmp_path, workload(SAMPLE, 2_000, seed=0), chosen, seed=0) == []


def test_worker_runs_on_a_cluster_that_cannot_create_topics(deploy):
    with mock_kafka() as address:
        deployment = deploy(kafka=address, create_topics=False)
        worker = deployment.start_worker()
        deployment.send(*reviews(0, 20))
        assert_each_delivered_and_counted_once(deployment, 20)
        worker.terminate()
        assert worker.wait(30) == 0
