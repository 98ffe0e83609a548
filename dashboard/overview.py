"""What there is to choose from: languages, aspects, themes, columns and months."""

from collections.abc import Sequence

from msgspec import Raw, Struct

from dashboard.aspects import KnownAspect
from dashboard.cells import ListedColumn
from dashboard.counts import MOST_ITEMS, MonthSpan, month_span
from dashboard.tags import NO_ASPECT
from dashboard.themes import KnownTheme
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
    reviews_by_language: dict[str, int]  # the largest first
    version: str
    provisional: bool
    id_map: dict[str, str | None]
    aspects: list[ListedAspect]
    merged: list[Merge]
    themes: list[ListedTheme]
    merged_themes: list[Merge]
    columns: Sequence[ListedColumn]
    span: MonthSpan | None
    items_left_out: int
    corrected_reviews: int
    changes: int
    recounting: bool = False  # documented, and never true: a merge takes effect in one step

    @property
    def aspect_names(self) -> dict[str, str]:
        return NO_ASPECT | {each.id: each.name for each in self.aspects}


def give_overview(view: View, columns: Sequence[ListedColumn]) -> Overview:
    info = view.model
    own = {each.id: each for each in view.aspects if _is_listed(view, each) and each.id not in NO_ASPECT}
    described = {each.id: each for each in info.aspects}
    mentioned = set(view.reading.values("SELECT DISTINCT aspect FROM mentions"))
    aspects, merged = [], []
    for known in (own[aspect_id] for aspect_id in {**described, **own} if aspect_id in own):
        aspect = described.get(known.id)
        if known.heir != known.code:
            merged.append(Merge(known.id, known.name, view.aspects[known.heir].id))
        elif known.code in mentioned or (aspect and (not aspect.dormant or aspect.hidden or aspect.former_names)):
            # Descriptions by earlier releases also list there the aspects that were merged in.
            joined = {each.name for each in own.values() if each.heir == known.code != each.code}
            former = [name for name in aspect.former_names if name not in joined] if aspect else []
            aspects.append(ListedAspect(known.id, known.title, known.hidden, former, not aspect))
    ((items,),) = view.rows(f"SELECT count(DISTINCT item) FROM reviews WHERE {view.is_read} AND item != ''")
    # Grouping takes time, and with one language tells nothing.
    lang = "lang" if view.is_multilingual else "$only"
    sizes = view.rows(
        f"""SELECT {lang}, count(*), count(*) FILTER (is_corrected) FROM reviews WHERE {view.is_read}
        GROUP BY ALL ORDER BY 2 DESC, 1""",
        only=next(iter(view.read_languages), ""),
    )
    themes, merged_themes = _list_themes(view)
    return Overview(
        languages=view.languages,
        lang=view.lang,
        reviews_by_language={lang: reviews for lang, reviews, _ in sizes if reviews},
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
        corrected_reviews=sum(corrected for *_, corrected in sizes),
        changes=view.reading.note("changes"),
    )


def _is_listed(view: View, known: KnownAspect | KnownTheme) -> bool:
    """A former lineage's is, only while it counts apart."""
    return known.lineage == view.lineage or known.heir == known.code


def _list_themes(view: View) -> tuple[list[ListedTheme], list[Merge]]:
    described = {each.id: each for each in view.model.themes}
    own = [each for each in view.themes if _is_listed(view, each)]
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
