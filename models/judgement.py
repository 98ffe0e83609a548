"""What one snapshot makes of one parse: aspects of sentences, opinions, and answers for named targets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, product
from models.event import AspectRef, AspectScore, Cue, JudgedTarget, Opinion, Sentence, Span
from models.meaning_tagger import OVERALL_VERDICT, ScoredQuotes
from models.precedents import NOT_AN_OPINION, Rulings
from models.review import Target
from models.sentiment.polarity import NEUTRAL, POLARITIES, PolarityModel
from models.sentiment.reading import Reading
from models.sentiment.targets import Targets, locate_targets
from models.sentiment.verdicts import LEAST_CONFIDENCE, Verdict, span_sums
from models.snapshot import Snapshot
from models.tags import Tags, best_aspects, tag_opinions
from models.themes import NO_THEME

_MOST_ASPECTS = 3
_NO_ASPECT = -1  # the last entry of `EditedAspects`


class Judged(NamedTuple):
    """An entry for each of `Reading.found`."""

    polarities: Ints
    confidences: Floats
    kept: Flags


def tag_sentences(reading: Reading, snapshot: Snapshot, scores: Floats) -> list[list[Sentence]]:
    parse, bounds, (shown, _, folding) = reading.parse, reading.sentence_bounds, snapshot.edited
    if folding is not None:
        scores = product(scores, folding)
    starts, ends = parse.tokens["start"][bounds[:-1]].tolist(), parse.tokens["end"][bounds[1:] - 1].tolist()
    sentences = [Sentence(start, end, []) for start, end in zip(starts, ends, strict=True)]
    best = np.argsort(-scores, axis=1, kind="stable")[:, :_MOST_ASPECTS]
    tagged, rank = np.nonzero(np.take_along_axis(scores, best, axis=1) > snapshot.tagger.thresholds[best])
    chosen = best[tagged, rank]
    for sentence, aspect, score in zip(tagged.tolist(), chosen.tolist(), _rounded(scores[tagged, chosen]), strict=True):
        if named := shown[aspect]:
            sentences[sentence].aspects.append(AspectScore(named.id, named.name, score))
    edges = reading.sentence_of(parse.review_bounds).tolist()
    return [sentences[edges[review] : edges[review + 1]] for review in range(len(edges) - 1)]


def judge_found(reading: Reading, model: PolarityModel) -> Judged:
    targets, cues, _ = reading.found
    if not len(cues):
        return Judged(np.zeros(0, np.int32), np.zeros(0, np.float32), np.zeros(0, bool))
    probabilities = model.probabilities(reading.observe(targets, model.groups))
    polarities, confidences = probabilities.argmax(axis=1), probabilities.max(axis=1)
    realities = targets.verdicts[:, Verdict.REALITY]
    confidences *= model.support.adjusted(realities, polarities, span_sums(reading.scores, cues))
    return Judged(polarities, confidences, confidences >= LEAST_CONFIDENCE)


def answer_found(reading: Reading, snapshot: Snapshot, scored: ScoredQuotes | None = None) -> tuple[Judged, Tags]:
    """The model's own answers, overruled by its precedents."""
    judged = judge_found(reading, snapshot.polarity)
    if not snapshot.precedents:
        return judged, tag_opinions(reading, snapshot, judged.polarities, judged.kept, scored)
    of_polarity, of_aspect = snapshot.precedents.rulings(reading)
    judged.polarities[of_polarity.opinions] = of_polarity.answers
    judged.confidences[of_polarity.opinions] = of_polarity.confidences
    judged.kept[of_polarity.opinions] = of_polarity.answers != NOT_AN_OPINION
    tags = tag_opinions(reading, snapshot, judged.polarities, judged.kept, scored)
    tags.themes[of_aspect.opinions[tags.aspects[of_aspect.opinions] != of_aspect.answers]] = NO_THEME
    tags.aspects[of_aspect.opinions], tags.sureness[of_aspect.opinions] = of_aspect.answers, of_aspect.confidences
    return judged, tags


def find_opinions(
    reading: Reading, snapshot: Snapshot, judged: Judged, tags: Tags, texts: Sequence[str]
) -> list[list[Opinion]]:
    """Each review's reported opinions, as its event holds them."""
    kept, (shown, found_as, folding), themes = judged.kept, snapshot.edited, snapshot.edited_themes
    answers = tags.aspects
    if snapshot.hidden_gives_way and folding is not None:
        answers = best_aspects(product(tags.scores, folding))
    aspects = np.maximum(answers, _NO_ASPECT), np.maximum(tags.aspects, _NO_ASPECT), tags.aspects == OVERALL_VERDICT
    rows = zip(
        _places(reading, kept),
        zip(*(column[kept].tolist() for column in (*aspects, tags.themes, judged.polarities)), strict=True),
        _rounded(judged.confidences[kept]),
        _rounded(tags.sureness[kept]),
        strict=True,
    )
    opinions: list[list[Opinion]] = [[] for _ in texts]
    for place, (answer, aspect, overall, theme, polarity), confidence, sureness in rows:
        review, sentence, implicit, start, end, cue_start, cue_end, negated = place
        text, named = texts[review], shown[answer]
        opinions[review].append(
            Opinion(
                sentence,
                AspectRef(named.id, named.name, sureness) if named else None,
                None if implicit else Span(text[start:end], start, end),
                [Cue(text[cue_start:cue_end], cue_start, cue_end, negated)],
                POLARITIES[polarity],
                confidence,
                found_as[aspect],
                overall,
                themes.shown[theme],
                themes.found_as[theme],
            )
        )
    return opinions


def _places(reading: Reading, kept: Flags) -> Iterator[tuple[int, int, bool, int, int, int, int, bool]]:
    """Of each opinion: its review and sentence, whether it lacks a target, the offsets, and whether it is negated."""
    parse, (targets, cues, negated) = reading.parse, reading.found
    starts, ends, reviews = parse.tokens["start"], parse.tokens["end"], reading.review_of(targets)
    sentences = reading.sentence_of(targets.anchors) - reading.sentence_of(parse.review_bounds)[reviews]
    offsets = starts[targets.firsts], ends[targets.stops - 1], starts[cues[:, 0]], ends[cues[:, 1] - 1]
    return zip(
        *(column[kept].tolist() for column in (reviews, sentences, targets.implicit, *offsets, negated)), strict=True
    )


def judge_targets(
    reading: Reading, snapshot: Snapshot, by_review: Sequence[Sequence[Target]]
) -> list[list[JudgedTarget]]:
    targets, readable = locate_targets(reading.parse, by_review)
    # A span of nothing but blanks says nothing.
    probabilities = np.tile(np.eye(3, dtype=np.float32)[NEUTRAL], (len(readable), 1))
    if readable.any():
        seen = reading.observe(reading.named(targets.take(readable)), snapshot.polarity.groups)
        probabilities[readable] = snapshot.polarity.probabilities(seen)
        if snapshot.precedents:
            _follow_precedents(probabilities, targets, reading.found.targets, snapshot.precedents.rulings(reading)[0])
    answers = zip(probabilities.argmax(axis=1).tolist(), _rounded(probabilities.max(axis=1)), strict=True)
    return [
        [
            JudgedTarget(
                start=target.start,
                end=target.end,
                category=target.category,
                implicit=target.implicit,
                polarity=POLARITIES[polarity],
                confidence=confidence,
            )
            for target, (polarity, confidence) in zip(named, answers, strict=False)
        ]
        for named in by_review
    ]


def _follow_precedents(probabilities: Floats, named: Targets, found: Targets, rulings: Rulings) -> None:
    """A named target takes the polarity that a precedent gives an opinion of it."""
    for opinion, answer, confidence in zip(*rulings, strict=True):
        anchor = found.anchors[opinion]
        if answer != NOT_AN_OPINION:
            own = (named.firsts <= anchor) & (anchor < named.stops) & (named.implicit == found.implicit[opinion])
            probabilities[own] = np.where(np.arange(len(POLARITIES)) == answer, confidence, (1 - confidence) / 2)


def _rounded(values: Floats) -> list[float]:
    rounded: list[float] = values.astype(np.float64).round(3).tolist()
    return rounded
