"""What one agent has done lately, for `/stats` and Prometheus."""

import time
from bisect import bisect_left
from collections import deque
from itertools import accumulate

from msgspec import Struct
from prometheus_client import Counter, Histogram

from streams.stats import AgentStats, Coverage, Latency

_WINDOW_SECONDS = 10.0
_WINDOW_SENTENCES = 10_000

_RECORDS = Counter("aspectstream_records", "Records acked by this worker", ["agent"])
_ERRORS = Counter("aspectstream_errors", "Records that this worker sent to the dead-letter topic", ["agent"])
_BATCH_SECONDS = Histogram("aspectstream_batch_seconds", "Time from taking a batch to acking it", ["agent"])


class _Done(Struct, frozen=True):
    at: float
    seconds: float
    records: int


class Meter:
    def __init__(self, agent: str) -> None:
        self._records = _RECORDS.labels(agent)
        self._dead = _ERRORS.labels(agent)
        self._batch_seconds = _BATCH_SECONDS.labels(agent)
        self._in_flight: deque[float] = deque()
        self._recent: deque[_Done] = deque()
        self._processed = 0
        self._errors = 0
        self.coverage = Coverage()

    def batch_taken(self) -> None:
        self._in_flight.append(time.monotonic())

    def batch_done(self, *, records: int, errors: int, sentences: int, with_aspect: int) -> None:
        """Batches finish in the order taken."""
        now = time.monotonic()
        seconds = now - self._in_flight.popleft()
        self._recent.append(_Done(now, seconds, records))
        self._forget_old(now)
        self._processed += records
        self._errors += errors
        self._records.inc(records)
        self._dead.inc(errors)
        self._batch_seconds.observe(seconds)
        old = self.coverage
        kept = min(1, max(0, _WINDOW_SENTENCES - sentences) / max(1, old.sentences))
        self.coverage = Coverage(kept * old.sentences + sentences, kept * old.with_aspect + with_aspect)

    @property
    def is_idle(self) -> bool:
        return not self._in_flight

    @property
    def oldest_batch_seconds(self) -> float:
        return time.monotonic() - self._in_flight[0] if self._in_flight else 0.0

    def stats(self, partitions: list[int]) -> AgentStats:
        self._forget_old(time.monotonic())
        batches = sorted(self._recent, key=lambda batch: batch.seconds)
        ranks = list(accumulate(batch.records for batch in batches))

        def percentile_ms(share: float) -> float:
            return round(1000 * batches[bisect_left(ranks, share * ranks[-1])].seconds, 1)

        rate = ranks[-1] / _WINDOW_SECONDS if batches else 0.0
        latency = Latency(*map(percentile_ms, (0.5, 0.95, 0.99))) if batches else None
        return AgentStats(rate, latency, self._processed, self._errors, partitions)

    def _forget_old(self, now: float) -> None:
        while self._recent and self._recent[0].at < now - _WINDOW_SECONDS:
            self._recent.popleft()
