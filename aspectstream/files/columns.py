"""Which column holds the rating, the date, the item, the id and the language."""

import re
from collections.abc import Iterator
from typing import Any

from aspectstream.files.boxes import names_items
from aspectstream.files.names import kinds_of, rank
from aspectstream.files.options import Role
from aspectstream.files.ratings import read_rating
from aspectstream.files.samples import Samples
from streams.times import possible_orders, read_time

ROLES: tuple[Role, ...] = ("item", "rating", "time", "id", "lang")

_LANGUAGE_CODE = re.compile(r"[a-z]{2}([-_]\w{2,8})*", re.IGNORECASE)
_WRITTEN_YEAR = re.compile(r".*\b(19|20)\d\d\b")
_PRODUCT = re.compile("item|product|товар|продукт", re.IGNORECASE)  # before the business that sells it
_NUMERIC_RATINGS = {"rating", "stars", "overall", "score", "nps", "satisfaction", "likely", "ask"}


def find_column(role: Role, samples: Samples, taken: dict[Role, str], boxes: list[str]) -> str | None:
    """The best-named column whose values suit the role."""
    free = [name for name in samples.values if name not in (*boxes, *taken.values())]
    named = [name for name in free if rank(role, samples.wording(name)) is not None and _suits(role, name, samples)]
    if role == "rating":
        named = [name for name in named if _rates_the_review(name, samples, taken.get("item"))]
        if sum(is_guess(name, samples) for name in named) > 1:  # Each rates a part: the food, the room.
            named = [name for name in named if not is_guess(name, samples)]
    return min(named, key=lambda name: _order(role, name, samples), default=next(_by_values(role, free, samples), None))


def is_guess(name: str, samples: Samples) -> bool:
    kinds = set(kinds_of(samples.wording(name)))
    return ("unknown" in kinds or not kinds) and not kinds & {"overall", "nps", "likely"}


def _order(role: Role, name: str, samples: Samples) -> tuple[Any, ...]:
    kinds, values = set(kinds_of(samples.wording(name))), samples.values[name]
    lesser: dict[Role, list[Any]] = {
        "rating": [bool(kinds & {"item", "site"}), rank(role, samples.wording(name)), "overall" not in kinds],
        "time": ["changed" in kinds, any(map(possible_orders, values)), "review" not in kinds, "made" in kinds],
        "item": ["site" in kinds, "code" in kinds, "id" in kinds, "forum" in kinds, not _PRODUCT.search(name)],
        "id": ["review" not in kinds, len(kinds)],
    }
    return (not values, is_guess(name, samples), *lesser.get(role, ()), name.casefold())


def _suits(role: Role, name: str, samples: Samples) -> bool:
    if is_guess(name, samples) and (role == "time" or not samples.values[name]):
        return bool(samples.values[name]) and samples.mostly(name, _is_written_date)
    match role:
        case "rating":
            return samples.mostly(name, read_rating)
        case "time":
            return samples.mostly(name, lambda value: read_time(value, "dmy") or read_time(value, "mdy"))
        case "lang":
            return samples.mostly(name, lambda value: _LANGUAGE_CODE.fullmatch(str(value)))
    return samples.mostly(name, lambda value: type(value) in (str, int, float))


def _is_written_date(value: Any) -> bool:
    return bool(_WRITTEN_YEAR.match(str(value)) and (read_time(value, "dmy") or read_time(value, "mdy")))


def _rates_the_review(name: str, samples: Samples, item: str | None) -> bool:
    """And does not count votes, or rate the item as a whole."""
    kinds, ratings = set(kinds_of(samples.wording(name))), list(filter(None, map(read_rating, samples.values[name])))
    if not kinds & _NUMERIC_RATINGS:
        return all(each.is_verdict or ("recommend" in kinds and each.value in (0, 1)) for each in ratings)
    if kinds & {"item", "site"} and "ask" not in kinds:
        items = samples.by_row[item] if item in samples.values else {}
        pairs = [(items.get(number), value) for number, value in samples.by_row[name].items()]
        return len(set(pairs)) > len(dict(pairs)) or 2 * len(dict(pairs)) > len(pairs)
    if kinds & _NUMERIC_RATINGS == {"score"} and "review" not in kinds:
        return "unknown" not in kinds and not any("forum" in kinds_of(other) for other in samples.values)
    return True


def _by_values(role: Role, names: list[str], samples: Samples) -> Iterator[str]:
    for name in names:
        kinds = set(kinds_of(name))
        is_time = role == "time" and kinds <= {"unknown"} and _suits(role, name, samples)
        if is_time or (role == "item" and kinds == {"title"} and names_items(samples.values[name])):
            yield name


def passed_over(role: Role, samples: Samples) -> Iterator[str]:
    """A note for each column that has the role's name and is unused for its values."""
    for name, values in samples.values.items():
        if values and rank(role, name) is not None and not is_guess(name, samples):
            yield f"{name!r} does not seem to hold {role}s, so it is unused; --{role}-column would use it"
