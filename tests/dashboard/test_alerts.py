import asyncio

import pytest

from dashboard.alerts import check_alerts, settle_alerts
from dashboard.records import Removal
from models.catalog import Aspect
from tests.dashboard.events import ask, event, profile

USUAL = ["a1-" if number % 7 == 0 else "a1+" for number in range(140)]
WORSE = ["a1+", "a1-"] * 30
JUNE = 1_780_272_000_000  # 2026-06-01, after the reviews' usual date


def reviews(verdicts, first=0, **facts):
    return [event(f"r{at}", each, at=JUNE + at, **facts) for at, each in enumerate(verdicts, first)]


def turn(store, meanwhile=lambda: None):
    sent = []

    async def send(alerts):
        meanwhile()
        sent.extend(alerts)

    asyncio.run(check_alerts(store, send))
    return sent


@pytest.mark.parametrize(("time", "until"), [("2026-05-02",) * 2, (None, "2026-06-01"), ("2091-01-01", "2026-06-01")])
def test_rise_alerts_once_with_its_newest_complaints_and_closes_when_they_are_deleted(store, time, until):
    store.add(reviews(USUAL))
    assert turn(store) == []
    sent, worse = [], reviews(WORSE, len(USUAL), time=time)
    for part in (worse[:40], worse[40:]):
        store.add(part)
        sent += turn(store)
    (alert,) = sent
    assert (alert.item, alert.aspect_name, alert.model, alert.until) == ("cafe", "food", "en-1", until)
    assert alert.earlier.rate < 0.16 < 0.4 < alert.recent.rate
    assert [quote.review for quote in alert.quotes] == ["r179", "r177", "r175"]
    assert [rise["recent"] for rise in ask(store, "alerts")] == [{"mentions": 60, "negative": 30}]

    store.add(Removal(each.id) for each in worse)
    assert turn(store) == ask(store, "alerts") == []


def test_reviews_with_no_item_have_alerts_of_their_own(store):
    store.add(reviews(USUAL + WORSE, item=None) + reviews(["a1-"] * 5, 500))
    (alert,) = turn(store)
    assert (alert.item, [quote.item for quote in alert.quotes]) == ("", [None] * 3)


@pytest.mark.parametrize(("time", "alerts"), [("2026-05-02", 1), (None, 0), ("2020-01-01", 0)])
def test_complaints_at_the_end_of_a_file_are_a_rise_only_by_their_dates(store, time, alerts):
    store.add(event(f"u{n}", each) for n, each in enumerate(USUAL))
    store.add(event(f"w{n}", each, time=time) for n, each in enumerate(WORSE))
    settle_alerts(store)
    assert len(ask(store, "alerts")) == alerts


@pytest.mark.parametrize(
    ("verdicts", "others", "alerts"),
    [
        (USUAL[:35] + WORSE[1:46], [], 0),
        (USUAL[:35] + WORSE[1:46], USUAL, 1),
        (["a1+"] * 20 + WORSE[1:21], WORSE, 1),
        (WORSE * 2, USUAL, 0),
    ],
)
def test_short_history_borrows_its_baseline_from_other_items(store, verdicts, others, alerts):
    store.add(reviews(verdicts) + reviews(others, 500, item="inn"))
    assert len(turn(store)) == alerts


def test_alert_that_could_not_be_sent_is_sent_in_the_next_turn(store):
    store.add(reviews(USUAL + WORSE))
    with pytest.raises(ZeroDivisionError):
        turn(store, lambda: 1 / 0)
    assert len(turn(store, lambda: store.add(Removal(f"r{at}") for at in range(140, 200)))) == 1
    assert turn(store) == ask(store, "alerts") == [], "what changed during a check is checked in the next"


def test_alert_follows_its_aspect_through_edits_and_is_not_sent_again(store):
    store.add(reviews(USUAL + WORSE))
    assert len(turn(store)) == 1
    store.serve([profile(id_map={"a1": "a2"})])
    assert (turn(store), [rise["aspect"] for rise in ask(store, "alerts")]) == ([], ["a2"])
    store.serve([profile(Aspect(id="a2", name="service", hidden=True), id_map={"a1": "a2"})])
    assert ask(store, "alerts") == []
