"""A review as users send it, and the checks that stand between their bytes and the analysis."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

MAX_TEXT_LENGTH = 100_000
MAX_TARGETS, MAX_TARGETS_LENGTH = 1_000, 500_000
MAX_NESTING = 32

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
        if (length := sum(target.end - target.start for target in self.targets or ())) > MAX_TARGETS_LENGTH:
            raise ValueError(f"its targets span {length} characters in all, and the limit is {MAX_TARGETS_LENGTH}")


class Deletion(Struct, frozen=True):
    id: Annotated[str, Meta(min_length=1, max_length=1_000)]


_OWN_FIELDS = frozenset(Review.__struct_fields__) - {"meta"}
_TOO_DEEP = f"not a valid review: its objects and lists nest more than {MAX_NESTING} deep"


def review_from_fields(
    fields: Mapping[str, Any], *, fallback_id: str, mapped: Mapping[str, Any] | None = None
) -> Review | Deletion:
    """Check one record. `fallback_id` says where it came from, and identifies it if it has no `id`.

    `mapped` holds fields that were found under other names. Their namesakes in `fields` go to `meta`.
    """
    given = {**fields, **mapped} if mapped else fields
    own = {name: value for name, value in given.items() if name in _OWN_FIELDS and value is not None}
    for name in ("id", "item"):
        if type(own.get(name)) is int:
            own[name] = str(own[name])
    try:
        if given.get("deleted") is True:
            return msgspec.convert(own, Deletion)
        meta = {name: value for name, value in fields.items() if name not in _OWN_FIELDS or name in (mapped or ())}
        if meta and is_too_deep(meta):
            raise InvalidReviewError(_TOO_DEEP)
        return msgspec.convert({"id": fallback_id, **own, "meta": meta}, Review)
    except msgspec.ValidationError as error:
        raise InvalidReviewError(f"not a valid review: {error}") from None


def is_too_deep(meta: dict[str, Any]) -> bool:
    level: list[Any] = [meta]
    for _ in range(MAX_NESTING):
        values = (value for holder in level for value in (holder.values() if isinstance(holder, dict) else holder))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return False
    return True


def decode_fields(raw: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(raw, type=dict[str, Any])
    except RecursionError:
        raise InvalidReviewError(_TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidReviewError(f"not a JSON object in UTF-8: {error}") from None


def decode_review(raw: bytes, *, fallback_id: str) -> Review | Deletion:
    return review_from_fields(decode_fields(raw), fallback_id=fallback_id)
