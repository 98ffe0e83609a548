"""What a labelled review says of its opinions. They travel in its `meta`, like any field that a review does not own."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from models.review import MAX_TARGETS, InvalidReviewError, Polarity, Review

OVERALL = "overall"  # stands for no aspect, wherever one is named

CORRECTION_ID = re.compile(r"(.+)@([0-9]+)", re.DOTALL)  # of a label that corrects a review: REVIEW@NUMBER

Offsets = tuple[int, int]


class LabelledOpinion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    target: Offsets | None = None
    cue: Offsets | None = None
    sentence: Offsets | None = None  # where an opinion that has neither stands
    polarity: Polarity | Literal["none", "conflict"] | None = None  # "none": these words hold no opinion
    category: Annotated[str, Meta(max_length=200)] | None = None  # an aspect's id or name

    def covers(self, target: Offsets | None, cues: Sequence[Offsets]) -> bool:
        """Whether it speaks of an opinion that a model found, and may have drawn a little differently."""
        if self.target and not self.cue:
            return bool(target and _overlap(self.target, target))
        if (within := self.cue or self.sentence) and not any(_overlap(within, cue) for cue in cues):
            return False
        if self.target and target:
            return _overlap(self.target, target)
        return bool(self.cue) or not target


def _overlap(one: Offsets, other: Offsets) -> bool:
    return one[0] < other[1] and other[0] < one[1]


_OPINIONS = Annotated[list[LabelledOpinion], Meta(max_length=MAX_TARGETS)]


def labelled_opinions(review: Review) -> list[LabelledOpinion]:
    try:
        opinions: list[LabelledOpinion] = msgspec.convert(review.meta.get("opinions") or [], _OPINIONS)
    except msgspec.ValidationError as error:
        raise InvalidReviewError(
            f"its opinions cannot be read: {error}. An opinion looks like "
            '{"target": [4, 8], "cue": [13, 18], "polarity": "positive"}'
        ) from None
    for start, end in (span for each in opinions for span in (each.target, each.cue, each.sentence) if span):
        if not 0 <= start < end <= len(review.text):
            raise InvalidReviewError(f"{start}-{end} is not a span of its {len(review.text)} characters")
    return opinions


def is_labelled(review: Review) -> bool:
    """Raises if its opinions cannot be read."""
    marked = any(opinion.polarity or opinion.category for opinion in labelled_opinions(review))
    return marked or any(target.polarity for target in review.targets or ())
