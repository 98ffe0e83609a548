"""The `/stats` of the whole cluster, which any worker can make from Redis."""

from collections.abc import Sequence

import msgspec

from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.roles import other_workers
from streams.state.training import LOOKING
from streams.state.unread import advice_on, count_unread
from streams.state.versions import read_pinned, version_order
from streams.stats import AgentStats, Attempt, DashboardStats, Latency, Stats, TrainerStats, WorkerStats

_TOTALS = ("reviews", "dead_letters", "superseded", "skipped", "unreachable")


async def cluster_stats(settings: Settings, state: AsyncState, own: WorkerStats, lag: int | None) -> Stats:
    """There is one model, so a map by language has the same value for each that is switched on."""
    languages, workers = settings.served_languages, [own, *await other_workers(state, own.id)]
    # Work on the events topic passes from the queue to the totals, so a total read later misses none.
    rescoring, restoring = await _upkeep(state)
    totals, of_labels = await _totals(state), await _totals(state.labels)
    pinned, unread = await read_pinned(state, settings.lineage), await count_unread(state)
    # During a swap, the oldest version still answering is the one reported.
    oldest = min((version for each in workers for version in each.models.values()), key=version_order)
    sentences = sum(each.coverage.sentences for each in workers)
    return Stats(
        reviews=totals["reviews"],
        dead_letters=totals["dead_letters"],
        superseded=totals["superseded"] + of_labels["superseded"],
        skipped=totals["skipped"],
        labels=of_labels["reviews"],
        lag=lag,
        rescoring=rescoring,
        unreachable=totals["unreachable"],
        restoring=restoring,
        aspect_share=round(sum(each.coverage.with_aspect for each in workers) / sentences, 3) if sentences else None,
        unread=unread,
        switch_on=advice_on(unread, totals["reviews"], languages),
        models=dict.fromkeys(languages, oldest),
        pinned=dict.fromkeys(languages, pinned) if pinned else {},
        agents={name: _combined([each.agents[name] for each in workers if name in each.agents]) for name in own.agents},
        trainer=await _trainer(settings, state),
        dashboard=await _dashboard(state),
        workers=sorted(workers, key=lambda each: each.id),
    )


async def _totals(state: AsyncState) -> dict[str, int]:
    counts = await state.redis.hmget(state.keys.totals, _TOTALS)
    return {name: int(count or 0) for name, count in zip(_TOTALS, counts, strict=True)}


async def _upkeep(state: AsyncState) -> tuple[int, bool]:
    """How many reviews wait to be scored again, and whether the events topic is being restored."""
    keys = state.keys
    reads = state.redis.pipeline().scard(keys.to_rescore).scard(keys.being_rescored)
    queued, in_round, restoring = await reads.exists(keys.restore_requests, keys.unsent).execute()
    return queued + in_round, bool(restoring)


async def _trainer(settings: Settings, state: AsyncState) -> TrainerStats:
    keys = state.keys
    reads = state.redis.pipeline().get(keys.trainer_lock).exists(keys.trainer_alive)
    lock, is_alive, attempt = await reads.hget(keys.attempts, settings.lineage).execute()
    return TrainerStats(
        "absent" if not is_alive else "training" if lock and not lock.startswith(LOOKING) else "idle",
        dict.fromkeys(settings.served_languages, msgspec.json.decode(attempt, type=Attempt)) if attempt else {},
    )


async def _dashboard(state: AsyncState) -> DashboardStats:
    holder, lag = await state.redis.mget([state.keys.dashboard, state.keys.dashboard_lag])
    return DashboardStats("serving", int(lag) if lag else None) if holder else DashboardStats()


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
