"""Which column holds the rating, the date, the item, the id and the language."""

import re
from collections.abc import Collection
from typing import Any

from aspectstream.files.boxes import names_items
from aspectstream.files.names import rank
from aspectstream.files.options import ReviewField
from aspectstream.files.ratings import read_rating
from aspectstream.files.samples import Column
from dashboard.times import possible_orders, read_time

OPTIONAL_FIELDS: tuple[ReviewField, ...] = ("item", "rating", "time", "id", "lang")

_LANGUAGE_CODE = re.compile(r"[a-z]{2}([-_]\w{2,8})*", re.IGNORECASE)
_WRITTEN_YEAR = re.compile(r".*\b(19|20)\d\d\b")
_PRODUCT = re.compile("item|product|товар|продукт", re.IGNORECASE)  # before the business that sells it
_NUMERIC_RATINGS = {"rating", "stars", "overall", "score", "nps", "satisfaction", "likely", "ask"}


def find_column(field: ReviewField, free: Collection[Column], item: Column | None) -> Column | None:
    """The best-named column whose values suit the field, or else one that is known by its values alone."""
    named = [column for column in free if rank(field, column.english_wording) is not None and _suits(field, column)]
    if field == "rating":
        on_forum = any(column.says("forum") for column in (*free, item) if column)
        named = [column for column in named if _rates_the_review(column, item, on_forum=on_forum)]
        if sum(map(is_guess, named)) > 1:  # Each rates a part: the food, the room.
            named = [column for column in named if not is_guess(column)]
    dated = (column for column in free if field == "time" and column.kinds <= {"unknown"} and _suits(field, column))
    unnamed = filter(names_items, free) if field == "item" else dated
    return min(named, key=lambda column: _order(field, column), default=None) or next(unnamed, None)


def is_guess(column: Column) -> bool:
    return (column.says("unknown") or not column.kinds) and not column.says("overall", "nps", "likely")


def _order(field: ReviewField, column: Column) -> tuple[Any, ...]:
    says = column.says
    lesser: dict[ReviewField, list[Any]] = {
        "rating": [says("item", "site"), rank(field, column.english_wording), not says("overall")],
        "time": [says("changed"), any(map(possible_orders, column.values)), not says("review"), says("made")],
        "item": [says("site"), says("code"), says("id"), says("forum"), not _PRODUCT.search(column.english_name)],
        "id": [not says("review"), len(column.kinds)],
    }
    return (not column.values, is_guess(column), *lesser.get(field, ()), column.english_name.casefold())


def _suits(field: ReviewField, column: Column) -> bool:
    if is_guess(column) and not column.values:
        return False
    if field == "time":  # Under a doubtful name, a number is not enough.
        return column.mostly(lambda each: _is_time(each) and (not is_guess(column) or _WRITTEN_YEAR.match(str(each))))
    if field == "lang":
        return column.mostly(lambda value: _LANGUAGE_CODE.fullmatch(str(value)))
    return column.mostly(read_rating if field == "rating" else lambda value: type(value) in (str, int, float))


def _is_time(value: Any) -> bool:
    return bool(read_time(value, "dmy") or read_time(value, "mdy"))


def _rates_the_review(column: Column, item: Column | None, *, on_forum: bool) -> bool:
    """And does not count votes, or rate the item as a whole."""
    if not column.says(*_NUMERIC_RATINGS):
        ratings = filter(None, map(read_rating, column.values))
        return all(each.is_verdict or (column.says("recommend") and each.value in (0, 1)) for each in ratings)
    if column.says("item", "site") and not column.says("ask"):
        pairs = [(item and item.by_row.get(row), value) for row, value in column.by_row.items()]
        return len(set(pairs)) > len(dict(pairs)) or 2 * len(dict(pairs)) > len(pairs)
    is_bare_score = column.kinds & _NUMERIC_RATINGS == {"score"} and not column.says("review")
    return not (is_bare_score and (column.says("unknown") or on_forum))
