"""What a user may say about a file of reviews: one set of flags for every command that reads one."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, Literal

from typer import Option

from dashboard.times import DateOrder

Format = Literal["csv", "json", "text"]
ReviewField = Literal["text", "rating", "time", "item", "id", "lang"]

NO_COLUMN = "none"


def _column(holding: str) -> Any:
    return Option(metavar="NAME", help=f"The column of {holding}.")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What is None is recognised from the file."""

    text_column: Annotated[list[str] | None, _column("review text; repeat it for several boxes")] = None
    rating_column: Annotated[str | None, _column("ratings, or `none`")] = None
    time_column: Annotated[str | None, _column("dates, or `none`")] = None
    item_column: Annotated[str | None, _column("products or places, or `none`")] = None
    id_column: Annotated[str | None, _column("review ids, or `none`")] = None
    lang_column: Annotated[str | None, _column("language codes, or `none`")] = None
    rating_scale: Annotated[str | None, Option(metavar="WORST-BEST", help="Such as 1-10, or 5-1 if 1 is best.")] = None
    date_order: Annotated[DateOrder | None, Option(help="How to read 01/02/03.")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    format: Annotated[Format | None, Option(help="What a text file holds, if that is misjudged.")] = None
    encoding: Annotated[str, Option(metavar="NAME", help="Such as cp1252, if there is no byte-order mark.")] = "utf-8"

    def columns(self, field: ReviewField) -> list[str]:
        given = getattr(self, f"{field}_column") or []
        return [given] if isinstance(given, str) else list(dict.fromkeys(given))


RECOGNISE = ReadOptions()


def with_read_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `read_options` parameter by a flag for each option. Typer has no groups of options."""
    flags = inspect.signature(ReadOptions).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "read_options"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(read_options=ReadOptions(**{name: arguments.pop(name) for name in flags}), **arguments)

    run.__signature__ = inspect.Signature([*own, *flags.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *flags.values())}
    return run
