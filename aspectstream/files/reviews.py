"""How every command reads a file of reviews: source -> table -> layout -> reviews."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from aspectstream.errors import CommandError
from aspectstream.files.conversion import convert
from aspectstream.files.formats import read_table
from aspectstream.files.layout import settle_layout
from aspectstream.files.options import RECOGNISE, ReadOptions
from aspectstream.files.rows import BadRow, Fault, InputTable
from aspectstream.files.source import open_source
from aspectstream.files.spool import Spool
from models.review import Deletion, Review

log = logging.getLogger(__name__)

_ROWS_NAMED = 100


@dataclass
class ReviewFile:
    """A file's valid records, which may be gone through any number of times."""

    name: str
    records: int = 0
    faults: Counter[Fault] = field(default_factory=Counter)
    spool: Iterable[Review | Deletion] = ()
    content_ids: dict[str, str] = field(default_factory=dict)  # for ids that only number the rows

    def __iter__(self) -> Iterator[Review | Deletion]:
        return iter(self.spool)

    def with_content_ids(self) -> Iterator[Review | Deletion]:
        """The records under ids that another export's row numbers cannot overwrite."""
        if self.content_ids:
            log.info("%s: its ids only number its rows, so they go to `meta`; --id-column keeps them", self.name)
        for record in self:
            if content_id := self.content_ids.get(record.id):
                meta = {"meta": record.meta | {"original_id": record.id}} if isinstance(record, Review) else {}
                record = replace(record, id=content_id, **meta)
            yield record


def open_reviews(path: Path, options: ReadOptions = RECOGNISE) -> ReviewFile:
    """Check the whole file before any work is done on it. Say how it is read, and what is left out."""
    with open_source(path, options.encoding) as source:
        table, file = read_table(source, options), ReviewFile(source.name)
        layout = settle_layout(file.name, table, options)
        if layout.boxes:
            log.info("%s: %s; %s", file.name, table.kind, layout.describe())
        for note in table.notes:
            log.warning("%s: %s", file.name, note)
        file.spool = Spool(_valid(file, table, convert(table.shown("Checking"), layout, options, file.content_ids)))
    return file


def live_reviews(files: Sequence[ReviewFile], *, quiet: bool = False) -> Iterator[Review]:
    """What the stream would hold after these files: each id's last version, unless that is a deletion."""
    records = files[0] if len(files) == 1 else Spool(chain(*(file.with_content_ids() for file in files)))
    last = {record.id: position for position, record in enumerate(records)}
    if (replaced := sum(file.records for file in files) - len(last)) and not quiet:
        log.warning("Rows replaced by a later one with the same id: %s. --id-column none keeps all.", f"{replaced:,}")
    for position, record in enumerate(records):
        if isinstance(record, Review) and last[record.id] == position:
            yield record


def _valid(
    file: ReviewFile, table: InputTable, reads: Iterable[Review | Deletion | BadRow]
) -> Iterator[Review | Deletion]:
    """Yield the records, and then name the rows that lose something."""
    counts = file.faults
    named, first_unwritten = [], 0
    for read in reads:
        if not isinstance(read, BadRow):
            file.records += 1
            yield read
            continue
        counts[read.fault] += 1
        if read.fault == "no text":
            first_unwritten = first_unwritten or read.number
        elif counts[read.fault] <= _ROWS_NAMED:
            named.append(f"{table.unit} {read.number}: {read.cause}")
    if counts and not file.records:
        first = named[0] if named else "no row has any text"
        raise CommandError(f"{file.name} holds no valid review. Read as {table.kind}, {first}.")
    if not file.records:
        log.warning("%s holds no reviews: it has no rows.", file.name)
    for each in named:
        log.warning("%s, %s", file.name, each)
    for fault, count in counts.items():
        share = f"{count:,} of {file.records + counts['invalid'] + counts['no text']:,} rows"
        more = f"; the first {_ROWS_NAMED} are named above" if count > _ROWS_NAMED else ""
        outcomes = {
            "invalid": f"skipping {share}{more}",
            "unread value": f"{share} go without a rating or a date{more}",
            "no text": f"{share} have no text, and are left out; the first is {table.unit} {first_unwritten}",
        }
        log.warning("%s: %s", file.name, outcomes[fault])
