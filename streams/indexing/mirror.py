"""Copies the models' descriptions and the corrections from Redis into the file, whenever they have changed."""

import asyncio
from collections.abc import Sequence
from typing import Any

import msgspec

from dashboard.profile import Profile
from dashboard.store import Store
from streams.state.corrections import all_corrections
from streams.state.store import Keys
from streams.state.versions import read_descriptions


class Mirror:
    def __init__(self, store: Store, redis: Any, keys: Keys, languages: Sequence[str]) -> None:
        self._store, self._redis, self._keys, self._languages = store, redis, keys, languages
        self._models: object = None
        self._labels: object = None
        self._turn = asyncio.Lock()

    @property
    def has_models(self) -> bool:
        """Not until a worker has described the main language's."""
        return self._models is not None

    async def catch_up(self) -> None:
        redis, keys = self._redis, self._keys
        async with self._turn:
            reads = redis.pipeline().hmget(keys.profile_versions, *self._languages, "at").hgetall(keys.labels.totals)
            versions, labels = await reads.execute()
            if versions != self._models and versions[0]:
                found = await redis.hmget(keys.profiles, self._languages)
                profiles = [msgspec.json.decode(raw, type=Profile) for raw in found if raw]
                history = await read_descriptions(redis, keys)
                await asyncio.to_thread(self._store.serve, profiles, history=history)
                self._models = versions
            if labels != self._labels:
                await asyncio.to_thread(self._store.set_corrections, await all_corrections(redis, keys))
                self._labels = labels
