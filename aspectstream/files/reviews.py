"""The one reader of review files: JSON Lines, plain or gzipped."""

import codecs
import gzip
import hashlib
import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from aspectstream.errors import CommandError
from models.review import Deletion, InvalidReviewError, Review, decode_review

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BadRow:
    line: int
    cause: str


@dataclass(frozen=True)
class ReviewFile:
    """A file's valid records. Each iteration streams it from disk again."""

    path: Path
    digest: str
    records: int

    def __iter__(self) -> Iterator[Review | Deletion]:
        return (row for row in _rows(self.path, self.digest) if not isinstance(row, BadRow))


def open_reviews(path: Path) -> ReviewFile:
    """Check the whole file before any work is done on it, and name each row that will be skipped."""
    if path.exists() and not path.is_file():
        raise CommandError(f"{path} is not a regular file. Give a JSON Lines file: it is read more than once.")
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    records = skipped = 0
    for row in _rows(path, digest):
        if isinstance(row, BadRow):
            skipped += 1
        else:
            records += 1
    if skipped:
        bad_rows = (row for row in _rows(path, digest) if isinstance(row, BadRow))
        if not records:
            first = next(bad_rows)
            raise CommandError(
                f"{path} holds no valid review. Line {first.line} is {first.cause}. "
                'Each line should be an object such as {"text": "Great pizza."}, and a gzipped file should end in .gz.'
            )
        for bad in bad_rows:
            log.warning("%s, line %d: %s", path, bad.line, bad.cause)
        log.warning("%s: skipping %d of %d rows", path, skipped, skipped + records)
    return ReviewFile(path, digest, records)


def live_reviews(files: Sequence[ReviewFile]) -> Iterator[Review]:
    """What the stream would hold after these files: each id's last version, unless that is a deletion."""
    last = {record.id: position for position, record in enumerate(chain(*files))}
    for position, record in enumerate(chain(*files)):
        if isinstance(record, Review) and last.get(record.id) == position:
            yield record


def _rows(path: Path, digest: str) -> Iterator[Review | Deletion | BadRow]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            for line, raw in enumerate(stream, start=1):
                if raw := raw.removeprefix(codecs.BOM_UTF8).strip():
                    try:
                        yield decode_review(raw, fallback_id=f"{digest}-{line}")
                    except InvalidReviewError as error:
                        yield BadRow(line, str(error))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CommandError(f"{path} is not a whole gzip file: {error}.") from None
