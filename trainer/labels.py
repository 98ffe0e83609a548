"""Which labels teach what. Targets teach the SVM, categories the tagger, and labelled opinions set precedents."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from models.catalog import Aspect
from models.labels import CORRECTION_ID, OVERALL, LabelledOpinion, Offsets, OpinionPlace
from models.meaning_tagger import OVERALL_VERDICT
from models.parsed import ParsedReview
from models.review import Target
from models.sentiment.polarity import POLARITIES
from models.sentiment.reading import Reading
from trainer.aspects.register import find_aspect, name_key
from trainer.corpus import Corpus

log = logging.getLogger(__name__)

_LEAST_OPINIONS_FOR_SVM = 200


def count_labels(labels: Corpus | None) -> int:
    return labels.label_count + sum(len(review.opinions) for review in labels.reviews) if labels else 0


def for_svm(labels: Corpus) -> Corpus:
    """Many labelled opinions teach it too. Corrections never do: they are all mistakes, and so no fair sample."""
    fair = [review for review in labels.reviews if not _is_correction(review)]
    if sum(len(review.opinions) for review in fair) >= _LEAST_OPINIONS_FOR_SVM:
        return Corpus(labels.lang, (replace(each, targets=each.targets or _as_targets(each)) for each in fair))
    return labels if len(fair) == len(labels) else Corpus(labels.lang, fair)


def categories_of(labels: Corpus | None) -> set[str]:
    return {
        each.category
        for review in (for_tagger(labels).reviews if labels else ())
        for each in review.opinions
        if each.category
    }


def for_tagger(labels: Corpus) -> Corpus:
    fair = (review for review in labels.reviews if not _is_correction(review))
    return Corpus(labels.lang, (review for review in fair if any(opinion.category for opinion in review.opinions)))


def is_of_whole_review(label: LabelledOpinion) -> bool:
    return not (label.target or label.cue or label.sentence)


def for_precedents(labels: Corpus) -> Corpus:
    """Categories of whole reviews set none, since they do not say which words they speak of."""
    reviews = (
        replace(review, opinions=review.opinions or list(map(_as_opinion, review.targets)))
        if _is_correction(review)
        else replace(
            review, opinions=[each for each in review.opinions if not (each.category and is_of_whole_review(each))]
        )
        for review in labels.reviews
    )
    return Corpus(labels.lang, (review for review in reviews if review.opinions))


def _is_correction(review: ParsedReview) -> bool:
    return bool(CORRECTION_ID.fullmatch(review.id)) and len(review.opinions or review.targets) == 1


def _as_opinion(target: Target) -> LabelledOpinion:
    span = (target.start, target.end)
    return LabelledOpinion(target=None if target.implicit else span, sentence=span, polarity=target.polarity)


def _as_targets(review: ParsedReview) -> list[Target]:
    whole = (0, len(review.text)) if len(review.opinions) == 1 else None
    return [
        Target(*span, implicit=not opinion.target, polarity=polarity)
        for opinion in review.opinions
        for polarity in POLARITIES
        if opinion.polarity == polarity and (span := opinion.target or opinion.cue or opinion.sentence or whole)
    ]


def covered_opinions(reading: Reading, labels: Corpus) -> Iterator[tuple[list[int], LabelledOpinion]]:
    """Each label with the opinions that it speaks of."""
    (targets, cues, _), tokens = reading.found, reading.parse.tokens

    def offsets(first: int, stop: int) -> Offsets:
        return tokens["start"][first], tokens["end"][stop - 1]

    by_review: dict[int, dict[int, OpinionPlace]] = defaultdict(dict)
    for opinion, review in enumerate(reading.review_of(targets)):
        target = None if targets.implicit[opinion] else offsets(targets.firsts[opinion], targets.stops[opinion])
        by_review[review][opinion] = target, [offsets(*cues[opinion])]
    for review, found in by_review.items():
        opinions, places = list(found), list(found.values())
        for label in labels.reviews[review].opinions:
            yield [opinions[place] for place in label.covered(places)], label


def aspect_finder(aspects: Sequence[Aspect]) -> Callable[[str], int | None]:
    @cache
    def place_of(category: str) -> int | None:
        if name_key(category) == OVERALL:
            return OVERALL_VERDICT
        if aspect := find_aspect(aspects, category) or find_aspect(aspects, category.partition("#")[0]):
            return aspects.index(aspect)
        log.warning("Labels of the category %r teach no aspect, as none has that name. Declare it.", category)
        return None

    return place_of
