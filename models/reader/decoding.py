"""From the network's output for each token to spans, and to opinions that join them."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from models.compilation import compiled, compiled_part
from models.reader.layout import (
    BEGINS,
    CONTINUES,
    CUE_TAGS,
    KEY_WIDTH,
    NOWHERE,
    OUTSIDE,
    POINTER_WIDTH,
    POLARITY_TAGS,
    REACH,
    TAGS,
    TARGET_TAGS,
    TO_CUE,
    TO_TARGET,
)

# Weak spans are candidates too. How sure the network is of each decides later whether it is reported.
_FAINT, _LEAST_PEAK = 0.15, 0.25
_SURE_TARGET, _SURE_LINK = 0.5, 0.3
# That an opinion is real: a constant, how sure and how long its cue is, and how sure its target and their links are.
SIGNS = 9


class Candidates(NamedTuple):
    """Possible opinions, in the order of their cues."""

    targets: Ints  # opinion, (first token, stop); both -1 where there is no target
    cues: Ints
    polarities: Floats  # opinion, polarity
    signs: Floats  # opinion, sign that it is real


def decode(outputs: Floats, tokens: np.ndarray, passages: Ints) -> tuple[Floats, Candidates]:
    """The probability of each tag, and the candidates."""
    scores = outputs[:, :TAGS].reshape(-1, 3, 3)
    raised = np.exp(scores - scores.max(axis=2, keepdims=True))
    tags = (raised / raised.sum(axis=2, keepdims=True)).reshape(-1, TAGS)
    # No cue begins where another would end with no space between them, as in "can" and "not".
    attached = np.flatnonzero(tokens["start"][1:] == tokens["end"][:-1]) + 1
    tags[attached, CUE_TAGS + CONTINUES] += tags[attached, CUE_TAGS + BEGINS]
    tags[attached, CUE_TAGS + BEGINS] = 0
    room = 2 * len(tags)
    targets, cues = np.empty((2, room, 2), np.int32)
    found = Candidates(targets, cues, np.zeros((room, 3), np.float32), np.zeros((room, SIGNS), np.float32))
    count = _join(outputs, tags, passages, found)
    return tags, Candidates._make(column[:count].copy() for column in found)


@compiled_part
def _spans(tags: Floats, column: int, low: int, high: int) -> Ints:
    """Runs of tokens that are at least half as likely to be inside a span as their likeliest neighbour."""
    spans, count, first = np.empty((high - low, 2), np.int32), 0, low
    while first < high:
        stop, peak = first, 0.0
        while stop < high and 1 - tags[stop, column + OUTSIDE] > _FAINT:
            stop, peak = stop + 1, max(peak, 1 - tags[stop, column + OUTSIDE])
        for token in range(first, stop if peak >= _LEAST_PEAK else first):
            if 1 - tags[token, column + OUTSIDE] < peak / 2:
                continue
            # A token that begins a span only because the one before may be outside does not part the two.
            joined = count > 0 and spans[count - 1, 1] == token
            if not joined or tags[token, column + BEGINS] - tags[token - 1, column] > tags[token, column + CONTINUES]:
                spans[count, 0], count = token, count + 1
            spans[count - 1, 1] = token + 1
        first = stop + 1
    return spans[:count]


@compiled_part
def _pointed_at(outputs: Floats, pointer: int, sources: Ints, spans: Ints, low: int, high: int) -> Floats:
    """Source, span: how much of the source's pointers lands on the span. The last column is for none of them."""
    queries = TAGS + pointer * POINTER_WIDTH
    keys, by_place = queries + KEY_WIDTH, queries + 2 * KEY_WIDTH
    span_of = np.full(high - low, len(spans), np.int32)
    for span in range(len(spans)):
        for token in range(spans[span, 0], spans[span, 1]):
            span_of[token - low] = span
    shares, scores = np.zeros((len(sources), len(spans) + 1), np.float32), np.empty(NOWHERE, np.float32)
    for source in range(len(sources)):
        first, stop = sources[source, 0], sources[source, 1]
        # The tokens of a span agree, so its two ends speak for it.
        for token in range(first, stop, max(stop - first - 1, 1)):
            near, far = max(token - REACH, low), min(token + REACH + 1, high)
            best = nowhere = outputs[token, by_place + NOWHERE]
            for other in range(near, far):
                score = outputs[token, by_place + other - token + REACH]
                for unit in range(KEY_WIDTH):
                    score += outputs[token, queries + unit] * outputs[other, keys + unit]
                scores[other - near], best = score, max(best, score)
            total = nowhere = np.exp(nowhere - best)
            for at in range(far - near):
                scores[at] = np.exp(scores[at] - best)
                total += scores[at]
            total *= min(stop - first, 2)
            shares[source, -1] += nowhere / total
            for other in range(near, far):
                shares[source, span_of[other - low]] += scores[other - near] / total
    return shares


@compiled_part
def _sureness(tags: Floats, column: int, span: Ints) -> tuple[float, float]:
    """The highest and the mean probability that its tokens are inside a span."""
    peak, total = 0.0, 0.0
    for token in range(span[0], span[1]):
        peak, total = max(peak, 1.0 - tags[token, column]), total + 1 - tags[token, column]
    return peak, total / (span[1] - span[0])


@compiled_part
def _vote(tags: Floats, cue: Ints, shares: Floats) -> None:
    """Fills in the cue's share of each polarity."""
    for token in range(cue[0], cue[1]):
        for polarity in range(3):
            shares[polarity] += (1 - tags[token, CUE_TAGS]) * tags[token, POLARITY_TAGS + polarity]
    total = shares[0] + shares[1] + shares[2]
    for polarity in range(3):
        shares[polarity] /= total


@compiled
def _join(outputs: Floats, tags: Floats, passages: Ints, found: Candidates) -> int:
    """A cue takes the target that it points to, and every sure target that points to it. Counts what it fills in."""
    count = 0
    for passage in range(len(passages) - 1):
        low, high = passages[passage], passages[passage + 1]
        targets, cues = _spans(tags, TARGET_TAGS, low, high), _spans(tags, CUE_TAGS, low, high)
        to_target = _pointed_at(outputs, TO_TARGET, cues, targets, low, high)
        to_cue = _pointed_at(outputs, TO_CUE, targets, cues, low, high)
        favourites = np.full(len(targets), -1, np.int32)
        for target in range(len(targets)):
            cue = to_cue[target].argmax()
            if _sureness(tags, TARGET_TAGS, targets[target])[0] >= _SURE_TARGET and to_cue[target, cue] >= _SURE_LINK:
                favourites[target] = cue

        for cue in range(len(cues)):
            chosen, before = to_target[cue].argmax(), count
            peak, mean = _sureness(tags, CUE_TAGS, cues[cue])
            for taker in range(len(targets) + 1):  # the last stands for no target
                is_target = taker < len(targets)
                if not ((taker == chosen or favourites[taker] == cue) if is_target else count == before):
                    continue
                for end in range(2):
                    found.cues[count, end] = cues[cue, end]
                    found.targets[count, end] = targets[taker, end] if is_target else -1
                _vote(tags, cues[cue], found.polarities[count])
                own = found.signs[count]
                own[0], own[1], own[2] = 1, np.log(peak / (1.01 - peak)), mean
                own[3], own[4] = np.log(cues[cue, 1] - cues[cue, 0]), to_target[cue, taker]
                if is_target:
                    own[5], own[6] = 1, _sureness(tags, TARGET_TAGS, targets[taker])[0]
                    own[7], own[8] = to_cue[taker, cue], taker != chosen
                count += 1
    return count
