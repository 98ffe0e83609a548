"""A model's themes: the declared ones, those of its predecessor, and new crowds of opinions that have none."""

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Ints, unit
from models.catalog import Side, Theme
from models.snapshot import Snapshot
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import name_key, plain_name
from trainer.corpus import Corpus
from trainer.options import TrainOptions
from trainer.themes.clustering import nearest_within, new_centroids, reach_among
from trainer.themes.crowds import Crowd, by_aspect, is_specific, joined
from trainer.themes.listing import Located, ThemeMap, new_theme
from trainer.themes.naming import name_themes
from trainer.themes.said import Said

_MOST_CARRIED: dict[Side, int] = {"negative": 440, "positive": 140}
_ROOM_FOR_NEW, _MOST_BLANKS = 60, 100
_LEAST_REVIEWS, _MOST_NEEDED, _REVIEWS_FOR_ONE_MORE = 3, 8, 1_500
_LEAST_BETWEEN_TRAININGS, _MOST_BETWEEN_TRAININGS = 6, 10
_FEW = 4  # times the least crowd


def discover_themes(snapshot: Snapshot, corpus: Corpus, options: TrainOptions, heritage: Heritage) -> Snapshot:
    said, themes = Said.of(snapshot, corpus), ThemeMap.of(heritage.previous)
    themes.declare(snapshot, options)
    least = min(_LEAST_REVIEWS + len(corpus) // _REVIEWS_FOR_ONE_MORE, _MOST_NEEDED)
    for side, carried in _MOST_CARRIED.items():
        # A theme keeps its place, and so its meaning, unless it was found in far fewer reviews.
        _revisit(themes, side, said, settle=2 * heritage.previous.info.reviews < len(corpus))
        room = max(carried - len(themes.places(side)), 0) + _ROOM_FOR_NEW
        _add_new(themes, side, said, options.pipeline, least=least, most=room)
    themes.forget_unplaced()
    return themes.put_in(snapshot, corpus, options.pipeline)


def with_new_themes(snapshot: Snapshot, recent: Corpus, pipeline: str | None = None) -> Snapshot | None:
    """The same model, with themes for crowds of recent complaints that have none. None if there is no such crowd."""
    if snapshot.provisional or not snapshot.by_meaning or not recent:
        return None
    themes = ThemeMap.of(snapshot)
    if len(themes.places("negative")) >= _MOST_CARRIED["negative"] + 2 * _ROOM_FOR_NEW:
        return None
    said = Said.of(snapshot, recent)
    _add_new(themes, "negative", said, pipeline, least=_LEAST_BETWEEN_TRAININGS, most=_MOST_BETWEEN_TRAININGS)
    return themes.put_in(snapshot, None, pipeline) if len(themes.located) > len(snapshot.info.themes) else None


def _members(themes: ThemeMap, side: Side, said: Said) -> dict[int, Ints]:
    """The opinions that are nearest to each theme of one side, by its place."""
    (points, owners), opinions = themes.points(side), said.on(side)
    nearest = np.append(owners, -1)[nearest_within(said.vectors[opinions], points)]
    return {place: opinions[nearest == place] for place in themes.places(side)}


def _revisit(themes: ThemeMap, side: Side, said: Said, *, settle: bool) -> None:
    """Past the limit, the themes with the fewest opinions give up their points, unless a user has touched them."""
    members, touched = _members(themes, side, said), themes.touched()
    for rank, place in enumerate(sorted(members, key=lambda place: -len(members[place]))):
        (theme, centroids), own = themes.located[place], members[place]
        found = len(np.unique(said.reviews[own])) >= _LEAST_REVIEWS
        aspect = _aspect_now(theme, centroids, own, said)
        if rank >= _MOST_CARRIED[side] and theme.id not in touched:
            centroids, found = centroids[:0], False
        elif settle and found and not theme.declaration:
            nearest = np.equal.outer(np.arange(len(centroids)), nearest_within(said.vectors[own], centroids))
            lengths = np.linalg.norm(centroids, axis=1, keepdims=True)
            lengths = np.where(lengths > 1.01 * reach_among(0), lengths, reach_among(len(said.on(side))))
            centroids = lengths * unit(centroids + nearest @ said.vectors[own] / _FEW)
        themes.located[place] = Located(
            replace(theme, aspect=aspect, dormant=not (found or theme.declaration)), centroids
        )


def _aspect_now(theme: Theme, centroids: Floats, members: Ints, said: Said) -> str | None:
    if theme.declaration and theme.aspect in said.aspects:
        return theme.aspect
    if len(members):
        return said.aspect_of(members, theme.aspect)
    return said.aspect_near(centroids[0]) if theme.declaration else theme.aspect


def _add_new(themes: ThemeMap, side: Side, said: Said, pipeline: str | None, *, least: int, most: int) -> None:
    opinions, (known, _), before = said.on(side), themes.points(side), _members(themes, side, said)
    centroids = new_centroids(said.vectors[opinions], said.reviews[opinions], known, least_reviews=least, most=most)
    nearest = nearest_within(said.vectors[opinions], np.vstack([known, centroids])) - len(known)
    found = []
    for place, centroid in enumerate(centroids):
        if len((crowd := Crowd(centroid[None], opinions[nearest == place])).members) < min(
            least, _LEAST_BETWEEN_TRAININGS
        ):
            continue
        if is_specific(crowd, said):
            found += by_aspect(crowd, said, least=_FEW * least)
        else:
            themes.blanks[side] = np.vstack([themes.blanks[side], centroid])[:_MOST_BLANKS]
    earlier = [Crowd(themes.located[place].centroids, own) for place, own in before.items()]
    crowds = joined(earlier, [themes.located[place].theme.aspect for place in before], found, said, few=_FEW * least)
    for place, crowd in zip(before, crowds, strict=False):
        theme, has_grown = themes.located[place].theme, len(crowd.members) > len(before[place])
        themes.located[place] = Located(replace(theme, dormant=theme.dormant and not has_grown), crowd.centroids)

    fresh = crowds[len(before) :]
    taken = {name_key(plain_name(each.theme)) for each in themes.located if each.theme.polarity == side}
    for (points, own), names in zip(fresh, name_themes([own for _, own in fresh], side, said, pipeline), strict=True):
        if name := next((name for name in names if name not in taken), None):
            taken.add(name)
            themes.located.append(Located(new_theme(themes.located, name, side, said.aspect_of(own)), points))
