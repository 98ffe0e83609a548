"""A review as users send it, and the checks that stand between their bytes and the analysis."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

MAX_TEXT_LENGTH = 100_000
MAX_TARGETS = 1_000

Polarity = Literal["positive", "negative", "neutral"]


class InvalidReviewError(ValueError):
    """The record is not a review. The message says why and quotes none of its text."""


class Target(Struct, frozen=True, omit_defaults=True):
    """A span that the sender wants judged. With a polarity, it is a labelled example."""

    start: Annotated[int, Meta(ge=0)]
    end: int
    category: Annotated[str, Meta(max_length=200)] | None = None
    implicit: bool = False
    polarity: Polarity | Literal["conflict"] | None = None


class Review(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: Annotated[str, Meta(min_length=1, max_length=1_000)]
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
    item: Annotated[str, Meta(max_length=1_000)] | None = None
    rating: int | float | None = None
    time: Annotated[str, Meta(max_length=100)] | None = None
    lang: Annotated[str, Meta(max_length=35)] | None = None
    targets: Annotated[list[Target], Meta(max_length=MAX_TARGETS)] | None = None
    meta: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.rating is not None and not 1 <= self.rating <= 5:
            raise ValueError(f"rating is {self.rating}, but stars run from 1 to 5")
        for target in self.targets or ():
            if not target.start < target.end <= len(self.text):
                raise ValueError(
                    f"target {target.start}-{target.end} is not a span of a text of {len(self.text)} characters"
                )


class Deletion(Struct, frozen=True):
    id: Annotated[str, Meta(min_length=1, max_length=1_000)]


_OWN_FIELDS = frozenset(Review.__struct_fields__) - {"meta"}


def review_from_fields(fields: Mapping[str, Any], *, fallback_id: str) -> Review | Deletion:
    """Check one record. `fallback_id` says where it came from, and identifies it if it has no `id`."""
    own = {name: value for name, value in fields.items() if name in _OWN_FIELDS and value is not None}
    for name in ("id", "item"):
        if type(own.get(name)) is int:
            own[name] = str(own[name])
    try:
        if fields.get("deleted") is True:
            return msgspec.convert(own, Deletion)
        meta = {name: value for name, value in fields.items() if name not in _OWN_FIELDS}
        return msgspec.convert({"id": fallback_id, **own, "meta": meta}, Review)
    except msgspec.ValidationError as error:
        raise InvalidReviewError(f"not a valid review: {error}") from None


def decode_review(raw: bytes, *, fallback_id: str) -> Review | Deletion:
    try:
        fields = msgspec.json.decode(raw, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InvalidReviewError(f"not a JSON object in UTF-8: {error}") from None
    return review_from_fields(fields, fallback_id=fallback_id)
