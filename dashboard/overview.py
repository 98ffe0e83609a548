"""What there is to choose from: languages, aspects, themes, columns and months."""

from collections.abc import Sequence

from msgspec import Raw, Struct

from dashboard.cells import Column
from dashboard.counts import MOST_ITEMS, MonthSpan, month_span
from dashboard.tags import NO_ASPECT
from dashboard.view import View
from models.catalog import Side


class ListedAspect(Struct, frozen=True):
    id: str
    name: str
    hidden: bool
    former_names: list[str]
    retired: bool  # the serving model lacks it, but it has mentions


class ListedTheme(ListedAspect, frozen=True):
    aspect: str
    polarity: Side


class Merge(Struct, frozen=True):
    id: str
    name: str
    into: str


class Overview(Struct, frozen=True, kw_only=True):
    languages: list[str]
    lang: str
    version: str
    provisional: bool
    id_map: dict[str, str | None]
    aspects: list[ListedAspect]
    merged: list[Merge]
    themes: list[ListedTheme]
    merged_themes: list[Merge]
    columns: Sequence[Column]
    span: MonthSpan | None
    items_left_out: int
    corrected_reviews: int
    changes: int
    recounting: bool = False  # documented, and never true: a merge takes effect in one step

    @property
    def aspect_names(self) -> dict[str, str]:
        return NO_ASPECT | {each.id: each.name for each in self.aspects}


def give_overview(view: View, columns: Sequence[Column]) -> Overview:
    info = view.models[view.lang]
    own = {each.id: each for each in view.known if each.lang == view.lang and each.id not in NO_ASPECT}
    described = {each.id: each for each in info.aspects}
    mentioned = set(view.reading.values("SELECT DISTINCT aspect FROM mentions"))
    aspects, merged = [], []
    for known in (own[aspect_id] for aspect_id in {**described, **own} if aspect_id in own):
        aspect = described.get(known.id)
        if known.heir != known.code:
            merged.append(Merge(known.id, known.name, view.known[known.heir].id))
        elif known.code in mentioned or (aspect and (not aspect.dormant or aspect.hidden or aspect.former_names)):
            # Descriptions by earlier releases also list there the aspects that were merged in.
            joined = {each.name for each in own.values() if each.heir == known.code != each.code}
            former = [name for name in aspect.former_names if name not in joined] if aspect else []
            aspects.append(ListedAspect(known.id, known.title, known.hidden, former, not aspect))
    ((items,),) = view.rows(f"SELECT count(DISTINCT item) FROM reviews WHERE {view.is_read} AND item != ''")
    ((corrected,),) = view.rows(f"SELECT count(*) FROM reviews WHERE {view.is_read} AND is_corrected")
    themes, merged_themes = _list_themes(view)
    return Overview(
        languages=list(view.models),
        lang=view.lang,
        version=info.version,
        provisional=info.provisional,
        id_map=info.id_map,
        aspects=aspects,
        merged=merged,
        themes=themes,
        merged_themes=merged_themes,
        columns=columns,
        span=month_span(view),
        items_left_out=max(0, items - MOST_ITEMS),
        corrected_reviews=corrected,
        changes=view.reading.note("changes"),
    )


def _list_themes(view: View) -> tuple[list[ListedTheme], list[Merge]]:
    described = {each.id: each for each in view.models[view.lang].themes}
    own = [each for each in view.themes if each.lang == view.lang]
    is_any_retired = any(each.id not in described for each in own)
    mentioned = set(view.reading.values("SELECT DISTINCT theme FROM theme_mentions") if is_any_retired else ())
    themes, merged = [], []
    for known in own:
        if known.heir != known.code:
            merged.append(Merge(known.id, known.name, view.themes[known.heir].id))
        elif (theme := described.get(known.id)) or known.code in mentioned:
            former, aspect = theme.former_names if theme else [], view.aspect_of(known).id
            themes.append(ListedTheme(known.id, known.name, known.hidden, former, not theme, aspect, known.polarity))
    return themes, merged


def give_words(view: View) -> Raw:
    rows = view.rows("SELECT words FROM lexicons WHERE lang = $lang AND aspect = $aspect", aspect=view.aspect.id)
    return Raw(rows[0][0] if rows else '{"nouns":[],"adjectives":[]}')
