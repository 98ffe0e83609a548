"""A model's themes: the declared ones, those of its predecessor, and new crowds of opinions that have none."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Ints, unit
from models.catalog import Side, Theme, ThemeEdits
from models.declared_words import DeclaredWords
from models.snapshot import Snapshot
from models.themes import NO_THEME
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import touched
from trainer.aspects.wording import Wording
from trainer.corpus import Corpus
from trainer.themes.clustering import nearest_within, new_centroids, reach_among
from trainer.themes.crowds import Crowd, by_aspect, called, is_hub, is_specific, joined, says_nothing
from trainer.themes.history import latest_first, windows_of
from trainer.themes.listing import Located, ThemeMap, new_theme
from trainer.themes.naming import Namer
from trainer.themes.new_problems import Histories, add_new_problems
from trainer.themes.said import ReadCorpus, Said, read_by

_MOST_CARRIED: dict[Side, int] = {"negative": 440, "positive": 140}
_ROOM_FOR_NEW = 60
_LEAST_REVIEWS, _MOST_NEEDED, _REVIEWS_FOR_ONE_MORE = 3, 6, 2_500
_LEAST_BETWEEN_TRAININGS, _MOST_BETWEEN_TRAININGS = 6, 10
_CROWDS_A_THEME = 2
_FEW = 4  # times the least crowd


def discover_themes(
    corpora: Sequence[ReadCorpus], wording: Wording, edits: ThemeEdits, heritage: Heritage, whole: Sequence[Corpus] = ()
) -> list[Snapshot]:
    """Each corpus's snapshot, with the same themes. New problems are sought in the `whole` corpora, if dated."""
    said, themes, namer = Said.of(corpora), ThemeMap.inherited(heritage), Namer(corpora, wording.pipelines)
    model, reviews = corpora[0].snapshot, sum(len(each.corpus) for each in corpora)
    themes.declare(model, edits, wording)
    least = min(_LEAST_REVIEWS + reviews // _REVIEWS_FOR_ONE_MORE, _MOST_NEEDED)
    published = len(themes.located)
    for side, carried in _MOST_CARRIED.items():
        # A theme keeps its place, and so its meaning, unless it was found in far fewer reviews.
        _revisit(themes, side, said, model, settle=2 * heritage.previous.info.reviews < reviews)
        room = max(carried - len(themes.places(side)), 0) + _ROOM_FOR_NEW
        _add_new(themes, side, said, namer, least=least, most=room)
    del said
    histories = {each.lang: latest_first(each.reviews) or [] for each in whole}
    if latest := [
        ReadCorpus(Corpus(corpus.lang, histories[corpus.lang][: windows[-1]]), snapshot)
        for corpus, snapshot in corpora
        if (windows := windows_of(histories.get(corpus.lang, [])))
    ]:
        add_new_problems(themes, Said.of(latest), Namer(latest, wording.pipelines), histories, published=published)
    themes.forget_unplaced()
    return [themes.put_in(snapshot, wording.words(themes.themes, corpus)) for corpus, snapshot in corpora]


def with_new_themes(
    model: Snapshot,
    recent: Sequence[Corpus],
    pipelines: Mapping[str, str] | None = None,
    arrivals: Histories | None = None,
) -> Snapshot | None:
    """The same model, with themes for crowds of recent complaints that have none, and for bursts. None without either.

    `arrivals` has each language's reviews, recent or not, from the last to arrive on. Their times outrank that order.
    """
    if model.provisional or not model.by_meaning or not any(recent):
        return None
    themes = ThemeMap.of(model)
    corpora = read_by(model, recent)
    said, namer = Said.of(corpora), Namer(corpora, pipelines or {})
    if len(themes.places("negative")) < _MOST_CARRIED["negative"] + 2 * _ROOM_FOR_NEW:
        _add_new(themes, "negative", said, namer, least=_LEAST_BETWEEN_TRAININGS, most=_MOST_BETWEEN_TRAININGS)
    histories = {lang: latest_first(own) or own for lang, own in (arrivals or {}).items()}
    add_new_problems(themes, said, namer, histories, published=len(model.info.themes))
    if len(themes.located) == len(model.info.themes):
        return None
    words = model.themes.words if model.themes else DeclaredWords.none(0)
    return themes.put_in(model, words.widened(len(themes.located)))


def _revisit(themes: ThemeMap, side: Side, said: Said, model: Snapshot, *, settle: bool) -> None:
    """Past the limit, the themes with the fewest opinions give up their points, unless a user has touched them."""
    members, edited = themes.members(side, said), touched(themes.themes)
    for rank, place in enumerate(sorted(members, key=lambda place: -len(members[place]))):
        (theme, centroids), own = themes.located[place], members[place]
        found = len(np.unique(said.reviews[own])) >= _LEAST_REVIEWS
        aspect = _aspect_now(theme, centroids, own, said, model)
        if rank >= _MOST_CARRIED[side] and theme.id not in edited:
            theme, centroids, found = replace(theme, key_words={}), centroids[:0], False
        elif settle and found and not theme.declaration and not theme.key_words:
            nearest = np.equal.outer(np.arange(len(centroids)), nearest_within(said.vectors[own], centroids))
            lengths = np.linalg.norm(centroids, axis=1, keepdims=True)
            lengths = np.where(lengths > 1.01 * reach_among(0), lengths, reach_among(len(said.on(side))))
            centroids = lengths * unit(centroids + nearest @ said.vectors[own] / _FEW)
        themes.located[place] = Located(
            replace(theme, aspect=aspect, dormant=not (found or theme.declaration)), centroids
        )


def _aspect_now(theme: Theme, centroids: Floats, members: Ints, said: Said, model: Snapshot) -> str | None:
    if theme.declaration and theme.aspect in said.aspects:
        return theme.aspect
    if len(members):
        return said.aspect_of(members, theme.aspect)
    if theme.declaration and model.by_meaning:
        return said.aspects[model.by_meaning.similarities(unit(centroids[:1])).argmax()]
    return theme.aspect


def _add_new(themes: ThemeMap, side: Side, said: Said, namer: Namer, *, least: int, most: int) -> None:
    before = {at: own for at, own in themes.members(side, said).items() if not themes.located[at].theme.key_words}
    found = _named(_new_crowds(themes, side, said, least=least, most=_CROWDS_A_THEME * most), themes, side, said, namer)
    earlier = [Crowd(themes.located[place].centroids, own) for place, own in before.items()]
    aspects = [themes.located[place].theme.aspect for place in before]
    crowds = [*earlier, *found]
    for _ in range(2):  # two that have grown may turn out to be one
        crowds = joined(crowds[: len(before)], aspects, crowds[len(before) :], said, few=_FEW * least)
    for place, crowd in zip(before, crowds, strict=False):
        theme, has_grown = themes.located[place].theme, len(crowd.members) > len(before[place])
        themes.located[place] = Located(replace(theme, dormant=theme.dormant and not has_grown), crowd.centroids)
    for points, own, names in crowds[len(before) :][:most]:
        if name := themes.free_name([each.text for each in names], side):
            themes.located.append(Located(new_theme(themes.located, name, side, said.aspect_of(own)), points))


def _new_crowds(themes: ThemeMap, side: Side, said: Said, *, least: int, most: int) -> list[Crowd]:
    """The specific ones. The others become blanks."""
    opinions, (known, _) = said.on(side), themes.points(side)
    opinions = opinions[said.claims(themes.themes)[opinions] == NO_THEME]
    centroids = new_centroids(said.vectors[opinions], said.reviews[opinions], known, least_reviews=least, most=most)
    nearest = nearest_within(said.vectors[opinions], np.vstack([known, centroids])) - len(known)
    found = []
    for place, centroid in enumerate(centroids):
        crowd = Crowd(centroid[None], opinions[nearest == place])
        if len(crowd.members) < min(least, _LEAST_BETWEEN_TRAININGS):
            continue
        if is_specific(crowd, said):
            found += by_aspect(crowd, said, least=_FEW * least)
        else:
            themes.add_blank(side, centroid)
    return found


def _named(crowds: Sequence[Crowd], themes: ThemeMap, side: Side, said: Said, namer: Namer) -> list[Crowd]:
    """Those that have a name. One whose name is no problem, such as "please fix", becomes a blank."""
    named = []
    for crowd, names in zip(crowds, namer.names([crowd.members for crowd in crowds], side, said), strict=True):
        if names and says_nothing(names[0]):
            themes.add_blank(side, crowd.centroids[0])
        elif names and not is_hub(names[0], crowd, said):
            named.append(called(names, crowd))
    return named
