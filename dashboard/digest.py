"""A week's commonest themes, and the problems that were clearly commoner in it than in the weeks before."""

from datetime import UTC, date, datetime, timedelta
from math import log

import numpy as np
from msgspec import Struct

from dashboard.alerts import review_moment
from dashboard.evidence import ReviewShare, evidence_of_excess
from dashboard.question import Question
from dashboard.store import Store
from dashboard.theme_sample import ThemeSample
from dashboard.view import View

EARLIER_WEEKS = 8
_RISK = 0.05  # at most, of a false rise in a digest
_LISTED = 5


class WeeksTheme(Struct, frozen=True):
    name: str
    recent: ReviewShare
    earlier: ReviewShare


class Digest(Struct, frozen=True, kw_only=True):
    first: date
    last: date
    reviews: dict[str, int]  # by language, the largest first
    rising: list[WeeksTheme]
    problems: list[WeeksTheme]
    praise: list[WeeksTheme]


def make_digest(store: Store, day: date) -> Digest:
    """Of the seven days before `day` in UTC: whole days, since many reviews have only a date."""
    with store.reading() as reading:
        return _digest(View(reading, Question()), day)


def _digest(view: View, day: date) -> Digest:
    end, start, earlier_start = (_midnight_ms(day - timedelta(weeks=each)) for each in (0, 1, 1 + EARLIER_WEEKS))
    moment, themes = review_moment(), list(view.shown_themes.values())
    dated = f"FROM reviews WHERE {view.is_read} AND {moment} >= {earlier_start} AND {moment} < {end}"
    reviews = dict(view.rows(f"SELECT lang, count(*) {dated} AND {moment} >= {start} GROUP BY lang ORDER BY 2 DESC, 1"))
    sample = ThemeSample.of(view, f"SELECT number, model, {moment} >= {start} AS is_recent {dated}")
    is_recent, codes = np.asarray(sample.reviews["is_recent"], np.bool_), np.array([each.code for each in themes], int)
    counts = np.stack([*_count(sample, is_recent), *_count(sample, ~is_recent)])[:, codes]
    is_problem = np.array([each.polarity == "negative" for each in themes], np.bool_)
    hits, evidence = counts[0], evidence_of_excess(*counts)

    def top(scores: np.ndarray) -> list[WeeksTheme]:
        places = [place for place in np.argsort(-scores, kind="stable")[:_LISTED] if scores[place] > 0]
        return [
            WeeksTheme(themes[at].name, ReviewShare(*counts[:2, at].tolist()), ReviewShare(*counts[2:, at].tolist()))
            for at in places
        ]

    return Digest(
        first=day - timedelta(weeks=1),
        last=day - timedelta(days=1),
        reviews=reviews,
        rising=top(evidence * is_problem * (evidence > log(max(1, is_problem.sum()) / _RISK))),
        problems=top(hits * is_problem),
        praise=top(hits * ~is_problem),
    )


def _count(sample: ThemeSample, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each theme's code, the chosen reviews that have it, and those read by a model that could find it."""
    owners, themes = sample.comparable()
    by_model = np.bincount(sample.models[chosen], minlength=len(sample.finds))
    return np.bincount(themes[chosen[owners]], minlength=sample.finds.shape[1]), by_model @ sample.finds


def _midnight_ms(day: date) -> int:
    return 1000 * int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
