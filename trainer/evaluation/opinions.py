"""Scores polarity and target spans against labelled reviews, through the analyzer that serves."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.event import Event, Opinion
from models.review import Review
from trainer.evaluation.finding import FindingScores, Reported, score_findings
from trainer.evaluation.gold import GoldReview
from trainer.evaluation.metrics import PolarityScores, SpanScores, polarity_scores, span_scores


class OpinionScores(Struct, frozen=True):
    polarity: PolarityScores
    targets: SpanScores | None  # None where the gold has no spans


def events_of(analyzer: Analyzer, reviews: Sequence[Review], lang: str) -> list[Event]:
    stated = [replace(review, lang=lang) for review in reviews]
    batches = (stated[first : first + 256] for first in range(0, len(stated), 256))
    return [analysis.event for batch in batches for analysis in analyzer.analyze(batch)]


def score_unprompted(analyzer: Analyzer, gold: Sequence[GoldReview], lang: str) -> FindingScores:
    """The analyzer is given each review's text and language, and nothing else."""
    events = events_of(analyzer, [Review(id="gold", text=review.text) for review in gold], lang)
    return score_findings(gold, [list(map(_said, event.opinions)) for event in events])


def _said(opinion: Opinion) -> Reported:
    target = (opinion.target.start, opinion.target.end) if opinion.target else None
    return Reported(target, [(cue.start, cue.end) for cue in opinion.cues], opinion.polarity, opinion.confidence)


def score_opinions(analyzer: Analyzer, gold: Sequence[Review], lang: str) -> OpinionScores:
    """SemEval-2016, whose targets have categories, counts `conflict` as a miss. SemEval-2014 leaves it out."""
    events = events_of(analyzer, gold, lang)
    rows = [
        (target.polarity, answer.polarity, answer.confidence, number)
        for number, (review, event) in enumerate(zip(gold, events, strict=True))
        for target, answer in zip(review.targets or [], event.targets or [], strict=True)
        if target.polarity and (target.polarity != "conflict" or target.category)
    ]
    named = {
        (number, target.start, target.end)
        for number, review in enumerate(gold)
        for target in review.targets or []
        if not target.implicit
    }
    found = {
        (number, opinion.target.start, opinion.target.end)
        for number, event in enumerate(events)
        for opinion in event.opinions
        if opinion.target
    }
    return OpinionScores(polarity_scores(*zip(*rows, strict=True)), span_scores(named, found) if named else None)
