"""A view's themes: how many reviews have each, what it costs, and how its share has moved."""

import numpy as np
from msgspec import Struct

from dashboard.counts import DIGITS, month_span
from dashboard.theme_sample import ThemeSample
from dashboard.theme_trends import Trend, find_trends
from dashboard.view import View, month_name, month_number
from models.catalog import Side


class ThemeRow(Struct, frozen=True, kw_only=True, gc=False):
    id: str
    name: str
    aspect: str
    polarity: Side
    reviews: int
    stars_lost: float
    unread: int  # the view's reviews that were read by a model which could not find it
    trend: Trend | None
    by_month: list[int]
    read_by_month: list[int] | None  # null if `unread` is 0


class ThemeCounts(Struct, frozen=True, kw_only=True):
    reviews: int
    rated: int
    months: list[str]
    reviews_by_month: list[int]
    themes: list[ThemeRow]  # most reviews first
    rising: list[str]  # the ids of the problems that are, the fastest first


def count_themes(view: View) -> ThemeCounts:
    sample = ThemeSample.of(view, f"SELECT number, model, coalesce(month, 0) AS month FROM reviews WHERE {view.chosen}")
    months, places = _months(view, sample.reviews["month"].to_numpy())
    shown = np.array([each.code for each in view.shown_themes.values()], np.intp)

    def by_month(rows: np.ndarray, columns: np.ndarray, width: int) -> np.ndarray:
        return np.bincount(rows * width + columns, minlength=(len(months) + 1) * width).reshape(len(months) + 1, width)

    owners, themes = sample.comparable()
    by_model = by_month(places, sample.models, len(sample.finds))
    read = (by_model.astype(np.float64) @ sample.finds[:, shown]).astype(np.int64)
    hits = by_month(places.take(owners), themes, len(view.themes))[:-1, shown]
    totals, unread = by_model.sum(axis=1)[:-1], len(places) - read.sum(axis=0)
    trends = find_trends(months, totals, hits, read[:-1])
    reviews = np.bincount(sample.themes, minlength=len(view.themes))
    stars_lost = np.bincount(sample.themes, sample.stars_lost, minlength=len(view.themes))
    question = view.question
    rows = [
        ThemeRow(
            id=theme.id,
            name=theme.name,
            aspect=view.aspect_of(theme).id,
            polarity=theme.polarity,
            reviews=int(reviews[theme.code]),
            stars_lost=round(float(stars_lost[theme.code]), DIGITS),
            unread=int(unread[place]),
            trend=trends[place],
            by_month=hits[:, place].tolist(),
            read_by_month=read[:-1, place].tolist() if unread[place] else None,
        )
        for place, theme in enumerate(view.shown_themes.values())
        if reviews[theme.code]
        and question.polarity in (None, theme.polarity)
        and (question.aspect is None or view.aspect == view.aspect_of(theme))
    ]
    rows.sort(key=lambda row: (-row.reviews, row.id))
    problems = (row for row in rows if row.polarity == "negative")
    growth = {row.id: row.trend.growth for row in problems if row.trend and row.trend.direction == "rising"}
    ((size, rated),) = view.rows(f"SELECT count(*), count(rating) FROM reviews WHERE {view.chosen}")
    return ThemeCounts(
        reviews=size,
        rated=rated,
        months=months,
        reviews_by_month=totals.tolist(),
        themes=rows[: question.limit],
        rising=sorted(growth, key=lambda theme: -growth[theme]),
    )


def _months(view: View, numbers: np.ndarray) -> tuple[list[str], np.ndarray]:
    """From the first with a review to the last, and each review's place. Stray and missing dates come after them."""
    span = month_span(view) if len(numbers) else None
    is_usable = (numbers >= month_number(span.first)) & (numbers <= month_number(span.last)) if span else numbers < 0
    if not is_usable.any():
        return [], np.zeros(len(numbers), np.int32)
    first, end = int(numbers[is_usable].min()), int(numbers[is_usable].max()) + 1
    return list(map(month_name, range(first, end))), np.where(is_usable, numbers, end).astype(np.int32) - first
