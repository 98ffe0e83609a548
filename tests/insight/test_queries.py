import asyncio
from datetime import timedelta

import hypothesis
import msgspec
from hypothesis import strategies as st

from models.event import Revision
from streams.insight import queries as queries_module
from streams.insight.queries import Period
from streams.insight.summary import MARKS
from streams.insight.tables import AspectCounts, ItemRow
from streams.state.ledger import Change
from tests.insight.events import change, data_in, event, report_of, review_of, with_redis

MONTHS = ["2024-12", "2025-01", "2025-06", "2025-12", "2026-01"]


async def quoted(queries, aspect="a1", polarities=MARKS, *, item=None, period=None, limit=2):
    """Every quote, page by page."""
    quotes, before = [], None
    while True:
        options = {"item": item, "period": period or Period(), "limit": limit, "before": before}
        page = await queries.quotes(aspect, polarities, **options)
        quotes += page.quotes
        if not (before := page.next):
            return quotes


async def keys_of(queries):
    found = await queries.redis.keys(f"{queries.keys.base.prefix}:insight:*")
    return {key.decode().split(":insight:")[1] for key in found}


verdicts = st.lists(
    st.sampled_from([aspect + mark for aspect in ("a1", "a2", "a3", "_") for mark in "+-="]), max_size=4
)
facts = st.fixed_dictionaries(
    {
        "item": st.sampled_from([None, "cafe", "b\tar:é"]),
        "time": st.sampled_from([None, "soon", *MONTHS]),
        "rating": st.sampled_from([None, 1, 3.7, 5]),
    }
)
steps = st.tuples(
    st.sampled_from(["x", "y\tz", "é"]), st.sampled_from(["write", "write", "rescore", "delete"]), verdicts, facts
)
ends = st.none() | st.sampled_from(MONTHS)


@hypothesis.seed(1)
@hypothesis.settings(max_examples=80, deadline=None, database=None)
@hypothesis.given(history=st.lists(steps, max_size=12), period=st.builds(Period, ends, ends), data=st.data())
def test_edits_deletes_replays_and_rescoring_leave_what_a_report_of_the_survivors_shows(
    redis_url, history, period, data
):
    changes, live = [], {}
    for at, (review_id, action, said, about) in enumerate(history):
        if action == "delete":
            changes.append(Change.of_deletion(review_id, Revision(at, 0, 0)))
            live.pop(review_id, None)
        elif action == "rescore" and review_id in live:
            written, old = live[review_id]
            new = msgspec.structs.replace(old, opinions=old.opinions[1:], model=f"en-{at + 2}")
            changes.append(Change.of_rescore(review_of(old), Revision(written, 0, 0), new))
            live[review_id] = written, new
        else:
            live[review_id] = at, event(review_id, " ".join(said), **about)
            changes.append(change(live[review_id][1], at))
        changes += [changes[-1]] * data.draw(st.integers(0, 1))
    survivors = [each for _, each in live.values()]
    (expected,) = data_in(report_of(survivors))["languages"]

    async def scenario(ledger, queries):
        for start in range(0, len(changes), 3):
            await ledger.apply(changes[start : start + 3])
        assert msgspec.to_builtins(await queries.months(None)) == expected["months"]
        rows = []
        for item, months in expected["items"]:
            assert msgspec.to_builtins(await queries.months(item)) == months[::-1]
            if held := [row for row in months if period.holds(row["month"] or "")]:
                counts = [sum(row["aspects"].get("a2", {}).get(name, 0) for row in held) for name in MARKS]
                rows.append(ItemRow(item, sum(row["reviews"] for row in held), *counts))
        assert set(await queries.items("a2", period, 10)) == set(rows)
        quotes = await quoted(queries, "a2", period=period)
        assert sorted((each.review, each.text) for each in quotes) == sorted(
            (each["review"], each["text"])
            for each in expected["quotes"]
            if each["aspect"] == "a2" and period.holds((each["time"] or "")[:7])
        )

    with_redis(redis_url, scenario)


def test_earlier_models_counts_follow_merges_and_leave_with_retired_and_hidden_aspects(redis_url):
    async def scenario(ledger, queries):
        await ledger.apply([change(event("x", "a2+ a4- a5-")), change(event("y", "a3-", rating=4))])
        (row,) = await queries.months(None)
        assert (row.reviews, row.aspects) == (2, {"a2": AspectCounts(1, 0, 1, 1.0)})
        assert [each.text for each in await quoted(queries, "a2", ["negative"])] == ["The price was bad."]

    with_redis(redis_url, scenario)


def test_deleted_review_leaves_no_tally_or_listing(redis_url):
    async def scenario(ledger, queries):
        await ledger.apply([change(event("x", "a1- _+", rating=2))])
        assert len(await keys_of(queries)) == 9
        await ledger.apply([Change.of_deletion("x", Revision(2, 0, 0))])
        assert await keys_of(queries) == {"en:unchecked"}

    with_redis(redis_url, scenario, retention=timedelta(days=1))


def test_review_past_retention_keeps_its_counts_and_loses_its_listings(redis_url):
    async def scenario(ledger, queries):
        await ledger.apply([change(event("x", "a1-"))])
        await asyncio.sleep(0.06)
        assert await quoted(queries) == []
        await ledger.apply([change(event("y", ""))])
        assert not [key for key in await keys_of(queries) if "index" in key or "expiring" in key]
        assert (await queries.months("cafe"))[0].aspects["a1"].negative == 1

    with_redis(redis_url, scenario, retention=timedelta(milliseconds=30))


def test_rare_quotes_are_all_found_newest_first_across_requests(redis_url, monkeypatch):
    monkeypatch.setattr(queries_module, "PAGE", 3)
    monkeypatch.setattr(queries_module, "_PAGES_A_REQUEST", 2)

    async def scenario(ledger, queries):
        await ledger.apply([change(event(str(at), "a1-" if at in (0, 1, 2, 29) else "a1+"), at) for at in range(30)])
        return [each.review for each in await quoted(queries, polarities=["negative"], item="cafe")]

    assert with_redis(redis_url, scenario) == ["29", "2", "1", "0"]


def test_items_are_read_page_by_page_and_only_the_largest_unless_more_are_asked_for(redis_url, monkeypatch):
    monkeypatch.setattr(queries_module, "PAGE", 2)
    monkeypatch.setattr(queries_module, "MOST_ITEMS", 3)

    async def scenario(ledger, queries):
        await ledger.apply([change(event(str(at), "a1-", item=item)) for at, item in enumerate("aaaabbbccd")])
        await ledger.apply([change(event("late", "a1-", item="e", time="2026-06-01"))])
        assert [(row.item, row.negative) for row in await queries.items("a1", Period(), 3)] == [
            ("a", 4),
            ("b", 3),
            ("c", 2),
        ]
        assert await queries.items_left_out() == 2
        assert await queries.items("a1", Period("2026-06"), 3) == []
        assert [row.item for row in await queries.items("a1", Period("2026-06"), 5)] == ["e"]

    with_redis(redis_url, scenario)
