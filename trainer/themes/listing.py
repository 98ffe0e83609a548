"""Themes with their points in the encoder's space, out of a snapshot and into one."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, unit
from models.catalog import Side, Theme
from models.encoder import WIDTH
from models.sentiment.polarity import POLARITIES
from models.snapshot import Snapshot
from models.tagging import OTHER
from models.themes import ThemeTagger
from trainer.aspects.declared import declared_words, meanings_of, redeclared
from trainer.aspects.register import find_aspect, last_theme_number, referred_to, with_themes
from trainer.corpus import Corpus, parse_texts
from trainer.options import TrainOptions

log = logging.getLogger(__name__)

_REACH = 1.1  # longer points reach further, and win over a discovered theme that says the same
_NOWHERE = np.zeros((0, WIDTH), np.float32)


class Located(NamedTuple):
    theme: Theme
    centroids: Floats


def located_in(snapshot: Snapshot) -> list[Located]:
    tagger = snapshot.themes
    return [
        Located(theme, tagger.centroids[tagger.theme_of_centroid == place].astype("f") if tagger else _NOWHERE)
        for place, theme in enumerate(snapshot.info.themes)
    ]


def new_theme(themes: Sequence[Located], name: str, side: Side, aspect: str | None) -> Theme:
    return Theme(id=f"t{last_theme_number(each.theme for each in themes) + 1}", name=name, polarity=side, aspect=aspect)


def declared_themes(themes: list[Located], snapshot: Snapshot, options: TrainOptions) -> list[Located]:
    """All the themes, after a user's declarations. A declared one has a point for each of its texts, and their mean."""
    assert snapshot.by_meaning
    edits, by_id = options.edits.themes, {each.theme.id: each for each in themes}

    def named(name: str) -> Theme:
        given, listed = edits.declare[name], list(by_id.values())
        same_side = [each.theme for each in listed if each.theme.polarity == given.polarity]
        theme = next(iter(referred_to(same_side, name)), None) or new_theme(listed, name.strip(), given.polarity, None)
        aspect = find_aspect(snapshot.info.aspects, given.aspect) if given.aspect else None
        if given.aspect and (not aspect or aspect.dormant):
            log.warning("The theme %r goes under its opinions' aspect, as none in use is called %r", name, given.aspect)
        by_id.setdefault(theme.id, Located(theme, _NOWHERE))
        return replace(theme, aspect=aspect.id if aspect and not aspect.dormant else None)

    for theme in redeclared([each.theme for each in themes], edits.declare, edits.undeclare, named):
        by_id[theme.id] = Located(replace(theme, dormant=not theme.declaration), _NOWHERE)
        if theme.declaration:
            texts = [text for text in (theme.name, theme.description, *theme.examples) if text.strip()]
            points = meanings_of(
                parse_texts(snapshot.lang, texts, options.pipeline), snapshot.by_meaning.own_names
            ).vectors
            by_id[theme.id] = Located(by_id[theme.id].theme, _REACH * np.vstack([unit(points.mean(axis=0)), points]))
    return list(by_id.values())


def with_located(
    snapshot: Snapshot, themes: Sequence[Located], corpus: Corpus | None, pipeline: str | None
) -> Snapshot:
    """Without a corpus, the themes are the snapshot's own and some more, which have no declared words."""
    listed = [each.theme for each in themes]
    if corpus or not snapshot.themes:
        words = declared_words(listed, snapshot.lang, corpus, pipeline)
    else:
        words = snapshot.themes.words
        words = replace(words, owners=np.pad(words.owners, [(0, 0), (0, len(listed) - words.owners.shape[1])]))
    places = {aspect.id: place for place, aspect in enumerate(snapshot.info.aspects[: len(snapshot.tagger.thresholds)])}
    tagger = ThemeTagger(
        centroids=np.vstack([_NOWHERE, *(each.centroids for each in themes)]).astype(np.float16),
        theme_of_centroid=np.repeat(np.arange(len(themes), dtype=np.int32), [len(each.centroids) for each in themes]),
        polarities=np.array([POLARITIES.index(theme.polarity) for theme in listed], np.int32),
        aspects=np.array([places.get(theme.aspect or "", OTHER) for theme in listed], np.int32),
        words=words,
    )
    return replace(snapshot, info=with_themes(snapshot.info, listed), themes=tagger if themes else None)
