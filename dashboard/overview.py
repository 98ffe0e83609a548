"""What there is to choose from: languages, aspects, columns and months."""

from collections.abc import Sequence

from msgspec import Raw, Struct

from dashboard.aspects import OVERALL_ID
from dashboard.cells import Column
from dashboard.counts import MOST_ITEMS, MonthSpan, month_span
from dashboard.view import View


class ListedAspect(Struct, frozen=True):
    id: str
    name: str
    hidden: bool
    former_names: list[str]
    retired: bool  # the serving model lacks it, but it has mentions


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
    columns: Sequence[Column]
    span: MonthSpan | None
    items_left_out: int
    corrected_reviews: int
    changes: int
    recounting: bool = False  # documented, and never true: a merge takes effect in one step


def give_overview(view: View, columns: Sequence[Column]) -> Overview:
    info = view.models[view.lang]
    own = {each.id: each for each in view.known if each.lang == view.lang and each.id != OVERALL_ID}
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
    return Overview(
        languages=list(view.models),
        lang=view.lang,
        version=info.version,
        provisional=info.provisional,
        id_map=info.id_map,
        aspects=aspects,
        merged=merged,
        columns=columns,
        span=month_span(view),
        items_left_out=max(0, items - MOST_ITEMS),
        corrected_reviews=corrected,
        changes=view.reading.note("changes"),
    )


def give_words(view: View) -> Raw:
    rows = view.rows("SELECT words FROM lexicons WHERE lang = $lang AND aspect = $aspect", aspect=view.aspect.id)
    return Raw(rows[0][0] if rows else '{"nouns":[],"adjectives":[]}')
