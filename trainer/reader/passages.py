"""Passages with the answers that a network should give for each token, from labels or from a teacher."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from models.reader import layout
from models.reader.passages import passage_bounds
from models.sentiment.polarity import POLARITIES
from trainer.corpus import shared_parser
from trainer.evaluation.gold import GoldOpinion, GoldReview, Offsets

CHOICES = 4  # the most places that one pointer's answer is spread over
ANSWER = np.dtype([("tags", "<f2", layout.TAGS), ("places", "u1", (2, CHOICES)), ("shares", "<f2", (2, CHOICES))])


class Passage(NamedTuple):
    lang: str
    text: str  # of the whole review
    tokens: np.ndarray  # of `TOKEN`
    answers: np.ndarray  # of `ANSWER`


def passages_of(reviews: Sequence[GoldReview]) -> Iterator[Passage]:
    ordered = enumerate(sorted(reviews, key=lambda review: review.lang))
    for (lang, _), numbered in groupby(ordered, key=lambda pair: (pair[1].lang, pair[0] // 256)):
        batch = [review for _, review in numbered]
        parse = shared_parser(lang, None).parse([review.text for review in batch])
        for first, stop in pairwise(passage_bounds(parse).tolist()):
            review, tokens = batch[parse.review_of_sentence[parse.sentence_of[first]]], parse.tokens[first:stop]
            yield Passage(lang, review.text, tokens, _answers(tokens, review.opinions))


def _answers(tokens: np.ndarray, opinions: Sequence[GoldOpinion]) -> np.ndarray:
    def covered(offsets: Offsets | None) -> list[int]:
        start, end = offsets or (0, 0)
        inside: list[int] = np.flatnonzero((tokens["end"] > start) & (tokens["start"] < end)).tolist()
        return inside

    answers = np.zeros(len(tokens), ANSWER)
    spans, polarities = np.full((2, len(tokens)), layout.OUTSIDE), np.zeros((len(tokens), 3))
    places: dict[tuple[int, int], list[int]] = {}
    for opinion in opinions:
        target, cue = covered(opinion.target), covered(opinion.cue)
        if not cue:
            continue
        for tags, pointer, own, other in [
            (spans[0], layout.TO_CUE, target, cue),
            (spans[1], layout.TO_TARGET, cue, target),
        ]:
            tags[own] = layout.CONTINUES
            tags[own[:1]] = layout.BEGINS
            # Where one opinion's target lies in another's cue, the cue's polarity prevails.
            polarities[own, POLARITIES.index(opinion.polarity)] += 1 if own is target else 10
            for token in own:
                if not other:
                    places.setdefault((token, pointer), []).append(layout.NOWHERE)
                elif abs(other[-1] - token) <= layout.REACH:
                    places.setdefault((token, pointer), []).append(other[-1] - token + layout.REACH)
    polarities /= np.maximum(polarities.sum(axis=1, keepdims=True), 1)
    answers["tags"] = np.hstack([np.eye(3)[spans[0]], np.eye(3)[spans[1]], polarities])
    for (token, pointer), wanted in places.items():
        kept = wanted[:CHOICES]
        answers["places"][token, pointer, : len(kept)] = kept
        answers["shares"][token, pointer, : len(kept)] = 1 / len(kept)
    return answers


def cropped(passage: Passage, dice: Random) -> Passage:
    """A few of its sentences, so that a passage that is met again is not quite the same."""
    bounds = sorted({0, *np.flatnonzero(passage.tokens["opens_sentence"]).tolist(), len(passage.tokens)})
    first = dice.randrange(len(bounds) - 1)
    kept = slice(bounds[first], bounds[min(first + dice.choice([1, 1, 2, 3, 5, 8]), len(bounds) - 1)])
    answers = passage.answers[kept].copy()
    places = answers["places"]
    aims = places.astype(int) - layout.REACH + np.arange(len(answers))[:, None, None]
    answers["shares"] *= (places == layout.NOWHERE) | ((aims >= 0) & (aims < len(answers)))
    return passage._replace(tokens=passage.tokens[kept], answers=answers)
