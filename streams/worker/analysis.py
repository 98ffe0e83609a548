"""The worker's side of the analysis process."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from models.catalog import ModelInfo
from models.review import Review
from streams.children import kill_child, spawn_child
from streams.records import Origin, Record, RecordOutcome, Rejected
from streams.registry.reviews import Unframer
from streams.settings import Settings
from streams.state.lineage import LineageHistory
from streams.worker import reading

log = logging.getLogger(__name__)

T = TypeVar("T")

# The largest batch takes seconds.
_HUNG_SECONDS = 120
_STARTS = 3


class AnalysisDiedError(RuntimeError):
    """The process crashed, hung or ran out of memory during a call. The next call starts another."""


class AnalysisProcess:
    """Calls run one at a time, so a swap falls between two batches and a death points at one call."""

    model: ModelInfo
    """The one that serves, once the process has started."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._history = LineageHistory(settings.lineage)
        self._unframer = Unframer(settings)
        self._child: ProcessPoolExecutor | None = None
        self._swapped: bytes | None = None
        self._turn = asyncio.Lock()
        self._batches = 0

    @property
    def is_reading(self) -> bool:
        """Whether a batch of records is in the process, or waiting for it."""
        return self._batches > 0

    async def start(self) -> None:
        # At first use. A new process finds the loops in the cache, and is about 150 MB smaller.
        if await self._call(reading.has_compiled):
            self.close()
            await self._call(int)

    async def adopt(self, history: LineageHistory) -> None:
        """Before any record is read. The process starts again if it has loaded another lineage's starter."""
        self._history = history
        if history.main != self._settings.lineage:
            self._settings = self._settings.with_lineage(history.main)
            self.close()
            await self.start()

    def close(self) -> None:
        if self._child:
            kill_child(self._child)
        self._child = None

    async def swap(self, raw: bytes | None) -> None:
        """None is the starter."""
        self.model = await self._call_twice(partial(reading.swap, raw))
        self._swapped = raw

    async def read(self, records: Sequence[Record], origin: Origin) -> list[RecordOutcome]:
        """One outcome a record, in order."""
        if origin == "labels":
            records = [replace(each, former_lineages=self._history.former_at(each.revision)) for each in records]
        unframed = await self._unframer.unframe(records)
        outcomes = iter(await self._read([each for each in unframed if isinstance(each, Record)], origin))
        return [next(outcomes) if isinstance(each, Record) else each for each in unframed]

    async def _read(self, records: Sequence[Record], origin: Origin) -> list[RecordOutcome]:
        """If the process dies, each record is read alone in a new one, and one that kills that too is rejected."""
        self._batches += 1
        try:
            return await self._call(partial(reading.read_batch, records, origin))
        except AnalysisDiedError:
            return [await self._read_alone(record, origin) for record in records]
        finally:
            self._batches -= 1

    async def answer(self, reviews: Sequence[Review]) -> tuple[list[bytes], float]:
        return await self._call_twice(partial(reading.answer, reviews))

    async def profile(self) -> tuple[str, bytes]:
        return await self._call_twice(reading.profile)

    async def _read_alone(self, record: Record, origin: Origin) -> RecordOutcome:
        try:
            return (await self._call(partial(reading.read_batch, [record], origin)))[0]
        except AnalysisDiedError as error:
            log.error("Record %s: %s", record.position, error)
            return Rejected(f"analysis failed: {error}")

    async def _call_twice(self, work: Callable[[], T]) -> T:
        try:
            return await self._call(work)
        except AnalysisDiedError:
            return await self._call(work)

    async def _call(self, work: Callable[[], T]) -> T:
        async with self._turn:
            child = self._child or await self._spawn()
            try:
                async with asyncio.timeout(_HUNG_SECONDS):
                    return await asyncio.wrap_future(child.submit(work))
            except (BrokenExecutor, MemoryError, TimeoutError) as error:
                what = {MemoryError: "ran out of memory", TimeoutError: "hung"}.get(type(error), "died")
                log.error("The analysis process %s; starting another", what)
                self.close()
                raise AnalysisDiedError(f"the analysis process {what}") from None

    async def _spawn(self) -> ProcessPoolExecutor:
        """A process that cannot even start is no record's fault, so that error stops the worker."""
        for _ in range(_STARTS):
            child = spawn_child()
            try:
                self.model = await asyncio.wrap_future(child.submit(reading.start, self._settings, self._swapped))
            except BaseException as error:
                kill_child(child)
                if not isinstance(error, BrokenExecutor):
                    raise
            else:
                self._child = child
                return child
        raise RuntimeError(f"The analysis process died {_STARTS} times while starting. Is there enough memory?")
