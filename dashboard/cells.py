"""The values in a review's `meta`, by which reviews are sliced."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from msgspec import Struct

from dashboard.languages import LANGUAGE
from dashboard.transaction import Transaction, hashed, strings, to_json

LONGEST_CELL, MOST_CELLS = 200, 500
MOST_COLUMNS, MOST_VALUES = 50, 5_000
META_LANGUAGE = f"meta.{LANGUAGE}"  # the column of a key in meta that is named as the review's own language is
_FEW_VALUES, _SHORT_VALUE, _OFTEN = 10, 30, 8


class ListedColumn(Struct, frozen=True):
    name: str
    values: int


def cell_key(name: str, value: str) -> str:
    """Both are SQL."""
    return hashed(f"{name} || chr(31) || {value}")


def cells_of(meta: Mapping[str, Any]) -> list[tuple[str, str]]:
    return list(dict.fromkeys(islice(_flatten(meta, ""), MOST_CELLS)))


def _flatten(fields: Mapping[str, Any], path: str) -> Iterator[tuple[str, str]]:
    for key, held in fields.items():
        if not 0 < len(name := path + key) <= LONGEST_CELL:
            continue
        if isinstance(held, dict):
            yield from _flatten(held, f"{name}.")
            continue
        for value in held if isinstance(held, list) else (held,):
            if 0 < len(text := _as_text(value)) <= LONGEST_CELL:
                yield META_LANGUAGE if name == LANGUAGE else name, text


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return to_json(value).removesuffix(".0") if isinstance(value, int | float) else ""


def sensible_columns(reading: Transaction) -> list[ListedColumn]:
    """Those whose values recur, as a country's do and an order number's or a title's do not."""
    # Counting exactly would hold every order number in memory, so an estimate sets those aside first.
    candidates = reading.values(
        f"""SELECT name FROM cells GROUP BY name HAVING approx_count_distinct(key) <= {2 * MOST_VALUES}
        ORDER BY count(*) DESC, name LIMIT {4 * MOST_COLUMNS}"""
    )
    rows = reading.rows(
        f"""SELECT name, count(*) FROM (
            SELECT name, value, count(*) AS uses FROM cells WHERE name IN (FROM candidates) GROUP BY ALL
        )
        GROUP BY name
        HAVING count(*) BETWEEN 2 AND {MOST_VALUES}
            AND (2 * count(*) <= sum(uses) OR count(*) FILTER (uses >= {_OFTEN}) >= {_FEW_VALUES}
                OR count(*) <= {_FEW_VALUES} AND max(length(value)) <= {_SHORT_VALUE})
        ORDER BY sum(uses) DESC, name LIMIT {MOST_COLUMNS}""",
        candidates=strings(candidates),
    )
    return [ListedColumn(*row) for row in sorted(rows)]
