"""What the roles tell each other of themselves, and the `/stats` that any worker can make of it."""

import secrets
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from streams.settings import Settings
from streams.state.connection import AsyncState, State
from streams.state.keys import FORMAT
from streams.state.lease import LEASE_SECONDS
from streams.state.training import LOOKING
from streams.state.unread import advice_on, count_unread
from streams.state.versions import version_order
from streams.stats import AgentStats, Attempt, DashboardStats, Latency, Stats, TrainerStats, WorkerStats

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


async def _reports(state: AsyncState) -> tuple[int, list[_Heartbeat]]:
    (now, _), raw = await state.redis.pipeline().time().hvals(state.keys.workers).execute()
    return now, [msgspec.json.decode(each, type=_Heartbeat) for each in raw]


async def cluster_stats(settings: Settings, state: AsyncState, own: WorkerStats, lag: int | None) -> Stats:
    """There is one model, so a map by language has the same value for each that is switched on."""
    languages = settings.served_languages
    _, reports = await _reports(state)
    workers = [own, *(each.worker for each in reports if each.worker.id != own.id)]
    (
        (reviews, dead_letters, superseded, skipped, unreachable),
        (labels, superseded_labels),
        lock,
        alive,
        attempt,
        pinned,
        queued,
        in_round,
        restoring,
        (dashboard, dashboard_lag),
    ) = await (
        state.redis.pipeline()
        .hmget(state.keys.totals, ["reviews", "dead_letters", "superseded", "skipped", "unreachable"])
        .hmget(state.keys.labels.totals, ["reviews", "superseded"])
        .get(state.keys.trainer_lock)
        .exists(state.keys.trainer_alive)
        .hget(state.keys.attempts, settings.lineage)
        .hget(state.keys.pinned, settings.lineage)
        .scard(state.keys.to_rescore)
        .scard(state.keys.being_rescored)
        .exists(state.keys.restore_requests, state.keys.unsent)
        .mget(state.keys.dashboard, state.keys.dashboard_lag)
        .execute()
    )
    # During a swap, the oldest version still answering is the one reported.
    oldest = min((version for each in workers for version in each.models.values()), key=version_order)
    unread = await count_unread(state)
    sentences = sum(each.coverage.sentences for each in workers)
    return Stats(
        reviews=int(reviews or 0),
        dead_letters=int(dead_letters or 0),
        superseded=int(superseded or 0) + int(superseded_labels or 0),
        skipped=int(skipped or 0),
        labels=int(labels or 0),
        lag=lag,
        rescoring=queued + in_round,
        unreachable=int(unreachable or 0),
        restoring=bool(restoring),
        aspect_share=round(sum(each.coverage.with_aspect for each in workers) / sentences, 3) if sentences else None,
        unread=unread,
        switch_on=advice_on(unread, int(reviews or 0), languages),
        models=dict.fromkeys(languages, oldest),
        pinned=dict.fromkeys(languages, pinned.decode()) if pinned else {},
        agents={name: _combined([each.agents[name] for each in workers if name in each.agents]) for name in own.agents},
        trainer=TrainerStats(
            "absent" if not alive else "training" if lock and not lock.startswith(LOOKING) else "idle",
            dict.fromkeys(languages, msgspec.json.decode(attempt, type=Attempt)) if attempt else {},
        ),
        dashboard=DashboardStats("serving", dashboard_lag and int(dashboard_lag)) if dashboard else DashboardStats(),
        workers=sorted(workers, key=lambda each: each.id),
    )


def _combined(agents: Sequence[AgentStats]) -> AgentStats:
    latencies = [msgspec.structs.astuple(each.latency) for each in agents if each.latency]
    slowest = Latency(*map(max, zip(*latencies, strict=True))) if latencies else None
    return AgentStats(
        rate=round(sum(each.rate for each in agents), 1),
        latency=slowest,
        processed=sum(each.processed for each in agents),
        errors=sum(each.errors for each in agents),
        partitions=sorted({partition for each in agents for partition in each.partitions}),
    )
