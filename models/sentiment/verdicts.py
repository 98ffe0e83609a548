"""Turns what the reader found into targets, token scores, and its own verdict on each target."""

from enum import IntEnum

import numpy as np

from models.arrays import Floats, Ints, owners_of, tokens_of, weighted_sums
from models.grammar.syntax import Kind, Syntax
from models.reader.layout import CUE_TAGS, POLARITY_TAGS, TARGET_TAGS
from models.reader.reader import Findings
from models.sentiment.polarity import NEGATIVE, NEUTRAL, POSITIVE
from models.sentiment.targets import Found, Targets, span_heads, uncategorised
from models.sentiment.valence import TokenScore

LEAST_CONFIDENCE = 0.5  # of an opinion that is reported
_LEAST_REALITY = 0.3  # of one that a snapshot may yet lift to that
_LOUDNESS = 1.5
_OWN_TOKENS, _OF_ANOTHER_THING = 0.5, 0.5


class Verdict(IntEnum):
    """Columns 0 to 2 are the probabilities of the polarities."""

    REALITY = 3  # the chance that the writer holds an opinion of it


def span_sums(rows: Floats, spans: Ints) -> Floats:
    bounds, tokens = tokens_of(spans)
    return weighted_sums(rows, bounds, tokens, np.ones(len(tokens), np.float32))


def score_cues(scores: Floats, findings: Findings) -> None:
    """Fill in the scores that the reader gives."""
    in_cue, polarities = 1 - findings.tags[:, CUE_TAGS], findings.tags[:, POLARITY_TAGS:]
    said = _spread(findings, findings.cues, np.ones(len(findings.cues)))
    scores[:, TokenScore.OPINION_POLARITY] = _LOUDNESS * (said[:, POSITIVE] - said[:, NEGATIVE])
    scores[:, TokenScore.WORD_POLARITY] = in_cue * (polarities[:, POSITIVE] - polarities[:, NEGATIVE])
    scores[:, TokenScore.WORD_NEUTRALITY] = in_cue * polarities[:, NEUTRAL]


def found_by_reader(findings: Findings, syntax: Syntax) -> Found:
    """The opinions that are likely enough, in the order of their targets."""
    implicit = findings.targets[:, 0] < 0
    spans = np.where(implicit[:, None], findings.cues, findings.targets)
    kept = np.flatnonzero(findings.realities >= _LEAST_REALITY)
    kept = kept[np.argsort(spans[kept, 0], kind="stable")]
    (firsts, stops), cues = spans[kept].T.copy(), findings.cues[kept]
    targets = uncategorised(firsts, stops, span_heads(syntax.heads, syntax.pos, firsts, stops), implicit[kept])
    verdicts = _verdicts(findings.polarities[kept], findings.realities[kept])
    negated = span_sums((syntax.kinds & Kind.NEGATORS).astype(np.float32)[:, None], cues)[:, 0] > 0
    return Found(targets._replace(verdicts=verdicts), cues, negated)


def with_verdicts(findings: Findings, targets: Targets) -> Targets:
    """For spans that a review names: the opinions that were found of them or in them, and how their own words sound."""
    spans, named = np.column_stack([targets.firsts, targets.stops]), findings.targets[:, 0] >= 0
    of_them = span_sums(_spread(findings, findings.targets, named), spans)
    in_them = span_sums(_spread(findings, findings.cues, np.where(named, _OF_ANOTHER_THING, 1)), spans)
    opinions = np.where(targets.implicit[:, None], in_them, of_them)
    means = span_sums(findings.tags, spans) / np.diff(spans).astype(np.float32)
    votes = opinions + _OWN_TOKENS * means[:, POLARITY_TAGS:]
    realities = np.maximum(opinions.sum(axis=1).clip(max=1), 1 - means[:, TARGET_TAGS])
    return targets._replace(verdicts=_verdicts(votes / votes.sum(axis=1, keepdims=True), realities))


def _verdicts(polarities: Floats, realities: Floats) -> Floats:
    """The reader's polarity is a guess where it found no opinion, so the last columns weigh it by that chance."""
    return np.column_stack([polarities, realities, polarities * realities[:, None]])


def _spread(findings: Findings, spans: Ints, weights: np.ndarray) -> Floats:
    """Token, polarity: each opinion's probabilities, shared out among the tokens of its span."""
    bounds, tokens = tokens_of(spans)
    shares = findings.polarities * (weights * findings.realities / np.diff(bounds).clip(min=1))[:, None]
    spread = np.zeros((len(findings.tags), 3), np.float32)
    np.add.at(spread, tokens, shares.astype(np.float32)[owners_of(bounds)])
    return spread
