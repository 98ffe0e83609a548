"""Which reviews are to be scored again, and when."""

from collections.abc import AsyncIterator, Callable, Collection

from models.catalog import ModelInfo, lineage_of
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.ledger import LedgerEntry, read_entries, scan_entries
from streams.state.roles import has_earlier_workers
from streams.state.unread import list_unread
from streams.state.versions import is_starter, version_order

_PAGE = 500


class RescoringRound:
    """The ids that are being looked for now. Those that are queued meanwhile wait for the next round."""

    def __init__(self, state: AsyncState) -> None:
        self._redis, self._keys = state.redis, state.keys

    async def begin(self) -> None:
        """One that is unfinished goes on instead."""
        if await self._redis.exists(self._keys.to_rescore):
            await self._redis.renamenx(self._keys.to_rescore, self._keys.being_rescored)

    async def size(self) -> int:
        return await self._redis.scard(self._keys.being_rescored)

    async def holds(self, ids: list[str]) -> list[bool]:
        return list(map(bool, await self._redis.smismember(self._keys.being_rescored, ids)))

    async def pages(self) -> AsyncIterator[set[str]]:
        cursor = None
        while cursor != 0:
            cursor, members = await self._redis.sscan(self._keys.being_rescored, cursor or 0, count=_PAGE)
            yield {each.decode() for each in members}

    async def finish(self, ids: Collection[str], *, unreachable: bool = False) -> None:
        writes = self._redis.pipeline().srem(self._keys.being_rescored, *ids).srem(self._keys.unsent, *ids)
        if unreachable:
            writes.hincrby(self._keys.totals, "unreachable", len(ids))
        await writes.execute()


async def queue_reviews(state: AsyncState, ids: Collection[str]) -> int:
    """Returns how many were not queued already."""
    return await state.redis.sadd(state.keys.to_rescore, *ids) if ids else 0


async def note_provisional(state: AsyncState, version: str) -> None:
    """This starter has answered a batch, which the first trained model is to score again."""
    await state.redis.zincrby(state.keys.provisional, 1, version)


async def queue_history(settings: Settings, state: AsyncState, serving: str) -> int:
    """Queue every review that this version could read, and has not scored. Returns how many."""
    languages = (None, *settings.served_languages)
    await state.redis.hdel(state.keys.totals, "unreachable")
    return await _queue(state, lambda entry: entry.model != serving and entry.lang in languages)


async def queue_what_is_due(settings: Settings, state: AsyncState, serving: ModelInfo) -> None:
    if not serving.provisional:
        await _queue_provisional(state)
    await _queue_recent(settings, state, serving.version)
    # Earlier workers would go on answering with the former models, and list no unread review.
    if await state.redis.exists(
        state.keys.unread_unlisted, state.keys.former_to_rescore
    ) and not await has_earlier_workers(state):
        if await state.redis.exists(state.keys.unread_unlisted):
            await list_unread(state)
            await state.redis.delete(state.keys.unread_unlisted)
        if settings.rescore_provisional:
            await _queue_former(settings, state, serving)
    if settings.rescore_provisional:
        await _queue_switched_on(settings, state)


async def _queue(state: AsyncState, is_wanted: Callable[[LedgerEntry], bool]) -> int:
    queued = 0
    async for entries in scan_entries(state):
        queued += await queue_reviews(state, [id_ for id_, each in entries.items() if each.is_live and is_wanted(each)])
    return queued


async def _queue_provisional(state: AsyncState) -> None:
    noted = await state.redis.zrange(state.keys.provisional, 0, -1, withscores=True)
    if batches := {version.decode(): count for version, count in noted}:
        await _queue(state, lambda entry: entry.model in batches)
        # A batch that came during the search keeps its version noted.
        writes = state.redis.pipeline()
        for version, count in batches.items():
            writes.zincrby(state.keys.provisional, -count, version)
        await writes.zremrangebyscore(state.keys.provisional, "-inf", 0).execute()


async def _queue_recent(settings: Settings, state: AsyncState, serving: str) -> None:
    """For a model with new themes or declarations, once it serves, so that none that came meanwhile is missed."""
    for wanting in await state.redis.smembers(state.keys.wanting_recent):
        if lineage_of(wanting.decode()) == settings.lineage:
            if version_order(serving) < version_order(wanting.decode()):
                continue
            for lang in settings.served_languages:
                ids = [each.decode() for each in await state.redis.lrange(state.keys.recent(lang), 0, -1)]
                for first in range(0, len(ids), _PAGE):
                    entries = await read_entries(state, ids[first : first + _PAGE])
                    due = [id_ for id_, entry in entries.items() if entry.is_live and entry.model != serving]
                    await queue_reviews(state, due)
        await state.redis.srem(state.keys.wanting_recent, wanting)


async def _queue_former(settings: Settings, state: AsyncState, serving: ModelInfo) -> None:
    """A former model's answers stand until the serving one has its edits. The paper's method takes none over."""
    due, adopted = set(), set(map(lineage_of, serving.adopted_models))
    for lang in {each.decode() for each in await state.redis.smembers(state.keys.former_to_rescore)}:
        last = await state.redis.hget(state.keys.serving, lang)
        can_replace = lang in adopted or not last or is_starter(last.decode()) or settings.method == "paper"
        if can_replace and lang in settings.served_languages:
            due.add(lang)
    if due:
        await _queue(state, lambda entry: lineage_of(entry.model or "") in due)
        await state.redis.srem(state.keys.former_to_rescore, *due)


async def _queue_switched_on(settings: Settings, state: AsyncState) -> None:
    redis, keys = state.redis, state.keys
    if await redis.exists(*(unread := [keys.unread_of_unknown_language, *map(keys.unread, settings.served_languages)])):
        await redis.pipeline().sunionstore(keys.to_rescore, [keys.to_rescore, *unread]).delete(*unread).execute()
