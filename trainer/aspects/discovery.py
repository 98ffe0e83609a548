"""Chooses a model's aspects: the declared ones, the known ones that its reviews bear out, and LDA's proposals."""

from collections.abc import Collection, Sequence

import numpy as np

from models.arrays import Floats, Keys
from models.catalog import Aspect
from models.encoder import Quotes, load_encoder
from models.sentiment.reading import Reading
from models.tagging import MeaningTagger
from trainer.aspects.declared import is_strict, meanings_of, redeclared
from trainer.aspects.lineage import Heritage, Lineage, Subject, subjects_of
from trainer.aspects.own_names import own_names
from trainer.aspects.prevalence import prevalence
from trainer.aspects.proposals import Lda, nearness, propose_aspects
from trainer.aspects.register import referred_to
from trainer.aspects.tagger import build_tagger
from trainer.corpus import Corpus, CorpusTooSmallError, parse_texts
from trainer.options import TrainOptions

MOST_CARRIED = 48
_COMMON, _LEAST_OPINIONS = 0.008, 8
_CLEAR, _SURE, _RARE, _LEAST_CLEAR = 0.82, 0.9, 0.0012, 3
_CLAIMED, _DECLARED_HANDICAP = 0.8, 0.05
_MOST_OPINIONS = 40_000


def discover_aspects(
    corpus: Corpus,
    reading: Reading,
    options: TrainOptions,
    heritage: Heritage,
    general: Sequence[Subject],
    labelled: Collection[str] = (),
) -> tuple[MeaningTagger, list[Aspect]]:
    """`general` are the starter's subjects. A known aspect that labels name is kept, however rare."""
    lda, lineage, edits = Lda.of(corpus, options), Lineage(heritage), options.edits
    quotes, encoder, bounds = Quotes.of_opinions(reading.found), load_encoder(corpus.lang), corpus.parse.review_bounds
    names = own_names(reading, encoder.encode(reading.syntax, bounds, quotes, np.zeros(0, np.uint32)).overall)
    meanings = encoder.encode(reading.syntax, bounds, quotes, names)
    specific = np.flatnonzero(meanings.overall < 0.5)[:_MOST_OPINIONS].astype(np.int32)
    vectors = meanings.vectors[specific]

    known = _known_subjects(lineage, heritage, general)
    changed = redeclared(
        list(lineage.aspects.values()),
        edits.declarations,
        edits.undeclare,
        lambda name: lineage.named(name, by_user=True),
    )
    lineage.aspects |= {aspect.id: aspect for aspect in changed}
    declared, verdicts = declared_subjects(
        [each for each in changed if each.declaration], vectors, names, corpus.lang, options
    )
    subjects, carried = declared, list[Subject]()
    if not is_strict(heritage.previous.info, edits, changed):
        declared, known = claim(declared, [each._replace(aspect=lineage.aspects[each.aspect.id]) for each in known])
        before = [subject.aspect for subject in subjects_of(heritage.previous) if not heritage.previous.provisional]
        found = _borne_out(declared, known, vectors, {aspect.id for aspect in before if not aspect.dormant})
        named = {aspect.id for name in labelled for aspect in referred_to(list(lineage.aspects.values()), name)}
        named -= {each.aspect.id for each in found}
        subjects = [*declared, *found, *(each for each in known if each.aspect.id in named)]
        anchors = np.where(reading.found.mentions.implicit, -1, reading.found.mentions.anchors)[specific]
        for name, prototypes in propose_aspects(lda, corpus, anchors, vectors, names, subjects):
            subjects = _with(subjects, Subject(lineage.named(name), prototypes))
        # A subject that the reviews have left stays, so that a re-score leaves its old mentions in place.
        left = {each.aspect.id: each for each in known if all(each.aspect.id != own.aspect.id for own in subjects)}
        carried = [left[aspect.id] for aspect in before if aspect.id in left][:MOST_CARRIED]
    if not subjects:
        raise CorpusTooSmallError("The reviews hold too few opinions to find an aspect.")
    handicaps, _ = prevalence(nearness(vectors, [*subjects, *carried]))
    handicaps[: len(declared)] = np.minimum(handicaps[: len(declared)], _DECLARED_HANDICAP)
    tagger, aspects = build_tagger(
        subjects, carried, handicaps, corpus, reading, lda, names, verdicts, options.pipeline
    )
    return tagger, lineage.listed(aspects)


def _known_subjects(lineage: Lineage, heritage: Heritage, general: Sequence[Subject]) -> list[Subject]:
    """The starter's, and those that earlier models found. An aspect that was declared has its declaration's points."""
    known: dict[str, Subject] = {}
    for snapshot in [*heritage.abandoned, heritage.previous]:
        known |= {each.aspect.id: each for each in subjects_of(snapshot) if not each.aspect.declaration}
    for aspect, prototypes in general:
        own = lineage.named(aspect.name)
        known[own.id] = Subject(own, prototypes)
    return list(known.values())


def declared_subjects(
    aspects: Sequence[Aspect], vectors: Floats, names: Keys, lang: str, options: TrainOptions
) -> tuple[list[Subject], int | None]:
    """Each has a point for each of its texts. Also gives the one that describes verdicts on the whole, if one does."""
    subjects, overall = [], []
    for aspect in aspects:
        texts = [text for text in (aspect.description, *aspect.examples, *aspect.words) if text.strip()]
        meanings = meanings_of(parse_texts(lang, texts or [aspect.name], options.pipeline), names)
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
