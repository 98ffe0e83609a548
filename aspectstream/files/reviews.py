"""The one reader of review files: source -> table -> layout -> reviews."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from aspectstream.display.console import progress
from aspectstream.errors import CommandError
from aspectstream.files.conversion import UNWRITTEN, convert
from aspectstream.files.formats import read_table
from aspectstream.files.identity import ContentIds
from aspectstream.files.layout import Layout, settle_layout
from aspectstream.files.options import RECOGNISE, ReadOptions
from aspectstream.files.rows import BadRow, Table
from aspectstream.files.samples import Samples
from aspectstream.files.source import open_source
from aspectstream.files.spool import Spool
from models.review import Deletion, Review

log = logging.getLogger(__name__)

Item = TypeVar("Item")

ROWS_NAMED = 100
_PROGRESS_STEP = 1_000


@dataclass
class ReviewFile:
    """A file's valid records, which may be gone through any number of times."""

    name: str
    records: int = 0
    spool: Iterable[Review | Deletion] = ()
    shared_ids: dict[str, str] = field(default_factory=dict)  # for ids that only number the rows

    def __iter__(self) -> Iterator[Review | Deletion]:
        return iter(self.spool)

    def beside_others(self) -> Iterator[Review | Deletion]:
        """The records under ids that another export's row numbers cannot overwrite."""
        if self.shared_ids:
            log.info("%s: its ids only number its rows, so they go to `meta`; --id-column keeps them", self.name)
        for record in self:
            if shared := self.shared_ids.get(record.id):
                meta = {"meta": record.meta | {"original_id": record.id}} if isinstance(record, Review) else {}
                record = replace(record, id=shared, **meta)
            yield record


def open_reviews(path: Path, options: ReadOptions = RECOGNISE) -> ReviewFile:
    """Check the whole file before any work is done on it. Say how it is read, and what is left out."""
    with open_source(path, options.encoding) as source:
        table, file, layout = read_table(source, options), ReviewFile(source.name), Layout()
        if not (samples := Samples(table)).is_empty:
            layout = settle_layout(file.name, table, samples, _with_progress("Reading", table.good_rows()), options)
            log.info("%s: %s; %s", file.name, table.kind, layout.describe())
        for note in table.notes + layout.notes:
            log.warning("%s: %s", file.name, note)
        file.spool = Spool(_checked(file, table, layout))
    return file


def live_reviews(files: Sequence[ReviewFile], *, quiet: bool = False) -> Iterator[Review]:
    """What the stream would hold after these files: each id's last version, unless that is a deletion."""
    records = files[0] if len(files) == 1 else Spool(chain(*(file.beside_others() for file in files)))
    last = {record.id: position for position, record in enumerate(records)}
    if (replaced := sum(file.records for file in files) - len(last)) and not quiet:
        log.warning("Rows replaced by a later one with the same id: %s. --id-column none keeps all.", f"{replaced:,}")
    for position, record in enumerate(records):
        if isinstance(record, Review) and last[record.id] == position:
            yield record


def _with_progress(doing: str, rows: Iterable[Item]) -> Iterator[Item]:
    with progress(doing, None) as advance:
        for count, row in enumerate(rows, 1):
            yield row
            if not count % _PROGRESS_STEP:
                advance(_PROGRESS_STEP)


def _checked(file: ReviewFile, table: Table, layout: Layout) -> Iterator[Review | Deletion]:
    """Yield the valid records, and then name the rows that lose something."""
    ids, skipped, partial, unwritten, first_unwritten = ContentIds(), 0, 0, 0, 0
    named: list[BadRow] = []
    for row in _with_progress("Checking", table.rows()):
        read = row if isinstance(row, BadRow) else convert(row, layout, ids)
        if isinstance(read, BadRow) and read.cause == UNWRITTEN:
            unwritten, first_unwritten = unwritten + 1, first_unwritten or row.number
        elif isinstance(read, BadRow):
            skipped += 1
            named += [read] * (skipped <= ROWS_NAMED)
        else:
            file.records += 1
            if read.problems:
                partial += 1
                named += [BadRow(row.number, "; ".join(read.problems))] * (partial <= ROWS_NAMED)
            if read.shared_id:
                file.shared_ids.setdefault(read.record.id, read.shared_id)
            yield read.record
    if (skipped or unwritten) and not file.records:
        first = f"{table.unit} {named[0].number}: {named[0].cause}" if named else "no row has any text"
        raise CommandError(f"{file.name} holds no valid review. Read as {table.kind}, {first}.")
    if not file.records:
        log.warning("%s holds no reviews: it has no rows.", file.name)
    for each in named:
        log.warning("%s, %s %d: %s", file.name, table.unit, each.number, each.cause)
    total, more = file.records + skipped + unwritten, f"; the first {ROWS_NAMED} are named above"
    for count, outcome in (
        (skipped, "skipping %s of %s rows" + more * (skipped > ROWS_NAMED)),
        (partial, "%s of %s rows go without a rating or a date" + more * (partial > ROWS_NAMED)),
        (unwritten, f"%s of %s rows have no text, and are left out; the first is {table.unit} {first_unwritten}"),
    ):
        if count:
            log.warning("%s: %s", file.name, outcome % (f"{count:,}", f"{total:,}"))
