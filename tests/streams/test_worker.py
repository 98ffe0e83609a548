import json
import time

import psutil
from confluent_kafka.admin import AdminClient, ConfigResource

from streams.state.ledger import read_corpus
from tests.streams import poison

TEXT = "The food was tasty, but our waiter was not friendly."


def test_review_yields_an_event_with_its_revision(running):
    now = int(time.time() * 1000)
    running.send({"id": "plain", "text": TEXT, "source": "app"}, partition=1, timestamp=now)
    running.settle()
    [event] = running.events("plain")
    assert (event["text"], event["meta"], event["model"]) == (TEXT, {"source": "app"}, "en-starter")
    assert {each["target"]["text"]: each["polarity"] for each in event["opinions"]} == {
        "food": "positive",
        "waiter": "negative",
    }
    assert (event["revision"]["timestamp"], event["revision"]["partition"]) == (now, 1)


def test_reviews_without_ids_stay_apart_despite_equal_text_and_key(running):
    before = running.settle()["reviews"]
    running.send({"text": "Great!"}, {"text": "Great!"}, key="cafe-7")
    assert running.settle()["reviews"] == before + 2
    assert len({event["id"] for event in running.events() if event and event["text"] == "Great!"}) == 2


def test_edit_and_tombstone_from_slow_clocks_apply_in_any_partition_and_a_backfill_is_superseded(running):
    now, before, superseded = int(time.time() * 1000), running.counts(), running.settle()["superseded"]
    running.send({"id": "edited", "text": "The soup was cold."}, timestamp=now, partition=1)
    running.send({"id": "edited", "text": "The soup was hot."}, timestamp=now - 20_000, partition=1)
    running.send({"id": "edited", "text": "The soup was salty."}, timestamp=now - 10**9, partition=1)
    assert running.settle()["superseded"] == superseded + 1
    assert running.counts().keys() - before.keys() == {"soup\thot"}
    running.send(None, key="edited", timestamp=now - 40_000, partition=0)
    running.settle()
    cold, hot, tombstone = (each for each in running.read(running.settings.events_topic) if each.key() == b"edited")
    revisions = [json.loads(each.value())["revision"] for each in (cold, hot)] + [json.loads(tombstone.headers()[0][1])]
    assert [each["timestamp"] - now for each in revisions] == [0, 1, 2]
    assert (json.loads(hot.value())["text"], tombstone.value()) == ("The soup was hot.", None)
    assert running.counts() == before
    assert f"aspectstream_superseded {superseded + 1}.0" in running.http("/metrics")[1]


def test_bad_records_become_dead_letters_and_the_stream_goes_on(running):
    before = running.settle()["dead_letters"]
    bad = [b"\xff\xfe secret", b"", b'{"text": 5}', b'{"text": "secret", "rating": 9}', None]
    running.send(*bad, {"id": "after-bad", "text": TEXT}, partition=0)
    assert running.settle()["dead_letters"] == before + len(bad)
    assert len(running.events("after-bad")) == 1
    sources = {each.offset(): each for each in running.read(running.settings.reviews_topic) if each.partition() == 0}
    letters = running.read(running.settings.dead_letter_topic)[-len(bad) :]
    assert [letter.value() for letter in letters] == bad
    for letter in letters:
        headers = {name: value.decode() for name, value in letter.headers()}
        assert (headers["topic"], headers["partition"]) == (running.settings.reviews_topic, "0")
        assert sources[int(headers["offset"])].value() == letter.value()
    assert b"stars run from 1 to 5" in dict(letters[3].headers())["reason"]
    assert "secret" not in running.log.read_text()


def test_unsupported_language_yields_an_event_and_teaches_nothing(running):
    before = running.counts()
    running.send({"id": "finnish", "text": "The pizza was splendid.", "lang": "fi"})
    running.settle()
    assert running.events("finnish")[0]["status"] == "unsupported_language"
    assert running.counts() == before


def test_label_is_kept_for_training_without_an_event_or_counts(running):
    before, counts = running.settle(), running.counts()
    label = {"id": "label", "text": "The view was grim.", "targets": [{"start": 4, "end": 8, "polarity": "negative"}]}
    running.send(label, {"id": "no-label", "text": TEXT}, topic=running.settings.labels_topic)
    after = running.settle()
    assert (after["labels"], after["reviews"]) == (before["labels"] + 1, before["reviews"])
    assert after["dead_letters"] == before["dead_letters"] + 1
    assert len(read_corpus(running.state.labels, "en")) == after["labels"]
    assert (running.events("label"), running.counts()) == ([], counts)


def test_starter_is_described_on_the_compacted_topic_and_over_http(running, kafka):
    [record] = running.read(running.settings.models_topic)
    assert record.key() == b"en-starter"
    assert running.http("/models") == (200, [json.loads(record.value())])
    admin, topic = AdminClient({"bootstrap.servers": kafka}), ConfigResource("topic", running.settings.models_topic)
    assert admin.describe_configs([topic])[topic].result()["cleanup.policy"].value == "compact"


def test_review_that_kills_the_analysis_process_is_dead_lettered_alone(running):
    before = running.settle()["dead_letters"]
    batch = [{"id": f"beside-{n}", "text": TEXT} for n in range(6)]
    running.send(*batch[:3], {"text": poison.WORD}, *batch[3:], partition=0)
    assert running.settle()["dead_letters"] == before + 1
    assert [len(running.events(each["id"])) for each in batch] == 6 * [1]
    assert b"process died" in dict(running.read(running.settings.dead_letter_topic)[-1].headers())["reason"]


def test_faust_process_loads_no_numpy_and_leaves_the_working_folder_alone(running):
    assert not [each.path for each in psutil.Process(running.processes[0].pid).memory_maps() if "numpy" in each.path]
    assert [path.name for path in running.cwd.iterdir()] == ["models.py"]
