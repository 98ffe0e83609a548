"""What the stream would keep in Redis after reading some files: counts over all of them, and a parsed sample."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from models.snapshot import load_starter

from aspectstream.batch.pool import AnalyzerRecipe, map_batches
from aspectstream.files.reviews import ReviewFile, live_reviews
from models.review import Review
from streams.settings import Settings

if TYPE_CHECKING:
    from models.analyzer import Analyzer


@dataclass(frozen=True)
class Study:
    reviews: int
    counts: dict[str, int]
    parsed: list[bytes]


def study_files(files: Sequence[ReviewFile], settings: Settings, *, seed: int = 0, cores: int = 1) -> Study:
    """Study the live reviews in `settings.lang`, keeping the parses of at most `settings.corpus_reviews`."""
    starter = load_starter(settings.lang).to_bytes()
    recipe = AnalyzerRecipe(snapshots=[starter], default_lang=settings.lang, pipelines=settings.pipelines)
    total = sum(file.records for file in files)
    counts: Counter[str] = Counter()
    sample: list[bytes] = []
    reviews, dice = 0, random.Random(seed)
    batches = map_batches(_study, live_reviews(files), recipe, total=total, cores=cores, doing="Parsing")
    for batch in batches:
        counts.update(batch.counts)
        for parsed in batch.parsed:  # Reservoir sampling: each review is equally likely to stay.
            reviews += 1
            if len(sample) < settings.corpus_reviews:
                sample.append(parsed)
            elif (slot := dice.randrange(reviews)) < len(sample):
                sample[slot] = parsed
    return Study(reviews, dict(counts), sample)


def _study(analyzer: "Analyzer", reviews: list[Review]) -> Study:
    counts: Counter[str] = Counter()
    parsed = []
    for analysis in analyzer.analyze(reviews, learn=True):
        if analysis.parsed:
            counts.update(analysis.counts)
            parsed.append(analysis.parsed)
    return Study(len(parsed), counts, parsed)
