"""Work that one process of the cluster does, until it stops or falls silent."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal

from redis.exceptions import LockError, RedisError

from streams.outages import waiting_out
from streams.state.connection import AsyncState

LEASE_SECONDS = 5
_POLL_SECONDS = 0.5


async def whenever_leading(
    state: AsyncState, role: Literal["worker", "dashboard"], holder: str, work: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    """Run `work` while `holder` has the role's lease, and cancel it when that is lost. Runs until it is cancelled."""
    key = state.keys.leading_worker if role == "worker" else state.keys.dashboard
    lease = state.redis.lock(key, timeout=LEASE_SECONDS, blocking=False)
    while True:
        while not await waiting_out("reach Redis", lambda: lease.acquire(token=holder)):
            await asyncio.sleep(_POLL_SECONDS)
        try:
            async with asyncio.TaskGroup() as tasks:
                working = tasks.create_task(work())
                with suppress(LockError):
                    while await waiting_out("reach Redis", lease.reacquire):
                        await asyncio.sleep(LEASE_SECONDS / 5)
                working.cancel()
        finally:
            with suppress(RedisError, TimeoutError):
                await asyncio.wait_for(lease.release(), 1)
