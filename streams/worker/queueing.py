"""Which reviews are to be scored again, and when."""

from collections.abc import Callable

from models.catalog import ModelInfo, lineage_of
from streams.settings import Settings
from streams.state.clients import AsyncRedis
from streams.state.ledger import Entry, read_entries, scan_entries
from streams.state.reports import has_earlier_workers
from streams.state.store import Keys
from streams.state.unread import list_unread
from streams.state.versions import is_starter, version_order

_PAGE = 500


async def queue_history(settings: Settings, redis: AsyncRedis, serving: str) -> int:
    """Queue every review that this version could read, and has not scored. Returns how many."""
    keys, languages = Keys(settings.redis_prefix), (None, *settings.served_languages)
    await redis.hdel(keys.totals, "unreachable")
    return await _queue(redis, keys, lambda entry: entry.model != serving and entry.lang in languages)


async def queue_what_is_due(settings: Settings, redis: AsyncRedis, serving: ModelInfo) -> None:
    keys = Keys(settings.redis_prefix)
    if not serving.provisional:
        await _queue_provisional(redis, keys)
    await _queue_recent(settings, redis, keys, serving.version)
    # Earlier workers would go on answering with the former models, and list no unread review.
    if await redis.exists(keys.unread_unlisted, keys.former_to_rescore) and not await has_earlier_workers(redis, keys):
        if await redis.exists(keys.unread_unlisted):
            await list_unread(redis, keys)
            await redis.delete(keys.unread_unlisted)
        if settings.rescore_provisional:
            await _queue_former(settings, redis, keys, serving)
    if settings.rescore_provisional:
        await _queue_switched_on(settings, redis, keys)


async def _queue(redis: AsyncRedis, keys: Keys, is_wanted: Callable[[Entry], bool]) -> int:
    queued = 0
    async for entries in scan_entries(redis, keys):
        if ids := [id_ for id_, entry in entries.items() if entry.is_live and is_wanted(entry)]:
            queued += await redis.sadd(keys.to_rescore, *ids)
    return queued


async def _queue_provisional(redis: AsyncRedis, keys: Keys) -> None:
    noted = await redis.zrange(keys.provisional, 0, -1, withscores=True)
    if batches := {version.decode(): count for version, count in noted}:
        await _queue(redis, keys, lambda entry: entry.model in batches)
        # A batch that came during the search keeps its version noted.
        writes = redis.pipeline()
        for version, count in batches.items():
            writes.zincrby(keys.provisional, -count, version)
        await writes.zremrangebyscore(keys.provisional, "-inf", 0).execute()


async def _queue_recent(settings: Settings, redis: AsyncRedis, keys: Keys, serving: str) -> None:
    """For a model with new themes or declarations, once it serves, so that none that came meanwhile is missed."""
    for wanting in await redis.smembers(keys.wanting_recent):
        if lineage_of(wanting.decode()) == settings.lineage:
            if version_order(serving) < version_order(wanting.decode()):
                continue
            for lang in settings.served_languages:
                ids = [each.decode() for each in await redis.lrange(keys.recent(lang), 0, -1)]
                for first in range(0, len(ids), _PAGE):
                    entries = await read_entries(redis, keys, ids[first : first + _PAGE])
                    if due := [id_ for id_, entry in entries.items() if entry.is_live and entry.model != serving]:
                        await redis.sadd(keys.to_rescore, *due)
        await redis.srem(keys.wanting_recent, wanting)


async def _queue_former(settings: Settings, redis: AsyncRedis, keys: Keys, serving: ModelInfo) -> None:
    """A former model's answers stand until the serving one has its edits. The paper's method takes none over."""
    due, adopted = set(), set(map(lineage_of, serving.adopted_models))
    for lang in {each.decode() for each in await redis.smembers(keys.former_to_rescore)}:
        last = await redis.hget(keys.serving, lang)
        can_replace = lang in adopted or not last or is_starter(last.decode()) or settings.method == "paper"
        if can_replace and lang in settings.served_languages:
            due.add(lang)
    if due:
        await _queue(redis, keys, lambda entry: lineage_of(entry.model or "") in due)
        await redis.srem(keys.former_to_rescore, *due)


async def _queue_switched_on(settings: Settings, redis: AsyncRedis, keys: Keys) -> None:
    if await redis.exists(*(unread := [keys.unread(lang) for lang in settings.served_languages])):
        await redis.pipeline().sunionstore(keys.to_rescore, [keys.to_rescore, *unread]).delete(*unread).execute()
