"""Groups opinions into mentions. A review has one vote on an aspect, which keeps a rant from counting as a crowd."""

from collections.abc import Callable, Sequence

from dashboard.transaction import Transaction

_REVIEWS_A_STEP = 100_000  # bounds the memory


def add_mentions(writing: Transaction, chosen: str) -> None:
    """`chosen` is a condition on `number`."""
    writing.sql(
        f"""INSERT INTO mentions
        WITH verdicts AS (
            SELECT number, heir, sign(sum(polarity)) AS verdict,
                verdict = -1 AND heir NOT IN (SELECT code FROM aspects WHERE id IN ('_', '~')) AS is_blamed
            FROM opinions JOIN aspects ON aspect = code WHERE {chosen} AND polarity IS NOT NULL GROUP BY number, heir
        )
        SELECT number, heir, verdict,
            if(is_blamed, coalesce(5 - rating, 0) / sum(is_blamed::INTEGER) OVER (PARTITION BY number), 0)
        FROM verdicts JOIN (SELECT number, rating FROM reviews WHERE {chosen}) USING (number) ORDER BY number"""
    )


def add_theme_mentions(writing: Transaction, chosen: str) -> None:
    writing.sql(
        f"""INSERT INTO theme_mentions SELECT number, heir, sum(theme_stars_lost)
        FROM opinions JOIN themes ON theme = code WHERE {chosen} GROUP BY number, heir ORDER BY number"""
    )


def regroup_mentions(writing: Transaction, moved: Sequence[int]) -> None:
    """After these aspects were merged or parted. Grouping for each request would take ten times as long as counting."""
    _regroup(writing, "mentions", "aspect", moved, add_mentions)


def regroup_theme_mentions(writing: Transaction, moved: Sequence[int]) -> None:
    _regroup(writing, "theme_mentions", "theme", moved, add_theme_mentions)


def _regroup(
    writing: Transaction, table: str, column: str, moved: Sequence[int], add: Callable[[Transaction, str], None]
) -> None:
    for first in range(0, writing.note("numbers", 0) if moved else 0, _REVIEWS_A_STEP):
        step = f"number BETWEEN {first} AND {first + _REVIEWS_A_STEP - 1}"
        query = f"SELECT DISTINCT number FROM opinions WHERE {step} AND {column} IN $moved"
        if affected := writing.table(query, moved=moved):
            chosen = f"{step} AND number IN (FROM affected)"
            writing.sql(f"DELETE FROM {table} WHERE {chosen}", affected=affected)
            add(writing, chosen)
