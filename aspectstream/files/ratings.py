"""Ratings as people write them, and the scale that a column of them is on."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Any

from msgspec import Struct

from aspectstream.errors import CommandError

Scale = tuple[float, float]

_NUMBER = r"\d+(?:[.,]\d+)?"
_RATING = re.compile(
    rf"(?:rated )?([-+]?{_NUMBER}(?:e[-+]?\d{{1,2}})?)(?: ?(?:/|out of|of|из) ?({_NUMBER}))?"
    r" ?(?:stars?|bubbles|зв[её]зд\w*|[★*%])?"
)
_STARS = re.compile(r"([★⭐]+)(☆*)")
_WORDS = ("one", "two", "three", "four", "five")
_RANGE = re.compile(rf"(-?{_NUMBER}) ?(?:-|–|to|\.\.) ?({_NUMBER})")


class Rating(Struct, frozen=True):
    value: float
    out_of: float | None = None


def read_rating(value: Any) -> Rating | None:
    """From 4, "4,5", "FOUR", "4/5", "4.0 out of 5 stars" or "★★★★☆"."""
    if type(value) in (int, float):
        return Rating(value) if abs(value) < 1e6 else None
    return _read_text(value) if isinstance(value, str) and len(value) < 40 else None


@lru_cache(maxsize=1024)
def _read_text(text: str) -> Rating | None:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\ufe0f", "").lower().split())
    if text in _WORDS:
        return Rating(_WORDS.index(text) + 1)
    if stars := _STARS.fullmatch(text):
        return Rating(len(stars[1]), len(text) if stars[2] else None)
    if match := _RATING.fullmatch(text):
        return Rating(_number(match[1]), _number(match[2]) if match[2] else None)
    return None


def _number(text: str) -> float:
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number


def given_scale(text: str) -> Scale:
    if scale := _scale_in(text.strip(), whole=True):
        return scale
    raise CommandError(f"--rating-scale takes the worst rating, then the best, such as 1-10. It was given {text!r}.")


def _scale_in(text: str, *, whole: bool) -> Scale | None:
    match = _RANGE.fullmatch(text) if whole else _RANGE.search(text)
    return (_number(match[1]), _number(match[2])) if match and _number(match[1]) < _number(match[2]) else None


def recognise_scale(column: str, ratings: Counter[Rating]) -> Scale | None:
    """The scale that the column's name or its values leave no doubt about."""
    if named := _scale_in(column, whole=False):
        return named
    values = [rating.value for rating in ratings]
    if tops := Counter(rating.out_of for rating in ratings.elements() if rating.out_of and rating.out_of > 1):
        top = tops.most_common(1)[0][0]
        return (0 if top == 100 or (top != 5 and 0 in values) else 1, top)
    if values and max(values) <= 1 and min(values) < 1 and any(values):  # thumbs, or shares
        return None

    def count(low: float, high: float, step: int = 0) -> int:
        fits = (each for each in ratings if low <= each.value <= high and not (step and each.value % step))
        return sum(ratings[each] for each in fits)

    # Zero is often "not rated", and a few typing mistakes do not change the scale.
    rated = ratings.total() - count(0, 0)
    enough = rated - max(rated // 20, rated >= 3)
    if count(0.5, 5) >= enough:
        return (1, 5)
    if count(0.5, 10) >= enough and 4 * count(5.01, 10) >= rated:
        return (0 if 0 in values else 1, 10)
    if count(10, 50, step=5) >= enough and not count(51, 100):
        return (10, 50)
    if count(20, 100, step=20) >= enough:
        return (20, 100)
    if count(0.5, 100) >= enough and 4 * count(51, 100) >= rated:
        return (0, 100)
    return None
