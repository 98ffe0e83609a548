"""A deleted review's text leaves its corrections and its dead letters too."""

import json

import pytest

from models.event import Revision
from streams.records import Record, claimed_id
from streams.settings import Settings
from streams.state.ledger import read_corpus


def correction(label_id):
    return {"id": label_id, "text": "The secret view.", "targets": [{"start": 4, "end": 10, "polarity": "negative"}]}


def listed(deployment):
    return [json.loads(line)["value"] for line in deployment.http("/dead-letters")[1].splitlines()]


def totals(deployment):
    stats = deployment.settle()
    assert len(read_corpus(deployment.state.labels, "en")) == stats["labels"]
    assert len(listed(deployment)) == stats["dead_letters"]
    return stats["labels"], stats["dead_letters"]


def test_deletion_erases_corrections_and_dead_letters_and_neither_a_return_nor_a_replay_restores_them(deploy, kafka):
    deployment = deploy()
    worker, labels = deployment.start_worker(), deployment.settings.labels_topic
    bad = {"text": "secret", "rating": 9}
    deployment.send({"id": "a@b", "text": "The secret view."}, {"id": "a@b", **bad}, b'{"text": "secret', key="a@b")
    deployment.send({"id": "other", "rating": 9}, key="a@b")
    deployment.send(*map(correction, ["a@b@4", "a@b@30", "a@4"]), {"id": "a@b@9", **bad}, topic=labels)
    assert totals(deployment) == (3, 4)

    deployment.send(None, key="a@b")
    assert totals(deployment) == (1, 1)
    deployment.send(correction("a@b@50"), topic=labels)
    assert totals(deployment) == (1, 1)
    # These share a batch, in which the deletion is over before the dead letter is written.
    deployment.send({"id": "a@b", **bad}, None, {"id": "a@b", "text": "Back."}, {"id": "a@b", "text": 5}, key="a@b")
    assert totals(deployment) == (1, 2)

    worker.terminate()
    worker.wait(30)
    deployment.given["consumer_group"] += "-replay"
    deployment.start_worker()
    assert totals(deployment) == (1, 2)
    assert "secret" not in "".join(listed(deployment))
    assert deployment.stats()["superseded"] == 0


def test_corrections_and_dead_letters_from_before_they_were_linked_are_erased_too(deploy, kafka):
    deployment = deploy()
    worker, redis, prefix = deployment.start_worker(), deployment.redis, deployment.keys.prefix
    deployment.send({"id": "before", "text": 1}, {"id": "after", "text": 2})
    deployment.send(correction("before@4"), correction("after@4"), topic=deployment.settings.labels_topic)
    deployment.settle()
    redis.delete(*redis.keys(f"{prefix}:letters:*"), *redis.keys(f"{prefix}:corrections:*"))
    deployment.send(None, key="before")
    assert totals(deployment) == (2, 2)

    worker.terminate()
    worker.wait(30)
    deployment.start_worker()
    deployment.wait_for(lambda: deployment.stats()["dead_letters"] == 1)
    assert totals(deployment) == (1, 1)
    deployment.send(None, key="after")
    assert totals(deployment) == (0, 0)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b'{"review": {"no": 7}, "id": "theirs", "rating": NaN}', "7"),
        (b'\xef\xbb\xbf{"review": {"no": "r"}, "text": "\xff\n\\ud800"}', "r"),
        (b'{"review": {"no": "\\ud800"}}', "?"),
        (b'{"review": {"no": ["r"]}}', "key"),
        (b"[" * 100_000, "key"),
        (None, "key"),
    ],
    ids=["mapped", "badly encoded", "lone surrogate", "not an id", "too deep", "no value"],
)
def test_dead_letter_belongs_to_the_id_in_its_value_or_else_to_its_key(value, expected):
    record = Record("reviews", Revision(1, 0, 0), b"key", value)
    assert claimed_id(record, Settings(fields={"id": "review.no"})) == expected
