"""Carries into the shared model what a user said of another language's models, when each had its own ids."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from models.arrays import Floats, unit
from models.catalog import Aspect, AspectEdits, Entry, ModelInfo, Theme, ThemeEdits
from models.parsed import ParsedReview
from models.sharing import aspect_points, counterparts
from models.snapshot import Snapshot, load_starter
from trainer.aspects.lineage import Heritage, KnownAspects, learned_points
from trainer.aspects.register import (
    find_aspect,
    last_theme_number,
    name_key,
    referred_to,
    touched,
    unmarked_name,
    with_aspects,
    with_themes,
)
from trainer.corpus import Corpus
from trainer.edits import apply_edits
from trainer.material import Material
from trainer.themes.theme_map import ThemeMap

_SAME_THEME = 0.88
_ASPECT_ID = re.compile("[ag][0-9]+")


def adopt(heritage: Heritage, old: Snapshot) -> Heritage:
    """What the user edited there is edited here too, unless the user has already touched it here."""
    old = Heritage.of(old, load_starter(old.lang), ()).previous  # as its own successor would read an old format
    aspects, ids = _with_aspects_of(old, heritage)
    themes, theme_ids = _with_themes_of(old, heritage.previous, ids)
    info = heritage.previous.info
    edits = AspectEdits(
        **_edits(old.info.aspects, ids, touched(info.aspects)),
        themes=ThemeEdits(**_edits(old.info.themes, theme_ids, touched(info.themes))),
    )
    ids |= theme_ids
    points = learned_points(old) | {theme.id: own for theme, own in ThemeMap.of(old).located}
    known = {entry.id for entry in (*info.aspects, *info.themes)}
    brought = {id_: points[was] for was, id_ in ids.items() if id_ not in known and was in points}
    info = replace(_adopting(info, old.lang, ids), adopted_models=[*info.adopted_models, old.version])
    previous = replace(heritage.previous, info=with_themes(with_aspects(info, aspects), themes))
    return heritage._replace(
        previous=apply_edits(previous, edits, standing=True), points={**heritage.points, **brought}
    )


def adopting_themes(model: Snapshot, old: Snapshot) -> Snapshot:
    """After training, when the themes that the two have in common have been found."""
    ids = _same_themes(old, model) | model.info.adopted.get(old.lang, {})
    return replace(model, info=_adopting(model.info, old.lang, ids))


def with_shared_categories(
    material: Material, info: ModelInfo, declared: Collection[str], former: Sequence[Snapshot]
) -> Material:
    """Labels may name an aspect as their language's starter does, or as its own models did. Old ones use their ids."""
    if not (labels := material.labels):
        return material
    adopted, being_declared = info.adopted.get(labels.lang, {}), set(map(name_key, declared))
    models = [*(each for each in former if each.lang == labels.lang), load_starter(labels.lang)]
    own_aspects = [aspect for model in models for aspect in model.info.aspects]

    def shared(category: str, has_shared_ids: bool) -> str | None:
        if _ASPECT_ID.fullmatch(category):
            return category if has_shared_ids else adopted.get(category)
        if name_key(category) in being_declared or find_aspect(info.aspects, category):
            return category
        return adopted.get(own.id, category) if (own := find_aspect(own_aspects, category)) else category

    uses = {(each.category, own.has_shared_ids) for own in labels.reviews for each in own.opinions if each.category}
    categories: dict[tuple[str | None, bool], str | None] = {use: shared(*use) for use in uses}

    def translated(review: ParsedReview) -> ParsedReview:
        opinions = [
            replace(each, category=categories.get((each.category, review.has_shared_ids))) for each in review.opinions
        ]
        return replace(review, opinions=opinions)

    return material._replace(labels=Corpus(labels.lang, map(translated, labels.reviews)))


def _adopting(info: ModelInfo, lang: str, ids: Mapping[str, str]) -> ModelInfo:
    return replace(info, adopted={**info.adopted, lang: {**info.adopted.get(lang, {}), **ids}})


def _with_aspects_of(old: Snapshot, heritage: Heritage) -> tuple[list[Aspect], dict[str, str]]:
    """The shared aspects with those that only `old` has, and the shared id for each of its own."""
    previous, known, edited = heritage.previous, KnownAspects(heritage), touched(old.info.aspects)
    general, own = aspect_points(load_starter(old.lang)), aspect_points(old)
    shared = aspect_points(previous)
    declared = {id_: points for id_, points in shared.items() if known.by_id[id_].declaration}
    alike = counterparts(own | general, shared | aspect_points(load_starter(previous.lang)))
    declared_alike, ids = counterparts(own, declared), dict[str, str]()
    # One that came along before a rollback is now dormant.
    dormant = {
        name_key(unmarked_name(each)): each.id
        for each in previous.info.aspects
        if each.dormant and each.name != each.id
    }
    for aspect in old.info.aspects:
        same = alike.get(aspect.id) or dormant.get(name_key(unmarked_name(aspect)))
        if aspect.declaration and (namesake := find_aspect(previous.info.aspects, unmarked_name(aspect))):
            same = namesake.id
        elif aspect.declaration and aspect.id not in general:  # it was declared because no general aspect would do
            same = declared_alike.get(aspect.id)
        if previous.info.strict:
            ids |= {aspect.id: same} if same else {}
        elif same or aspect.id in edited or not aspect.dormant:
            heir = known.by_id[same] if same else known.added(unmarked_name(aspect))
            known.by_id[heir.id] = heir if heir.declaration else replace(heir, **asdict(aspect.declaration))
            ids[aspect.id] = heir.id
    return list(known.by_id.values()), ids


def _with_themes_of(
    old: Snapshot, previous: Snapshot, aspect_ids: Mapping[str, str]
) -> tuple[list[Theme], dict[str, str]]:
    """Only those that the user has touched. The others are found again in the reviews."""
    themes, ids = {theme.id: theme for theme in previous.info.themes}, {}
    alike, edited = _same_themes(old, previous), touched(old.info.themes)
    for theme in (each for each in old.info.themes if each.id in edited):
        same = alike.get(theme.id)
        if theme.declaration:
            rivals = [each for each in previous.info.themes if each.polarity == theme.polarity]
            namesakes = [each.id for each in referred_to(rivals, unmarked_name(theme))]
            same = next(iter(namesakes), same if same and themes[same].declaration else None)
        id_, aspect = same or f"t{last_theme_number(themes.values()) + 1}", aspect_ids.get(theme.aspect or "")
        heir = themes.get(id_) or Theme(id=id_, name=unmarked_name(theme), aspect=aspect, polarity=theme.polarity)
        themes[id_] = heir if heir.declaration else replace(heir, **asdict(theme.declaration))
        ids[theme.id] = id_
    return list(themes.values()), ids


def _same_themes(old: Snapshot, new: Snapshot) -> dict[str, str]:
    def points(themes: ThemeMap, side: str) -> dict[str, Floats]:
        return {theme.id: unit(own) for theme, own in themes.located if theme.polarity == side and len(own)}

    these, those = ThemeMap.of(old), ThemeMap.of(new)
    return {
        was: id_
        for side in these.blanks
        for was, id_ in counterparts(points(these, side), points(those, side), _SAME_THEME).items()
    }


def _edits(old: Sequence[Entry], ids: Mapping[str, str], settled: Collection[str]) -> dict[str, Any]:
    """Where several old ones count under one id, it is hidden or merged only if they all were."""
    under = defaultdict(list)
    for entry in old:
        if entry.id in ids and ids[entry.id] not in settled:
            under[ids[entry.id]].append(entry)
    heirs = {id_: {ids.get(each.merged_into or each.id) for each in own} for id_, own in under.items()}
    return {
        "rename": {id_: unmarked_name(each) for id_, own in under.items() for each in own if each.former_names},
        "merge": {id_: heir for id_, (heir, *others) in heirs.items() if heir and heir != id_ and not others},
        "hide": [id_ for id_, own in under.items() if all(each.hidden for each in own)],
    }
