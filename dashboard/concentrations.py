"""Finds the item, language or value of a column in which each theme is most surely commoner than elsewhere."""

from collections.abc import Sequence
from math import log

import numpy as np
from msgspec import Struct

from dashboard.cells import ListedColumn
from dashboard.evidence import RULES, ReviewShare, evidence_of_excess
from dashboard.slices import WHOLE, Slices, sliced_by
from dashboard.theme_sample import ThemeSample
from dashboard.view import View

MOST_REVIEWS = 30_000


class Concentration(Struct, frozen=True, kw_only=True, gc=False):
    column: str | None  # null for an item
    value: str
    inside: ReviewShare
    outside: ReviewShare


def find_concentrations(view: View, columns: Sequence[ListedColumn]) -> dict[str, Concentration]:
    """By theme. A larger view than `MOST_REVIEWS` is judged on a random sample of about that size."""
    ((size,),) = view.rows(f"SELECT count(*) FROM reviews WHERE {view.chosen}")
    if not size or not view.shown_themes:
        return {}
    is_drawn = f"key <= {(2**64 - 1) * MOST_REVIEWS // max(size, MOST_REVIEWS)}"
    drawn = f"SELECT number, model, {sliced_by(view)} FROM reviews WHERE {view.chosen} AND {is_drawn}"
    sample = ThemeSample.of(view, drawn)
    slices = Slices(view, sample, columns)
    counts = slices.count()
    places, themes = (counts.hits >= RULES.fewest_reviews).nonzero()
    (hits, sizes), (all_hits, all_sizes) = counts.at(places, themes), counts.at(0 * places + WHOLE, themes)
    evidence = evidence_of_excess(hits, sizes, all_hits - hits, all_sizes - sizes)

    # "recommended: no" has more of every problem, which is no news. So a value must also stand out among problems.
    sides = np.zeros((len(view.themes), 2), np.int64)
    for theme in view.shown_themes.values():
        sides[theme.code, int(theme.polarity == "negative")] = 1
    said, side = counts.hits @ sides, sides[themes, 1]
    stands_out = slices.is_item(places) | (hits * said[WHOLE, side] >= RULES.least_lift * all_hits * said[places, side])

    is_found = stands_out & sides[themes].any(axis=1) & (evidence > log(slices.size / RULES.concentration_risk))
    best = np.zeros(len(view.themes))
    np.maximum.at(best, themes[is_found], evidence[is_found])
    found = np.flatnonzero(is_found & (evidence == best[themes]))
    names = slices.names(places[found])
    # Of equals an item wins, by coming last.
    in_order = sorted(found, key=lambda at: (names[places[at]].column or "", names[places[at]].value), reverse=True)
    return {
        view.themes[themes[at]].id: Concentration(
            **names[places[at]]._asdict(),
            inside=ReviewShare(int(hits[at]), int(sizes[at])),
            outside=ReviewShare(int(all_hits[at] - hits[at]), int(all_sizes[at] - sizes[at])),
        )
        for at in in_order
    }
