"""The state of the whole cluster, which any worker can put together from Redis."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from streams.settings import Settings
from streams.state.clients import AsyncRedis
from streams.state.store import FORMAT, LOOKING, Keys
from streams.state.unread import advice_on, count_unread
from streams.state.versions import version_order
from streams.stats import AgentStats, Attempt, DashboardStats, Latency, Stats, TrainerStats, WorkerStats

_SILENT_SECONDS = 5


class _Report(Struct, frozen=True):
    at: int
    worker: WorkerStats
    format: int = 1


async def report(redis: AsyncRedis, keys: Keys, own: WorkerStats) -> None:
    """Tell the other workers about this one, and forget those that have gone silent."""
    # Redis's clock, since the workers' own may disagree.
    now, reports = await _reports(redis, keys)
    await redis.hset(keys.workers, own.id, msgspec.json.encode(_Report(now, own, FORMAT)))
    if silent := [each.worker.id for each in reports if each.at < now - _SILENT_SECONDS and each.worker.id != own.id]:
        await redis.hdel(keys.workers, *silent)


async def has_earlier_workers(redis: AsyncRedis, keys: Keys) -> bool:
    """Whether one that writes an earlier format is running."""
    now, reports = await _reports(redis, keys)
    return any(each.format < FORMAT and each.at >= now - _SILENT_SECONDS for each in reports)


async def _reports(redis: AsyncRedis, keys: Keys) -> tuple[int, list[_Report]]:
    (now, _), raw = await redis.pipeline().time().hvals(keys.workers).execute()
    return now, [msgspec.json.decode(each, type=_Report) for each in raw]


async def cluster_stats(settings: Settings, redis: AsyncRedis, own: WorkerStats, lag: int | None) -> Stats:
    """There is one model, so a map by language has the same value for each that is switched on."""
    keys, languages = Keys(settings.redis_prefix), settings.served_languages
    _, reports = await _reports(redis, keys)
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
        redis.pipeline()
        .hmget(keys.totals, ["reviews", "dead_letters", "superseded", "skipped", "unreachable"])
        .hmget(keys.labels.totals, ["reviews", "superseded"])
        .get(keys.trainer_lock)
        .exists(keys.trainer_alive)
        .hget(keys.attempts, settings.lineage)
        .hget(keys.pinned, settings.lineage)
        .scard(keys.to_rescore)
        .scard(keys.being_rescored)
        .exists(keys.restore_requests, keys.unsent)
        .mget(keys.dashboard, keys.dashboard_lag)
        .execute()
    )
    # During a swap, the oldest version still answering is the one reported.
    oldest = min((version for each in workers for version in each.models.values()), key=version_order)
    unread = await count_unread(redis, keys)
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
