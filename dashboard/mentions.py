"""Groups opinions into mentions. A review has one vote on an aspect, which keeps a rant from counting as a crowd."""

from collections.abc import Sequence

from dashboard.transaction import Transaction

_REVIEWS_A_STEP = 100_000  # bounds the memory


def add_mentions(writing: Transaction, chosen: str, **parameters: object) -> None:
    """`chosen` is a condition on `number`."""
    writing.sql(
        f"""INSERT INTO mentions
        WITH verdicts AS (
            SELECT number, heir, sign(sum(polarity)) AS verdict,
                verdict = -1 AND heir NOT IN (SELECT code FROM aspects WHERE id = '_') AS is_blamed
            FROM opinions JOIN aspects ON aspect = code WHERE {chosen} AND polarity IS NOT NULL GROUP BY number, heir
        )
        SELECT number, heir, verdict,
            if(is_blamed, coalesce(5 - rating, 0) / sum(is_blamed::INTEGER) OVER (PARTITION BY number), 0)
        FROM verdicts JOIN (SELECT number, rating FROM reviews WHERE {chosen}) USING (number) ORDER BY number""",
        **parameters,
    )


def regroup_mentions(writing: Transaction, moved: Sequence[int]) -> None:
    """After these aspects were merged or parted. Grouping for each request would take ten times as long as counting."""
    for first in range(0, writing.note("numbers", 0) if moved else 0, _REVIEWS_A_STEP):
        step = f"number BETWEEN {first} AND {first + _REVIEWS_A_STEP - 1}"
        query = f"SELECT DISTINCT number FROM opinions WHERE {step} AND aspect IN $moved"
        if affected := writing.table(query, moved=moved):
            writing.sql(
                f"DELETE FROM mentions WHERE {(chosen := f'{step} AND number IN (FROM affected)')}", affected=affected
            )
            add_mentions(writing, chosen)
