"""What the stream would keep in Redis after reading some reviews: counts over all of them, and a parsed sample."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from aspectstream.batch.pool import Pool
from models.languages.detection import language_of
from models.review import Review

if TYPE_CHECKING:
    from models.analyzer import Analyzer

Item = TypeVar("Item")


@dataclass(frozen=True)
class Study:
    reviews: int
    counts: dict[str, int]
    parsed: list[bytes]


class Reservoir(Generic[Item]):
    """A sample of bounded size, in which each item offered is equally likely to stay."""

    def __init__(self, size: int, seed: int = 0) -> None:
        self.kept: list[Item] = []
        self.offered = 0
        self._size, self._dice = size, random.Random(seed)

    def offer(self, item: Item) -> None:
        self.offered += 1
        if len(self.kept) < self._size:
            self.kept.append(item)
        elif (slot := self._dice.randrange(self.offered)) < self._size:
            self.kept[slot] = item


def study_reviews(pool: Pool, reviews: Iterable[Review], lang: str, *, total: int, keep: int, seed: int = 0) -> Study:
    """Study the reviews that are in `lang`, keeping the parses of at most `keep`."""
    counts: Counter[str] = Counter()
    sample = Reservoir[bytes](keep, seed)
    for batch in pool.map(partial(_study, lang=lang), reviews, total=total, doing="Parsing"):
        counts.update(batch.counts)
        for parsed in batch.parsed:
            sample.offer(parsed)
    return Study(sample.offered, dict(counts), sample.kept)


def _study(analyzer: "Analyzer", reviews: list[Review], *, lang: str) -> Study:
    lessons = analyzer.study([each for each in reviews if language_of(each, lang) == lang], lang)
    counts: Counter[str] = Counter()
    for lesson in lessons:
        counts.update(lesson.counts)
    return Study(len(lessons), counts, [lesson.parsed for lesson in lessons])
