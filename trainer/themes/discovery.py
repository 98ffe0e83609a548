"""A model's themes: the declared ones, those of its predecessor, and new crowds of opinions that have none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Ints, softmax, unit
from models.catalog import Side, Theme
from models.encoder import WIDTH, Quotes
from models.judgement import judge_found
from models.sentiment.polarity import POLARITIES
from models.snapshot import Snapshot
from models.subjects import best_columns
from models.tagging import OVERALL_VERDICT, Heard
from models.themes import NO_THEME
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import name_key, plain_name
from trainer.corpus import Corpus
from trainer.options import TrainOptions
from trainer.themes.clustering import nearest_within, new_centroids
from trainer.themes.joining import Crowd, joined
from trainer.themes.listing import Located, declared_themes, located_in, new_theme, with_located
from trainer.themes.naming import name_themes

MOST_THEMES: dict[Side, int] = {"negative": 500, "positive": 200}
_LEAST_REVIEWS, _MOST_NEEDED, _REVIEWS_FOR_ONE_MORE = 3, 8, 1_500
_LEAST_BETWEEN_TRAININGS, _SHARE_BETWEEN_TRAININGS, _MOST_BETWEEN_TRAININGS = 8, 0.004, 5
_ROOM_FOR_NEW = 60
_FEW = 4  # times the least crowd
_VERDICTS, _VAGUE = 0.15, 0.5  # a crowd of verdicts on the whole, or of "bad service", names no problem


class _Said(NamedTuple):
    """The opinions of a corpus, as a model reads them before it gives them themes."""

    corpus: Corpus
    heard: Heard
    reviews: Ints
    sides: Ints  # polarities; -1 for an opinion that is not reported, or is a verdict on the whole
    shares: Floats  # of the aspects and of none

    @classmethod
    def of(cls, snapshot: Snapshot, corpus: Corpus) -> "_Said":
        tagger = snapshot.by_meaning
        assert tagger
        reading = corpus.read(snapshot.sentiment)
        polarities, _, kept = judge_found(reading, snapshot.polarity)
        heard = tagger.hear(reading, Quotes.of_opinions(reading.found), snapshot.lang)
        odds = tagger.decide(reading, heard)
        specific = kept & (best_columns(odds) != OVERALL_VERDICT) & (heard.meanings.overall < 0.5)
        reviews = reading.review_of(reading.found.mentions)
        return cls(corpus, heard, reviews, np.where(specific, polarities, -1), softmax(odds)[:, :OVERALL_VERDICT])

    def on(self, side: Side) -> Ints:
        return np.flatnonzero(self.sides == POLARITIES.index(side)).astype(np.int32)


def discover_themes(snapshot: Snapshot, corpus: Corpus, options: TrainOptions, heritage: Heritage) -> Snapshot:
    said, previous = _Said.of(snapshot, corpus), heritage.previous
    themes = declared_themes(located_in(previous), snapshot, options)
    # A theme keeps its place, and so its meaning, unless it was found in far fewer reviews.
    settle = 2 * previous.info.reviews < len(corpus)
    least = min(_LEAST_REVIEWS + len(corpus) // _REVIEWS_FOR_ONE_MORE, _MOST_NEEDED)
    for side, most in MOST_THEMES.items():
        themes = _revisited(themes, side, said, snapshot, settle=settle, most=most - _ROOM_FOR_NEW)
        room = most - sum(each.theme.polarity == side and len(each.centroids) > 0 for each in themes)
        themes = _with_new(themes, side, said, snapshot, options.pipeline, least=least, most=max(room, 0))
    # The last holds the highest id, which must not be given again.
    heirs = {each.theme.merged_into for each in themes}
    kept = [each for each in themes[:-1] if len(each.centroids) or _is_touched(each.theme, heirs)] + themes[-1:]
    return with_located(snapshot, kept, corpus, options.pipeline)


def _is_touched(theme: Theme, heirs: set[str | None]) -> bool:
    return bool(theme.declaration or theme.former_names or theme.hidden or theme.merged_into or theme.id in heirs)


def with_new_themes(snapshot: Snapshot, recent: Corpus, pipeline: str | None = None) -> Snapshot | None:
    """The same model, with themes for crowds of recent complaints that have none. None if there is no such crowd."""
    if snapshot.provisional or not snapshot.by_meaning or not recent:
        return None
    themes, least = located_in(snapshot), max(_LEAST_BETWEEN_TRAININGS, round(_SHARE_BETWEEN_TRAININGS * len(recent)))
    room = (
        MOST_THEMES["negative"]
        + _ROOM_FOR_NEW
        - sum(each.theme.polarity == "negative" and len(each.centroids) > 0 for each in themes)
    )
    said = _Said.of(snapshot, recent)
    more = _with_new(
        themes, "negative", said, snapshot, pipeline, least=least, most=int(np.clip(room, 0, _MOST_BETWEEN_TRAININGS))
    )
    return with_located(snapshot, more, None, pipeline) if len(more) > len(themes) else None


def _members(themes: Sequence[Located], side: Side, said: _Said) -> dict[int, Ints]:
    """The opinions that are nearest to each theme of one side, by its place."""
    own = [place for place, each in enumerate(themes) if each.theme.polarity == side and len(each.centroids)]
    owners = np.append(np.repeat(own, [len(themes[place].centroids) for place in own]), NO_THEME)
    opinions = said.on(side)
    nearest = owners[nearest_within(said.heard.meanings.vectors[opinions], _points(themes, side))]
    return {place: opinions[nearest == place] for place in own}


def _points(themes: Sequence[Located], side: Side) -> Floats:
    return np.vstack(
        [np.zeros((0, WIDTH), np.float32), *(each.centroids for each in themes if each.theme.polarity == side)]
    )


def _home(members: Ints, said: _Said, snapshot: Snapshot, present: str | None = None) -> str | None:
    """The aspect of most of its opinions. The present one stays unless it is clearly beaten."""
    ids = [*(aspect.id for aspect in snapshot.info.aspects[: said.shares.shape[1] - 1]), None]
    return ids[np.argmax(said.shares[members].sum(axis=0) * [1.5 if id_ and id_ == present else 1 for id_ in ids])]


def _revisited(
    themes: list[Located], side: Side, said: _Said, snapshot: Snapshot, *, settle: bool, most: int
) -> list[Located]:
    """Past `most`, the themes with the fewest opinions give up their points, unless a user has touched them."""
    themes, members = list(themes), _members(themes, side, said)
    heirs = {each.theme.merged_into for each in themes}
    for rank, place in enumerate(sorted(members, key=lambda place: -len(members[place]))):
        (theme, centroids), own = themes[place], members[place]
        found = len(np.unique(said.reviews[own])) >= _LEAST_REVIEWS
        if rank >= most and not _is_touched(theme, heirs):
            centroids, found = centroids[:0], False
        elif settle and found and not theme.declaration:
            centroids = _settled(centroids, said.heard.meanings.vectors[own])
        if len(own) and not (theme.declaration and theme.aspect):
            theme = replace(theme, aspect=_home(own, said, snapshot, theme.aspect))
        elif theme.declaration and not theme.aspect and snapshot.by_meaning:
            nearest = snapshot.by_meaning.similarities(unit(centroids[:1])).argmax()
            theme = replace(theme, aspect=snapshot.info.aspects[nearest].id)
        themes[place] = Located(replace(theme, dormant=not (found or theme.declaration)), centroids)
    return themes


def _settled(centroids: Floats, vectors: Floats) -> Floats:
    return unit(centroids + np.equal.outer(np.arange(len(centroids)), nearest_within(vectors, centroids)) @ vectors / 4)


def _with_new(
    themes: list[Located], side: Side, said: _Said, snapshot: Snapshot, pipeline: str | None, *, least: int, most: int
) -> list[Located]:
    opinions, vectors, known = said.on(side), said.heard.meanings.vectors, _points(themes, side)
    centroids = new_centroids(vectors[opinions], said.reviews[opinions], known, least_reviews=least, most=most)
    nearest = nearest_within(vectors[opinions], np.vstack([known, centroids])) - len(known)
    themes, before = list(themes), _members(themes, side, said)
    crowds = [Crowd(themes[place].centroids, own) for place, own in before.items()]
    meanings = said.heard.meanings
    found = [Crowd(centroid[None], opinions[nearest == place]) for place, centroid in enumerate(centroids)]
    found = [
        crowd
        for crowd in found
        if len(crowd.members) >= least
        and meanings.overall[crowd.members].mean() <= _VERDICTS
        and meanings.vague[crowd.members].mean() <= _VAGUE
    ]
    crowds = joined(crowds, found, said.corpus.syntax, said.heard.quotes, few=_FEW * least)
    for place, crowd in zip(before, crowds, strict=False):
        themes[place] = Located(themes[place].theme, crowd.centroids)

    fresh = crowds[len(before) :]
    names = name_themes([own for _, own in fresh], side, said.corpus, said.heard, snapshot, pipeline)
    taken = {name_key(plain_name(each.theme)) for each in themes if each.theme.polarity == side}
    for (points, own), fitting in zip(fresh, names, strict=True):
        if name := next((name for name in fitting if name not in taken), None):
            taken.add(name)
            themes.append(Located(new_theme(themes, name, side, _home(own, said, snapshot)), points))
    return themes
