"""Finds the aspects that have risen for some items: reads their latest mentions, which `rises.py` then judges."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from dashboard.paging import place_of
from dashboard.rises import NO_MENTIONS, RECENT_REVIEWS, WINDOWS, LanguageMix, NegativeShare, Split, find_rise
from dashboard.tags import OTHER_ID
from dashboard.transaction import strings
from dashboard.view import View

_SHARE = "count(*) AS mentions, count(*) FILTER (polarity = -1) AS negative"


class AspectRise(NamedTuple):
    item: str
    aspect: str
    since: int  # the moments of the first and the last recent mention
    until: int
    split: Split


def find_aspect_rises(
    view: View, items: Sequence[str], moment: str, already: Collection[tuple[str, str]]
) -> Iterator[AspectRise]:
    """`moment` is SQL for a review's time in milliseconds, and `already` has each open rise's item and aspect."""
    everyone = _shares_of_all_items(view)
    for item, code, latest, moments, languages, totals in _histories(view, items, moment):
        if not (aspect := view.aspects[code]).is_shown or aspect.id == OTHER_ID:
            continue
        owns = {language: NegativeShare(*share) for language, *share in totals}
        mix = LanguageMix(languages, owns, {each: everyone[code][each] - share for each, share in owns.items()})
        own = sum(owns.values(), NO_MENTIONS)
        others = sum(everyone[code].values(), NO_MENTIONS) - own
        if split := find_rise(latest, own=own, others=others, is_open=(item, aspect.id) in already, mix=mix):
            yield AspectRise(item, aspect.id, moments[split.recent.mentions - 1], moments[0], split)


def _language(view: View) -> str:
    """SQL. Reading each review's language takes time, and with one language tells nothing."""
    return "lang" if view.is_multilingual else "''"


def _shares_of_all_items(view: View) -> dict[int, dict[str, NegativeShare]]:
    """By an aspect's code, and by language."""
    source = "mentions"
    if view.is_multilingual or view.has_languages_switched_off:
        source = f"mentions JOIN reviews USING (number) WHERE {view.is_read}"
    shares: defaultdict[int, dict[str, NegativeShare]] = defaultdict(dict)
    for code, language, *share in view.rows(f"SELECT aspect, {_language(view)}, {_SHARE} FROM {source} GROUP BY ALL"):
        shares[code][language] = NegativeShare(*share)
    return shares


def _histories(view: View, items: Sequence[str], moment: str) -> list[Any]:
    """For each item and aspect: three lists about its latest mentions, newest first, and its totals by language."""
    lang, theirs = (
        _language(view),
        f"FROM reviews WHERE {view.is_read} AND item IN (FROM items) AND balance IS NOT NULL",
    )
    newest = ", ".join(f"arg_min({each}, age, {WINDOWS[-1]})" for each in ("polarity = -1", "moment", "lang"))
    return view.rows(
        f"""WITH latest AS (
            SELECT item, unnest(newest, max_depth := 2), generate_subscripts(newest, 1) AS age FROM (
                SELECT item, arg_max(
                    {{'number': number, 'moment': {moment}, 'lang': {lang}}}, ({place_of(moment)}), {RECENT_REVIEWS}
                ) AS newest
                {theirs} AND {moment} >= 0 GROUP BY item
            )
        ), histories AS (
            SELECT item, aspect, {newest} FROM latest JOIN mentions USING (number)
            GROUP BY ALL HAVING count(*) >= {WINDOWS[0]}
        ), totals AS (
            SELECT item, aspect, lang, {_SHARE}
            FROM (SELECT number, item, {lang} AS lang {theirs}) JOIN mentions USING (number) GROUP BY ALL
        )
        FROM histories JOIN (SELECT item, aspect, list((lang, mentions, negative)) FROM totals GROUP BY ALL)
        USING (item, aspect) ORDER BY item, aspect""",
        items=strings(items),
    )
