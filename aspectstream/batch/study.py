"""What the stream would keep in Redis after reading some reviews: counts over all of them, and a parsed sample."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from aspectstream.batch.pool import Pool
from models.review import Review
from trainer.quotas import quotas

if TYPE_CHECKING:
    from models.analyzer import Analyzer

Item = TypeVar("Item")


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


class Study(NamedTuple):
    """Of one language."""

    counts: Counter[str]
    parsed: Reservoir[bytes]


def study_reviews(
    pool: Pool, reviews: Iterable[Review], languages: Iterable[str], *, total: int, keep: int, seed: int = 0
) -> tuple[dict[str, Study], Counter[str]]:
    """Keeps the parses of at most `keep` in each language. Also counts the reviews in any other."""
    studies, left_out = {lang: Study(Counter(), Reservoir(keep, seed)) for lang in languages}, Counter[str]()
    for counts, parses in pool.map(_study, reviews, total=total, doing="Parsing"):
        for lang, own in counts.items():
            studies[lang].counts.update(own)
        for lang, parsed in parses:
            if parsed:
                studies[lang].parsed.offer(parsed)
            else:
                left_out[lang] += 1
    return studies, left_out


def drawn_by_quota(
    samples: Mapping[str, list[Item]], budget: int | None = None, *, seed: int = 0
) -> dict[str, list[Item]]:
    sizes = quotas({lang: len(own) for lang, own in samples.items()}, budget)
    return {
        lang: random.Random(seed).sample(own, sizes[lang]) if sizes[lang] < len(own) else own
        for lang, own in samples.items()
    }


def _study(
    analyzer: "Analyzer", reviews: list[Review]
) -> tuple[dict[str, Counter[str]], list[tuple[str, bytes | None]]]:
    lessons, counts = analyzer.study(reviews), defaultdict[str, Counter[str]](Counter)
    for lang, lesson in lessons:
        if lesson:
            counts[lang].update(lesson.counts)
    return counts, [(lang, lesson.parsed if lesson else None) for lang, lesson in lessons]
