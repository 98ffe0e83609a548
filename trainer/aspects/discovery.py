"""Chooses a model's aspects: the declared ones, the known ones that its reviews bear out, and LDA's proposals."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from models.arrays import Floats
from models.catalog import Aspect, AspectEdits
from models.tagging import MeaningTagger
from trainer.aspects.declared import is_strict, redeclared, texts_of
from trainer.aspects.lineage import Heritage, Lineage, Subject, subjects_of
from trainer.aspects.prevalence import prevalence
from trainer.aspects.proposals import nearness, propose_aspects
from trainer.aspects.register import referred_to
from trainer.aspects.survey import Survey
from trainer.aspects.tagger import build_tagger
from trainer.aspects.wording import Wording
from trainer.corpus import CorpusTooSmallError

MOST_CARRIED = 48
_COMMON, _LEAST_OPINIONS = 0.008, 8
_CLEAR, _SURE, _RARE, _LEAST_CLEAR = 0.82, 0.9, 0.0012, 3
_CLAIMED, _DECLARED_HANDICAP = 0.8, 0.05
_MOST_OPINIONS = 40_000


def discover_aspects(
    surveys: Sequence[Survey],
    wording: Wording,
    edits: AspectEdits,
    heritage: Heritage,
    general: Sequence[Subject],
    labelled: Collection[str] = (),
) -> list[tuple[MeaningTagger, list[Aspect]]]:
    """The same aspects for each survey, with a tagger and nouns in its language.

    `general` are the starter's subjects. A known aspect that labels name is kept, however rare.
    """
    lineage, specific = Lineage(heritage), _specific_opinions(surveys)
    vectors = np.vstack([each.meanings.vectors[own] for each, own in zip(surveys, specific, strict=True)])
    known, changed = _known_subjects(lineage, heritage, general), _redeclare(lineage, edits)
    declared, verdicts = _declared_subjects([each for each in changed if each.declaration], wording)
    subjects, carried = declared, list[Subject]()
    if not is_strict(heritage.previous.info, edits, changed):
        declared, known = claim(declared, [each._replace(aspect=lineage.aspects[each.aspect.id]) for each in known])
        before = [subject.aspect for subject in subjects_of(heritage.previous) if not heritage.previous.provisional]
        found = _borne_out(declared, known, vectors, {aspect.id for aspect in before if not aspect.dormant})
        subjects = [*declared, *found, *_named_by_labels(labelled, _without(known, found), lineage)]
        for survey, opinions in zip(surveys, specific, strict=True):
            for name, prototypes in propose_aspects(survey, opinions, subjects, len(vectors)):
                subjects = _with(subjects, Subject(lineage.named(name), prototypes))
        # A subject that the reviews have left stays, so that a re-score leaves its old opinions in place.
        left = {each.aspect.id: each for each in _without(known, subjects)}
        carried = [left[aspect.id] for aspect in before if aspect.id in left][:MOST_CARRIED]
    if not subjects:
        raise CorpusTooSmallError("The reviews hold too few opinions to find an aspect.")
    handicaps, _ = prevalence(nearness(vectors, [*subjects, *carried]))
    handicaps[: len(declared)] = np.minimum(handicaps[: len(declared)], _DECLARED_HANDICAP)
    built = [build_tagger(subjects, carried, handicaps, survey, wording, verdicts) for survey in surveys]
    return [(tagger, lineage.listed(aspects)) for tagger, aspects in built]


def _specific_opinions(surveys: Sequence[Survey]) -> list[np.ndarray]:
    """Each survey's that are no verdicts on the whole, or the same share of each if they are too many."""
    specific = [np.flatnonzero(each.meanings.overall < 0.5) for each in surveys]
    total = max(sum(map(len, specific)), _MOST_OPINIONS)
    return [own[: len(own) * _MOST_OPINIONS // total] for own in specific]


def _redeclare(lineage: Lineage, edits: AspectEdits) -> list[Aspect]:
    """Enters the user's declarations, and gives the aspects that are or were declared."""
    named = partial(lineage.named, by_user=True)
    changed = redeclared(list(lineage.aspects.values()), edits.declarations, edits.undeclare, named)
    lineage.aspects |= {aspect.id: aspect for aspect in changed}
    return changed


def _named_by_labels(categories: Collection[str], subjects: Sequence[Subject], lineage: Lineage) -> list[Subject]:
    named = {aspect.id for name in categories for aspect in referred_to(list(lineage.aspects.values()), name)}
    return [each for each in subjects if each.aspect.id in named]


def _without(subjects: Sequence[Subject], others: Sequence[Subject]) -> list[Subject]:
    ids = {each.aspect.id for each in others}
    return [each for each in subjects if each.aspect.id not in ids]


def _known_subjects(lineage: Lineage, heritage: Heritage, general: Sequence[Subject]) -> list[Subject]:
    """The starter's, and those that earlier models found."""
    known = {id_: Subject(lineage.aspects[id_], own) for id_, own in heritage.points.items() if id_ in lineage.aspects}
    for aspect, prototypes in general:
        own = lineage.named(aspect.name)
        known[own.id] = Subject(own, prototypes)
    return list(known.values())


def _declared_subjects(aspects: Sequence[Aspect], wording: Wording) -> tuple[list[Subject], int | None]:
    """Each has a point for each of its texts. Also gives the one that describes verdicts on the whole, if one does."""
    subjects, overall = [], []
    for aspect in aspects:
        meanings = wording.meanings(texts_of(aspect.declaration) or [aspect.name])
        subjects.append(Subject(aspect, meanings.vectors))
        overall.append(float(meanings.overall.mean()))
    return subjects, int(np.argmax(overall)) if max(overall, default=0) > 0.5 else None


def claim(declared: list[Subject], known: list[Subject]) -> tuple[list[Subject], list[Subject]]:
    """A declared aspect takes over its namesake, and the points of others that say what one of its own says."""
    for aspect, prototypes in known if declared else ():
        if any(aspect.id == each.aspect.id for each in declared):
            declared = _with(declared, Subject(aspect, prototypes))
    ids, left = {each.aspect.id for each in declared}, []
    for aspect, prototypes in known:
        own = nearness(prototypes, declared).max(axis=1, initial=0) < _CLAIMED
        if aspect.id not in ids and own.any():
            left.append(Subject(aspect, prototypes[own]))
    return declared, left


def _with(subjects: list[Subject], more: Subject) -> list[Subject]:
    if all(each.aspect.id != more.aspect.id for each in subjects):
        return [*subjects, more]
    return [
        each._replace(prototypes=np.vstack([each.prototypes, more.prototypes]))
        if each.aspect.id == more.aspect.id
        else each
        for each in subjects
    ]


def _borne_out(declared: list[Subject], known: list[Subject], vectors: Floats, before: set[str]) -> list[Subject]:
    """Those that are common, and rare ones that are unmistakable."""
    if not known:
        return []
    similarities = nearness(vectors, [*known, *declared])
    _, shares = prevalence(similarities)
    clear = ((shares >= _SURE) & (similarities >= _CLEAR)).sum(axis=0)
    support = np.maximum(
        shares.sum(axis=0) / max(_COMMON * len(vectors), _LEAST_OPINIONS),
        clear / max(_RARE * len(vectors), _LEAST_CLEAR),
    )
    return [each for each, own in zip(known, support, strict=False) if own >= (0.6 if each.aspect.id in before else 1)]
