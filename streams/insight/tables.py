"""The rows that the page reads. The JSON endpoints send them, and the report embeds them."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from models.review import Polarity, Review
from streams.insight.profile import Profile
from streams.insight.summary import (
    LOST,
    MARKS,
    MODEL_PREFIX,
    RATED,
    REVIEWS,
    STAR_PARTS,
    STARS,
    Mention,
    Summary,
    Tally,
)

_POLARITIES = {mark: polarity for polarity, mark in MARKS.items()}
_COLUMNS = {mark: place for place, mark in enumerate([*MARKS.values(), LOST])}


class AspectCounts(Struct, frozen=True, gc=False):
    positive: int
    neutral: int
    negative: int
    stars_lost: float


class MonthRow(Struct, frozen=True, gc=False):
    month: str | None
    reviews: int
    rated: int
    stars: float
    models: dict[str, int]
    aspects: dict[str, AspectCounts]


class ItemRow(Struct, frozen=True, gc=False):
    item: str
    reviews: int
    positive: int
    neutral: int
    negative: int


class Quote(Struct, frozen=True, kw_only=True, gc=False):
    """Offsets count code points: `start` those of the review, `target` and `cues` those of `text`."""

    review: str
    item: str | None
    time: str | None
    rating: float | None
    aspect: str
    polarity: Polarity
    text: str
    start: int
    target: tuple[int, int] | None
    cues: list[tuple[int, int, bool]]


def month_row(month: str, tally: Tally, profile: Profile) -> MonthRow:
    """Counts from earlier models appear under today's aspects. Retired and hidden aspects are left out."""
    models: dict[str, int] = {}
    sums: defaultdict[str | None, list[int]] = defaultdict(lambda: [0] * len(_COLUMNS))
    for name, count in tally.items():
        if name[0] == MODEL_PREFIX:
            models[name[1:]] = count
        elif name[-1] in _COLUMNS:
            sums[profile.heir(name[:-1])][_COLUMNS[name[-1]]] += count
    aspects = {}
    for aspect in filter(sums.__contains__, profile.shown):
        positive, neutral, negative, lost = sums[aspect]
        aspects[aspect] = AspectCounts(positive, neutral, negative, _stars(lost))
    return MonthRow(month or None, tally[REVIEWS], tally.get(RATED, 0), _stars(tally.get(STARS, 0)), models, aspects)


def _stars(parts: int) -> float:
    return round(parts / STAR_PARTS, 3)


def verdicts_of(aspect: str, polarities: Collection[Polarity], profile: Profile) -> set[str]:
    """The tally keys, such as "a3-", that stand for these polarities of one of today's aspects."""
    return {each + MARKS[polarity] for each in profile.ancestors(aspect) for polarity in polarities}


def quote_of(review: Review, summary: Summary, mention: Mention, aspect: str) -> Quote:
    return Quote(
        review=review.id,
        item=review.item,
        time=summary.when or None,
        rating=review.rating,
        aspect=aspect,
        polarity=_POLARITIES[mention.mark],
        text=review.text[mention.start : mention.end],
        start=mention.start,
        target=mention.target,
        cues=mention.cues,
    )
