"""Which crowds of opinions name something specific, and which of those say the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Keys, owners_of, unit
from models.sentiment.verdicts import members
from trainer.themes.said import Said

_MOST_OVERALL, _MOST_VAGUE = 0.15, 0.35
_TELLING_WORDS, _LEAST_WITH_TELLING_WORDS = 3, 0.27
# Similarities. "Rude staff" and "rude waiter" are one theme, though no nearer than "bland food" and "cold food".
_SAME_ANYWHERE, _SAME, _SAME_IF_FEW, _SAME_IF_SAME_WORD = 0.95, 0.87, 0.85, 0.76
_MOST_POINTS, _LEAST_PART = 8, 0.22


class Crowd(NamedTuple):
    centroids: Floats  # the first is the one that it began with
    members: Ints


def is_specific(crowd: Crowd, said: Said) -> bool:
    """Not "never again", nor "bad service", nor a heap of opinions that the encoder could not tell apart."""
    if said.overall[crowd.members].mean() > _MOST_OVERALL or said.vague[crowd.members].mean() > _MOST_VAGUE:
        return False
    return _telling_words(crowd, said)[1] >= _LEAST_WITH_TELLING_WORDS


def by_aspect(crowd: Crowd, said: Said, *, least: int) -> list[Crowd]:
    """Cancelled rides and cancelled subscriptions are near, and are two problems."""
    aspects, reach = said.shares[crowd.members].argmax(axis=1), np.linalg.norm(crowd.centroids[0])
    large = np.flatnonzero(np.bincount(aspects) >= max(least, _LEAST_PART * len(aspects)))
    parts = [crowd.members[aspects == aspect] for aspect in large]
    return [Crowd(reach * unit(said.vectors[own].mean(axis=0))[None], own) for own in parts] if parts[1:] else [crowd]


def joined(
    known: Sequence[Crowd], aspects: Sequence[str | None], found: Sequence[Crowd], said: Said, *, few: int
) -> list[Crowd]:
    """The known ones, and then the new ones, the largest first. One that repeats another becomes a point of it."""

    def described(crowd: Crowd) -> tuple[str | None, list[int]]:
        return said.aspect_of(crowd.members), _telling_words(crowd, said)[0][:1].tolist()

    crowds, descriptions = list(known), [(own, described(crowd)[1]) for crowd, own in zip(known, aspects, strict=True)]
    for crowd in sorted(found, key=lambda crowd: -len(crowd.members)):
        (aspect, word), point = described(crowd), crowd.centroids[0]
        usual = _SAME_IF_FEW if len(crowd.members) < few else _SAME
        needed = [
            _SAME_ANYWHERE if its_aspect != aspect else _SAME_IF_SAME_WORD if word and word == its_word else usual
            for its_aspect, its_word in descriptions
        ]
        margins = [unit(other.centroids[0]) @ unit(point) - least for other, least in zip(crowds, needed, strict=True)]
        if max(margins, default=-1) < 0:
            crowds.append(crowd)
            descriptions.append((aspect, word))
        else:
            points, earlier = crowds[same := int(np.argmax(margins))]
            if len(points) < _MOST_POINTS:
                crowds[same] = Crowd(np.vstack([points, point]), np.concatenate([earlier, crowd.members]))
    return crowds


def _telling_words(crowd: Crowd, said: Said) -> tuple[Keys, float]:
    """The commonest, and the share of opinions with one. Words compare only within a language: its commonest."""
    opinions = next(iter(said.by_language(crowd.members).values()), crowd.members)
    bounds, places = members(said.telling_runs[opinions])
    lemmas, counts = np.unique(used := said.telling_words[places], return_counts=True)
    commonest = lemmas[np.argsort(-counts, kind="stable")[:_TELLING_WORDS]]
    return commonest, len(np.unique(owners_of(bounds)[np.isin(used, commonest)])) / max(len(opinions), 1)
