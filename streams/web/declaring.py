"""What is declared, and what a declaration would catch. A preview runs in a process of its own, beside the stream."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from msgspec import Struct

from models.catalog import AspectEdits
from streams.children import kill_child, spawn_child
from streams.retraining.job import preview
from streams.settings import Settings
from streams.state.aspect_edits import waiting_declarations
from streams.state.connection import open_state
from streams.state.versions import serving_description
from streams.web.replies import RequestError
from trainer.declaration_rules import declarations_of

_NICENESS = 5
_MOST_IN_HAND = 4
_HUNG_SECONDS = 120  # The first ever may have loops to compile.
_IDLE_SECONDS = 120


class Declarations(Struct, frozen=True):
    serving: AspectEdits
    waiting: AspectEdits  # for the next training


def read_declarations(settings: Settings) -> Declarations:
    with open_state(settings) as state:
        # In this order, one that a training takes up meanwhile is in both, and not in neither.
        waiting = waiting_declarations(settings, state)
        return Declarations(declarations_of(serving_description(state, settings.lineage)), waiting)


class Previewer:
    """The process stays a while, since a user tries one wording after another, and then gives its memory back."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._child: ProcessPoolExecutor | None = None
        self._closing: asyncio.TimerHandle | None = None
        self._turn = asyncio.Lock()
        self._in_hand = 0

    async def preview(self, edits: AspectEdits) -> bytes:
        """As JSON."""
        async with self._process() as child:
            try:
                async with asyncio.timeout(_HUNG_SECONDS):
                    return await asyncio.wrap_future(child.submit(partial(preview, self._settings, edits)))
            except (BrokenExecutor, MemoryError, TimeoutError):
                self.close()
                raise RequestError(500, "the preview's process died or hung; try again") from None

    def close(self) -> None:
        if self._child:
            kill_child(self._child)
        self._child = None

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[ProcessPoolExecutor]:
        if self._in_hand >= _MOST_IN_HAND:
            raise RequestError(429, "this worker has too many previews in hand; try again", {"Retry-After": "2"})
        self._in_hand += 1
        try:
            async with self._turn:
                if self._closing:
                    self._closing.cancel()
                self._child = self._child or spawn_child(niceness=_NICENESS)
                try:
                    yield self._child
                finally:
                    self._closing = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.close)
        finally:
            self._in_hand -= 1
