"""Makes themes of the words that have burst out in the latest complaints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from models.arrays import Ints, unit
from models.catalog import Theme
from models.parsed import ParsedReview
from models.themes import NO_THEME
from trainer.aspects.register import touched
from trainer.themes.history import bursting_words
from trainer.themes.naming import Namer
from trainer.themes.opinion_table import OpinionTable
from trainer.themes.theme_map import LocatedTheme, ThemeMap, new_theme

_SHORT = 0.92  # the length of its point: the centre of scattered complaints is near many that are not of its subject
_SAME_BURST, _SAME_THEME = 0.3, 0.7  # shares of opinions
_LEAST_SHARED = 3
_MOST_WORDS, _MOST_THEMES = 10, 30  # key words of a theme, and themes that have any

Histories = Mapping[str, Sequence[ParsedReview]]  # by language, from the newest on


@dataclass
class ProblemSearch:
    themes: ThemeMap
    table: OpinionTable  # of the latest reviews
    namer: Namer
    published: int  # so many of the themes have ids that must stay

    def add_themes(self, histories: Histories) -> None:
        for place, (corpus, snapshot) in enumerate(self.table.corpora):
            assert snapshot.by_meaning
            if corpus and (history := histories.get(corpus.lang)):
                complaints = self.table.phrases(self.table.on("negative", place)).extents
                for words in bursting_words(history, corpus, complaints, snapshot.by_meaning.own_names):
                    self._add_burst(corpus.lang, words)
        located = self.themes.located
        located[self.published :] = [each for each in located[self.published :] if len(each.points)]
        _retire_key_words(self.themes)

    def _add_burst(self, lang: str, words: list[str]) -> None:
        """It becomes a theme, unless one already tells of it."""
        table, located = self.table, self.themes.located
        draft = replace(new_theme(located, "", "negative", None), key_words={lang: words})
        own = np.flatnonzero(table.key_word_themes([draft]) != NO_THEME).astype(np.int32)
        members = self.themes.members("negative", table)
        shared = {place: int(np.isin(theirs, own).sum()) for place, theirs in members.items()}
        parts = [place for place, count in shared.items() if self._is_part(place, count, len(members[place]))]
        taken = {word for theme in self.themes.themes for word in theme.key_words.get(lang, ())}
        free = [word for word in words if word not in taken]
        for place, count in shared.items():
            if place not in parts and _tells_it(theme := located[place].theme, words, count / len(own)):
                # As a problem grows, more of its words stand out.
                if words[0] in (its := theme.key_words.get(lang, [])):
                    key_words = theme.key_words | {lang: [*its, *free][:_MOST_WORDS]}
                    located[place] = located[place]._replace(theme=replace(theme, key_words=key_words))
                return
        if name := self.themes.free_name(self.namer.names_with(free, lang, own), "negative"):
            self._add(replace(draft, name=name, aspect=table.aspect_of(own), key_words={lang: free}), own, parts)

    def _is_part(self, place: int, shared: int, size: int) -> bool:
        """Whether a theme that no model has had yet lies mostly within a burst."""
        is_new = place >= self.published and not self.themes.located[place].theme.key_words
        return is_new and shared >= max(_LEAST_SHARED, _SAME_THEME * size)

    def _add(self, theme: Theme, members: Ints, parts: Sequence[int]) -> None:
        """It takes over the points of its parts."""
        located, points = self.themes.located, [_SHORT * unit(self.table.vectors[members].mean(axis=0))[None]]
        for place in parts:
            points.append(located[place].points)
            located[place] = located[place]._replace(points=points[-1][:0])
        located.append(LocatedTheme(theme, np.vstack(points)))


def _tells_it(theme: Theme, words: list[str], share: float) -> bool:
    """Whether a theme that has this share of a burst's opinions can rise in its place."""
    return share >= (_SAME_BURST if theme.key_words else _SAME_THEME) or not set(words).isdisjoint(theme.words)


def _retire_key_words(themes: ThemeMap) -> None:
    """Or in the end every word would be one. The oldest themes go on by their points, unless they are edited."""
    edited = touched(themes.themes)
    places = [at for at, theme in enumerate(themes.themes) if theme.key_words and theme.id not in edited]
    for place in places[:-_MOST_THEMES]:
        theme, points = themes.located[place]
        themes.located[place] = LocatedTheme(replace(theme, key_words={}), points)
