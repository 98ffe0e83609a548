"""Themes with their points in the encoder's space, out of a snapshot and into one."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, Ints, unit
from models.catalog import Side, Theme, ThemeEdits
from models.declared_words import DeclaredWords
from models.encoder import WIDTH
from models.meaning_tagger import OTHER
from models.sentiment.polarity import POLARITIES
from models.snapshot import Snapshot
from models.themes import NO_THEME, ThemeTagger
from trainer.aspects.declared import redeclared
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import (
    find_aspect,
    last_theme_number,
    name_key,
    referred_to,
    touched,
    unmarked_name,
    with_themes,
)
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.themes.density import nearest_within
from trainer.themes.opinion_table import OpinionTable

log = logging.getLogger(__name__)

_REACH = 1.03  # longer points reach further
_MOST_BLANKS = 100
_NOWHERE = np.zeros((0, WIDTH), np.float32)


class LocatedTheme(NamedTuple):
    theme: Theme
    points: Floats


def new_theme(themes: Sequence[LocatedTheme], name: str, side: Side, aspect: str | None) -> Theme:
    return Theme(id=f"t{last_theme_number(each.theme for each in themes) + 1}", name=name, polarity=side, aspect=aspect)


@dataclass
class ThemeMap:
    located: list[LocatedTheme]
    blanks: dict[Side, Floats]  # see `ThemeTagger`

    @classmethod
    def inherited(cls, heritage: Heritage) -> "ThemeMap":
        own = cls.of(heritage.previous)
        return cls(
            [LocatedTheme(theme, heritage.points.get(theme.id, points)) for theme, points in own.located], own.blanks
        )

    @classmethod
    def of(cls, snapshot: Snapshot) -> "ThemeMap":
        if not (tagger := snapshot.themes):
            return cls(
                [LocatedTheme(theme, _NOWHERE) for theme in snapshot.info.themes],
                dict.fromkeys(get_args(Side), _NOWHERE),
            )
        points, owners = tagger.centroids.astype(np.float32), tagger.theme_of_centroid
        return cls(
            [LocatedTheme(theme, points[owners == place]) for place, theme in enumerate(snapshot.info.themes)],
            {
                side: points[(owners == NO_THEME) & (tagger.polarities == POLARITIES.index(side))]
                for side in get_args(Side)
            },
        )

    def places(self, side: Side) -> list[int]:
        """Of the themes that have points."""
        return [at for at, each in enumerate(self.located) if each.theme.polarity == side and len(each.points)]

    def points(self, side: Side) -> tuple[Floats, Ints]:
        """With the place of each one's theme."""
        places = self.places(side)
        parts = [*(self.located[place].points for place in places), self.blanks[side]]
        return np.vstack(parts), np.repeat([*places, NO_THEME], list(map(len, parts))).astype(np.int32)

    def members(self, side: Side, table: OpinionTable) -> dict[int, Ints]:
        """The opinions of each theme of one side, by its place."""
        (points, owners), opinions = self.points(side), table.on(side)
        nearest = np.append(owners, NO_THEME)[nearest_within(table.vectors[opinions], points)]
        by_key_word = table.key_word_themes(self.themes)[opinions]
        is_declared = np.array([*(bool(theme.declaration) for theme in self.themes), False])[nearest]
        chosen = np.where(is_declared | (by_key_word == NO_THEME), nearest, by_key_word)
        return {place: opinions[chosen == place] for place in self.places(side)}

    def add_blank(self, side: Side, point: Floats) -> None:
        self.blanks[side] = np.vstack([self.blanks[side], point])[:_MOST_BLANKS]

    def free_name(self, names: Iterable[str], side: Side) -> str | None:
        """The first that no theme of that side has."""
        taken = {name_key(unmarked_name(theme)) for theme in self.themes if theme.polarity == side}
        return next((name for name in names if name_key(name) not in taken), None)

    @property
    def themes(self) -> list[Theme]:
        return [each.theme for each in self.located]

    def forget_unplaced(self) -> None:
        """The last stays, since it holds the highest id, which must not be given again."""
        edited = touched(self.themes)
        self.located[:-1] = [each for each in self.located[:-1] if len(each.points) or each.theme.id in edited]

    def declare(self, snapshot: Snapshot, edits: ThemeEdits, taxonomy: TaxonomyParser) -> None:
        """A declared theme has a point for each of its texts, and one for their mean."""
        by_id = {each.theme.id: each for each in self.located}

        def named(name: str) -> Theme:
            given, listed = edits.declare[name], list(by_id.values())
            namesakes = referred_to([each.theme for each in listed if each.theme.polarity == given.polarity], name)
            theme = namesakes[0] if namesakes else new_theme(listed, name.strip(), given.polarity, None)
            by_id.setdefault(theme.id, LocatedTheme(theme, _NOWHERE))
            aspect = find_aspect(snapshot.tagged_aspects, given.aspect or "")
            if given.aspect and not aspect:
                log.warning("The theme %r goes under its opinions' aspect, as none in use is %r", name, given.aspect)
            return replace(theme, aspect=aspect.id if aspect else None)

        # A declaration replaces the earlier one of its name, also where that had the other polarity.
        declared = [theme for theme in self.themes if theme.declaration]
        turned = [
            theme.id
            for name, given in edits.declare.items()
            for theme in referred_to(declared, name)
            if theme.polarity != given.polarity
        ]
        for theme in redeclared(self.themes, edits.declare, [*edits.undeclare, *turned], named):
            points = _NOWHERE
            if theme.declaration:
                texts = [text for text in (theme.name, theme.description, *theme.examples) if text.strip()]
                points = taxonomy.meanings(texts).vectors
                points = _REACH * np.vstack([unit(points.mean(axis=0)), points])
            by_id[theme.id] = LocatedTheme(replace(theme, dormant=not theme.declaration, key_words={}), points)
        self.located = list(by_id.values())

    def put_in(self, snapshot: Snapshot, words: DeclaredWords) -> Snapshot:
        listed = self.themes
        places = {aspect.id: at for at, aspect in enumerate(snapshot.tagged_aspects)}
        points, owners = zip(*map(self.points, self.blanks), strict=True)
        tagger = ThemeTagger(
            centroids=np.vstack(points).astype(np.float16),
            theme_of_centroid=np.concatenate(owners),
            polarities=np.repeat([POLARITIES.index(side) for side in self.blanks], list(map(len, owners))),
            declared=np.array([bool(theme.declaration) for theme in listed], bool),
            aspects=np.array([places.get(theme.aspect or "", OTHER) for theme in listed], np.int32),
            words=words,
        )
        return replace(snapshot, info=with_themes(snapshot.info, listed), themes=tagger if listed else None)
