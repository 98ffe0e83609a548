"""Runs jobs over batches of records, on several cores when there are enough of them to repay starting processes."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from aspectstream.display.console import progress
from aspectstream.errors import CommandError
from streams.children import kill_child, spawn_child

if TYPE_CHECKING:
    from models.analyzer import Analyzer
    from models.snapshot import Snapshot

Item = TypeVar("Item")
Result = TypeVar("Result")
Job = Callable[["Analyzer", list[Item]], Result]
_Change = Callable[["Analyzer"], None]

BATCH_RECORDS = 128
RECORDS_PER_PROCESS = 500
BYTES_PER_PROCESS = 250_000
BATCHES_AHEAD = 8
MOST_JOBS_UNASKED, MOST_PIPELINES_UNASKED = 8, 16

_child_analyzer: "Analyzer"


@dataclass(frozen=True, kw_only=True)
class AnalyzerRecipe:
    """All that another process needs to build the same analyzer."""

    default_lang: str
    pipelines: dict[str, str]
    given: "Snapshot | None" = None

    def model(self) -> "Snapshot":
        from models.snapshot import load_starter

        return self.given or load_starter(self.default_lang)

    def build(self) -> "Analyzer":
        from models.analyzer import Analyzer

        return Analyzer(self.model(), [self.default_lang], default_lang=self.default_lang, pipelines=self.pipelines)


def default_jobs() -> int:
    """Capped, since each process holds its own pipelines, and a container sees every core of its host."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_JOBS_UNASKED)


class Pool:
    """Analyzers in child processes, or one in this process. They are built once, and serve every job."""

    def __init__(self, recipe: AnalyzerRecipe, jobs: int | None) -> None:
        self._jobs, self._cores = jobs, jobs or default_jobs()
        self._recipe = recipe
        self._children: list[ProcessPoolExecutor] = []
        self._preparations: list[tuple[ProcessPoolExecutor, Future[None]]] = []
        self._changes: list[_Change] = []
        self._here: Analyzer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            kill_child(child)

    def expect(self, paths: Iterable[Path]) -> None:
        """If these files are large, start the children now, so that they load while the files are checked."""
        self._grow(sum(path.stat().st_size for path in paths if path.is_file()) // BYTES_PER_PROCESS)

    def switch_on(self, languages: Sequence[str]) -> None:
        """Each process holds every pipeline, so with many there are fewer processes, unless their number was given."""
        self._cores = self._jobs or min(self._cores, max(MOST_PIPELINES_UNASKED // len(languages), 2))
        while len(self._children) > self._cores:
            kill_child(child := self._children.pop())
            self._preparations = [each for each in self._preparations if each[0] is not child]
        self._change(methodcaller("switch_on", languages))

    def swap(self, snapshot: "Snapshot") -> None:
        self._change(methodcaller("swap", snapshot))

    def _change(self, change: _Change) -> None:
        self._changes.append(change)
        self._preparations += [(child, child.submit(_change_in_child, change)) for child in self._children]
        if self._here:
            change(self._here)

    def map(self, job: Job[Item, Result], records: Iterable[Item], *, total: int, doing: str) -> Iterator[Result]:
        """Each batch's result, in input order. Other processes must be able to import `job`."""
        source = iter(records)
        batches = iter(lambda: list(islice(source, BATCH_RECORDS)), [])
        self._grow(total // RECORDS_PER_PROCESS)
        with progress(doing, total) as advance:
            for result in self._in_children(job, batches) if self._children else self._in_this_process(job, batches):
                yield result
                advance(BATCH_RECORDS)

    def _grow(self, wanted: int) -> None:
        wanted = min(wanted, self._cores)
        while wanted > 1 and len(self._children) < wanted:
            self._children.append(child := spawn_child())
            self._preparations.append((child, child.submit(_start_child, self._recipe)))
            self._preparations += [(child, child.submit(_change_in_child, change)) for change in self._changes]

    def _in_this_process(self, job: Job[Item, Result], batches: Iterator[list[Item]]) -> Iterator[Result]:
        if self._here is None:
            self._here = self._recipe.build()
            for change in self._changes:
                change(self._here)
        return (job(self._here, batch) for batch in batches)

    def _in_children(self, job: Job[Item, Result], batches: Iterator[list[Item]]) -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()

        def oldest() -> Result:
            while self._preparations:  # A failure to start explains the failures that follow it.
                self._preparations.pop(0)[1].result()
            return pending.popleft().result()

        try:
            for child, batch in zip(cycle(self._children), batches):
                pending.append(child.submit(_run_in_child, job, batch))
                if len(pending) >= BATCHES_AHEAD * len(self._children):
                    yield oldest()
            while pending:
                yield oldest()
        except BrokenExecutor:
            raise CommandError("An analysis process died. If memory ran out, use fewer with --jobs.") from None


def _start_child(recipe: AnalyzerRecipe) -> None:
    global _child_analyzer
    _child_analyzer = recipe.build()


def _change_in_child(change: _Change) -> None:
    change(_child_analyzer)


def _run_in_child(job: Job[Item, Result], batch: list[Item]) -> Result:
    return job(_child_analyzer, batch)
