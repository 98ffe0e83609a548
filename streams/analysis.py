"""The worker's side of the analysis process."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import TypeVar

import msgspec

from models.review import Review
from streams import reading
from streams.children import kill_child, spawn_child
from streams.records import Outcome, Record
from streams.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")


class AnalysisProcess:
    """Calls run one at a time in the order made, so a swap always falls between two batches."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._child = spawn_child()
        self._swapped: dict[str, bytes] = {}
        self._restarting = asyncio.Lock()
        self.versions: dict[str, str] = {}

    async def start(self) -> dict[str, bytes]:
        """Load the models. Returns each version's description as JSON."""
        loaded = await asyncio.wrap_future(self._child.submit(reading.start, self._settings, self._swapped))
        self.versions = {lang: msgspec.json.decode(info)["version"] for lang, info in loaded.items()}
        return {self.versions[lang]: info for lang, info in loaded.items()}

    def close(self) -> None:
        kill_child(self._child)

    async def swap(self, lang: str, version: str, raw: bytes) -> None:
        await self._call(partial(reading.swap, raw))
        self._swapped[lang] = raw
        self.versions[lang] = version

    async def read(self, records: Sequence[Record], *, as_labels: bool) -> list[Outcome]:
        key_is_id = self._settings.key_is_id
        return await self._call(partial(reading.read_batch, records, as_labels=as_labels, key_is_id=key_is_id))

    async def answer(self, reviews: Sequence[Review]) -> list[bytes]:
        return await self._call(partial(reading.answer, reviews))

    async def _call(self, work: Callable[[], T]) -> T:
        """If the process has died, the work gets one more try in a new one."""
        async with self._restarting:
            child = self._child
        try:
            return await asyncio.wrap_future(child.submit(work))
        except BrokenExecutor:
            async with self._restarting:
                if self._child is child:
                    log.error("The analysis process died; starting another")
                    self.close()
                    self._child = spawn_child()
                    await self.start()
            return await asyncio.wrap_future(self._child.submit(work))
