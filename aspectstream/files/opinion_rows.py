"""Events as a table with a row for each opinion, from which a pivot gives the dashboard's numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import msgspec
from msgspec import Struct

from aspectstream.display.events import describe_cues
from dashboard.tags import NO_ASPECT, OVERALL_ID, found_aspect_id, found_theme_id, stars_a_complaint
from dashboard.times import read_time
from models.catalog import ModelInfo
from models.event import Event, Opinion
from models.review import Polarity, Review

MOST_META_COLUMNS = 200
NUMERIC_COLUMNS = dict.fromkeys(
    ["rating", "confidence", "stars_lost", "theme_stars_lost", "stars"], "double"
) | dict.fromkeys(["target_start", "target_end", "overall", "reviews"], "int32")

Cells = tuple[str | float | None, ...]


class OpinionRow(NamedTuple):
    id: str
    item: str | None
    rating: float | None
    time: str | None
    lang: str
    model: str | None
    aspect_id: str | None = None
    aspect: str | None = None
    polarity: str | None = None
    confidence: float | None = None
    target: str | None = None
    target_start: int | None = None
    target_end: int | None = None
    cues: str | None = None
    sentence: str | None = None
    month: str | None = None
    mention: Polarity | None = None  # the review's verdict on the aspect, in the first of its rows of that aspect alone
    stars_lost: float | None = None
    found_as: str | None = None
    overall: int | None = None  # 1 or 0, which a pivot can add
    theme_id: str | None = None
    theme: str | None = None
    theme_stars_lost: float | None = None
    theme_found_as: str | None = None


class OpinionColumns(Struct, frozen=True):
    meta_columns: list[str]
    has_more_meta: bool
    id_map: dict[str, str | None]
    all_reviews: bool  # also those with no opinion

    @classmethod
    def of(cls, reviews: Iterable[Review], model: ModelInfo | None, *, all_reviews: bool = False) -> Self:
        uses = Counter(name for review in reviews for name, _ in _flat(review.meta))
        kept = dict(uses.most_common(MOST_META_COLUMNS))
        id_map = model.id_map if model else {}
        return cls([name for name in uses if name in kept], len(uses) > len(kept), id_map, all_reviews)

    @property
    def columns(self) -> list[str]:
        meta = [f"meta.{name}" for name in self.meta_columns] + ["meta"] * self.has_more_meta
        return [*OpinionRow._fields, *["reviews", "stars"] * self.all_reviews, *meta]

    def rows(self, event: Event) -> Iterator[Cells]:
        values = dict(_flat(event.meta))
        meta = [_as_cell(values.pop(name, None)) for name in self.meta_columns]
        meta += [_as_cell(values or None)] * self.has_more_meta
        time = read_time(event.time, with_offset=False)
        bare = OpinionRow(
            event.id, event.item, event.rating, event.time, event.lang, event.model, month=time and time[:7]
        )
        for place, row in enumerate(list(self._filled(bare, event)) or [bare] * self.all_reviews):
            # Without a row for every review, these sums would look like the page's and fall short.
            totals = (1, event.rating) if place == 0 and event.model else (None, None)
            yield (*row, *totals * self.all_reviews, *meta)

    def _filled(self, bare: OpinionRow, event: Event) -> Iterator[OpinionRow]:
        verdicts = _verdicts((self._aspect_of(event, opinion), opinion.polarity) for opinion in event.opinions)
        blamed = [aspect for aspect, verdict in verdicts.items() if aspect not in NO_ASPECT and verdict == "negative"]
        negative = (each for each in event.opinions if each.polarity == "negative")
        stars = stars_a_complaint(event.rating, ((_is_overall(each), bool(found_theme_id(each))) for each in negative))
        for opinion in event.opinions:
            aspect, target, sentence = opinion.aspect, opinion.target, event.sentences[opinion.sentence]
            is_hidden = opinion.found_as and not aspect
            mention = None if is_hidden else verdicts.pop(self._aspect_of(event, opinion), None)
            theme = opinion.theme or None
            yield bare._replace(
                aspect_id=aspect.id if aspect else None,
                aspect=aspect.name if aspect else None,
                polarity=opinion.polarity,
                confidence=opinion.confidence,
                target=target.text if target else None,
                target_start=target.start if target else None,
                target_end=target.end if target else None,
                cues=describe_cues(opinion),
                sentence=event.text[sentence.start : sentence.end],
                mention=mention,
                stars_lost=(5 - event.rating) / len(blamed)
                if event.rating and aspect and mention == "negative"
                else None,
                found_as=opinion.found_as,
                overall=int(_is_overall(opinion)),
                theme_id=theme.id if theme else None,
                theme=theme.name if theme else None,
                theme_stars_lost=stars if theme and event.rating and opinion.polarity == "negative" else None,
                theme_found_as=opinion.theme_found_as,
            )

    def _aspect_of(self, event: Event, opinion: Opinion) -> str:
        """A hidden aspect has no mention here, but still takes its share of the blame."""
        if opinion.aspect:
            return opinion.aspect.id
        found = found_aspect_id(opinion)
        return self.id_map.get(found) or found


def _is_overall(opinion: Opinion) -> bool:
    return found_aspect_id(opinion) == OVERALL_ID


def _verdicts(opinions: Iterable[tuple[str, Polarity]]) -> dict[str, Polarity]:
    leads = defaultdict[str, int](int)
    for aspect, polarity in opinions:
        leads[aspect] += (polarity == "positive") - (polarity == "negative")
    return {aspect: "positive" if lead > 0 else "negative" if lead < 0 else "neutral" for aspect, lead in leads.items()}


def _flat(meta: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in meta.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{path}{key}.")
        else:
            yield path + key, value


def _as_cell(value: object) -> str | None:
    """Spelt as the dashboard spells it, so that 3 and 3.0 are one value."""
    if value is None or isinstance(value, str):
        return value and value.strip()
    return msgspec.json.encode(value).decode().removesuffix(".0")
