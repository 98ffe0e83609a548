"""Which column holds the text, the rating, the date, the item, the id and the language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from aspectstream.errors import CommandError
from aspectstream.files.names import RANKS, plain_name
from aspectstream.files.options import NO_COLUMN, ReadOptions, Role
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import Row
from streams.times import read_time

Samples = dict[str, list[Any]]  # each column's first values, without the blanks

_BLANKS = {"", "-", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}
_LANGUAGE_CODE = re.compile(r"[a-z]{2}([-_]\w{2,8})*", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
# `review.stars` is the review's rating, and `author.stars` is not.
_WRAPPER = re.compile(r"^(reviews?|attributes|fields|data|node|_source)\.")
_PROSE_WORDS = 4
_NESTING = 3
_NAMES_SHOWN = 30

_FITS: dict[Role, Callable[[Any], object]] = {
    "text": lambda value: isinstance(value, str) and (_LETTER.search(value) or not read_rating(value)),
    "rating": read_rating,
    "time": lambda value: read_time(value, "dmy") or read_time(value, "mdy"),
    "item": lambda value: type(value) in (str, int, float),
    "id": lambda value: type(value) in (str, int, float),
    "lang": lambda value: isinstance(value, str) and _LANGUAGE_CODE.fullmatch(value),
}


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) < 9 and value.strip().lower() in _BLANKS)


def sample_columns(header: list[str] | None, rows: Iterable[Row]) -> Samples:
    samples: Samples = defaultdict(list, {name: [] for name in header or ()})
    for row in rows:
        for name, value in _leaves(row.fields, "", _NESTING):
            samples[name] += [] if is_blank(value) else [value]
    return dict(samples)


def _leaves(fields: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict) and depth > 1:
            yield from _leaves(value, f"{prefix}{name}.", depth - 1)
        else:
            yield prefix + name, value


def choose_columns(file: str, samples: Samples, options: ReadOptions, *, own_names: bool) -> dict[Role, str]:
    """With `own_names`, a field that has a role's name has that role, even if it first appears late in the file."""
    given = {role: name for role in RANKS if (name := options.column(role))}
    columns = {
        role: _named(file, role, name, samples) for role, name in given.items() if name != NO_COLUMN or role == "text"
    }
    for role in (role for role in RANKS if role not in given):
        free = {name: values for name, values in samples.items() if name not in columns.values()}
        if own_names and role in free:
            columns[role] = role
        elif found := _candidates(role, free):
            if role == "text" and len(found) > 1:
                raise CommandError(
                    f"{file} has several columns that may be the review text ({_listed(found)}). "
                    "Choose one with --text-column."
                )
            columns[role] = found[0]
        elif own_names and role not in columns.values() and (role != "text" or "deleted" in free):
            columns[role] = role
        elif role == "text":
            raise CommandError(
                f"{file} has no column that looks like review text (columns: {_listed(samples)}). "
                "Name it with --text-column."
            )
    return columns


def passed_over(samples: Samples, columns: dict[Role, str], options: ReadOptions) -> Iterator[str]:
    """A note for each column that has a promising name and is unused for want of readable values."""
    for role in ("rating", "time"):
        if columns.get(role) not in samples and not options.column(role):
            for name, values in samples.items():
                if values and plain_name(name) in RANKS[role]:
                    yield f"most values of {name!r} are not {role}s, so it is unused; --{role}-column would use it"


def _named(file: str, role: Role, wanted: str, samples: Samples) -> str:
    if wanted in samples:
        return wanted
    alike = [name for name in samples if plain_name(name) == plain_name(wanted)]
    if len(alike) == 1:
        return alike[0]
    if re.search(r"\.\d+(\.|$)", wanted) and re.split(r"\.\d", wanted)[0] in samples:  # a path into a list
        return wanted
    raise CommandError(f"{file} has no column {wanted!r} for --{role}-column (columns: {_listed(samples)}).")


def _candidates(role: Role, samples: Samples) -> list[str]:
    """The best-named columns whose values suit the role. A column with values beats an empty one."""
    ranked = defaultdict(list)
    for name, values in samples.items():
        rank = RANKS[role].get(plain_name(_WRAPPER.sub("", name)), RANKS[role].get(plain_name(name)))
        if rank is not None and _suits(role, values):
            ranked[not values, rank].append(name)
    if ranked:
        return ranked[min(ranked)]
    if role != "text":
        return []
    is_sole = len(samples) == 1
    return [name for name, values in samples.items() if _is_prose(values) or (is_sole and _suits(role, values))]


def _suits(role: Role, values: list[Any]) -> bool:
    return 2 * sum(bool(_FITS[role](value)) for value in values[:100]) >= len(values[:100])


def _is_prose(values: list[Any]) -> bool:
    texts = [value for value in values if isinstance(value, str)]
    words = sum(bool(_LETTER.match(word)) for text in texts for word in text[:200].split())
    # Names and addresses repeat; reviews seldom do.
    return bool(texts) and words >= _PROSE_WORDS * len(values) and 2 * len(set(texts)) > len(texts)


def _listed(names: Iterable[str]) -> str:
    shown = [name[:60] for name in names]
    return ", ".join(shown[:_NAMES_SHOWN]) + (", ..." if len(shown) > _NAMES_SHOWN else "")
