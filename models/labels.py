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
OpinionPlace = tuple[Offsets | None, Sequence[Offsets]]  # its target and its cues


class LabelledOpinion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    target: Offsets | None = None
    cue: Offsets | None = None
    sentence: Offsets | None = None  # where an opinion that has neither stands
    polarity: Polarity | Literal["none", "conflict"] | None = None  # "none": these words hold no opinion
    category: Annotated[str, Meta(max_length=200)] | None = None  # an aspect's id or name

    def covered(self, found: Sequence[OpinionPlace]) -> list[int]:
        """Which of a review's opinions it speaks of. Failing its own, those drawn a little differently."""
        near = [place for place, each in enumerate(found) if self._is_near(*each)]
        # One opinion may stand between the cues of another.
        return [
            place for place in near if (found[place][0], extent(found[place][1])) == (self.target, self.cue)
        ] or near

    def _is_near(self, target: Offsets | None, cues: Sequence[Offsets]) -> bool:
        if self.target and not self.cue:
            return bool(target and _overlap(self.target, target))
        if (within := self.cue or self.sentence) and not any(_overlap(within, cue) for cue in cues):
            return False
        if self.target and target:
            return _overlap(self.target, target)
        return bool(self.cue) or not target


def extent(cues: Sequence[Offsets]) -> Offsets | None:
    return (min(start for start, _ in cues), max(end for _, end in cues)) if cues else None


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
