"""Reviews with all their text and opinions."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from dashboard.cells import cells_of
from dashboard.ingest import stored_opinions
from dashboard.opinions import POLARITIES, StoredOpinion
from dashboard.paging import take_page
from dashboard.question import QuestionError
from dashboard.quotes import plain_rating
from dashboard.times import write_time
from dashboard.transaction import among, hashed
from dashboard.view import View
from models.correction import Answer
from models.review import Polarity


class ShownOpinion(Struct, frozen=True, kw_only=True, gc=False):
    aspect: str  # after corrections and merges
    hidden: bool
    theme: str | None  # null also if it is hidden
    polarity: Polarity | None  # null if it was corrected to "not an opinion"
    confidence: float
    start: int
    end: int
    target: tuple[int, int] | None
    cues: list[tuple[int, int, bool]]
    corrected: bool
    correction: str | None
    found: Answer | None  # the model's own, before corrections and merges


class WholeReview(Struct, frozen=True, kw_only=True):
    id: str
    item: str | None
    time: str | None
    rating: float | None
    lang: str
    model: str | None
    text: str
    meta: dict[str, Any]
    cells: dict[str, list[str]]
    opinions: list[ShownOpinion]


class ReviewPage(Struct, frozen=True):
    reviews: list[WholeReview]
    next: str | None
    count: int


def give_review(view: View) -> WholeReview:
    if (review_id := view.question.id) is None:
        raise QuestionError("name the review with id=")
    numbers = view.reading.values(f"SELECT number FROM reviews WHERE key = {hashed('$id')} AND id = $id", id=review_id)
    if not numbers:
        raise QuestionError(f"there is no review {review_id[:200]!r}; it may have been deleted", 404)
    return reviews_of(view, numbers)[0]


def give_reviews(view: View) -> ReviewPage:
    page = take_page(view, f"(SELECT *, 0 AS aspect FROM reviews) WHERE {view.chosen}")
    return ReviewPage(reviews_of(view, [number for number, _ in page.rows]), page.next, page.total)


def reviews_of(view: View, numbers: Sequence[int]) -> list[WholeReview]:
    opinions, reviews = stored_opinions(view.reading, numbers), {}
    for number, review_id, item, time, rating, lang, model, text, meta in view.rows(
        f"""SELECT number, id, item, time, rating, lang, model, text, meta
        FROM (FROM reviews WHERE {among(numbers)}) JOIN (FROM texts WHERE {among(numbers)}) USING (number)"""
    ):
        cells: dict[str, list[str]] = {}
        for name, value in cells_of(fields := msgspec.json.decode(meta)):
            cells.setdefault(name, []).append(value)
        reviews[number] = WholeReview(
            id=review_id,
            item=item or None,
            time=write_time(time),
            rating=plain_rating(rating),
            lang=lang,
            model=model,
            text=text,
            meta=fields,
            cells=cells,
            opinions=[_shown(each, view) for each in opinions[number]],
        )
    return [reviews[number] for number in numbers]


def _shown(opinion: StoredOpinion, view: View) -> ShownOpinion:
    known, theme = view.aspects, view.shown_as(opinion.theme)
    heir, found = known[known[opinion.aspect].heir], None
    if opinion.found_aspect is not None and opinion.found_polarity is not None:
        found = Answer(POLARITIES[opinion.found_polarity], known[opinion.found_aspect].id)
    return ShownOpinion(
        aspect=heir.id,
        hidden=heir.hidden,
        theme=theme.id if theme else None,
        polarity=None if opinion.polarity is None else POLARITIES[opinion.polarity],
        confidence=opinion.confidence,
        start=opinion.start,
        end=opinion.end,
        target=opinion.target,
        cues=opinion.cue_spans,
        corrected=opinion.correction is not None,
        correction=opinion.correction,
        found=found,
    )
