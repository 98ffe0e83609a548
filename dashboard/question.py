"""A request's parameters."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from models.review import Polarity

ANY_ASPECT = "*"

_Month = Annotated[str, Meta(pattern=r"^[0-9]{4}-(0[1-9]|1[0-2])\Z")]


class QuestionError(Exception):
    """The question has no answer. The message says why."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


class Question(Struct, frozen=True, forbid_unknown_fields=True, rename={"first": "from", "last": "to"}):
    lang: str | None = None
    item: str | None = None
    first: _Month | None = None
    last: _Month | None = None
    where: Annotated[list[str], Meta(max_length=100)] = []
    q: Annotated[str, Meta(max_length=200)] = ""
    theme: str | None = None
    corrected: bool = False
    aspect: str | None = None
    polarity: Polarity | None = None
    by: str | None = None
    id: str | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    before: Annotated[str, Meta(pattern=r"^([0-9a-f]{80})?\Z")] | None = None
    table: Literal["reviews", "opinions", "mentions"] = "mentions"
    format: Literal["json", "csv", "parquet"] | None = None


# msgspec's own words would quote a regular expression, or not name the choices.
_MUST_BE = {
    "from": "a month such as 2026-05",
    "to": "a month such as 2026-05",
    "polarity": "positive, neutral or negative",
    "limit": "a whole number from 1 up",
    "before": "the `next` of an earlier page",
    "table": "reviews, opinions or mentions",
    "format": "json, csv or parquet",
}


def read_question(parameters: Mapping[str, object]) -> Question:
    try:
        msgspec.json.encode(parameters)
        return msgspec.convert(parameters, Question, strict=False)
    except UnicodeEncodeError:
        raise QuestionError("the parameters must be UTF-8") from None
    except msgspec.ValidationError as error:
        name = str(error).rpartition("`$.")[2].rstrip("`")
        reason = f"{name} must be {_MUST_BE[name]}" if name in _MUST_BE else error
        raise QuestionError(f"{reason}; docs/dashboard.md lists the parameters") from None
