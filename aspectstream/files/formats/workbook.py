"""Excel and OpenDocument workbooks: which sheet holds the reviews."""

import io
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from aspectstream.errors import CommandError
from aspectstream.files.boxes import find_boxes
from aspectstream.files.formats.grid import GridRow, read_grid
from aspectstream.files.names import fields_named, plain_name
from aspectstream.files.options import ReadOptions
from aspectstream.files.rows import InputTable
from aspectstream.files.samples import sample_columns
from aspectstream.files.source import SourceFile
from aspectstream.files.spool import Spool

MAX_UNPACKED_BYTES = 1_000_000_000  # a sheet cannot be streamed, so it must fit in memory
_BASE_MEMORY, _MEMORY_PER_BYTE = 500_000_000, 8
_PIVOT = re.compile(r"(count|counta|sum|average) (of|-) |row labels|названия строк|.* по полю ", re.IGNORECASE)


def read_workbook(source: SourceFile, options: ReadOptions) -> InputTable:
    sheets = list(_sheets(source, options))
    ranks = [_rank(sheet, options) for sheet in sheets]
    best = [sheet for sheet, rank in zip(sheets, ranks, strict=True) if rank == max(ranks)]
    if len(best) > 1:
        names = ", ".join(sheet.kind for sheet in best)
        raise CommandError(f"{source.name} has several sheets that may hold reviews: {names}. Give --sheet.")
    if len(sheets) > 1:
        best[0].notes.append("other sheets are passed over; --sheet chooses one")
    return (
        replace(best[0], kind=f"sheet {best[0].kind!r}") if best else InputTable("a workbook", "row", lambda: iter(()))
    )


def _rank(table: InputTable, options: ReadOptions) -> tuple[bool, ...]:
    """A pivot table has the names of the columns that it sums up, and notes are prose, but neither holds reviews."""
    fields, given = fields_named(list(table.header), options), set(map(plain_name, options.columns("text")))
    written = [box for box in find_boxes(sample_columns(table).values()) if box.values]
    has_text = bool(given & set(map(plain_name, table.header)) if given else written)
    return has_text, not any(map(_PIVOT.match, table.header)), "text" in fields, bool(fields), len(table.header) > 1


def _sheets(source: SourceFile, options: ReadOptions) -> Iterator[InputTable]:
    with source.binary() as stream:
        size = len(content := stream.read(MAX_UNPACKED_BYTES + 1))
    with suppress(zipfile.BadZipFile):
        size = max(size, sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist()))
    if size > MAX_UNPACKED_BYTES:
        raise CommandError(
            f"{source.name} unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}. Save it as CSV."
        )
    memory = _BASE_MEMORY + _MEMORY_PER_BYTE * size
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
        for name, rows in groupby(map(msgspec.json.decode, printed), itemgetter(0)):
            cells = Spool(GridRow(number, values) for _, number, values in rows)
            yield read_grid(name, "row", lambda _, cells=cells: cells, options)  # type: ignore[misc]
