"""Copies the models' descriptions and the corrections from Redis into the file, whenever they have changed."""

import asyncio

import msgspec

from dashboard.profile import Profile
from dashboard.store import Store
from models.catalog import ModelInfo
from streams.state.connection import AsyncState
from streams.state.corrections import all_corrections
from streams.state.following import change_marks, read_profile
from streams.state.versions import read_descriptions


class Mirror:
    def __init__(self, store: Store, state: AsyncState) -> None:
        self._store, self._state = store, state
        self._serving: ModelInfo | None = None
        self._shown_at: object = None
        self._labels: object = None
        self._turn = asyncio.Lock()

    @property
    def has_models(self) -> bool:
        """Not until a worker has described the serving one."""
        return self._serving is not None

    async def catch_up(self) -> None:
        state = self._state
        async with self._turn:
            shown_at, totals = await change_marks(state)
            if shown_at != self._shown_at and (raw := await read_profile(state)):
                profiles = msgspec.json.decode(raw, type=list[Profile])
                history = await read_descriptions(state)
                await asyncio.to_thread(self._store.serve, profiles, history=history)
                self._serving, self._shown_at = profiles[0].info, shown_at
            if self._serving and (labels := (totals, self._serving.adopted)) != self._labels:
                await asyncio.to_thread(self._store.set_corrections, await all_corrections(state, self._serving))
                self._labels = labels
