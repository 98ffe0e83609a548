"""`analyze` without `--model`: a model of its own for each language that the file has enough of."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from aspectstream.batch.pool import Pool
from aspectstream.batch.study import Reservoir, study_reviews
from aspectstream.errors import CommandError
from aspectstream.files.reviews import ReviewFile, live_reviews
from models.cache import FetchError
from models.languages.detection import language_of
from models.review import Review
from streams.settings import Settings

if TYPE_CHECKING:
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)

REVIEWS_TO_LEARN_FROM = 2_000


def models_learned_from(file: ReviewFile, pool: Pool, settings: Settings) -> Iterator["Snapshot"]:
    """Only those that the gate prefers to the starter. The sample is drawn first, so that only it is parsed."""
    if file.records < REVIEWS_TO_LEARN_FROM:
        return
    samples = {lang: Reservoir[Review](settings.corpus_reviews) for lang in settings.served_languages}
    for review in live_reviews([file], quiet=True):
        if sample := samples.get(language_of(review, settings.lang)):
            sample.offer(review)
    for lang, sample in samples.items():
        if sample.offered >= REVIEWS_TO_LEARN_FROM:
            log.info("Learning from %s reviews in %s first; --model starter skips this", f"{len(sample.kept):,}", lang)
            if learned := _learn(lang, sample.kept, pool, settings):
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
    options = TrainOptions(version=f"{lang}-file", threads=pool.cores, pipeline=settings.pipelines.get(lang))
    try:
        corpus = Corpus.from_parsed(lang, study.parsed)
        learned = learn(study, corpus, options, previous=starter)
    except CorpusTooSmallError as error:
        log.warning("Keeping the starter: %s", error)
        return None
    except FetchError as error:
        raise CommandError(f"{error}\nWith --model starter, nothing is learned and this is not needed.") from None
    verdict = judge(learned, starter, corpus, None, pipeline=options.pipeline)
    if not verdict.accepted:
        log.warning("Keeping the starter: %s", verdict.reason)
    return learned if verdict.accepted else None
