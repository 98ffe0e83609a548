"""Chooses a model's aspects: the declared ones, the known ones that its reviews bear out, and LDA's proposals."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Floats
from models.catalog import Aspect, AspectEdits
from models.meaning_tagger import MeaningTagger
from trainer.aspects.declared import is_strict, redeclared, texts_of
from trainer.aspects.lineage import Heritage, KnownAspects, LocatedAspect, located_aspects
from trainer.aspects.prevalence import prevalence
from trainer.aspects.proposals import nearness, propose_aspects
from trainer.aspects.register import referred_to
from trainer.aspects.survey import Survey
from trainer.aspects.tagger import ChosenAspects, build_tagger
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.corpus import CorpusTooSmallError

MOST_CARRIED = 48
# A known aspect is borne out by this share of the opinions, or by a smaller share that is unmistakably its own.
_COMMON, _LEAST_OPINIONS = 0.008, 8
_CLEAR, _SURE, _RARE, _LEAST_CLEAR = 0.82, 0.9, 0.0012, 3
_IF_IN_USE = 0.6  # of that support, so that an aspect does not come and go
_TAKEN_OVER, _DECLARED_HANDICAP = 0.8, 0.05
_MOST_OPINIONS = 40_000


class _Opinions(NamedTuple):
    """Those that are no verdicts on the whole."""

    by_survey: list[tuple[Survey, np.ndarray]]
    vectors: Floats

    @classmethod
    def of(cls, surveys: Sequence[Survey]) -> Self:
        """The same share of each survey's, if they are too many."""
        specific = [np.flatnonzero(each.meanings.overall < 0.5) for each in surveys]
        total = max(sum(map(len, specific)), _MOST_OPINIONS)
        taken = [(each, own[: len(own) * _MOST_OPINIONS // total]) for each, own in zip(surveys, specific, strict=True)]
        return cls(taken, np.vstack([each.meanings.vectors[own] for each, own in taken]))


def discover_aspects(
    surveys: Sequence[Survey],
    taxonomy: TaxonomyParser,
    edits: AspectEdits,
    heritage: Heritage,
    labelled: Collection[str] = (),
) -> list[tuple[MeaningTagger, list[Aspect]]]:
    """The same aspects for each survey, with a tagger and nouns in its language.

    A known aspect that one of the `labelled` categories names is kept, however rare.
    """
    known, opinions = KnownAspects(heritage), _Opinions.of(surveys)
    inherited, redeclarations = _inherited(known, heritage), _redeclare(known, edits)
    declared, takes_verdicts = _locate_declared([each for each in redeclarations if each.declaration], taxonomy)
    in_use, carried = declared, list[LocatedAspect]()
    if not is_strict(heritage.previous.info, edits, redeclarations):
        inherited = [each._replace(aspect=known.by_id[each.aspect.id]) for each in inherited]
        declared, inherited = _take_over(declared, inherited)
        before = [] if heritage.previous.provisional else [each.aspect for each in located_aspects(heritage.previous)]
        found = _borne_out(declared, inherited, opinions.vectors, {each.id for each in before if not each.dormant})
        found += _named_by_labels(labelled, _without(inherited, found), known)
        in_use = _with_proposals([*declared, *found], opinions, known)
        carried = _carried(before, _without(inherited, in_use))
    if not in_use:
        raise CorpusTooSmallError("The reviews hold too few opinions to find an aspect.")
    handicaps, _ = prevalence(nearness(opinions.vectors, [*in_use, *carried]))
    handicaps[: len(declared)] = np.minimum(handicaps[: len(declared)], _DECLARED_HANDICAP)
    chosen = ChosenAspects(in_use, carried, handicaps, takes_verdicts)
    built = [build_tagger(chosen, survey, taxonomy) for survey in surveys]
    return [(tagger, known.listed(aspects)) for tagger, aspects in built]


def _inherited(known: KnownAspects, heritage: Heritage) -> list[LocatedAspect]:
    """Those that earlier models found, and the starter's."""
    by_id = {id_: LocatedAspect(known.by_id[id_], own) for id_, own in heritage.points.items() if id_ in known.by_id}
    for aspect, points in heritage.general:
        own = known.named(aspect.name)
        by_id[own.id] = LocatedAspect(own, points)
    return list(by_id.values())


def _redeclare(known: KnownAspects, edits: AspectEdits) -> list[Aspect]:
    """Enters the user's declarations, and gives the aspects that are or were declared."""
    named = partial(known.named, by_user=True)
    changed = redeclared(list(known.by_id.values()), edits.declarations, edits.undeclare, named)
    known.by_id |= {aspect.id: aspect for aspect in changed}
    return changed


def _locate_declared(aspects: Sequence[Aspect], taxonomy: TaxonomyParser) -> tuple[list[LocatedAspect], int | None]:
    """Each has a point for each of its texts. Also gives the one that describes verdicts on the whole, if one does."""
    located, overall = [], []
    for aspect in aspects:
        meanings = taxonomy.meanings(texts_of(aspect.declaration) or [aspect.name])
        located.append(LocatedAspect(aspect, meanings.vectors))
        overall.append(float(meanings.overall.mean()))
    return located, int(np.argmax(overall)) if max(overall, default=0) > 0.5 else None


def _take_over(
    declared: list[LocatedAspect], inherited: list[LocatedAspect]
) -> tuple[list[LocatedAspect], list[LocatedAspect]]:
    """A declared aspect takes over its namesake, and the points of others that say what one of its own says."""
    ids, left = {each.aspect.id for each in declared}, []
    for namesake in (each for each in inherited if each.aspect.id in ids):
        declared = _with(declared, namesake)
    for aspect, points in inherited:
        own = nearness(points, declared).max(axis=1, initial=0) < _TAKEN_OVER
        if aspect.id not in ids and own.any():
            left.append(LocatedAspect(aspect, points[own]))
    return declared, left


def _borne_out(
    declared: list[LocatedAspect], inherited: list[LocatedAspect], vectors: Floats, in_use_before: set[str]
) -> list[LocatedAspect]:
    """Those that are common, and rare ones that are unmistakable."""
    if not inherited:
        return []
    similarities = nearness(vectors, [*inherited, *declared])
    _, shares = prevalence(similarities)
    clear = ((shares >= _SURE) & (similarities >= _CLEAR)).sum(axis=0)
    support = np.maximum(
        shares.sum(axis=0) / max(_COMMON * len(vectors), _LEAST_OPINIONS),
        clear / max(_RARE * len(vectors), _LEAST_CLEAR),
    )
    needed = [_IF_IN_USE if each.aspect.id in in_use_before else 1 for each in inherited]
    return [each for each, own, least in zip(inherited, support, needed, strict=False) if own >= least]


def _named_by_labels(
    categories: Collection[str], among: Sequence[LocatedAspect], known: KnownAspects
) -> list[LocatedAspect]:
    named = {aspect.id for name in categories for aspect in referred_to(list(known.by_id.values()), name)}
    return [each for each in among if each.aspect.id in named]


def _with_proposals(aspects: list[LocatedAspect], opinions: _Opinions, known: KnownAspects) -> list[LocatedAspect]:
    for survey, own in opinions.by_survey:
        for name, points in propose_aspects(survey, own, aspects, len(opinions.vectors)):
            aspects = _with(aspects, LocatedAspect(known.named(name), points))
    return aspects


def _carried(before: Sequence[Aspect], unused: Sequence[LocatedAspect]) -> list[LocatedAspect]:
    """An aspect that the reviews have left stays in the tagger, so that a re-score leaves its old opinions in place."""
    by_id = {each.aspect.id: each for each in unused}
    return [by_id[aspect.id] for aspect in before if aspect.id in by_id][:MOST_CARRIED]


def _without(aspects: Sequence[LocatedAspect], others: Sequence[LocatedAspect]) -> list[LocatedAspect]:
    ids = {each.aspect.id for each in others}
    return [each for each in aspects if each.aspect.id not in ids]


def _with(aspects: list[LocatedAspect], more: LocatedAspect) -> list[LocatedAspect]:
    """Its points join those of the same aspect, if that is listed."""
    if all(each.aspect.id != more.aspect.id for each in aspects):
        return [*aspects, more]
    return [
        each._replace(points=np.vstack([each.points, more.points])) if each.aspect.id == more.aspect.id else each
        for each in aspects
    ]
