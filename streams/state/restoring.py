"""Requests to check the events topic against Redis, and the reviews whose events a check has yet to find."""

import secrets
from collections.abc import Collection, Sequence, Set

from models.catalog import ModelInfo
from streams.state.connection import AsyncState
from streams.state.ledger import release_text, scan_entries


async def request_restoring(state: AsyncState) -> None:
    await state.redis.sadd(state.keys.restore_requests, secrets.token_hex(8))


async def is_restoring_requested(state: AsyncState) -> bool:
    return bool(await state.redis.exists(state.keys.restore_requests))


async def restoring_requests(state: AsyncState, *, events_may_expire: bool) -> Set[bytes]:
    """Those that stand, after adding any that is due."""
    redis, keys = state.redis, state.keys
    if events_may_expire:
        await redis.set(keys.holds_text, "", nx=True)
    elif await redis.exists(keys.holds_text):
        await request_restoring(state)
        await redis.delete(keys.holds_text)
    # A worker that lost its lease may have listed reviews after its successor had finished.
    reads = redis.pipeline().exists(keys.unsent).exists(keys.restore_requests, keys.to_rescore, keys.being_rescored)
    if await reads.execute() == [1, 0]:
        await request_restoring(state)
    return await redis.smembers(keys.restore_requests)


async def drop_keys_of_format_1(state: AsyncState, models: Sequence[ModelInfo]) -> None:
    redis, keys = state.redis, state.keys
    cursor = None
    while cursor != 0:
        cursor, tallies = await redis.scan(cursor or 0, match=f"{keys.prefix}:insight:*", count=5_000)
        if tallies:
            await redis.unlink(*tallies)
    for lang in {info.lang for info in models}:
        if await redis.exists(ids := f"{keys.provisional}:{lang}"):
            versions = {info.version: 1 for info in models if info.lang == lang and info.provisional}
            await redis.pipeline().zadd(keys.provisional, versions).unlink(ids).execute()


async def list_all_as_unsent(state: AsyncState) -> None:
    async for entries in scan_entries(state):
        writes = state.redis.pipeline()
        # Format 1 let entries expire, after which an edit counted twice.
        for review_id in entries:
            writes.persist(state.keys.review(review_id))
        if live := [id_ for id_, entry in entries.items() if entry.is_live]:
            writes.sadd(state.keys.unsent, *live)
        await writes.execute()


async def note_events(state: AsyncState, *, sent: Collection[str], unsent: Collection[str]) -> None:
    if sent:
        await state.redis.srem(state.keys.unsent, *sent)
    if unsent:
        await state.redis.sadd(state.keys.unsent, *unsent)


async def release_text_of_sent(state: AsyncState) -> None:
    async for entries in scan_entries(state):
        if held := [id_ for id_, entry in entries.items() if entry.text]:
            unsent = await state.redis.smismember(state.keys.unsent, held)
            await release_text(state, {id_: entries[id_] for id_, no in zip(held, unsent, strict=True) if not no})


async def queue_unsent(state: AsyncState, requests: Set[bytes]) -> int:
    """Ends these requests. Returns how many reviews are unsent."""
    keys = state.keys
    # They stay `unsent` until they are scored, since a worker that has lost its lease may still be releasing text.
    writes = state.redis.pipeline().scard(keys.unsent).sunionstore(keys.to_rescore, [keys.to_rescore, keys.unsent])
    unsent, *_ = await writes.srem(keys.restore_requests, *requests).execute()
    return int(unsent)
