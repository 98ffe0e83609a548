"""What an analyst says of one opinion. It is stored as a labelled review, and so teaches the next retrain."""

from collections.abc import Sequence
from typing import Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from models.event import Event, Opinion
from models.labels import CORRECTION_ID, LabelledOpinion, Offsets, OpinionPlace, extent, labelled_opinions
from models.review import MAX_TEXT_LENGTH, InvalidReviewError, Polarity, Review

_ID_IN_LABEL = 900  # characters of a review's id, so that its label's id is within the limit


class Answer(Struct, frozen=True, omit_defaults=True):
    """What a model said of an opinion."""

    polarity: Polarity | None = None
    aspect: str | None = None


class Correction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Offsets count code points of the review's text as it was when the correction was made."""

    id: str  # its label's
    review: str
    sentence: str  # the words that it belongs to, wherever an edit of the review moves them
    start: int  # of the sentence
    target: Offsets | None = None
    cue: Offsets | None = None
    polarity: Polarity | Literal["none"] | None = None  # "none": not an opinion. Null leaves it to the model
    aspect: str | None = None  # an id, or `OVERALL`. Null leaves it to the model
    was: Answer = Answer()  # fills in what is left to the model, if a later one finds no opinion here

    @classmethod
    def of(cls, event: Event, opinion: Opinion) -> Self:
        """One that changes nothing yet."""
        sentence = event.sentences[opinion.sentence]
        was = Answer(opinion.polarity, opinion.found_as or (opinion.aspect.id if opinion.aspect else None))
        return cls.at(event.id, event.text, (sentence.start, sentence.end), *_place_of(opinion), was)

    @classmethod
    def at(
        cls, review: str, text: str, sentence: Offsets, target: Offsets | None, cues: Sequence[Offsets], was: Answer
    ) -> Self:
        """Like `of`, from an opinion's offsets."""
        cue = extent(cues)
        # Opinions may share a target or a cue, so the number holds the place of both.
        number = (target[0] + 1 if target else 0) * 10 * MAX_TEXT_LENGTH + (cue or sentence)[0]
        return cls(
            id=f"{review[:_ID_IN_LABEL]}@{number}",
            review=review,
            sentence=text[slice(*sentence)],
            start=sentence[0],
            target=target,
            cue=cue,
            was=was,
        )

    def to_label(self, text: str, lang: str) -> dict[str, object]:
        """The record for the labels topic. `text` is the review's, so that the trainer reads it as a worker does."""
        fields = {"id": self.id, "text": text, "lang": lang, "opinions": [self._labelled]}
        record: dict[str, object] = msgspec.to_builtins({**fields, "corrects": self.review, "was": self.was})
        return record

    @classmethod
    def from_label(cls, label: Review) -> Self | None:
        """None for a label that corrects no review."""
        if not (named := CORRECTION_ID.fullmatch(label.id)):
            return None
        try:
            match labelled_opinions(label), label.targets:
                case [LabelledOpinion(sentence=(start, end)) as opinion], _ if opinion.polarity != "conflict":
                    return cls(
                        id=label.id,
                        review=msgspec.convert(label.meta.get("corrects", named[1]), str),
                        sentence=label.text[start:end],
                        start=start,
                        target=opinion.target,
                        cue=opinion.cue,
                        polarity=opinion.polarity,
                        aspect=opinion.category,
                        was=msgspec.convert(label.meta.get("was", {}), Answer),
                    )
                case _, [target] if target.polarity and target.polarity != "conflict":
                    # The label is a sentence, and its number says where in the review its target starts.
                    start = int(named[2][:9]) - target.start
                    return cls(
                        id=label.id,
                        review=named[1],
                        sentence=label.text,
                        start=start,
                        target=None if target.implicit else (start + target.start, start + target.end),
                        polarity=target.polarity,
                    )
        except (InvalidReviewError, msgspec.ValidationError):
            pass
        return None

    def placed_in(self, text: str) -> Self | None:
        """With its offsets in this revision of the review. None if its sentence is gone, or has moved and recurs."""
        if self.start >= 0 and text.startswith(self.sentence, self.start):
            return self
        if text.count(self.sentence) != 1:
            return None
        shift = text.index(self.sentence) - self.start
        target, cue = (span and (span[0] + shift, span[1] + shift) for span in (self.target, self.cue))
        return replace(self, start=self.start + shift, target=target, cue=cue)

    def covered(self, opinions: Sequence[Opinion]) -> list[int]:
        """Which of its review's opinions it speaks of. Another model may have drawn them a little differently."""
        return self._labelled.covered(list(map(_place_of, opinions)))

    @property
    def _labelled(self) -> LabelledOpinion:
        sentence = (self.start, self.start + len(self.sentence))
        return LabelledOpinion(
            target=self.target, cue=self.cue, sentence=sentence, polarity=self.polarity, category=self.aspect
        )


def _place_of(opinion: Opinion) -> OpinionPlace:
    target = (opinion.target.start, opinion.target.end) if opinion.target else None
    return target, [(cue.start, cue.end) for cue in opinion.cues]
