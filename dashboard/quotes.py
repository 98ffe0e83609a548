"""The words behind a number."""

from typing import Any

from msgspec import Struct

from dashboard.opinions import POLARITIES, SIGNS, StoredOpinion
from dashboard.paging import OWN_TIME, take_page
from dashboard.question import ANY_ASPECT
from dashboard.tags import OVERALL_ID
from dashboard.times import write_time
from dashboard.transaction import among
from dashboard.view import View
from models.review import Polarity

SENTENCE = 'substring(text, opinion.start + 1, opinion."end" - opinion.start)'  # SQL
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
    lang: str | None = None  # null only in alerts that earlier releases sent
    aspect: str
    theme: str | None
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
    languages: dict[str, int] | None  # with by=lang, the count of each


def asked_verdicts(view: View, usual_aspect: str | None) -> str:
    """A condition on `aspect`, after merges, and `polarity`. With no `usual_aspect`, even a hidden one will do."""
    question = view.question
    condition = f"polarity = {SIGNS[question.polarity]}" if question.polarity else "true"
    if (asked := question.aspect or usual_aspect) is None:
        return condition
    aspects = view.shown_aspects.values() if asked == ANY_ASPECT else [view.shown_aspects[asked]]
    return f"aspect IN ({', '.join(str(each.code) for each in aspects)}) AND {condition}"


def asked_opinions(view: View, numbers: str, verdicts: str) -> str:
    """SQL for opinions under their aspects after merges. With a theme in the question, only that theme's."""
    parts = view.theme and ", ".join(str(each.code) for each in view.themes if each.heir == view.theme.code)
    return f"""FROM (SELECT opinions.* REPLACE (heir AS aspect) FROM opinions JOIN aspects ON code = aspect)
        WHERE {numbers} AND {verdicts} AND polarity IS NOT NULL AND {f"theme IN ({parts})" if parts else "true"}"""


def quoted_mentions(view: View, numbers: str, verdicts: str) -> str:
    """SQL for mentions, each with the clearest opinion behind it. It takes the parameter `$words`.

    With a theme in the question they are the theme's, of which a review has one.
    """
    if view.theme:
        same, stars_lost = "number", "sum(opinion.theme_stars_lost) OVER same"
        said = f"SELECT number, aspect, polarity, opinion FROM ({asked_opinions(view, numbers, verdicts)}) AS opinion"
    else:
        same, stars_lost = "number, aspect", "stars_lost"
        said = f"""SELECT mention.*, opinion FROM (FROM mentions WHERE {numbers} AND {verdicts}) AS mention
            JOIN ({asked_opinions(view, numbers, "true")}) AS opinion USING (number, aspect)"""
    bare = "replace(strip_accents(lower(sentence)), 'ß', 'ss')"
    has_word = f"list_bool_or([contains({bare}, strip_accents(word)) FOR word IN $words]) DESC," if view.words else ""
    # The sentence is cut out first, or the ranking would hold a copy of the whole text for each opinion.
    return f"""SELECT number, aspect, polarity, {stars_lost} AS stars_lost, opinion, sentence,
            count(*) OVER same AS opinions, count(opinion.correction) OVER same > 0 AS corrected
        FROM (
            SELECT said.*, {SENTENCE} AS sentence
            FROM ({said}) AS said JOIN (FROM texts WHERE {numbers}) USING (number)
        )
        WINDOW same AS (PARTITION BY {same})
        QUALIFY row_number() OVER (
            PARTITION BY {same} ORDER BY opinion.polarity = polarity DESC, {has_word}
                opinion.target_start IS NULL, opinion.confidence DESC, opinion.place
        ) = 1"""


def give_quotes(view: View, *, moment: str = OWN_TIME) -> QuotePage:
    verdicts = asked_verdicts(view, None if view.theme else OVERALL_ID)
    source = f"reviews JOIN mentions USING (number) WHERE {view.chosen} AND {verdicts}"
    if view.theme:
        source = f"(SELECT *, 0 AS aspect FROM reviews) WHERE {view.chosen}"
        if verdicts != "true":
            source += f" AND number IN (SELECT number FROM ({asked_opinions(view, 'true', verdicts)}))"
    page = take_page(view, source, moment=moment)
    numbers = among([number for number, _ in page.rows])
    rows = view.rows(
        f"""SELECT number, aspect, polarity, opinion, sentence, opinions, corrected, id, item, time, rating, lang
        FROM ({quoted_mentions(view, numbers, verdicts)}) JOIN (FROM reviews WHERE {numbers}) USING (number)""",
        words=view.words,
    )
    by_place = {(row[0], 0 if view.theme else row[1]): row for row in rows}
    return QuotePage([_quote(view, by_place[place]) for place in page.rows], page.next, page.total, page.languages)


def _quote(view: View, row: tuple[Any, ...]) -> Quote:
    _, code, sign, fields, sentence, opinions, corrected, review_id, item, time, rating, lang = row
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
        lang=lang,
        aspect=view.aspects[code].id,
        theme=theme.id if (theme := view.shown_as(opinion.theme)) else None,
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
