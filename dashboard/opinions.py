"""An event's opinions as rows, with what analysts have corrected, and back."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from dashboard.aspects import AspectCodes, KnownAspect
from dashboard.tags import NO_ASPECT, OVERALL_ID, found_aspect_id, found_theme_id, stars_a_complaint
from dashboard.themes import KnownTheme, ThemeCodes
from models import labels
from models.catalog import Side, lineage_of
from models.correction import Correction
from models.event import AspectRef, Cue, Event, Opinion, Sentence, Span, ThemeRef
from models.review import Polarity

SIGNS: dict[str, int] = {"positive": 1, "neutral": 0, "negative": -1}
POLARITIES: dict[int, Polarity] = {1: "positive", 0: "neutral", -1: "negative"}


class StoredOpinion(Struct, gc=False):
    """A row of the table `opinions`."""

    number: int
    place: int
    start: int
    end: int
    target_start: int | None
    target_end: int | None
    cues: Sequence[int]
    confidence: float
    found_aspect: int | None
    found_polarity: int | None
    aspect: int
    polarity: int | None
    correction: str | None = None
    found_theme: int | None = None
    theme: int | None = None
    theme_stars_lost: float | None = None

    @property
    def target(self) -> tuple[int, int] | None:
        return None if self.target_start is None or self.target_end is None else (self.target_start, self.target_end)

    @property
    def cue_spans(self) -> list[tuple[int, int, bool]]:
        return list(zip(self.cues[::3], self.cues[1::3], map(bool, self.cues[2::3]), strict=True))


def store_opinions(
    number: int, event: Event, corrections: Iterable[Correction], codes: AspectCodes, themes: ThemeCodes
) -> list[StoredOpinion]:
    if event.model is None:
        return []
    rows, lineage = [], lineage_of(event.model)
    for place, opinion in enumerate(event.opinions):
        name = opinion.aspect.name if opinion.aspect and not opinion.found_as else None
        aspect, theme = codes.code(lineage, found_aspect_id(opinion), name), None
        if theme_id := found_theme_id(opinion):
            name = opinion.theme.name if opinion.theme and not opinion.theme_found_as else theme_id
            side: Side = "positive" if opinion.polarity == "positive" else "negative"
            theme = themes.code(lineage, theme_id, name, aspect, side)
            themes.found[event.model].add(theme)
        rows.append(_as_found(number, place, event, aspect, theme))
    for correction in corrections:
        if placed := correction.placed_in(event.text):
            _apply(placed, number, event, lineage, rows, codes)
    if themed := [row for row in rows if row.theme is not None]:
        overall = codes.code(lineage, OVERALL_ID)
        negative = ((row.aspect == overall, row.theme is not None) for row in rows if row.polarity == -1)
        stars = stars_a_complaint(event.rating, negative)
        for row in themed:
            row.theme_stars_lost = stars if row.polarity == -1 else 0.0
    return rows


def _as_found(number: int, place: int, event: Event, aspect: int, theme: int | None) -> StoredOpinion:
    opinion = event.opinions[place]
    sentence, target, sign = event.sentences[opinion.sentence], opinion.target, SIGNS[opinion.polarity]
    cues: tuple[int, ...] = ()
    for cue in opinion.cues:
        cues += (cue.start, cue.end, int(cue.negated))
    return StoredOpinion(
        number=number,
        place=place,
        start=sentence.start,
        end=sentence.end,
        target_start=target.start if target else None,
        target_end=target.end if target else None,
        cues=cues,
        confidence=opinion.confidence,
        found_aspect=aspect,
        found_polarity=sign,
        aspect=aspect,
        polarity=sign,
        found_theme=theme,
        theme=theme,
    )


def _apply(
    correction: Correction, number: int, event: Event, lineage: str, rows: list[StoredOpinion], codes: AspectCodes
) -> None:
    """A correction has the serving model's ids, whichever lineage the event is of."""

    def code(aspect_id: str | None) -> int:
        is_overall = not aspect_id or aspect_id == labels.OVERALL
        return codes.code(lineage, OVERALL_ID) if is_overall else codes.code_of_shown(aspect_id or "", lineage)

    if not (covered := correction.covered(event.opinions)):
        if not (correction.polarity or correction.was.polarity):
            return
        # It stands by itself. One that says "not an opinion" counts for nothing, and is kept to be taken back.
        sentence = (correction.start, correction.start + len(correction.sentence))
        target_start, target_end = _within(correction.target, sentence) or (None, None)
        cue = _within(correction.cue, sentence)
        spans = (*sentence, target_start, target_end, [*cue, 0] if cue else [])
        was = (code(correction.was.aspect), SIGNS.get(correction.was.polarity or ""))
        covered = [len(rows)]
        rows.append(StoredOpinion(number, len(rows), *spans, 1.0, None, None, *was))
    for row in (rows[place] for place in covered):
        row.aspect = code(correction.aspect) if correction.aspect else row.aspect
        row.polarity = SIGNS.get(correction.polarity) if correction.polarity else row.polarity
        row.theme = row.found_theme if (row.aspect, row.polarity) == (row.found_aspect, row.found_polarity) else None
        row.correction = correction.id


def _within(span: tuple[int, int] | None, sentence: tuple[int, int]) -> tuple[int, int] | None:
    return span if span and sentence[0] <= span[0] <= span[1] <= sentence[1] else None


def found_opinions(
    text: str, rows: Iterable[StoredOpinion], aspects: Sequence[KnownAspect], themes: Sequence[KnownTheme]
) -> tuple[list[Sentence], list[Opinion]]:
    """What the model said. Each opinion gets a sentence of its own."""
    sentences: list[Sentence] = []
    opinions = []
    for row in rows:
        if row.found_aspect is not None and row.found_polarity is not None:
            known = aspects[row.found_aspect]
            aspect = None if known.id in NO_ASPECT else AspectRef(known.own_id, known.name)
            target = Span(text[slice(*row.target)], *row.target) if row.target else None
            cues = [Cue(text[start:end], start, end, negated) for start, end, negated in row.cue_spans]
            polarity = POLARITIES[row.found_polarity]
            theme = None if (code := row.found_theme) is None else ThemeRef(themes[code].own_id, themes[code].name)
            judged = (polarity, row.confidence)
            opinions.append(
                Opinion(len(sentences), aspect, target, cues, *judged, overall=known.id == OVERALL_ID, theme=theme)
            )
            sentences.append(Sentence(row.start, row.end, []))
    return sentences, opinions
