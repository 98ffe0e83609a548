from dataclasses import replace

import msgspec

from streams.insight import merges
from streams.insight.merges import is_recounting, recount_merged, restart_recount
from tests.insight.events import change, event, with_redis

REVIEWS = {"both": "a2+ a3-", "heir": "a1+ a2-", "merged": "a3- a4-", "with\ttab": "a3+ a1+ a2+", "other": "a1- a5-"}


async def queued(queries):
    """Takes turns until the search is over, and empties the queue as the re-scorer would."""
    for _ in range(len(REVIEWS) + 2):
        await recount_merged(queries)
    return {each.decode() for each in await queries.redis.spop(queries.keys.base.to_rescore, 10)}


def test_only_reviews_with_two_votes_are_queued_and_the_page_is_told_until_they_are_rescored(redis_url, monkeypatch):
    monkeypatch.setattr(merges, "PAGE", 2)
    monkeypatch.setattr(merges, "_PAGES_A_TURN", 1)

    async def scenario(ledger, queries):
        await ledger.apply([change(event(*each)) for each in REVIEWS.items()])
        assert await is_recounting(queries)
        assert await queued(queries) == {"both", "with\ttab"}
        assert await is_recounting(queries)
        assert await queued(queries) == set()
        assert not await is_recounting(queries)

    with_redis(redis_url, scenario)


def test_search_starts_again_after_another_merge_and_for_a_worker_that_swapped_late(redis_url):
    async def scenario(ledger, queries):
        assert await queued(queries) == set()
        await ledger.apply([change(event(*each)) for each in REVIEWS.items()])
        await restart_recount(queries)
        assert await queued(queries) == {"both", "with\ttab"}
        profile = msgspec.structs.replace(queries.profile, id_map={"a5": "a1"})
        assert await queued(replace(queries, profile=profile)) == {"other"}

    with_redis(redis_url, scenario)
