"""Format 1 kept each review's text in Redis. It must reach the events topic before it leaves there."""

import json
import signal
import struct

import msgspec
import zstandard
from confluent_kafka.admin import NewTopic

from models.catalog import Aspect, ModelInfo
from tests.streams.book import FORMAT_1
from tests.streams.deployment import create

REVISION = {"timestamp": 1777663800000, "partition": 2, "offset": 41}
HIDDEN = Aspect(id="a1", name="food", hidden=True)
DIE_WHILE_RELEASING_TEXT = """
import os
from streams.state import restoring
release = restoring.release_text
async def release_one_and_die(state, entries):
    await release(state, dict(list(entries.items())[:1]))
    if entries:
        os.kill(os.getpid(), 9)
restoring.release_text = release_one_and_die
"""


def event(review_id, text="The food was bad.", **fields):
    """As 0.1.0 sent it, with an opinion that today's model would not give."""
    opinion = {"sentence": 0, "aspect": None, "target": None, "cues": [], "polarity": "neutral", "confidence": 0.5}
    return {
        **{"schema": 1, "id": review_id, "text": text, "item": "cafe", "rating": 2, "time": "2026-05-01", "lang": "en"},
        **{"meta": {"shop": 7}, "status": "ok", "model": "en-1", "provisional": False, "opinions": [opinion]},
        **{"sentences": [{"start": 0, "end": len(text), "aspects": []}], "revision": REVISION, **fields},
    }


def in_format_1(deployment, entries):
    redis, prefix = deployment.redis, deployment.keys.prefix
    redis.mset({f"{prefix}:format": 1, f"{prefix}:insight:en:turn": 1})
    for review_id, entry in entries.items():
        redis.set(f"{prefix}:review:{review_id}", entry, ex=3_600)
    redis.hset(f"{prefix}:totals", "reviews", len(entries))
    redis.hset(f"{prefix}:counts:en", "food\tbad", len(entries))


def with_id(review_id):
    """FORMAT_1 is of the review "a"."""
    start = FORMAT_1.index(b"\x28\xb5\x2f\xfd")
    body = zstandard.decompress(FORMAT_1[start:]).replace(b'"id":"a"', b'"id":"%s"' % review_id.encode())
    return FORMAT_1[:start] + zstandard.compress(body)


def test_text_reaches_kafka_and_leaves_redis_after_the_last_earlier_worker_and_despite_a_kill(deploy, kafka):
    deployment = deploy(partitions=1)
    redis, keys, topic = deployment.redis, deployment.keys, deployment.settings.events_topic
    create(kafka, NewTopic(topic, 1, config={"max.message.bytes": "16777216"}))
    entries = {"a": FORMAT_1} | {each: with_id(each) for each in ("sent", "also-sent", "overtaken", "hidden")}
    entries["hidden"] = entries["hidden"].replace(b"en-1", b"en-2")
    in_format_1(deployment, entries)
    hiding = ModelInfo(version="en-2", lang="en", method="default", provisional=False, aspects=[HIDDEN])
    redis.hset(keys.catalog, "en-2", msgspec.json.encode(hiding))
    outdated = event("overtaken", "Outdated.", revision=REVISION | {"offset": 1})
    for each in (event("sent"), event("also-sent"), event("overtaken"), outdated, event("hidden", model="en-2")):
        deployment.send(each, key=each["id"], topic=topic)

    report = {"at": redis.time()[0] + 3_600, "worker": {"id": "earlier", "models": {}, "agents": {}}}
    redis.hset(keys.workers, "earlier", json.dumps(report))
    worker = deployment.start_worker(DIE_WHILE_RELEASING_TEXT)
    deployment.wait_for(lambda: redis.exists(keys.audited))
    assert (redis.get(keys.format), deployment.stats()["restoring"]) == (b"3", True)
    assert (redis.get(keys.review("sent")), redis.exists(f"{keys.prefix}:insight:en:turn")) == (entries["sent"], 1)
    redis.hdel(keys.workers, "earlier")
    assert worker.wait(30) == -signal.SIGKILL

    deployment.start_worker()
    deployment.start_dashboard()
    deployment.wait_for(lambda: not deployment.stats()["restoring"])
    assert {(deployment.entry(each).text, redis.ttl(keys.review(each))) for each in entries} == {(b"", -1)}
    deployment.wait_for(lambda: deployment.shown() == dict.fromkeys(entries, "The food was bad."))
    assert not redis.keys(f"{keys.prefix}:insight:*")
    assert [deployment.events(each) for each in ("sent", "also-sent")] == [[event("sent")], [event("also-sent")]]
    for review_id in ("a", "overtaken", "hidden"):
        last = [each for each in deployment.read(topic) if each.key() == review_id.encode()][-1]
        sent = json.loads(last.value())
        assert (sent["revision"], sent["meta"], last.headers()) == (REVISION, {"shop": 7}, [("trace", b"\xff")])
        assert (sent["text"], sent["opinions"][0]["polarity"]) == ("The food was bad.", "negative")

    deployment.send(*({"id": each, "deleted": True} for each in entries))
    assert (deployment.settle()["reviews"], deployment.counts()) == (0, {})


def unread_in_format_1(review):
    """Its language is empty, and it has no summary."""
    head = msgspec.msgpack.encode((list(REVISION.values()), "", {}))
    return (
        struct.pack(">II", len(head), 1) + head + b"\xc0" + zstandard.compress(json.dumps({"review": review}).encode())
    )


def test_reviews_that_format_1_left_unread_are_read_if_their_language_is_on_and_else_listed(deploy, kafka):
    deployment = deploy(partitions=1)
    topic, reviews = deployment.settings.events_topic, {"en": "The food was bad.", "de": "Das Essen war schlecht."}
    create(kafka, NewTopic(topic, 1, config={"cleanup.policy": "compact"}))
    in_format_1(deployment, {lang: unread_in_format_1({"id": lang, "text": text}) for lang, text in reviews.items()})
    for lang, text in reviews.items():
        unread = event(lang, text, lang=lang, status="unsupported_language", model=None, opinions=[], sentences=[])
        deployment.send(unread, key=lang, topic=topic)

    deployment.start_worker()
    deployment.wait_for(lambda: len(deployment.events()) == 4 and not deployment.stats()["rescoring"], 30)
    last, stats = deployment.events("en")[-1], deployment.stats()
    assert (last["revision"], last["opinions"][0]["polarity"]) == (REVISION, "negative")
    assert (stats["unread"], stats["reviews"], deployment.redis.hlen(deployment.keys.corpus("en"))) == ({"de": 1}, 2, 1)
