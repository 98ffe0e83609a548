import json
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest
from msgspec.structs import replace

from streams.retraining import Attempt, Progress, why_due
from streams.settings import Settings
from streams.versions import Candidate, next_number, publish

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


def attempt(outcome="accepted"):
    covers = Progress(changes=500, requests=2)
    return Attempt(trigger="count", outcome=outcome, reason="", version=None, finished=NOON, seconds=1, covers=covers)


@pytest.mark.parametrize(
    ("progress", "last", "minutes", "trigger"),
    [
        (Progress(99, 0), None, 59, None),
        (Progress(100, 0), None, 0, "count"),
        (Progress(1, 0), None, 60, "time"),
        (Progress(599, 2), attempt(), 59, None),
        (Progress(600, 2), attempt(), 0, "count"),
        (Progress(500, 3), attempt(), 0, "request"),
        (Progress(500, 2), attempt(), 600, None),
        (Progress(500, 2), attempt("failed"), 59, None),
        (Progress(500, 2), attempt("failed"), 60, "time"),
    ],
)
def test_retrain_is_due_by_count_by_request_or_by_time_if_there_is_something_to_learn(progress, last, minutes, trigger):
    settings = Settings(retrain_every=100, retrain_interval=timedelta(hours=1))
    assert why_due(settings, progress, last, up_since=NOON, now=NOON + timedelta(minutes=minutes)) == trigger


@pytest.mark.parametrize(("learned", "due_at"), [(0, 500), (200, 700), (1_500, 3_000), (20_000, 25_000)])
def test_young_model_is_retrained_whenever_its_reviews_have_doubled(learned, due_at):
    last = replace(attempt(), covers=Progress(learned))
    triggers = [why_due(Settings(), Progress(n), last, up_since=NOON, now=NOON) for n in (due_at - 1, due_at)]
    assert triggers == [None, "count"]


def test_trainer_that_lost_its_lock_cannot_publish(deploy):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.trainer_lock, "successor")
    assert not publish(redis, keys, "en", 1, Candidate(b"raw", b"{}"), lock_token="expired")
    assert redis.keys(f"{keys.prefix}:*") == [keys.trainer_lock.encode()]


def test_old_snapshots_are_dropped_but_their_numbers_and_descriptions_stay(deploy):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.trainer_lock, "mine")
    for _ in range(7):
        assert publish(redis, keys, "en", next_number(redis, keys, "en"), Candidate(b"raw", b"{}"), lock_token="mine")
    assert sorted(redis.keys(keys.snapshot("*"))) == [keys.snapshot(f"en-{n}").encode() for n in range(3, 8)]
    assert (redis.hget(keys.serving, "en"), redis.hlen(keys.catalog)) == (b"en-7", 7)


def test_one_of_two_trainers_retrains_and_the_worker_swaps_without_a_restart(deploy):
    sample = (files("aspectstream") / "sample/reviews.jsonl").read_bytes().splitlines()
    deployment = deploy(retrain_every=len(sample))
    trainers = [deployment.start("trainer"), deployment.start("trainer")]
    deployment.start_worker()

    def last_attempt(trigger):
        last = deployment.stats()["trainer"]["last"].get("en")
        return last if last and last["trigger"] == trigger else None

    assert deployment.http("/retrain", b"") == (202, {"requested": ["en"]})
    assert deployment.wait_for(lambda: last_attempt("request"))["outcome"] == "too_few_reviews"

    deployment.send(*sample)
    last = deployment.wait_for(lambda: last_attempt("count"), seconds=300)
    assert (last["outcome"], last["version"]) == ("accepted", "en-1"), last["reason"]
    deployment.wait_for(lambda: deployment.stats()["models"] == {"en": "en-1"})
    assert deployment.log.read_text().count("(trigger: count)") == 1
    announced = [json.loads(each.value()) for each in deployment.read(deployment.settings.models_topic)]
    assert [each["version"] for each in announced] == ["en-starter", "en-1"]
    assert deployment.http("/models")[1] == announced
    for trainer in trainers:
        trainer.terminate()
        assert trainer.wait(10) == 0

    # A corrupt successor is refused, and the trained model goes on answering.
    deployment.redis.set(deployment.keys.trainer_lock, "mine")
    publish(deployment.redis, deployment.keys, "en", 2, Candidate(b"corrupt", b"{}"), lock_token="mine")
    deployment.wait_for(lambda: "Cannot load model en-2" in deployment.log.read_text())
    deployment.send({"id": "later", "text": "The pizza was tasty."})
    deployment.settle()
    [event] = deployment.events("later")
    assert (event["model"], event["provisional"]) == ("en-1", False)
    assert [path.name for path in deployment.cwd.iterdir()] == ["models.py"]
