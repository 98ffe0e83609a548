"""Makes themes of the words that have burst out in the latest complaints."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import unit
from models.catalog import Theme
from models.parsed import ParsedReview
from models.themes import NO_THEME
from trainer.aspects.register import touched
from trainer.themes.history import bursting_words
from trainer.themes.listing import Located, ThemeMap, new_theme
from trainer.themes.naming import Namer
from trainer.themes.said import Said

_SHORT = 0.92  # the length of its point: the centre of scattered complaints is near many that are not of its subject
_SAME_BURST, _SAME_THEME = 0.3, 0.7  # shares of opinions
_LEAST_SHARED = 3
_MOST_WORDS, _MOST_THEMES = 10, 30  # key words of a theme, and themes that have any

Histories = Mapping[str, Sequence[ParsedReview]]  # by language, from the newest on


def add_new_problems(themes: ThemeMap, said: Said, namer: Namer, histories: Histories, *, published: int) -> None:
    """`said` is of the latest reviews. Only the first `published` themes have ids that must stay."""
    for place, (corpus, snapshot) in enumerate(said.corpora):
        assert snapshot.by_meaning
        if corpus and (history := histories.get(corpus.lang)):
            complaints, own_names = said.phrases(said.on("negative", place)).extents, snapshot.by_meaning.own_names
            for words in bursting_words(history, corpus, complaints, own_names):
                _add(themes, said, namer, corpus.lang, words, published)
    themes.located[published:] = [each for each in themes.located[published:] if len(each.centroids)]
    _retire_key_words(themes)


def _add(themes: ThemeMap, said: Said, namer: Namer, lang: str, words: list[str], published: int) -> None:
    draft = replace(new_theme(themes.located, "", "negative", None), key_words={lang: words})
    own, members = np.flatnonzero(said.claims([draft]) != NO_THEME).astype(np.int32), themes.members("negative", said)
    shared = {place: int(np.isin(theirs, own).sum()) for place, theirs in members.items()}
    taken = {word for theme in themes.themes for word in theme.key_words.get(lang, ())}
    free = [word for word in words if word not in taken]
    # A theme that no model has had yet is taken in, if it is a part of the burst.
    parts = [
        place
        for place, count in shared.items()
        if place >= published
        and count >= max(_LEAST_SHARED, _SAME_THEME * len(members[place]))
        and not themes.located[place].theme.key_words
    ]
    for place, count in shared.items():
        theme, centroids = themes.located[place]
        if place not in parts and _tells_it(theme, words, count / len(own)):
            # As a problem grows, more of its words stand out.
            if words[0] in (its := theme.key_words.get(lang, [])):
                key_words = theme.key_words | {lang: [*its, *free][:_MOST_WORDS]}
                themes.located[place] = Located(replace(theme, key_words=key_words), centroids)
            return
    if not (name := themes.free_name(namer.names_with(free, lang, own, said), "negative")):
        return
    points = [_SHORT * unit(said.vectors[own].mean(axis=0))[None]]
    for place in parts:
        theme, centroids = themes.located[place]
        points.append(centroids)
        themes.located[place] = Located(theme, centroids[:0])
    theme = replace(draft, name=name, aspect=said.aspect_of(own), key_words={lang: free})
    themes.located.append(Located(theme, np.vstack(points)))


def _tells_it(theme: Theme, words: list[str], share: float) -> bool:
    """Whether a theme that has this share of a burst's opinions can rise in its place."""
    return share >= (_SAME_BURST if theme.key_words else _SAME_THEME) or not set(words).isdisjoint(theme.words)


def _retire_key_words(themes: ThemeMap) -> None:
    """Or in the end every word would be one. The oldest themes go on by their points, unless they are edited."""
    edited = touched(themes.themes)
    places = [at for at, theme in enumerate(themes.themes) if theme.key_words and theme.id not in edited]
    for place in places[:-_MOST_THEMES]:
        theme, centroids = themes.located[place]
        themes.located[place] = Located(replace(theme, key_words={}), centroids)
