"""Checks the items whose reviews have changed, and sends an alert when a rise opens."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

import msgspec

from streams.insight.queries import Period, Queries, decode_tally
from streams.insight.rises import RECENT_REVIEWS, Rise, find_rises
from streams.insight.summary import Listing
from streams.insight.tables import Quote

# These bound a turn's CPU, whether it meets many small items or a few large ones.
_ITEMS_A_TURN = 60
_LISTINGS_A_TURN = 6_000
_QUOTES = 3


class Alert(Rise, frozen=True, kw_only=True):
    schema: Literal[1] = 1
    lang: str
    model: str
    aspect_name: str | None
    quotes: list[Quote]


async def check_items(queries: Queries, send: Callable[[Sequence[Alert]], Awaitable[None]]) -> None:
    """One turn. An item leaves the queue only after its alerts are sent, so a crash repeats them and loses none."""
    redis, keys, profile = queries.redis, queries.keys, queries.profile
    if not (changed := await redis.zrevrange(keys.unchecked, 0, _ITEMS_A_TURN - 1, withscores=True)):
        return
    everyone, listings_read = Counter[str](), 0
    for month in await redis.hvals(keys.months):
        everyone.update(decode_tally(month))
    for raw_item, changes in changed:
        item = raw_item.decode()
        tally, members, before = await (
            redis.pipeline()
            .hget(keys.items("all"), item)
            .zrevrange(keys.index(item), 0, RECENT_REVIEWS - 1)
            .hget(keys.alerts, item)
            .execute()
        )
        already = {profile.heir(rise.aspect) or "" for rise in _rises(before)}
        latest = list(map(Listing.decode, members))
        own = Counter(decode_tally(tally) if tally else {})
        rises = list(find_rises(item, latest, profile, own=own, others=everyone - own, already=already))
        if opened := [await _alert(queries, rise) for rise in rises if rise.aspect not in already]:
            await send(opened)
        writes = redis.pipeline()
        if rises:
            # Without quotes, which would outlive a deletion.
            writes.hset(keys.alerts, item, msgspec.json.encode(rises))
        elif before:
            writes.hdel(keys.alerts, item)
        # Changes that came during the check keep the item in the queue.
        await writes.zincrby(keys.unchecked, -changes, item).zremrangebyscore(keys.unchecked, "-inf", 0).execute()
        if (listings_read := listings_read + len(latest)) >= _LISTINGS_A_TURN:
            return


async def open_rises(queries: Queries) -> list[Rise]:
    """Strongest first, under today's aspects."""
    profile = queries.profile
    stored = (rise for raw in await queries.redis.hvals(queries.keys.alerts) for rise in _rises(raw))
    strongest: dict[tuple[str, str | None], Rise] = {}
    for rise in sorted(stored, key=lambda rise: -rise.evidence):
        if (heir := profile.heir(rise.aspect)) in profile.shown:
            strongest.setdefault((rise.item, heir), msgspec.structs.replace(rise, aspect=heir))
    return list(strongest.values())


def _rises(raw: bytes | None) -> list[Rise]:
    return msgspec.json.decode(raw, type=list[Rise]) if raw else []


async def _alert(queries: Queries, rise: Rise) -> Alert:
    profile = queries.profile
    page = await queries.quotes(rise.aspect, ["negative"], item=rise.item, period=Period(), limit=_QUOTES)
    return Alert(
        **msgspec.structs.asdict(rise),
        lang=profile.lang,
        model=profile.version,
        aspect_name=next((aspect.name for aspect in profile.aspects if aspect.id == rise.aspect), None),
        quotes=page.quotes,
    )
