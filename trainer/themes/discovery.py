"""A model's themes: the declared ones, those of its predecessor, and new clusters of opinions that have none."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Ints, unit
from models.catalog import Side, Theme, ThemeEdits
from models.declared_words import DeclaredWords
from models.snapshot import Snapshot
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import touched
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.corpus import Corpus
from trainer.themes.density import nearest_within, reach_among
from trainer.themes.history import latest_first, windows_of
from trainer.themes.naming import Namer
from trainer.themes.new_problems import Histories, ProblemSearch
from trainer.themes.new_themes import ThemeSearch
from trainer.themes.opinion_table import OpinionTable, ReadCorpus, read_by
from trainer.themes.theme_map import LocatedTheme, ThemeMap

_MOST_CARRIED: dict[Side, int] = {"negative": 440, "positive": 140}
_ROOM_FOR_NEW = 60
_LEAST_REVIEWS, _MOST_NEEDED, _REVIEWS_FOR_ONE_MORE = 3, 6, 2_500
_LEAST_BETWEEN_TRAININGS, _MOST_BETWEEN_TRAININGS = 6, 10
_WEIGHT_OF_OLD_POINT = 4  # in opinions


def discover_themes(
    corpora: Sequence[ReadCorpus],
    taxonomy: TaxonomyParser,
    edits: ThemeEdits,
    heritage: Heritage,
    whole: Sequence[Corpus] = (),
) -> list[Snapshot]:
    """Each corpus's snapshot, with the same themes. New problems are sought in the `whole` corpora, if dated."""
    themes, model = ThemeMap.inherited(heritage), corpora[0].snapshot
    themes.declare(model, edits, taxonomy)
    published = len(themes.located)
    _revisit_and_add(themes, OpinionTable.of(corpora), taxonomy.pipelines, heritage.previous.info.reviews)
    histories = {each.lang: latest_first(each.reviews) or [] for each in whole}
    if latest := _latest(corpora, histories):
        table = OpinionTable.of(latest)
        ProblemSearch(themes, table, Namer(table, taxonomy.pipelines), published).add_themes(histories)
    themes.forget_unplaced()
    return [themes.put_in(snapshot, taxonomy.words(themes.themes, corpus)) for corpus, snapshot in corpora]


def with_new_themes(
    model: Snapshot,
    recent: Sequence[Corpus],
    pipelines: Mapping[str, str] | None = None,
    arrivals: Histories | None = None,
) -> Snapshot | None:
    """The same model, with themes for bursts and for clusters of recent complaints. None if there are no new ones.

    `arrivals` has each language's reviews, recent or not, from the last to arrive on. Their times outrank that order.
    """
    if model.provisional or not model.by_meaning or not any(recent):
        return None
    themes, table = ThemeMap.of(model), OpinionTable.of(read_by(model, recent))
    namer = Namer(table, pipelines or {})
    if len(themes.places("negative")) < _MOST_CARRIED["negative"] + 2 * _ROOM_FOR_NEW:
        search = ThemeSearch(themes, "negative", table, namer)
        search.add_themes(least=_LEAST_BETWEEN_TRAININGS, most=_MOST_BETWEEN_TRAININGS)
    histories = {lang: latest_first(own) or own for lang, own in (arrivals or {}).items()}
    ProblemSearch(themes, table, namer, published=len(model.info.themes)).add_themes(histories)
    if len(themes.located) == len(model.info.themes):
        return None
    words = model.themes.words if model.themes else DeclaredWords.none(0)
    return themes.put_in(model, words.widened(len(themes.located)))


def _revisit_and_add(themes: ThemeMap, table: OpinionTable, pipelines: Mapping[str, str], reviews_before: int) -> None:
    namer, reviews = Namer(table, pipelines), sum(len(each.corpus) for each in table.corpora)
    least = min(_LEAST_REVIEWS + reviews // _REVIEWS_FOR_ONE_MORE, _MOST_NEEDED)
    for side, carried in _MOST_CARRIED.items():
        # A theme keeps its place, and so its meaning, unless it was found in far fewer reviews.
        _revisit(themes, side, table, settle=2 * reviews_before < reviews)
        room = max(carried - len(themes.places(side)), 0) + _ROOM_FOR_NEW
        ThemeSearch(themes, side, table, namer).add_themes(least=least, most=room)


def _latest(corpora: Sequence[ReadCorpus], histories: Histories) -> list[ReadCorpus]:
    """Of each language that has enough of a past, the reviews in which bursts are sought."""
    return [
        ReadCorpus(Corpus(corpus.lang, histories[corpus.lang][: windows[-1]]), snapshot)
        for corpus, snapshot in corpora
        if (windows := windows_of(histories.get(corpus.lang, [])))
    ]


def _revisit(themes: ThemeMap, side: Side, table: OpinionTable, *, settle: bool) -> None:
    """Past the limit, the themes with the fewest opinions give up their points, unless a user has touched them."""
    members, edited = themes.members(side, table), touched(themes.themes)
    for rank, place in enumerate(sorted(members, key=lambda place: -len(members[place]))):
        (theme, points), own = themes.located[place], members[place]
        found = len(np.unique(table.reviews[own])) >= _LEAST_REVIEWS
        aspect = _aspect_now(theme, points, own, table)
        if rank >= _MOST_CARRIED[side] and theme.id not in edited:
            theme, points, found = replace(theme, key_words={}), points[:0], False
        elif settle and found and not theme.declaration and not theme.key_words:
            points = _recentred(points, table.vectors[own], reach_among(len(table.on(side))))
        themes.located[place] = LocatedTheme(
            replace(theme, aspect=aspect, dormant=not (found or theme.declaration)), points
        )


def _recentred(points: Floats, members: Floats, reach: float) -> Floats:
    """Each moves to the opinions nearest to it. Only one that was found far from all others keeps its length."""
    nearest = np.equal.outer(np.arange(len(points)), nearest_within(members, points))
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    lengths = np.where(lengths > 1.01 * reach_among(0), lengths, reach)
    return np.asarray(lengths * unit(points + nearest @ members / _WEIGHT_OF_OLD_POINT))


def _aspect_now(theme: Theme, points: Floats, members: Ints, table: OpinionTable) -> str | None:
    if theme.declaration and theme.aspect in table.aspects:
        return theme.aspect
    if len(members):
        return table.aspect_of(members, theme.aspect)
    if theme.declaration and (tagger := table.corpora[0].snapshot.by_meaning):
        return table.aspects[tagger.similarities(unit(points[:1])).argmax()]
    return theme.aspect
