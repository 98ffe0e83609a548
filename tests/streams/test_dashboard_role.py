"""The dashboard role behind a real worker: what it shows, and how it comes back."""

import json
import time
from contextlib import closing
from http.client import HTTPConnection

import msgspec
import pytest

from dashboard.store import Store
from models.event import Event
from streams.state.ledger import read_corpus
from tests.streams.deployment import Deployment


def send(system, item, texts):
    reviews = ({"id": f"{item}-{at}", "text": text, "item": item, "lang": "en"} for at, text in enumerate(texts))
    system.send(*reviews, partition=0)
    system.wait_for(lambda: system.http(f"/api/reviews?item={item}")[1].get("count") == len(texts))


def verdicts(system, item):
    status, page = system.http(f"/api/quotes?aspect=*&item={item}")
    return status == 200 and [(each["aspect"], each["polarity"], each["corrected"]) for each in page["quotes"]]


def correction(system, item):
    (quote,) = system.http(f"/api/quotes?aspect=*&item={item}")[1]["quotes"]
    return {"review": quote["review"], "opinion": quote["opinion"]}


def test_review_is_shown_within_three_seconds(running):
    send(running, "warm-up", ["Lovely."])
    began = time.monotonic()
    send(running, "quick", ["The soup was cold."])
    assert time.monotonic() - began < 3


def test_rise_reaches_the_alerts_topic_and_the_endpoint(running):
    send(running, "diner", ["The food was delicious."] * 50 + ["The food was terrible."] * 20)
    alerts = running.settings.alerts_topic
    (record,) = running.wait_for(lambda: [each for each in running.read(alerts) if each.key() == b"diner"])
    alert = json.loads(record.value())
    assert (alert["aspect_name"], alert["quotes"][0]["text"]) == ("food", "The food was terrible.")
    running.wait_for(lambda: "diner" in [each["item"] for each in running.http("/api/alerts")[1]])


def test_worker_passes_on_refusals_downloads_and_the_pages_policy(running):
    status, content = running.http("/api/quotes?from=May")
    assert (status, "from" in content["error"]) == (400, True)
    with running.open("/api/months?format=csv") as download, running.open("/") as page:
        assert download.headers["Content-Disposition"] == 'attachment; filename="months.csv"'
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'sha256-")


def test_correction_counts_at_once_is_a_label_can_be_amended_and_undone_and_goes_with_its_review(running):
    def labels():
        return len(read_corpus(running.state.labels, "en")) - before

    before = running.settle()["labels"]
    send(running, "pub", ["The waiter was rude."])
    [(service, *found)], asked = verdicts(running, "pub"), correction(running, "pub")
    for change, expected in [
        ({"polarity": "positive"}, [(service, "positive", True)]),
        ({"aspect": "_"}, [("_", "positive", True)]),
        ({"polarity": "none"}, []),
        ({"aspect": service}, [(service, "negative", True)]),
        ({"undo": True}, [(service, *found)]),
        ({"polarity": "neutral"}, [(service, "neutral", True)]),
    ]:
        assert running.http("/corrections", asked | change)[0] == 200
        assert (verdicts(running, "pub"), labels()) == (expected, "undo" not in change)
    running.settle()
    assert verdicts(running, "pub") == [(service, "neutral", True)]

    running.send({"id": "pub-0", "deleted": True}, partition=0)
    send(running, "pub", ["The waiter was rude."])
    running.wait_for(lambda: (verdicts(running, "pub"), labels()) == ([(service, *found)], 0))


def test_correction_is_not_overwritten_by_one_at_the_place_from_which_an_edit_moved_it(running):
    def correct_first_opinion(polarity):
        opinion = running.http("/api/review?id=bistro-0")[1]["opinions"][0]
        assert running.http("/corrections", {"review": "bistro-0", "opinion": opinion, "polarity": polarity})[0] == 200

    send(running, "bistro", ["The soup was awful."])
    correct_first_opinion("positive")
    send(running, "bistro", ["The wine was awful. The soup was awful."])
    running.wait_for(lambda: running.http("/api/reviews?item=bistro&q=wine")[1]["count"])
    correct_first_opinion("neutral")
    opinions = running.http("/api/review?id=bistro-0")[1]["opinions"]
    assert [each["polarity"] for each in opinions] == ["neutral", "positive"]


def test_roles_own_port_answers_nobody_but_workers(running):
    address, _ = running.redis.get(running.keys.dashboard).decode().split()
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request("GET", "/api/reviews")
        assert connection.getresponse().status == 401


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        ({}, 400, "give polarity"),
        ({"polarity": "sad"}, 400, "polarity"),
        ({"aspect": "nonesuch"}, 400, "one of the ids"),
        ({"undo": True, "review": "nonesuch&id=bar-0"}, 404, "no review"),
        ({"undo": True, "opinion": {"target": [0, 1]}}, 409, "no such opinion"),
    ],
)
def test_bad_correction_is_refused_with_the_reason(running, change, status, reason):
    send(running, "bar", ["The beer was flat."])
    refusal = running.http("/corrections", correction(running, "bar") | change)
    assert (refusal[0], reason in refusal[1]["error"]) == (status, True)


@pytest.fixture(scope="module")
def system(tmp_path_factory, kafka, redis_url):
    """A worker, and a corrected review that came back from a deletion. Each test starts and stops its own roles."""
    with closing(Deployment(tmp_path_factory.mktemp("roles"), kafka, redis_url)) as made:
        made.start_worker()
        role = made.start_dashboard()
        made.send({"id": "inn-0", "text": "First."}, {"id": "inn-0", "deleted": True}, partition=0)
        made.send(b"no event", key="stray", topic=made.settings.events_topic)
        send(made, "inn", ["The bed was hard."])
        assert made.http("/corrections", correction(made, "inn") | {"polarity": "positive", "aspect": "_"})[0] == 200
        stop(role)
        yield made


def stop(role):
    role.terminate()
    assert role.wait(30) == 0


def comes_back(system):
    system.wait_for(lambda: verdicts(system, "inn") == [("_", "positive", True)])


def test_without_a_role_workers_say_how_to_start_one(system):
    for path in ("/", "/api/months"):
        status, content = system.http(path)
        assert (status, "aspectstream dashboard" in content["error"]) == (503, True)
    assert system.stats()["dashboard"] == {"state": "absent", "lag": None}


def test_file_that_is_damaged_or_deleted_is_built_anew_with_its_corrections(system):
    file = system.settings.dashboard_file
    file.write_bytes(file.read_bytes()[:9_000])
    role = system.start_dashboard()
    comes_back(system)
    file.unlink()
    system.wait_for(file.exists)
    comes_back(system)
    system.wait_for(lambda: system.stats()["dashboard"] == {"state": "serving", "lag": 0})
    assert system.log.read_text().count("is built anew") >= 2
    stop(role)


def test_other_roles_stand_by_and_take_over_with_the_same_file_or_their_own(system, tmp_path):
    first = system.start_dashboard()
    sharing, apart = system.start("dashboard"), system.start("dashboard", data_dir=tmp_path)
    system.wait_for(lambda: str(tmp_path) in system.log.read_text() and "Another process has" in system.log.read_text())
    comes_back(system)
    first.kill()
    comes_back(system)
    stop(apart)
    comes_back(system)
    stop(sharing)


@pytest.mark.parametrize("is_ours", [True, False])
def test_file_that_was_filled_from_another_topic_keeps_its_reviews_only_beside_the_same_redis(system, is_ours):
    with Store(system.settings.dashboard_file) as store:
        identity = int(system.redis.get(system.keys.identity)) + (not is_ours)
        elsewhere = {"identity": identity, "0": 1, "0:timestamp": 1, "1": 1, "1:timestamp": 1}
        only_here = msgspec.convert(system.events("inn-0")[-1] | {"id": "only-here", "item": None}, Event)
        store.add([only_here], positions=elsewhere)
    system.send({"id": f"after-{is_ours}", "text": "Later."})
    role = system.start_dashboard()
    system.wait_for(lambda: f"after-{is_ours}" in (system.shown() or ()))
    comes_back(system)
    assert ("only-here" in system.shown()) == is_ours
    stop(role)
