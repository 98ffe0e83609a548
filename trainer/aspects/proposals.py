"""LDA proposes aspects: the nouns of its topics whose opinions no known aspect accounts for."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, unit
from models.keys import keys_of
from models.parsing.parse import Pos
from trainer.aspects.lineage import LocatedAspect
from trainer.aspects.survey import Survey
from trainer.aspects.topics import representative_nouns

_NOUNS_A_TOPIC = 8
_LEAST_OPINIONS, _LEAST_SHARE = 8, 0.003
_ACCOUNTED_FOR, _COHERENT, _SAME = 0.74, 0.65, 0.8


def nearness(vectors: Floats, aspects: Sequence[LocatedAspect]) -> Floats:
    """Vector, aspect: the similarity of its nearest point."""
    columns = [(vectors @ each.points.T).max(axis=1) for each in aspects]
    return np.array(columns, np.float32).reshape(len(aspects), len(vectors)).T


def propose_aspects(
    survey: Survey, opinions: np.ndarray, aspects: Sequence[LocatedAspect], among: int
) -> list[tuple[str, Floats]]:
    """Names with their points, from these of the survey's opinions. A commoner noun names its synonyms too.

    `among` counts the opinions of all languages.
    """
    if not (lda := survey.lda):
        return []
    documents, syntax, targets = lda.documents, survey.corpus.syntax, survey.reading.found.targets
    vectors = survey.meanings.vectors[opinions]
    is_noun = documents.mostly(syntax.nameable & (syntax.pos == Pos.NOUN))
    keys = keys_of(documents.vocabulary)
    topical = representative_nouns(lda.topics.counts, is_noun & ~np.isin(keys, survey.own_names))
    things = np.where(targets.implicit, 0, syntax.lemmas[targets.anchors])[opinions]
    accounted = nearness(vectors, aspects).max(axis=1, initial=0) >= _ACCOUNTED_FOR
    proposed: dict[str, list[Floats]] = {}
    for noun in sorted({noun for nouns in topical for noun in nouns[:_NOUNS_A_TOPIC]}):
        own = things == keys[noun]
        if (own & ~accounted).sum() < max(_LEAST_OPINIONS, _LEAST_SHARE * among, own.sum() / 2):
            continue
        if np.linalg.norm(mean := vectors[own & ~accounted].mean(axis=0)) < _COHERENT:
            continue
        point = unit(mean)
        if nearness(point[None], aspects).max(initial=0) < _SAME:
            alike = (name for name, points in proposed.items() if (np.array(points) @ point).max() >= _SAME)
            proposed.setdefault(next(alike, documents.vocabulary[noun]), []).append(point)
    return [(name, np.array(points)) for name, points in proposed.items()]
