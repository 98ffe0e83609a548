"""`analyze` without `--model`: a model of the file's own, if it has enough reviews."""

import heapq
import logging
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from aspectstream.batch.pool import Pool
from aspectstream.batch.study import Reservoir, drawn_by_quota, study_reviews
from aspectstream.files.reviews import ReviewFile, live_reviews
from models.languages.detection import language_of
from models.review import Deletion, Review
from streams.retraining.options import training_options
from streams.settings import Settings

if TYPE_CHECKING:
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)

REVIEWS_TO_LEARN_FROM = 200
_LATEST = 1_500  # of a file too large to learn from whole, so that a new problem is not lost in the sample


class Adaptation(NamedTuple):
    model: "Snapshot | None" = None  # only if the gate prefers it to the starter
    sample: Mapping[str, tuple[Review, bytes]] = MappingProxyType({})  # by id, each with its parse

    def with_parse(self, record: Review | Deletion) -> tuple[Review | Deletion, bytes | None]:
        """A file may hold several versions of a review, and only one was parsed."""
        sampled, parsed = self.sample.get(record.id, (None, None))
        return record, parsed if record == sampled else None


def adapt_to(file: ReviewFile, languages: Sequence[str], pool: Pool, settings: Settings) -> Adaptation:
    """The sample is drawn first, so that only it is parsed."""
    if file.records < REVIEWS_TO_LEARN_FROM:
        return Adaptation()
    samples = {lang: Reservoir[Review](settings.corpus_reviews) for lang in languages}
    latest: list[tuple[str, int, Review]] = []
    for place, review in enumerate(live_reviews([file], quiet=True)):
        if sample := samples.get(language_of(review, settings.lang)):
            sample.offer(review)
            if review.time:
                keep = heapq.heappush if len(latest) < _LATEST else heapq.heappushpop
                keep(latest, (review.time, place, review))
    if sum(sample.offered for sample in samples.values()) < REVIEWS_TO_LEARN_FROM:
        return Adaptation()
    drawn = drawn_by_quota({lang: sample.kept for lang, sample in samples.items()}, settings.corpus_reviews)
    chosen = {each.id: each for own in (*drawn.values(), (each for *_, each in latest)) for each in own}
    log.info("Learning from %s reviews first; --model starter skips this", f"{len(chosen):,}")
    return _learn(list(chosen.values()), languages, pool, settings)


def _learn(reviews: list[Review], languages: Sequence[str], pool: Pool, settings: Settings) -> Adaptation:
    studies, _ = study_reviews(pool, reviews, languages, total=len(reviews), keep=len(reviews))
    # Imported here, because a small file should not wait for the trainer's libraries to load.
    from aspectstream.batch.learning import learn
    from models.parsed import ParsedReview
    from models.snapshot import load_starter
    from trainer.corpus import CorpusTooSmallError

    parses = {ParsedReview.from_bytes(each).id: each for study in studies.values() for each in study.parsed.kept}
    sample = {review.id: (review, parses[review.id]) for review in reviews}
    options = training_options(settings, f"{settings.lang}-file")
    try:
        model, accepted, reason = learn(studies, options, load_starter(settings.lang))
    except CorpusTooSmallError as error:
        log.warning("Keeping the starter: %s", error)
        return Adaptation(None, sample)
    if not accepted:
        log.warning("Keeping the starter: %s", reason)
    return Adaptation(model if accepted else None, sample)
