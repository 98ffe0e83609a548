"""What the system says about one review. Offsets count code points of the original text, end exclusive."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from models.review import Polarity


class Span(Struct, frozen=True, gc=False):
    text: str
    start: int
    end: int


class Cue(Span, frozen=True, gc=False):
    negated: bool


class AspectRef(Struct, frozen=True, gc=False):
    id: str
    name: str
    score: float | UnsetType = UNSET  # the chance that it is right. Stored events may lack it


class AspectScore(Struct, frozen=True, gc=False):
    id: str
    name: str
    score: float


class ThemeRef(Struct, frozen=True, gc=False):
    id: str
    name: str


class Sentence(Struct, frozen=True, gc=False):
    start: int
    end: int
    aspects: list[AspectScore]


class Opinion(Struct, frozen=True, omit_defaults=True, gc=False):
    sentence: int
    aspect: AspectRef | None
    target: Span | None
    cues: list[Cue]
    polarity: Polarity
    confidence: float
    found_as: str | None = None  # the id of the aspect that it has but for a user's merge or hiding
    # Workers always set these two. In a stored event that lacks them, an opinion with no aspect is overall.
    overall: bool | UnsetType = UNSET  # a verdict on the whole, such as "never again"
    theme: ThemeRef | UnsetType | None = UNSET
    theme_found_as: str | None = None


class JudgedTarget(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The answer for a target that the review itself named."""

    start: int
    end: int
    category: str | None = None
    implicit: bool = False
    polarity: Polarity
    confidence: float


class Revision(Struct, frozen=True, order=True, gc=False):
    """Where in Kafka a version of a review was read. Of two versions, the higher wins."""

    timestamp: int
    partition: int
    offset: int


class Event(Struct, frozen=True, kw_only=True):
    schema: int = 1
    id: str
    text: str
    item: str | None
    rating: int | float | None
    time: str | None
    lang: str
    meta: dict[str, Any]
    status: Literal["ok", "unsupported_language"]
    model: str | None
    provisional: bool
    sentences: list[Sentence]
    opinions: list[Opinion]
    targets: list[JudgedTarget] | UnsetType = UNSET
    revision: Revision | UnsetType = UNSET
