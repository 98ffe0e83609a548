"""What the roles tell each other of themselves."""

import secrets

import msgspec
from msgspec import Struct

from streams.state.connection import AsyncState, State
from streams.state.keys import FORMAT
from streams.state.lease import LEASE_SECONDS
from streams.stats import WorkerStats

_SILENT_SECONDS = 5


class _Heartbeat(Struct, frozen=True):
    at: int
    worker: WorkerStats
    format: int = 1


async def report(state: AsyncState, own: WorkerStats) -> None:
    """Tell the other workers about this one, and forget those that have gone silent."""
    # Redis's clock, since the workers' own may disagree.
    now, reports = await _reports(state)
    await state.redis.hset(state.keys.workers, own.id, msgspec.json.encode(_Heartbeat(now, own, FORMAT)))
    if silent := [each.worker.id for each in reports if each.at < now - _SILENT_SECONDS and each.worker.id != own.id]:
        await state.redis.hdel(state.keys.workers, *silent)


async def sign_off(state: AsyncState, worker_id: str) -> None:
    await state.redis.hdel(state.keys.workers, worker_id)


async def report_dashboard_lag(state: AsyncState, lag: int) -> None:
    await state.redis.set(state.keys.dashboard_lag, lag, ex=LEASE_SECONDS)


async def serving_dashboard(state: AsyncState) -> bytes | None:
    """The holder of that role's lease: its address, a space and its token."""
    return await state.redis.get(state.keys.dashboard)


async def identity_of(state: AsyncState) -> int:
    """A random number, by which the dashboard's file knows this state."""
    fresh = secrets.randbits(48)
    return int(await state.redis.set(state.keys.identity, fresh, nx=True, get=True) or fresh)


async def shared_token(state: AsyncState) -> str:
    """For HTTP. The first worker to ask makes it."""
    made = secrets.token_urlsafe(32)
    shared = await state.redis.set(state.keys.token, made, nx=True, get=True)
    return shared.decode() if shared else made


def stored_token(state: State) -> str:
    return (state.redis.get(state.keys.token) or b"").decode()


async def has_earlier_workers(state: AsyncState) -> bool:
    """Whether one that writes an earlier format is running."""
    now, reports = await _reports(state)
    return any(each.format < FORMAT and each.at >= now - _SILENT_SECONDS for each in reports)


async def other_workers(state: AsyncState, own_id: str) -> list[WorkerStats]:
    _, reports = await _reports(state)
    return [each.worker for each in reports if each.worker.id != own_id]


async def _reports(state: AsyncState) -> tuple[int, list[_Heartbeat]]:
    (now, _), raw = await state.redis.pipeline().time().hvals(state.keys.workers).execute()
    return now, [msgspec.json.decode(each, type=_Heartbeat) for each in raw]
