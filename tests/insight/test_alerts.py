import pytest

from models.event import Revision
from streams.insight.alerts import check_items, open_rises
from streams.state.ledger import Change
from tests.insight.events import change, data_in, event, report_of, with_redis

USUAL = ["a1-" if number % 7 == 0 else "a1+" for number in range(140)]
WORSE = ["a1-", "a1+"] * 30


def reviews(verdicts, first=0, **facts):
    return [change(event(f"r{at}", each, **facts), at) for at, each in enumerate(verdicts, first)]


async def turn(queries):
    sent = []

    async def send(alerts):
        sent.extend(alerts)

    await check_items(queries, send)
    return sent


@pytest.mark.parametrize("time", ["2026-05-01", None])
def test_rise_alerts_once_with_quotes_and_closes_when_its_reviews_are_deleted(redis_url, time):
    async def scenario(ledger, queries):
        await ledger.apply(reviews(USUAL, time=time))
        sent = await turn(queries)
        assert sent == []
        for each in reviews(WORSE, len(USUAL), time=time):
            await ledger.apply([each])
            sent += await turn(queries)
        (alert,) = sent
        assert (alert.item, alert.aspect_name, alert.until) == ("cafe", "food", time)
        assert alert.earlier.rate < 0.16 < 0.45 < alert.recent.rate
        assert [quote.text for quote in alert.quotes] == ["The food was bad."] * 3
        assert [rise.recent.mentions for rise in await open_rises(queries)] == [60]

        await ledger.apply([Change.of_deletion(f"r{at}", Revision(999, 0, 0)) for at in range(140, 200)])
        assert await turn(queries) == []
        assert await open_rises(queries) == []
        assert not await queries.redis.exists(queries.keys.unchecked)

    with_redis(redis_url, scenario)


def test_reviews_with_no_item_have_alerts_of_their_own(redis_url):
    async def scenario(ledger, queries):
        await ledger.apply(reviews(USUAL + WORSE, item=None) + reviews(["a1-"] * 5, 500))
        return await turn(queries)

    (alert,) = with_redis(redis_url, scenario)
    assert (alert.item, [quote.item for quote in alert.quotes]) == ("", [None] * 3)


@pytest.mark.parametrize(("facts", "items"), [({}, ["cafe"]), ({"item": None}, [""]), ({"time": None}, [])])
def test_report_finds_rises_with_or_without_items_but_takes_no_files_order_for_time(facts, items):
    (data,) = data_in(report_of([event(str(at), each, **facts) for at, each in enumerate(USUAL + WORSE)]))["languages"]
    assert [alert["item"] for alert in data["alerts"]] == items


@pytest.mark.parametrize(
    ("verdicts", "others", "alerts"),
    [
        (USUAL[:35] + WORSE[:45], [], 0),
        (USUAL[:35] + WORSE[:45], USUAL, 1),
        (["a1+"] * 20 + ["a1-", "a1+"] * 10, [], 1),
        (["a1+"] * 20 + ["a1-", "a1+"] * 10, WORSE, 1),
        (WORSE * 2, USUAL, 0),
    ],
)
def test_short_history_borrows_its_baseline_from_other_items(redis_url, verdicts, others, alerts):
    async def scenario(ledger, queries):
        await ledger.apply(reviews(verdicts) + reviews(others, 500, item="inn"))
        return await turn(queries)

    assert len(with_redis(redis_url, scenario)) == alerts


def test_old_complaints_that_arrive_late_are_no_rise(redis_url):
    async def scenario(ledger, queries):
        await ledger.apply(reviews(USUAL) + reviews(WORSE, len(USUAL), time="2020-01-01"))
        return await turn(queries)

    assert with_redis(redis_url, scenario) == []


def test_alert_that_could_not_be_sent_is_sent_in_the_next_turn(redis_url):
    async def fail(_):
        raise ConnectionError

    async def scenario(ledger, queries):
        await ledger.apply(reviews(USUAL + WORSE))
        with pytest.raises(ConnectionError):
            await check_items(queries, fail)
        return await turn(queries)

    assert len(with_redis(redis_url, scenario)) == 1
