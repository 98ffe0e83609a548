"""Pages through reviews, newest first, in an order that neither re-scoring nor a rebuild changes."""

import struct
from typing import Any, NamedTuple

from dashboard.languages import LANGUAGE
from dashboard.question import ANY_ASPECT, QuestionError
from dashboard.view import View

_PLACE = struct.Struct(">qqqQQ")
_USUAL_LIMIT, _HIGHEST_LIMIT = 20, 200

OWN_TIME = "coalesce(epoch_ms(time), -1)"  # the undated come last


def place_of(moment: str) -> str:
    """The columns by which reviews are put in order."""
    return f'{moment}, arrival, "offset", key'


def newest_first(moment: str = OWN_TIME) -> str:
    return f'{moment} DESC, arrival DESC, "offset" DESC, key DESC'


class Page(NamedTuple):
    rows: list[tuple[int, int]]  # a review's number, and an aspect's code
    next: str | None
    total: int
    languages: dict[str, int] | None = None  # of the total, where each has rows of its own


def take_page(view: View, source: str, *, moment: str = OWN_TIME) -> Page:
    """`source` has the columns of `reviews`, and `aspect`, which tells one review's rows apart."""
    question = view.question
    limit = min(question.limit or _USUAL_LIMIT, _HIGHEST_LIMIT)
    # By id, since the codes depend on the order in which the aspects were first named.
    ids = sorted({each.id for each in view.aspects})
    rank = f"{[ids.index(each.id) for each in view.aspects]}[aspect + 1]" if question.aspect == ANY_ASPECT else "aspect"
    place, below = f"{place_of(moment)}, {rank}", "true"
    if question.by == LANGUAGE:
        if question.before:
            raise QuestionError(f"by={LANGUAGE} gives one page; page through a language with lang=")
        return _newest_of_each_language(view, source, place, limit)
    if question.before:
        below = f"({place}) < {_PLACE.unpack(bytes.fromhex(question.before))}"
    rows: list[Any] = view.rows(
        f"""SELECT number, aspect, {place} FROM {source} AND {below}
        ORDER BY {newest_first(moment)}, {rank} DESC LIMIT {limit + 1}"""
    )
    is_whole = len(rows) <= limit and not question.before
    return Page(
        [(row[0], row[1]) for row in rows[:limit]],
        _PLACE.pack(*rows[limit - 1][2:]).hex() if len(rows) > limit else None,
        len(rows) if is_whole else view.rows(f"SELECT count(*) FROM {source}")[0][0],
    )


def _newest_of_each_language(view: View, source: str, place: str, limit: int) -> Page:
    """The largest language first."""
    groups = view.rows(
        f"""SELECT lang, count(*), arg_max([number, aspect], ({place}), {limit}) FROM {source}
        GROUP BY lang ORDER BY 2 DESC, lang"""
    )
    sizes = {lang: size for lang, size, _ in groups}
    return Page([tuple(row) for *_, newest in groups for row in newest], None, sum(sizes.values()), sizes)
