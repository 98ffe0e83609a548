"""Runs a job over batches of records, on several cores when there are enough of them to repay starting processes."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TYPE_CHECKING, TypeVar

from aspectstream.display.console import progress
from aspectstream.errors import CommandError
from streams.children import kill_child, spawn_child

if TYPE_CHECKING:
    from models.analyzer import Analyzer

Record = TypeVar("Record")
Result = TypeVar("Result")

BATCH_RECORDS = 128
RECORDS_PER_PROCESS = 500
BATCHES_AHEAD = 4

_child_analyzer: "Analyzer"


@dataclass(frozen=True, kw_only=True)
class AnalyzerRecipe:
    """All that another process needs to build the same analyzer."""

    snapshots: Sequence[bytes]
    default_lang: str
    pipelines: dict[str, str]

    def build(self) -> "Analyzer":
        from models.analyzer import Analyzer
        from models.snapshot import Snapshot

        snapshots = [Snapshot.from_bytes(raw) for raw in self.snapshots]
        return Analyzer(snapshots, default_lang=self.default_lang, pipelines=self.pipelines)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_batches(
    job: Callable[["Analyzer", list[Record]], Result],
    records: Iterable[Record],
    recipe: AnalyzerRecipe,
    *,
    total: int,
    cores: int,
    doing: str,
) -> Generator[Result, None, None]:
    """Each batch's result, in input order. `job` is a module-level function, so that other processes can import it."""
    source = iter(records)
    batches = iter(lambda: list(islice(source, BATCH_RECORDS)), [])
    processes = min(cores, total // RECORDS_PER_PROCESS)
    results = _in_children(job, batches, recipe, processes) if processes > 1 else _here(job, batches, recipe)
    with closing(results), progress(doing, total) as advance:
        for result in results:
            yield result
            advance(BATCH_RECORDS)


def _here(
    job: Callable[["Analyzer", list[Record]], Result], batches: Iterator[list[Record]], recipe: AnalyzerRecipe
) -> Generator[Result, None, None]:
    analyzer = recipe.build()
    return (job(analyzer, batch) for batch in batches)


def _in_children(
    job: Callable[["Analyzer", list[Record]], Result],
    batches: Iterator[list[Record]],
    recipe: AnalyzerRecipe,
    processes: int,
) -> Generator[Result, None, None]:
    with ExitStack() as stack:
        children = [spawn_child() for _ in range(processes)]
        for child in children:
            stack.callback(kill_child, child)
        try:
            for started in [child.submit(_start_child, recipe) for child in children]:
                started.result()
            pending: deque[Future[Result]] = deque()
            for child, batch in zip(cycle(children), batches):
                pending.append(child.submit(_run_in_child, job, batch))
                if len(pending) >= BATCHES_AHEAD * processes:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise CommandError("An analysis process died. If memory ran out, use fewer with --jobs.") from None


def _start_child(recipe: AnalyzerRecipe) -> None:
    global _child_analyzer
    _child_analyzer = recipe.build()


def _run_in_child(job: Callable[["Analyzer", list[Record]], Result], batch: list[Record]) -> Result:
    return job(_child_analyzer, batch)
