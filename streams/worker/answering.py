"""Gives `POST /analyze` what the stream can spare of the analysis process."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from models.review import Review
from streams.web.replies import RequestError
from streams.worker.analysis import AnalysisProcess

# Requests in hand may weigh this much in all: 8 of the largest, or 256 small ones.
_MOST_BYTES = 8 * 2**20
_LEAST_WEIGHT = 2**15
# A batch of the stream waits for at most one slice: this much text, or one review that is longer.
_SLICE_CHARACTERS = 20_000
# While the stream has records waiting, it gets this many times as long as requests do.
_STREAM_SHARE = 4


class Answerer:
    def __init__(self, analysis: AnalysisProcess) -> None:
        self._analysis = analysis
        self._weight = 0
        self._turn = asyncio.Lock()

    @contextmanager
    def admitting(self, body: bytes) -> Iterator[None]:
        weight = max(len(body), _LEAST_WEIGHT)
        if self._weight + weight > _MOST_BYTES:
            reason = "this worker has too many requests to analyse; try again, or send reviews to the reviews topic"
            raise RequestError(429, reason, {"Retry-After": "1"})
        self._weight += weight
        try:
            yield
        finally:
            self._weight -= weight

    async def answer(self, reviews: Sequence[Review], is_abandoned: Callable[[], bool]) -> list[bytes]:
        """Events as JSON. Requests take turns, a slice each, so that a small one need not wait for a large one."""
        events: list[bytes] = []
        for some in _slices(reviews):
            await self._turn.acquire()
            pause = 0.0
            try:
                if is_abandoned():
                    raise RequestError(400, "the client has gone")
                answers, seconds = await self._analysis.answer(some)
                events += answers
                pause = _STREAM_SHARE * seconds if self._analysis.is_reading else 0.0
            finally:
                # The pause holds up the next slice, and not this answer.
                asyncio.get_running_loop().call_later(pause, self._turn.release)
        return events


def _slices(reviews: Sequence[Review]) -> Iterator[Sequence[Review]]:
    start = size = 0
    for index, review in enumerate(reviews):
        if size and size + len(review.text) > _SLICE_CHARACTERS:
            yield reviews[start:index]
            start, size = index, 0
        size += len(review.text)
    yield reviews[start:]
