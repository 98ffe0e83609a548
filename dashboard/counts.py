"""The counts from which the page computes its figures."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from msgspec import Struct

from dashboard.languages import LANGUAGE
from dashboard.opinions import POLARITIES
from dashboard.transaction import as_bits, in_bits
from dashboard.view import View, check_column, month_name, month_number

MOST_ITEMS = 5_000
_STRAY_GAP_MONTHS, _STRAY_SHARE = 24, 0.02
DIGITS = 6  # so that the order in which stars were added does not show


class AspectCounts(Struct, gc=False):
    positive: int = 0
    neutral: int = 0
    negative: int = 0
    stars_lost: float = 0.0


class MonthRow(Struct, gc=False):
    month: str | None
    reviews: int = 0
    unhappy: int = 0
    rated: int = 0
    stars: float = 0.0
    stars_hidden: float = 0.0
    stars_unexplained: float = 0.0
    models: dict[str, int] = {}
    aspects: dict[str, AspectCounts] = {}


class ItemRow(Struct, frozen=True, gc=False):
    item: str
    reviews: int
    positive: int
    neutral: int
    negative: int


class MonthSpan(Struct, frozen=True):
    first: str
    last: str


class LeftOut(Struct):
    reviews: int = 0
    unsupported: dict[str, int] = {}
    other_languages: dict[str, int] = {}
    undated: int = 0
    without_mentions: int = 0
    hidden_mentions: int = 0
    stray_dates: int = 0
    deleted: int = 0


def count_months(view: View) -> list[MonthRow]:
    rows: dict[int | None, MonthRow] = {}
    for month, model, reviews, unhappy, rated, stars in view.rows(
        f"""SELECT month, model, count(*), count(*) FILTER (balance < 0), count(rating), coalesce(sum(rating), 0)
        FROM reviews WHERE {view.chosen} GROUP BY ALL ORDER BY month NULLS FIRST, model"""
    ):
        row = rows.setdefault(month, MonthRow(month and month_name(month)))
        row.models[model] = reviews
        row.reviews += reviews
        row.unhappy += unhappy
        row.rated += rated
        row.stars += stars
        row.stars_unexplained += 5 * rated - stars
    for month, code, sign, mentions, lost in view.rows(
        f"""SELECT month, aspect, polarity, count(*), sum(stars_lost)
        FROM mentions JOIN (SELECT number, month FROM reviews WHERE {view.chosen}) USING (number)
        GROUP BY ALL ORDER BY aspect"""
    ):
        row, aspect = rows[month], view.aspects[code]
        row.stars_unexplained -= lost
        if aspect.hidden:
            row.stars_hidden += lost
        else:
            counts = row.aspects.setdefault(aspect.id, AspectCounts())
            setattr(counts, POLARITIES[sign], mentions)
            counts.stars_lost += round(lost, DIGITS)
    for row in rows.values():
        row.stars, row.stars_hidden = round(row.stars, DIGITS), round(row.stars_hidden, DIGITS)
        row.stars_unexplained = abs(round(row.stars_unexplained, DIGITS))  # never -0.0
    return list(rows.values())


def count_items(view: View) -> list[ItemRow]:
    """Of items, or with `by` of a column's values."""
    members, names = (
        f"SELECT number, item AS key FROM reviews WHERE {view.chosen} AND item != ''",
        "key AS item FROM sizes",
    )
    chosen = None
    if (column := view.question.by) == LANGUAGE:
        members = f"SELECT number, lang AS key FROM reviews WHERE {view.chosen}"
    elif column is not None:
        check_column(view.reading, column)
        chosen = as_bits(view.mask(f"SELECT number FROM reviews WHERE {view.chosen}"))
        members = f"SELECT number, key FROM cells WHERE name = $column AND {in_bits('$chosen')}"
        # Values are slow to read, so each is read only where it first occurs.
        names = "value AS item FROM sizes JOIN (FROM cells WHERE name = $column) USING (number, key)"
    counts = ", ".join(f"count(*) FILTER (polarity = {sign}) AS {name}" for sign, name in POLARITIES.items())
    rows = view.rows(
        f"""WITH sizes AS (SELECT key, count(*) AS reviews, min(number) AS number FROM ({members}) GROUP BY key),
        verdicts AS (
            SELECT key, {counts} FROM ({members}) JOIN mentions USING (number)
            WHERE aspect = {view.aspect.code} GROUP BY key
        )
        SELECT item, reviews, coalesce(positive, 0), coalesce(neutral, 0), coalesce(negative, 0)
        FROM (SELECT key, reviews, {names}) LEFT JOIN verdicts USING (key)
        ORDER BY reviews DESC, item LIMIT {min(view.question.limit or MOST_ITEMS, 2**31)}""",
        column=column,
        chosen=chosen,
    )
    return [ItemRow(*row) for row in rows]


def month_span(view: View) -> MonthSpan | None:
    """Of all reviews, less those dated in the future and a few that lie years from all others."""
    # It is tomorrow somewhere.
    present = month_number(f"{datetime.now(UTC) + timedelta(days=1):%Y-%m}")
    dated = view.rows(f"SELECT month, count(*) FROM reviews WHERE {view.is_read} AND month > 0 GROUP BY ALL ORDER BY 1")
    months = _without_strays([row for row in dated if row[0] <= present] or dated)
    return MonthSpan(month_name(months[0]), month_name(months[-1])) if months else None


def _without_strays(counts: Sequence[tuple[int, int]]) -> list[int]:
    runs: list[Counter[int]] = []
    for (before, _), (month, reviews) in pairwise([(0, 0), *counts]):
        if month - before > _STRAY_GAP_MONTHS:
            runs.append(Counter())
        runs[-1][month] = reviews
    least = _STRAY_SHARE * sum(reviews for _, reviews in counts)
    return [month for run in runs if run.total() >= least for month in run]


def count_left_out(view: View) -> LeftOut:
    span = month_span(view)
    is_stray = f"month NOT BETWEEN {month_number(span.first)} AND {month_number(span.last)}" if span else "false"
    left = LeftOut(deleted=view.reading.value("SELECT count(*) FROM deletions"))
    for lang, is_read, reviews, undated, silent, stray in view.rows(
        f"""SELECT lang, model IS NOT NULL, count(*) FILTER ({view.in_period}),
            count(*) FILTER (({view.in_period}) IS NULL), count(*) FILTER ({view.in_period} AND balance IS NULL),
            count(*) FILTER ({view.in_period} AND {is_stray})
        FROM reviews WHERE {view.matches} GROUP BY 1, 2 ORDER BY 1"""
    ):
        is_counted = is_read and lang in view.languages
        if is_counted and (view.question.lang or lang) == lang:
            left.reviews += reviews
            left.undated += undated
            left.without_mentions += silent
            left.stray_dates += stray
        elif reviews:
            by_language = left.other_languages if is_counted else left.unsupported
            by_language[lang] = by_language.get(lang, 0) + reviews
    if hidden := [each.code for each in view.aspects if each.hidden]:
        ((left.hidden_mentions,),) = view.rows(
            f"""SELECT count(*) FROM mentions JOIN (SELECT number FROM reviews WHERE {view.chosen}) USING (number)
            WHERE aspect IN ({", ".join(map(str, hidden))})"""
        )
    return left
