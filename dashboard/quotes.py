"""The words behind a number."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from dashboard.opinions import POLARITIES, SIGNS, StoredOpinion
from dashboard.paging import OWN_TIME, take_page
from dashboard.question import ANY_ASPECT
from dashboard.times import write_time
from dashboard.transaction import among
from dashboard.view import View
from models.review import Polarity

SENTENCE = 'substring(text, start + 1, "end" - start)'  # SQL for an opinion's
_QUOTE_LENGTH = 280


class Place(Struct, frozen=True, gc=False):
    """Where an opinion is in its whole review."""

    target: tuple[int, int] | None
    cues: list[tuple[int, int, bool]]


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
    corrected: bool
    opinion: Place
    opinions: int


class QuotePage(Struct, frozen=True):
    quotes: list[Quote]
    next: str | None
    count: int


def asked_verdicts(view: View) -> str:
    """A condition on the `aspect` and the `polarity` of a mention."""
    aspects = view.shown.values() if view.question.aspect == ANY_ASPECT else [view.aspect]
    return f"aspect IN ({', '.join(str(each.code) for each in aspects)}) AND {asked_polarity(view)}"


def asked_polarity(view: View) -> str:
    return f"polarity = {SIGNS[view.question.polarity]}" if view.question.polarity else "true"


def quoted_mentions(numbers: str, verdicts: str = "true", words: Sequence[str] = ()) -> str:
    """SQL for mentions, each with the clearest opinion behind it. `words` are the parameter `$words`, if any."""
    has_word = "list_bool_or([contains(lower(sentence), word) FOR word IN $words]) DESC," if words else ""
    # The sentence is cut out first, or the ranking would hold a copy of the whole text for each opinion.
    return f"""SELECT number, aspect, polarity, stars_lost, opinion, sentence,
            count(*) OVER same AS opinions, count(opinion.correction) OVER same > 0 AS corrected
        FROM (
            SELECT mention.*, opinion, {SENTENCE} AS sentence
            FROM (FROM mentions WHERE {numbers} AND {verdicts}) AS mention
            JOIN (FROM opinions WHERE {numbers} AND polarity IS NOT NULL) AS opinion USING (number)
            JOIN aspects ON code = opinion.aspect AND heir = mention.aspect
            JOIN (FROM texts WHERE {numbers}) USING (number)
        )
        WINDOW same AS (PARTITION BY number, aspect)
        QUALIFY row_number() OVER (
            PARTITION BY number, aspect ORDER BY opinion.polarity = polarity DESC, {has_word}
                opinion.target_start IS NULL, opinion.confidence DESC, opinion.place
        ) = 1"""


def give_quotes(view: View, *, moment: str = OWN_TIME) -> QuotePage:
    source = f"reviews JOIN mentions USING (number) WHERE {view.chosen} AND {asked_verdicts(view)}"
    page = take_page(view, source, moment=moment)
    quotes = quotes_of(view, [number for number, _ in page.rows], asked_verdicts(view))
    return QuotePage([quotes[row] for row in page.rows], page.next, page.total)


def quotes_of(view: View, numbers: Sequence[int], verdicts: str = "true") -> dict[tuple[int, int], Quote]:
    """By a review's number and an aspect's code."""
    rows = view.rows(
        f"""SELECT number, aspect, polarity, opinion, sentence, opinions, corrected, id, item, time, rating
        FROM ({quoted_mentions(among(numbers), verdicts, view.words)})
        JOIN (FROM reviews WHERE {among(numbers)}) USING (number)""",
        words=view.words,
    )
    return {(row[0], row[1]): _quote(view, row) for row in rows}


def _quote(view: View, row: tuple[Any, ...]) -> Quote:
    _, code, sign, fields, sentence, opinions, corrected, review_id, item, time, rating = row
    opinion = StoredOpinion(**fields)
    start, end, target, cues = opinion.start, opinion.end, opinion.target, opinion.cue_spans
    if end - start > _QUOTE_LENGTH:
        focus = target[0] if target else cues[0][0] if cues else start
        start = max(start, min(focus - _QUOTE_LENGTH // 2, end - _QUOTE_LENGTH))
        end = start + _QUOTE_LENGTH
    return Quote(
        review=review_id,
        item=item or None,
        time=write_time(time),
        rating=plain_rating(rating),
        aspect=view.known[code].id,
        polarity=POLARITIES[sign],
        text=sentence[start - opinion.start : end - opinion.start],
        start=start,
        target=(target[0] - start, min(target[1], end) - start) if target and start <= target[0] < end else None,
        cues=[(first - start, last - start, negated) for first, last, negated in cues if start <= first < last <= end],
        corrected=corrected,
        opinion=Place(target, cues),
        opinions=opinions,
    )


def plain_rating(rating: float | None) -> float | None:
    """3 is sent as it came, and not as 3.0."""
    return int(rating) if rating and rating.is_integer() else rating
