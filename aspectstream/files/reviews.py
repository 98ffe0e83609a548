"""The one reader of review files: source -> table -> layout -> reviews."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from aspectstream.display.console import progress
from aspectstream.errors import CommandError
from aspectstream.files.columns import sample_columns
from aspectstream.files.conversion import Converted, convert
from aspectstream.files.formats import read_table
from aspectstream.files.layout import Layout, settle_layout
from aspectstream.files.options import RECOGNISE, ReadOptions
from aspectstream.files.rows import BadRow, Row, Table
from aspectstream.files.source import open_source
from models.review import Deletion, Review

log = logging.getLogger(__name__)

Item = TypeVar("Item")

SAMPLE_ROWS = 500
ROWS_NAMED = 100
_PROGRESS_STEP = 1_000


@dataclass(frozen=True, kw_only=True)
class ReviewFile:
    """A file's valid records. Each iteration streams it from disk again."""

    name: str
    digest: str
    table: Table
    layout: Layout
    records: int

    def __iter__(self) -> Iterator[Review | Deletion]:
        return (row.record for row in _converted(self.table, self.layout, self.digest) if isinstance(row, Converted))


def open_reviews(path: Path, options: ReadOptions = RECOGNISE) -> ReviewFile:
    """Check the whole file before any work is done on it. Say how it is read, and what is left out."""
    source = open_source(path, options.encoding)
    table, name = read_table(source, options), source.name
    samples = sample_columns(table.header, islice(_good_rows(table), SAMPLE_ROWS))
    if next(_good_rows(table), None) is None:
        layout = Layout(columns={})
    else:
        layout = settle_layout(name, table, samples, _with_progress("Reading", _good_rows(table)), options)
        log.info("%s: %s; %s", name, table.kind, layout.describe(samples))
    for note in table.notes + layout.notes:
        log.warning("%s: %s", name, note)
    records = _check(name, table, _with_progress("Checking", _converted(table, layout, source.digest)))
    return ReviewFile(name=name, digest=source.digest, table=table, layout=layout, records=records)


def live_reviews(files: Sequence[ReviewFile], *, quiet: bool = False) -> Iterator[Review]:
    """What the stream would hold after these files: each id's last version, unless that is a deletion."""
    last: dict[str, int] = {}
    replaced = 0
    for position, record in enumerate(chain(*files)):
        replaced += record.id in last
        last[record.id] = position
    if replaced and not quiet:
        log.warning("Rows replaced by a later one with the same id: %s. --id-column none keeps all.", f"{replaced:,}")
    for position, record in enumerate(chain(*files)):
        if isinstance(record, Review) and last.get(record.id) == position:
            yield record


def _good_rows(table: Table) -> Iterator[Row]:
    return (row for row in table.rows() if isinstance(row, Row))


def _converted(table: Table, layout: Layout, digest: str) -> Iterator[Converted | BadRow]:
    return (row if isinstance(row, BadRow) else convert(row, layout, digest) for row in table.rows())


def _with_progress(doing: str, rows: Iterable[Item]) -> Iterator[Item]:
    with progress(doing, None) as advance:
        for count, row in enumerate(rows, 1):
            yield row
            if not count % _PROGRESS_STEP:
                advance(_PROGRESS_STEP)


def _check(name: str, table: Table, rows: Iterable[Converted | BadRow]) -> int:
    """Count the valid records, and name the rows that lose something."""
    records = skipped = partial = 0
    named: list[BadRow] = []
    for row in rows:
        if isinstance(row, BadRow):
            skipped += 1
            if skipped <= ROWS_NAMED:
                named.append(row)
        else:
            records += 1
            partial += bool(row.problems)
            if row.problems and partial <= ROWS_NAMED:
                named.append(BadRow(row.number, "; ".join(row.problems)))
    if skipped and not records:
        first = f"{table.unit} {named[0].number}: {named[0].cause}"
        raise CommandError(f"{name} holds no valid review. Read as {table.kind}, {first}.")
    if not records:
        log.warning("%s holds no reviews: it has no rows.", name)
    for each in named:
        log.warning("%s, %s %d: %s", name, table.unit, each.number, each.cause)
    for count, outcome in (
        (skipped, "skipping %s of %s rows"),
        (partial, "%s of %s rows go without a rating or a date"),
    ):
        if count:
            more = f"; the first {ROWS_NAMED} are named above" if count > ROWS_NAMED else ""
            log.warning("%s: %s%s", name, outcome % (f"{count:,}", f"{records + skipped:,}"), more)
    return records
