"""Finds the problems whose share of the latest reviews has really risen, among all of them or in a slice."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from dashboard.cells import ListedColumn
from dashboard.evidence import RULES, ReviewShare, evidence_of_excess
from dashboard.paging import newest_first
from dashboard.personal import is_personal
from dashboard.slices import WHOLE, Slice, Slices, sliced_by
from dashboard.theme_sample import ThemeSample
from dashboard.view import View

_WINDOWS = (50, 150, 500, 1_500, 5_000, 15_000, 50_000)  # the latest reviews
_MOST_REVIEWS, _LONGEST_WINDOW_MS = 100_000, 366 * 86_400_000
_EARLIER_TIMES, _EARLIER_AT_LEAST = 10, 2_000
_RISK = 0.01  # at most, of a false rise at one check: half of it for all reviews, and half for the slices
_STAYS = (4.0, 1.25)  # the evidence and the ratio down to which an open rise stays open


class ThemeRise(NamedTuple):
    theme: str
    slice: Slice
    since: int  # the moments of the first and the last recent review
    until: int
    earlier: ReviewShare
    recent: ReviewShare
    evidence: float


class _Finding(NamedTuple):
    margin: float  # of the evidence, over the line at which a rise opens
    is_clear: bool
    place: int
    rise: ThemeRise


def find_theme_rises(
    view: View, columns: Sequence[ListedColumn], moment: str, already: Collection[tuple[str, Slice]]
) -> list[ThemeRise]:
    """`moment` is SQL for a review's time in milliseconds, and `already` has the rises that are open."""
    sample = ThemeSample.of(
        view,
        f"""SELECT number, model, {sliced_by(view)}, {moment} AS moment FROM reviews
        WHERE {view.is_read} AND {moment} >= 0 ORDER BY {newest_first(moment)} LIMIT {_MOST_REVIEWS}""",
    )
    if len(sample.reviews) < 2 * _WINDOWS[0]:
        return []
    slices = Slices(view, sample, columns)
    findings = list(_findings(view, sample, slices, {theme for theme, _ in already}))
    findings.sort(key=lambda each: -each.margin)
    names = slices.names(each.place for each in findings)
    personal = {name for name in {each.column for each in names.values()} if name and is_personal(view.reading, name)}
    findings = [each for each in findings if names[each.place].column not in personal]
    by_theme: defaultdict[str, dict[Slice, ThemeRise]] = defaultdict(dict)
    for each in findings:
        if each.is_clear or (each.rise.theme, names[each.place]) in already:
            by_theme[each.rise.theme].setdefault(names[each.place], each.rise._replace(slice=names[each.place]))
    return [rise for own in by_theme.values() for rise in _told_once(list(own.values()), already)]


def _findings(view: View, sample: ThemeSample, slices: Slices, open_themes: set[str]) -> Iterator[_Finding]:
    moments = sample.reviews["moment"].to_numpy()
    windows = [
        size for size in _WINDOWS if 2 * size <= len(moments) and moments[0] - moments[size - 1] <= _LONGEST_WINDOW_MS
    ]
    problems = [each for each in view.shown_themes.values() if each.polarity == "negative"]
    open_codes = [each.code for each in problems if each.id in open_themes]
    for size in windows:
        recent, earlier = (
            slices.count(0, size),
            slices.count(size, size + max(_EARLIER_TIMES * size, _EARLIER_AT_LEAST)),
        )
        places, themes = (recent.hits >= RULES.fewest_reviews).nonzero()
        counts = (*recent.at(places, themes), *earlier.at(places, themes))
        compared = np.where(places == WHOLE, 1, np.count_nonzero(recent.sizes.max(axis=1) >= RULES.fewest_reviews))
        line = np.log(compared * max(1, len(problems)) * len(windows)) - log(_RISK / 2)
        is_clear = (evidence_of_excess(*counts) > line) & np.isin(themes, [each.code for each in problems])
        evidence = evidence_of_excess(*counts, least_ratio=_STAYS[1])
        for at in np.flatnonzero(is_clear | (np.isin(themes, open_codes) & (evidence >= _STAYS[0]))):
            hits, of, earlier_hits, earlier_of = (int(each[at]) for each in counts)
            shares = (ReviewShare(earlier_hits, earlier_of), ReviewShare(hits, of))
            period = (int(moments[size - 1]), int(moments[0]))
            rise = ThemeRise(view.themes[themes[at]].id, Slice(None, ""), *period, *shares, float(evidence[at]))
            yield _Finding(float(evidence[at] - line[at]), bool(is_clear[at]), int(places[at]), rise)


def _told_once(rises: list[ThemeRise], already: Collection[tuple[str, Slice]]) -> list[ThemeRise]:
    """One wave of reviews shows in its item, its version, its country and the whole. Only one of those tells it.

    That is the one that has told it so far, or else the clearest, which comes first.
    """
    teller = next((each for each in rises if (each.theme, each.slice) in already), rises[0]).slice
    return [each for each in rises if (each.slice.column, not each.slice.value) == (teller.column, not teller.value)]
