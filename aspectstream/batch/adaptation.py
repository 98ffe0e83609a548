"""`analyze` without `--model`: a model of its own for each language that the file has enough of."""

import heapq
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aspectstream.batch.pool import Pool
from aspectstream.batch.study import Reservoir, study_reviews
from aspectstream.files.reviews import ReviewFile, live_reviews
from models.languages.detection import language_of
from models.review import Review
from streams.settings import Settings

if TYPE_CHECKING:
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)

REVIEWS_TO_LEARN_FROM = 200
_LATEST = 1_500  # of a file too large to learn from whole, so that a new problem is not lost in the sample


def models_learned_from(file: ReviewFile, pool: Pool, settings: Settings) -> Iterator["Snapshot"]:
    """Only those that the gate prefers to the starter. The sample is drawn first, so that only it is parsed."""
    if file.records < REVIEWS_TO_LEARN_FROM:
        return
    samples = {lang: Reservoir[Review](settings.corpus_reviews) for lang in settings.served_languages}
    latest: dict[str, list[tuple[str, int, Review]]] = {lang: [] for lang in samples}
    for review in live_reviews([file], quiet=True):
        if sample := samples.get(lang := language_of(review, settings.lang)):
            sample.offer(review)
            if review.time:
                keep = heapq.heappush if len(latest[lang]) < _LATEST else heapq.heappushpop
                keep(latest[lang], (review.time, sample.offered, review))
    for lang, sample in samples.items():
        if sample.offered >= REVIEWS_TO_LEARN_FROM:
            chosen = list({each.id: each for each in (*sample.kept, *(each for *_, each in latest[lang]))}.values())
            log.info("Learning from %s reviews in %s first; --model starter skips this", f"{len(chosen):,}", lang)
            if learned := _learn(lang, chosen, pool, settings):
                yield learned


def _learn(lang: str, reviews: list[Review], pool: Pool, settings: Settings) -> "Snapshot | None":
    study = study_reviews(pool, reviews, lang, total=len(reviews), keep=len(reviews))
    # Imported here, because a small file should not wait for the trainer's libraries to load.
    from aspectstream.batch.learning import learn
    from models.snapshot import load_starter
    from trainer.corpus import Corpus, CorpusTooSmallError
    from trainer.gate import judge
    from trainer.options import TrainOptions

    starter = load_starter(lang)
    options = TrainOptions(version=f"{lang}-file", pipeline=settings.pipelines.get(lang))
    try:
        corpus = Corpus.from_parsed(lang, study.parsed)
        learned = learn(study, corpus, options, previous=starter)
    except CorpusTooSmallError as error:
        log.warning("Keeping the starter: %s", error)
        return None
    verdict = judge(learned, starter, corpus, None, pipeline=options.pipeline)
    if not verdict.accepted:
        log.warning("Keeping the starter: %s", verdict.reason)
    return learned if verdict.accepted else None
