"""Excel and OpenDocument workbooks: which sheet holds the reviews."""

import io
import re
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from aspectstream.errors import CommandError
from aspectstream.files.boxes import find_boxes
from aspectstream.files.formats.grid import HEAD_ROWS, Cells, find_header
from aspectstream.files.options import ReadOptions
from aspectstream.files.rows import Table
from aspectstream.files.samples import Samples
from aspectstream.files.source import Source
from aspectstream.files.spool import Spool

MAX_UNPACKED_BYTES = 1_000_000_000  # a sheet cannot be streamed, so it must fit in memory
_MEMORY, _MEMORY_A_BYTE = 500_000_000, 8
_PIVOT = re.compile(r"(count|counta|sum|average) (of|-) |row labels|названия строк|.* по полю ", re.IGNORECASE)


def read_workbook(source: Source, options: ReadOptions) -> Table:
    ranked = [_ranked(name, rows, options) for name, rows in _sheets(source, options).items()]
    best = max((rank for rank, _ in ranked), default=())
    tables = [table for rank, table in ranked if rank == best] or [Table("a workbook", "row", lambda: iter(()))]
    if len(tables) > 1:
        names = ", ".join(table.kind for table in tables)
        raise CommandError(f"{source.name} has several sheets that may hold reviews: {names}. Give --sheet.")
    notes = ["other sheets are passed over; --sheet chooses one"] if len(ranked) > 1 else []
    return replace(tables[0], kind=f"sheet {tables[0].kind!r}", notes=tables[0].notes + notes)


def _ranked(name: str, rows: Spool[Cells], options: ReadOptions) -> tuple[tuple[bool, ...], Table]:
    """A pivot table has the names of the columns that it sums up, and notes are prose, but neither holds reviews."""
    header = find_header(list(islice(rows, HEAD_ROWS)), options, unit="row")
    table = header.table(name, "row", rows.__iter__)
    samples = Samples(table)
    has_text = "text" in header.roles if options.text_column else any(map(samples.values.get, find_boxes(samples)))
    is_pivot = any(map(_PIVOT.match, header.names))
    return (has_text, not is_pivot, "text" in header.roles, bool(header.roles), len(header.names) > 1), table


def _sheets(source: Source, options: ReadOptions) -> dict[str, Spool[Cells]]:
    with source.binary() as stream:
        size = len(content := stream.read(MAX_UNPACKED_BYTES + 1))
    with suppress(zipfile.BadZipFile):
        size = max(size, sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist()))
    if size > MAX_UNPACKED_BYTES:
        raise CommandError(
            f"{source.name} unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}. Save it as CSV."
        )
    memory = _MEMORY + _MEMORY_A_BYTE * size
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheets.py")), str(memory), options.sheet or ""]
    with tempfile.TemporaryFile() as printed:
        done = subprocess.run(command, input=content, stdout=printed, stderr=subprocess.PIPE, check=False)
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if done.returncode < 0 or cause == "MemoryError":
            cause = (
                f"it needs over {memory // 10**6:,} MB of memory. A stray cell far from the rest does that (Ctrl+End "
                "finds it), and so does a long text in thousands of cells. Delete them, or save the sheet as CSV"
            )
        if done.returncode:
            raise CommandError(f"Cannot read {source.name} as a workbook: {cause}.")
        printed.seek(0)
        by_sheet = groupby(map(msgspec.json.decode, printed), itemgetter(0))
        return {name: Spool(Cells(number, values) for _, number, values in rows) for name, rows in by_sheet}
