"""Which labels teach what. Labelled targets teach the SVM, and labelled opinions set precedents."""

from msgspec.structs import replace

from models.labels import CORRECTION_ID, LabelledOpinion
from models.parsed import ParsedReview
from models.review import Target
from models.sentiment.polarity import POLARITIES
from trainer.corpus import Corpus

_LEAST_OPINIONS_FOR_SVM = 200


def count_labels(labels: Corpus | None) -> int:
    return labels.label_count + sum(len(review.opinions) for review in labels.reviews) if labels else 0


def for_svm(labels: Corpus) -> Corpus:
    """Many labelled opinions teach it too. Corrections never do: they are all mistakes, and so no fair sample."""
    fair = [review for review in labels.reviews if not _is_correction(review)]
    if sum(len(review.opinions) for review in fair) >= _LEAST_OPINIONS_FOR_SVM:
        return Corpus(labels.lang, (replace(each, targets=each.targets or _as_targets(each)) for each in fair))
    return labels if len(fair) == len(labels) else Corpus(labels.lang, fair)


def for_precedents(labels: Corpus) -> Corpus:
    reviews = (
        replace(review, opinions=review.opinions or list(map(_as_opinion, review.targets)))
        if _is_correction(review)
        else review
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
