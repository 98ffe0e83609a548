"""Ratings as people write them, and the scale that a column of them is on."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Any

from msgspec import Struct

from aspectstream.errors import CommandError
from aspectstream.files.names import kinds_of

Scale = tuple[float, float]  # the worst rating, then the best

_NUMBER = r"\d+(?:[.,]\d+)?"
_RATING = re.compile(
    rf"(?:rated )?([-+]?{_NUMBER}(?:e[-+]?\d{{1,2}})?)"
    rf"(?: ?(?:/|out of|of|из|von|van(?: de)?|de|em|sobre|sur|su) ?({_NUMBER}))?"
    r" ?(?:stars?|bubbles|зв[её]зд\w*|ster(?:ne?n?|ren)?|estrell?as?|[ée]toiles?|stell[ae]|[★*%])?"
)
_STARS = re.compile(r"([★⭐]+)(☆*)")
_WORDS = ("one", "two", "three", "four", "five")
_SATISFIED = "(zufrieden|satisfech[oa]|satisfaite?|soddisfatt[oa]|tevreden|satisfeit[oa])"
_VERY, _UN = "(sehr|muy|tr[eè]s|molto|zeer|muito) ", "(un|in|on)"
_VERDICTS = {
    5: "true|yes|good|positive|(thumbs )?up|recommended|👍|very satisfied|да|"
    f"ja|s[iíì]|oui|sim|wahr|verdadero|vrai|vero|waar|verdadeiro|{_VERY}{_SATISFIED}",
    4: f"(somewhat )?satisfied|{_SATISFIED}",
    3: "neutral|neutr[eo]|neutraal|neither satisfied nor dissatisfied",
    2: f"(somewhat )?(dis|un)satisfied|{_UN}{_SATISFIED}",
    1: "false|no|bad|negative|(thumbs )?down|not recommended|👎|very (dis|un)satisfied|нет|"
    f"nein|non|nee|n[aã]o|falsch|falso|faux|onwaar|{_VERY}{_UN}{_SATISFIED}",
}
_RANGE = re.compile(rf"(-?{_NUMBER}) ?(?:-|–|to|\.\.) ?({_NUMBER})")


class Rating(Struct, frozen=True):
    value: float
    out_of: float | None = None
    is_verdict: bool = False  # a word such as "good", whose value is in stars on any scale


def read_rating(value: Any) -> Rating | None:
    """From 4, "4,5", "FOUR", "4/5", "4.0 out of 5 stars", "★★★★☆", "good" or true."""
    if type(value) in (int, float):
        return Rating(value) if abs(value) < 1e6 else None
    return _read_text(str(value)) if isinstance(value, str | bool) and len(str(value)) < 40 else None


@lru_cache(maxsize=1024)
def _read_text(text: str) -> Rating | None:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\ufe0f", "").lower().split()).removesuffix(".")
    if text in _WORDS:
        return Rating(_WORDS.index(text) + 1)
    if stars := _STARS.fullmatch(text):
        return Rating(len(stars[1]), len(text) if stars[2] else None)
    if match := _RATING.fullmatch(text):
        return Rating(_number(match[1]), _number(match[2]) if match[2] else None)
    verdicts = (stars for stars, words in _VERDICTS.items() if re.fullmatch(words, text))
    return next((Rating(stars, is_verdict=True) for stars in verdicts), None)


def _number(text: str) -> float:
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number


def given_scale(text: str) -> Scale:
    if (ends := _RANGE.fullmatch(text.strip())) and _number(ends[1]) != _number(ends[2]):
        return _number(ends[1]), _number(ends[2])
    raise CommandError(f"--rating-scale takes the worst rating, then the best, such as 1-10. It was given {text!r}.")


def recognise_scale(column: str, ratings: Counter[Rating], *, beside_nps: bool = False) -> Scale | None:
    """The scale that the column's name or its values leave no doubt about."""
    ratings = Counter({each: count for each, count in ratings.items() if not each.is_verdict})
    kinds, values = set(kinds_of(column)), {rating.value for rating in ratings}
    # "2023-2024" is no scale, and "5-1" may only be the order in which the choices were shown.
    if (ends := _RANGE.search(column)) and _number(ends[1]) < _number(ends[2]) and _number(ends[1]) <= 20:
        return _number(ends[1]), _number(ends[2])
    tops = Counter(rating.out_of for rating in ratings.elements() if rating.out_of and rating.out_of > 1)
    tops.update(map(int, re.findall(r"(?:out of |/)(5|10|100)\b", column)))
    if tops:
        top = tops.most_common(1)[0][0]
        return (0 if top == 100 or (top != 5 and 0 in values) else 1, top)
    if "nps" in kinds or (beside_nps and not kinds & {"rating", "stars", "satisfaction"}):
        return (0, 10)
    if values and max(values) <= 1 and (min(values) < 1 or "recommend" in kinds) and any(values):
        return (0, 1) if "recommend" in kinds else None  # Others may be thumbs, shares or unrated rows.

    def count(low: float, high: float, step: int = 0) -> int:
        fits = (each for each in ratings if low <= each.value <= high and not (step and each.value % step))
        return sum(ratings[each] for each in fits)

    # Zero is often "not rated", and a few typing mistakes do not change the scale.
    rated = ratings.total() - count(0, 0)
    enough = rated - max(rated // 20, rated >= 3)
    high = count(5.01, 10)
    # On ten points, 6 to 10 together outnumber 5, however unhappy people are. Slips of the finger do not.
    is_ten = 2 * high > count(4.01, 5) and 100 * high >= rated and (high > 1 or "stars" not in kinds)
    if "likely" in kinds and values:  # Surveys ask this from 0 to 10, but some from 1 to 5.
        return (0, 10) if high else None
    if is_ten and count(0.5, 10) >= enough:
        may_be_votes = kinds == {"score"} and 4 * high < rated
        may_be_seven = count(7, 7) >= 5 and not count(7.01, 10)
        return None if may_be_votes or may_be_seven else (0 if 0 in values else 1, 10)
    if count(0.5, 5) >= enough:
        return (1, 5)
    if count(10, 50, step=5) >= enough and not count(51, 100):
        return (10, 50)
    if count(20, 100, step=20) >= enough:
        return (20, 100)
    return (0, 100) if count(0.5, 100) >= enough and 4 * count(51, 100) >= rated else None
