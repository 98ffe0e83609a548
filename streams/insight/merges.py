"""A review that mentioned two aspects has two votes once they are merged. This has it re-scored, which leaves one."""

import msgspec
from msgspec import Struct

from streams.insight.queries import PAGE, Queries
from streams.insight.summary import Listing

_PAGES_A_TURN = 20


class _Recount(Struct, frozen=True):
    merges: dict[str, str]
    rest: str | None  # the bound from which the index is still to be searched; None when every count is right


async def recount_merged(queries: Queries) -> None:
    """One turn. Reviews are queued before the search moves on, so a crash repeats a page and skips none."""
    redis, keys, merges = queries.redis, queries.keys, queries.profile.merges
    recount = await _current(queries)
    if recount is None:
        # The search begins in the next turn, when batches that the last model read have been written.
        await redis.set(keys.recount, msgspec.json.encode(_Recount(merges, "-" if merges else None)))
        return
    if (rest := recount.rest) is None:
        return
    for _ in range(_PAGES_A_TURN):
        if not (members := await redis.zrangebylex(keys.index(None), rest, "+", 0, PAGE)):
            rest = "+" if await redis.exists(keys.base.to_rescore) else None
            break
        if ids := [each.id for each in map(Listing.decode, members) if _votes_twice(each, merges)]:
            await redis.sadd(keys.base.to_rescore, *ids)
        rest = f"({members[-1].decode()}"
    # Unless `restart_recount` came meanwhile.
    await redis.set(keys.recount, msgspec.json.encode(_Recount(merges, rest)), xx=True)


async def restart_recount(queries: Queries) -> None:
    """For a worker that has just learned of a merge, and may have written behind a search that another began."""
    await queries.redis.delete(queries.keys.recount)


async def is_recounting(queries: Queries) -> bool:
    recount = await _current(queries)
    return recount.rest is not None if recount else bool(queries.profile.merges)


async def _current(queries: Queries) -> _Recount | None:
    raw = await queries.redis.get(queries.keys.recount)
    recount = msgspec.json.decode(raw, type=_Recount) if raw else None
    return recount if recount and recount.merges == queries.profile.merges else None


def _votes_twice(listing: Listing, merges: dict[str, str]) -> bool:
    aspects = [merges.get(verdict[:-1], verdict[:-1]) for verdict in listing.verdicts.split()]
    return len(set(aspects)) < len(aspects)
