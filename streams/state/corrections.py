"""Corrections are the labels whose ids are REVIEW@NUMBER."""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from models.correction import Correction
from streams.state.ledger import read_entries
from streams.state.store import Keys, lua


async def read_corrections(redis: Any, keys: Keys, ids: Iterable[str]) -> list[Correction]:
    labels = (entry.original for entry in (await read_entries(redis, keys.labels, ids)).values())
    return [found for label in labels if label and (found := Correction.from_label(label.review))]


async def all_corrections(redis: Any, keys: Keys) -> list[Correction]:
    found = {each.id: each async for ids in _ids(redis, keys) for each in await read_corrections(redis, keys, ids)}
    return [found[each] for each in sorted(found)]


async def link_corrections(redis: Any, keys: Keys) -> None:
    """Tie the corrections that release 0.1.0 stored to their reviews, and erase those whose reviews are deleted."""
    link = redis.register_script(lua("entries", "erasure", "link_corrections"))
    async for ids in _ids(redis, keys):
        await link(args=[keys.prefix, *ids])


async def _ids(redis: Any, keys: Keys) -> AsyncIterator[list[str]]:
    for lang in await redis.smembers(keys.labels.languages):
        cursor, corpus = None, keys.labels.corpus(lang.decode())
        while cursor != 0:
            cursor, found = await redis.hscan(corpus, cursor or 0, match="*@[0-9]*", count=500)
            yield [each.decode() for each in found]
