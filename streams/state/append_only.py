"""Redis's append-only file holds a deleted review's text until it is rewritten, which a quiet server never does."""

import logging

from redis.exceptions import ResponseError

from streams.state.connection import AsyncState

log = logging.getLogger(__name__)


async def rewrite_after_erasures(state: AsyncState) -> None:
    """Have the file rewritten, if a review or a label has been deleted since the last time."""
    erased, rewritten = await state.redis.hmget(state.keys.totals, ["erased", "erased:rewritten"])
    if erased == rewritten:
        return
    try:
        # Without the file, the command would make one.
        if (await state.redis.info("persistence")).get("aof_enabled"):
            await state.redis.bgrewriteaof()
    except ResponseError as error:
        log.warning("Deleted reviews stay in Redis's append-only file until that is rewritten: %s", error)
    else:
        await state.redis.hset(state.keys.totals, "erased:rewritten", erased)
