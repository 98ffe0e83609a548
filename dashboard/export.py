"""A view's reviews, opinions or mentions as a table, of which a pivot gives the page's numbers."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from dashboard.opinions import POLARITIES
from dashboard.question import Question, read_question
from dashboard.quotes import SENTENCE, asked_opinions, asked_verdicts, quoted_mentions
from dashboard.spreadsheets import csv_bytes
from dashboard.tags import OVERALL_ID
from dashboard.transaction import as_bits, in_bits
from dashboard.view import View

if TYPE_CHECKING:
    from dashboard.store import Store

TABLES = ("reviews", "opinions", "mentions")

_REVIEWS_A_STEP, _BYTES_A_STEP = 16_384, 32_000_000  # bound the memory
_REVIEW = (
    """reviews.id, nullif(item, '') AS item, time, strftime(time, '%Y-%m') AS month, rating, reviews.lang, model"""
)
_IS_EXPORTED = in_bits("$exported")
_CUES = "array_to_string([text[cues[i] + 1 : cues[i + 1]] FOR i IN range(1, len(cues), 3)], '; ')"
_ASPECT = "shown.id AS aspect_id, shown.title AS aspect, shown.hidden"
_THEME = f"shown.id = '{OVERALL_ID}' AS overall, shown_themes.id AS theme_id, shown_themes.name AS theme"
_THEME_JOIN = "LEFT JOIN shown_themes ON shown_themes.code = opinion.theme"


def write_table(store: "Store", table: str, stream: BinaryIO, question: Mapping[str, object] | None = None) -> int:
    """Gives the number of rows."""
    return write_view(store, read_question({**(question or {}), "table": table}), stream)


def write_view(store: "Store", question: Question, stream: BinaryIO) -> int:
    rows = 0
    with store.reading() as reading:
        parts = _parts(View(reading, question), [column.name for column in store.columns(reading)])
        schema = next(parts).schema
        if question.format == "csv":
            stream.write(BOM_UTF8 + csv_bytes([schema.names]))
            for batch in (batch for part in parts for batch in part.to_batches(2_000)):
                stream.write(csv_bytes(zip(*(column.to_pylist() for column in batch.columns), strict=True)))
                rows += len(batch)
        else:
            with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
                for part in filter(len, parts):
                    writer.write_table(part)
                    rows += len(part)
    return rows


def _parts(view: View, columns: list[str]) -> Iterator[pa.Table]:
    """In the order of arrival, after an empty one that gives the schema."""
    chosen = f"{view.in_period} AND {view.matches}" if view.question.lang is None else view.chosen
    # Every table is narrowed to these before any join, so a small download from a large file is quick.
    exported = as_bits(view.mask(f"SELECT number FROM reviews WHERE {chosen}"))
    # SQL takes "Size" and "size" for one name, so the columns get theirs afterwards.
    cells = [f"string_agg(value, ', ' ORDER BY rowid) FILTER (name = $name{place})" for place in range(len(columns))]
    names = {f"name{place}": name for place, name in enumerate(columns)}
    heirs = [(each.code, heir.id, heir.name) for each in view.themes if (heir := view.shown_as(each.code))]
    schema = pa.schema({"code": pa.int32(), "id": pa.string(), "name": pa.string()})
    shown_themes = pa.table([[heir[place] for heir in heirs] for place in range(3)], schema=schema)
    for numbers in ["number < 0", *_steps(view, exported)]:
        own, joins, order = _own_columns(view, numbers)
        part = view.table(
            f"""SELECT {_REVIEW}, {own}, slices.*
            FROM (FROM reviews WHERE {numbers}) AS reviews
            JOIN (FROM texts WHERE {numbers}) USING (number) {joins}
            LEFT JOIN (SELECT number AS owner, {", ".join(cells)} FROM cells WHERE {numbers} GROUP BY number) AS slices
                ON owner = number
            ORDER BY number {order}""",
            exported=exported,
            words=view.words,
            shown_themes=shown_themes,
            **names,
        )
        first = part.column_names.index("owner")
        yield part.remove_column(first).rename_columns([*part.column_names[:first], *(f"meta.{c}" for c in columns)])


def _steps(view: View, exported: bytes) -> Iterator[str]:
    """Conditions on `number`. DuckDB may copy a review's text and meta for each of its opinions."""
    steps = f"SELECT DISTINCT number // {_REVIEWS_A_STEP} FROM reviews WHERE {_IS_EXPORTED} ORDER BY 1"
    for (step,) in view.rows(steps, exported=exported):
        numbers = _exported_between(step * _REVIEWS_A_STEP, (step + 1) * _REVIEWS_A_STEP - 1)
        for first, last in view.rows(
            f"""SELECT min(number), max(number) FROM (
                SELECT number, sum(size * coalesce(copies, 1)) OVER (ORDER BY number) AS so_far
                FROM (SELECT number, strlen(text) + strlen(meta) AS size FROM texts WHERE {numbers})
                LEFT JOIN (SELECT number, count(*) AS copies FROM opinions WHERE {numbers} GROUP BY 1) USING (number)
            ) GROUP BY so_far // {_BYTES_A_STEP} ORDER BY 1""",
            exported=exported,
        ):
            yield _exported_between(first, last)


def _exported_between(first: int, last: int) -> str:
    return f"number BETWEEN {first} AND {last} AND {_IS_EXPORTED}"


def _own_columns(view: View, numbers: str) -> tuple[str, str, str]:
    """A table's own columns, the joins that give them, and its order within a review."""
    question = view.question
    if question.table == "reviews":
        return "text, meta", "", ""
    verdicts = asked_verdicts(view, None)
    if question.table == "mentions":
        return (
            f"{_ASPECT}, {_named('polarity')} AS polarity, stars_lost, opinions, corrected, sentence, {_THEME}, meta",
            f"""JOIN ({quoted_mentions(view, numbers, verdicts)}) USING (number)
            JOIN aspects AS shown ON shown.code = aspect {_THEME_JOIN}""",
            ", shown.id",
        )
    return (
        f"""{_ASPECT}, {_named("polarity")} AS polarity, confidence, correction IS NOT NULL AS corrected,
        found.id AS found_aspect_id, {_named("found_polarity")} AS found_polarity,
        substring(text, target_start + 1, target_end - target_start) AS target, target_start, target_end,
        {_CUES} AS cues, {SENTENCE} AS sentence, {_THEME}, theme_stars_lost, found_theme_id, meta""",
        f"""JOIN ({asked_opinions(view, numbers, verdicts)}) AS opinion USING (number) {_THEME_JOIN}
        LEFT JOIN (SELECT code AS found_theme, id AS found_theme_id FROM themes) USING (found_theme)
        JOIN aspects AS shown ON shown.code = aspect LEFT JOIN aspects AS found ON found.code = found_aspect""",
        ", place",
    )


def _named(polarity: str) -> str:
    return f"CASE {polarity} {' '.join(f'WHEN {sign} THEN {name!r}' for sign, name in POLARITIES.items())} END"
