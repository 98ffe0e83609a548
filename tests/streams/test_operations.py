"""One cluster's life: it learns, is edited, rolled back and re-scored. Each test leaves it ready for any other."""

import json
import signal
from contextlib import closing
from importlib.resources import files

import pytest

from aspectstream.errors import CommandError
from streams.state.versions import Candidate, next_version, publish, version_order
from tests.streams.deployment import Deployment

SAMPLE = (files("aspectstream") / "sample/reviews.jsonl").read_bytes().splitlines()
HEADERS = [("trace", b"\xff"), ("trace", None)]

DIE_WHILE_PUBLISHING = """
import os, redis
send = redis.Connection.send_packed_command
def send_half_and_die(self, chunks, **options):
    whole = b"".join(chunks)
    if b"aspectstream-snapshot" in whole:
        send(self, [whole[:-20]])
        os.kill(os.getpid(), 9)
    send(self, chunks, **options)
redis.Connection.send_packed_command = send_half_and_die
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, kafka, redis_url):
    """Two trainers and a worker, after the first training."""
    folder = tmp_path_factory.mktemp("cluster")
    (aspects := folder / "aspects.toml").write_text('[declare]\ndessert = ["dessert", "cake", "tiramisu"]')
    # The tests count versions, so no look for new themes may add one.
    settings = {"retrain_every": len(SAMPLE) + 2, "aspects": aspects, "new_themes_interval": 3_600}
    with closing(Deployment(folder, kafka, redis_url, **settings)) as made:
        made.trainers = [made.start("trainer"), made.start("trainer")]
        made.start_worker()
        made.send({"id": "gone", "text": "Vile soup."}, None, key="gone")
        made.send(*SAMPLE, {"id": "early", "text": "The pizza was tasty."}, headers=HEADERS)
        made.wait_for(lambda: serving(made) == "en-1", seconds=300)
        made.settle()
        made.wait_for(lambda: made.events("early")[-1]["model"] == "en-1" and not made.stats()["rescoring"])
        made.first_events = made.events()
        yield made


def serving(cluster):
    return cluster.stats()["models"]["en"]


def names(cluster, version):
    return [aspect["name"] for aspect in json.loads(cluster.command("models", "show", version))["aspects"]]


def rename(cluster, name):
    return cluster.http("/aspects", {"rename": {names(cluster, serving(cluster))[0]: name}})


@pytest.mark.slow
def test_one_of_two_trainers_trains_and_each_model_is_announced(cluster):
    assert cluster.log.read_text().count("(trigger: count)") == 1
    announced = [json.loads(each.value()) for each in cluster.read(cluster.settings.models_topic)]
    assert [each["version"] for each in announced[:2]] == ["en-starter", "en-1"]
    assert cluster.http("/models")[1][:2] == announced[:2]
    assert "dessert" in names(cluster, "en-1")
    assert [path.name for path in cluster.cwd.iterdir()] == ["models.py"]


def test_provisional_events_are_sent_again_with_their_revision_and_a_deleted_review_is_not(cluster):
    first, again = (event for event in cluster.first_events if event and event["id"] == "early")
    assert (first["provisional"], again["provisional"], again["revision"]) == (True, False, first["revision"])
    trained = {event["id"] for event in cluster.first_events if event and not event["provisional"]}
    assert (len(trained), "gone" in trained) == (len(SAMPLE) + 1, False)


def test_event_that_is_scored_again_keeps_the_headers_of_its_review(cluster):
    headers = [each.headers() for each in cluster.read(cluster.settings.events_topic) if each.key() == b"early"]
    assert headers[:2] == [HEADERS, HEADERS]


def test_edit_cuts_a_training_short_and_is_kept_by_the_one_that_follows(cluster):
    assert cluster.http("/aspects", {"declare": {"wine": ["wine", "merlot"]}}) == (202, {"version": None})
    cluster.wait_for(lambda: "(trigger: request)" in cluster.log.read_text())
    status, edited = rename(cluster, "renamed")
    assert (status, "renamed" in names(cluster, edited["version"])) == (200, True)
    cluster.wait_for(lambda: cluster.stats()["trainer"]["last"]["en"]["trigger"] == "request", seconds=300)
    trained = cluster.stats()["trainer"]["last"]["en"]["version"]
    assert cluster.http(f"/models/{trained}")[1]["previous"] == edited["version"]
    assert {"renamed", "wine"} <= set(names(cluster, trained))
    cluster.wait_for(lambda: serving(cluster) == trained)


def test_file_of_declarations_is_previewed_without_a_trace_and_one_past_a_limit_is_refused(cluster, tmp_path):
    (file := tmp_path / "edits.toml").write_text('[declare.waiters]\ndescription = "Table staff"\nwords = ["waiter"]')
    caught = json.loads(cluster.command("models", "edit", str(file), "--preview"))
    assert (caught["aspect"], caught["reviews"]) == ("waiters", len(SAMPLE) + 1)
    assert caught["opinions"] == sum(caught["taken_from"].values()) >= len(caught["quotes"]) > 0
    assert any("waiter" in quote for quote in caught["quotes"])
    assert cluster.http("/declarations/preview", {"declare": {"a": ["a"], "b": ["b"]}})[0] == 400
    file.write_text(f"[declare]\nmany = {1_001 * ['word']}")
    with pytest.raises(CommandError, match="400: That makes 1,001 declared words"):
        cluster.command("models", "edit", str(file))
    assert cluster.http("/declarations")[1]["waiting"] == {}


def test_edit_of_an_unknown_aspect_is_refused_with_the_known_ones(cluster):
    status, answer = cluster.http("/aspects", {"hide": ["nonesuch"]})
    assert (status, "Its aspects:" in answer["error"]) == (400, True)
    assert answer["error"].split()[0] == cluster.redis.hget(cluster.keys.serving, "en").decode()


def test_rollback_pins_until_unpinned_and_rescoring_changes_no_count(cluster):
    counts, reviews = cluster.counts(), cluster.stats()["reviews"]
    cluster.command("models", "pin", "en-1")
    cluster.command("models", "rollback")
    cluster.command("rescore")
    cluster.wait_for(lambda: cluster.stats()["rescoring"] == 0)
    assert cluster.events("early")[-1]["model"] == "en-starter"
    assert (cluster.counts(), cluster.stats()["reviews"]) == (counts, reviews)
    assert "serving, pinned" in cluster.command("models", "list").splitlines()[1]
    for refused, reason in [
        ("retrain", "is pinned"),
        ("models rollback", "nothing to"),
        ("models pin en-99", "no model"),
    ]:
        with pytest.raises(CommandError, match=reason):
            cluster.command(*refused.split())
    cluster.command("models", "pin", "en-1")
    cluster.command("models", "unpin")
    cluster.wait_for(lambda: serving(cluster) == "en-1")
    assert cluster.stats()["pinned"] == {}


def test_trainer_killed_while_publishing_leaves_nothing_and_its_successor_finishes(cluster):
    for trainer in cluster.trainers:
        trainer.terminate()
    assert [trainer.wait(10) for trainer in cluster.trainers] == [0, 0]
    redis, keys, before = cluster.redis, cluster.keys, serving(cluster)
    version = next_version(cluster.state, "en")
    redis.delete(keys.trainer_alive)
    assert rename(cluster, "survivor")[0] == 202
    assert cluster.start("trainer", prelude=DIE_WHILE_PUBLISHING).wait(60) == -signal.SIGKILL
    assert (redis.hget(keys.serving, "en").decode(), redis.exists(keys.snapshot(version))) == (before, 0)
    assert 0 < redis.ttl(keys.trainer_lock) <= 15
    redis.pexpire(keys.trainer_lock, 1)
    cluster.trainers = [cluster.start("trainer")]
    cluster.wait_for(lambda: serving(cluster) == version)
    assert "survivor" in names(cluster, version)


def test_corrupt_and_newer_snapshots_are_refused_even_by_a_worker_that_starts_after_them(cluster):
    redis, keys, good = cluster.redis, cluster.keys, serving(cluster)
    raw, info = redis.get(keys.snapshot(good)), cluster.http(f"/models/{good}")[1]
    redis.set(keys.trainer_lock, "mine")
    for unreadable, reason in [(raw[:-1], "damaged"), (b"aspectstream-snapshot 999 x\n", "has format 999")]:
        version = next_version(cluster.state, "en")
        info |= {"version": version, "previous": info["version"]}
        assert publish(cluster.state, version, Candidate(unreadable, json.dumps(info).encode()), lock_token=b"mine")
        cluster.wait_for(lambda: reason in cluster.log.read_text())  # noqa: B023
        assert cluster.http("/analyze", {"text": "Good."})[1]["model"] == good
    redis.delete(keys.trainer_lock)
    # As if Redis were restored from a backup: the models topic still knows which versions are taken.
    redis.hdel(keys.catalog, info["version"])
    cluster.start_worker()
    assert cluster.http("/analyze", {"text": "Good."})[1]["model"] == good
    assert version_order(next_version(cluster.state, "en")) > version_order(version)
