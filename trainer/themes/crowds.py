"""Which crowds of opinions name something specific, and which of those say the same."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Keys, owners_of, unit
from models.encoder import load_encoder
from models.sentiment.verdicts import members
from trainer.themes.naming import Name
from trainer.themes.said import Said

_MOST_OVERALL, _MOST_MEAN_VAGUE = 0.15, 0.35
_TELLING_WORDS, _LEAST_WITH_TELLING_WORDS = 3, 0.27
# Similarities. "Rude staff" and "rude waiter" are one theme, though no nearer than "bland food" and "cold food".
_SAME_ANYWHERE, _SAME, _SAME_IF_FEW, _SAME_IF_SAME_WORD = 0.925, 0.87, 0.86, 0.78
_SAME_CENTRE, _SAME_NAME = 0.88, 0.89
_PULL = 0.4  # of a name, against its crowd's centre
_SAYS_THE_NAME, _HUB_WORDS, _HUB_SHARE = 0.9, 0.45, 0.2
# As lemmas. The encoder's space is the same in every language, so they serve all.
_EMPTY_TALK = ("please fix it", "there be a problem", "have issue", "bad experience", "very disappointed")
_SAYS_NOTHING = 0.9
_MOST_POINTS, _LEAST_PART = 12, 0.22


class Crowd(NamedTuple):
    centroids: Floats  # the first is the one that it began with
    members: Ints
    names: Sequence[Name] = ()  # the best first


def is_specific(crowd: Crowd, said: Said) -> bool:
    """Not "never again", nor "bad service", nor a heap of opinions that the encoder could not tell apart."""
    if said.overall[crowd.members].mean() > _MOST_OVERALL or said.vague[crowd.members].mean() > _MOST_MEAN_VAGUE:
        return False
    return _telling_words(crowd, said)[1] >= _LEAST_WITH_TELLING_WORDS


def says_nothing(name: Name) -> bool:
    """Whether it means only that something is wrong."""
    return bool((_empty_talk() @ name.vector).max() >= _SAYS_NOTHING)


@cache
def _empty_talk() -> Floats:
    return load_encoder("en").encode_lemmas([phrase.split() for phrase in _EMPTY_TALK]).vectors


def is_hub(name: Name, crowd: Crowd, said: Said) -> bool:
    """It has few words in common, and its name is true of few of it: "no staff", for all that is said of the staff."""
    say_the_name = said.vectors[crowd.members] @ name.vector * np.linalg.norm(crowd.centroids) >= _SAYS_THE_NAME
    return bool(say_the_name.mean() < _HUB_SHARE and _telling_words(crowd, said)[1] < _HUB_WORDS)


def called(names: Sequence[Name], crowd: Crowd) -> Crowd:
    """A theme is what its name says, so its point moves toward the name."""
    reach = np.linalg.norm(crowd.centroids)
    return Crowd(reach * unit(crowd.centroids / reach + _PULL * names[0].vector), crowd.members, names)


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

    crowds = list(known)
    likenesses = [_Likeness.of(crowd, said)._replace(aspect=own) for crowd, own in zip(known, aspects, strict=True)]
    for crowd in sorted(found, key=lambda crowd: -len(crowd.members)):
        own, usual = _Likeness.of(crowd, said), _SAME_IF_FEW if len(crowd.members) < few else _SAME
        margins = [own.margin_to(other, usual) for other in likenesses]
        if max(margins, default=-1) < 0:
            crowds.append(crowd)
            likenesses.append(own)
        else:
            points, earlier, names = crowds[same := int(np.argmax(margins))]
            if len(points) < _MOST_POINTS:
                points = np.vstack([points, crowd.centroids])[:_MOST_POINTS]
                crowds[same] = Crowd(points, np.append(earlier, crowd.members), names)
    return crowds


class _Likeness(NamedTuple):
    """What two crowds are compared by."""

    point: Floats
    centre: Floats  # of its opinions
    name: Floats  # its point, where the name is not at hand
    aspect: str | None
    word: list[int]  # its commonest telling one, if any

    @classmethod
    def of(cls, crowd: Crowd, said: Said) -> "_Likeness":
        centre, words = unit(said.vectors[crowd.members].sum(axis=0)), _telling_words(crowd, said)[0]
        point = unit(crowd.centroids[0])
        return cls(
            point,
            centre,
            crowd.names[0].vector if crowd.names else point,
            said.aspect_of(crowd.members),
            words[:1].tolist(),
        )

    def margin_to(self, other: "_Likeness", usual: float) -> float:
        """From zero on, they say the same."""
        points, centres = self.point @ other.point, self.centre @ other.centre
        if self.aspect != other.aspect:
            by_name = min(self.name @ other.name - _SAME_NAME, centres - _SAME_CENTRE)
            return float(max(max(points, centres) - _SAME_ANYWHERE, by_name))
        needed = _SAME_IF_SAME_WORD if self.word and self.word == other.word else usual
        return float(max(points - needed, centres - _SAME_CENTRE))


def _telling_words(crowd: Crowd, said: Said) -> tuple[Keys, float]:
    """The commonest, and the share of opinions with one. Words compare only within a language: its commonest."""
    opinions = next(iter(said.by_language(crowd.members).values()), crowd.members)
    bounds, places = members(said.telling_runs[opinions])
    lemmas, counts = np.unique(used := said.telling_words[places], return_counts=True)
    commonest = lemmas[np.argsort(-counts, kind="stable")[:_TELLING_WORDS]]
    return commonest, len(np.unique(owners_of(bounds)[np.isin(used, commonest)])) / max(len(opinions), 1)
