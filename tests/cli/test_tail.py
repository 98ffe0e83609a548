import json
import uuid

from confluent_kafka import Producer
from confluent_kafka.admin import NewTopic

from tests.streams.deployment import create


def test_latest_gives_each_review_once_by_its_highest_revision_and_exits(shell, kafka):
    topic, producer = uuid.uuid4().hex, Producer({"bootstrap.servers": kafka})
    create(kafka, NewTopic(topic, 3))
    arguments, env = ("tail", "--latest", "--kafka", kafka), {"ASPECTSTREAM_EVENTS_TOPIC": topic}
    assert shell.json_lines(*arguments, env=env) == []

    def send(review_id, revised, text=None, *, partition=0, sent_at=1):
        revision = {"timestamp": revised, "partition": 0, "offset": 0}
        event = {"id": review_id, "text": text, "item": None, "rating": None, "time": None, "lang": "en", "meta": {}}
        event |= {"status": "ok", "model": "en-1", "provisional": False, "sentences": [], "opinions": []}
        value, headers = text and json.dumps(event | {"revision": revision}), {"revision": json.dumps(revision)}
        producer.produce(topic, value, review_id, partition=partition, timestamp=sent_at, headers=headers)

    send("scored again", 1, "starter", sent_at=9)
    send("scored again", 1, "trained", sent_at=8)
    send("edited", 3, "new")
    send("edited", 2, "old")
    send("deleted", 5)
    send("deleted", 4, "late")
    send("back", 5)
    send("back", 6, "again", partition=1)
    send("moved", 7, "after", partition=0, sent_at=9)
    send("moved", 7, "before", partition=1, sent_at=8)
    send("deleted by others", 8, "gone")
    producer.produce(topic, None, "deleted by others", partition=0)
    producer.produce(topic, b"\0\0\0\0\1stray", partition=1)
    assert producer.flush(30) == 0

    result = shell.run(*arguments, env=env)
    shown = [(each["id"], each["text"]) for each in map(json.loads, result.stdout.splitlines())]
    assert shown == [("scored again", "trained"), ("edited", "new"), ("back", "again"), ("moved", "after")]
    assert (result.returncode, "offset 2 is not an event" in result.stderr) == (0, True)
