"""What `/stats` answers. The commands read it too, so this module imports no client."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

TrainingOutcome = Literal["accepted", "rejected", "too_few_reviews", "failed"]
Trigger = Literal["request", "count", "time"]


class Progress(Struct, frozen=True):
    """Two counters that only rise, of changes to reviews and labels and of requests to retrain."""

    changes: int = 0
    requests: int = 0
    former: tuple[str, ...] = ()  # the models of former lineages, whose edits a training carries over
    of_labels: int | None = None  # how many of `changes`. Earlier releases did not say


class Attempt(Struct, frozen=True, kw_only=True):
    """A finished training. One that was cut short leaves no record, so it is still due."""

    trigger: Trigger
    outcome: TrainingOutcome
    reason: str
    version: str | None
    finished: datetime
    seconds: float
    covers: Progress


class Latency(Struct, frozen=True):
    p50_ms: float
    p95_ms: float
    p99_ms: float


class AgentStats(Struct, frozen=True):
    rate: float
    latency: Latency | None
    processed: int
    errors: int
    partitions: list[int]


class Coverage(Struct, frozen=True):
    """The latest sentences, and how many of them had an aspect. Older ones fade as new ones come."""

    sentences: float = 0
    with_aspect: float = 0


class WorkerStats(Struct, frozen=True):
    id: str
    models: dict[str, str]
    agents: dict[str, AgentStats]
    coverage: Coverage = Coverage()


class TrainerStats(Struct, frozen=True):
    state: Literal["idle", "training", "absent"]
    last: dict[str, Attempt]


class DashboardStats(Struct, frozen=True):
    state: Literal["serving", "absent"] = "absent"
    lag: int | None = None


class Advice(Struct, frozen=True):
    """The languages that would be worth switching on, with their unread reviews."""

    languages: dict[str, int]
    how: str


class Stats(Struct, frozen=True, kw_only=True):
    reviews: int
    dead_letters: int
    superseded: int = 0
    skipped: int = 0
    labels: int
    lag: int | None
    rescoring: int
    unreachable: int = 0
    restoring: bool = False
    aspect_share: float | None
    unread: dict[str, int] = {}
    switch_on: Advice | None = None
    models: dict[str, str]
    pinned: dict[str, str]
    agents: dict[str, AgentStats]
    trainer: TrainerStats
    dashboard: DashboardStats = DashboardStats()
    workers: list[WorkerStats]
