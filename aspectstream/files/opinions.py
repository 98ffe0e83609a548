"""Writes a table of opinions, for spreadsheets and data frames."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from aspectstream.errors import CommandError
from aspectstream.files.opinion_rows import NUMERIC_COLUMNS, Cells
from aspectstream.files.output import open_output
from dashboard.spreadsheets import csv_bytes

_SHEET_ROWS = 1_048_576
_CELL_LENGTH = 32_767
_ROW_GROUP = 50_000

WriteRows = Callable[[list[Cells]], None]
# The columns are known only once the reviews have been read, and a path that cannot be written should fail before.
BeginTable = Callable[[Sequence[str]], AbstractContextManager[WriteRows]]


def opinions_output(path: Path) -> AbstractContextManager[BeginTable] | None:
    """A writer for the kind of table that `path` names, or None if it names none."""
    name = path.name.lower()
    if name.endswith((".xls", ".ods", ".html", ".xlsx.gz", ".parquet.gz")):
        raise CommandError(f"--out writes .jsonl, .csv, .tsv, .xlsx or .parquet, not {path.name}. A page is --report.")
    writers: dict[str, Callable[..., AbstractContextManager[WriteRows]]] = {
        ".csv": partial(_delimited, separator=","),
        ".tsv": partial(_delimited, separator="\t"),
        ".xlsx": partial(_workbook, path=path),
        ".parquet": _parquet,
    }
    writer = writers.get(Path(name.removesuffix(".gz")).suffix)
    return _opened(path, writer) if writer else None


@contextmanager
def _opened(path: Path, writer: Callable[..., AbstractContextManager[WriteRows]]) -> Iterator[BeginTable]:
    with open_output(path) as stream:
        yield partial(writer, stream)


@contextmanager
def _delimited(stream: BinaryIO, columns: Sequence[str], *, separator: str) -> Iterator[WriteRows]:
    def write(rows: Iterable[Iterable[object]]) -> None:
        stream.write(csv_bytes(rows, separator))

    stream.write(codecs.BOM_UTF8)
    write([columns])
    yield write


@contextmanager
def _workbook(stream: BinaryIO, columns: Sequence[str], *, path: Path) -> Iterator[WriteRows]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(prefix="aspectstream-") as scratch:
        packed = io.BytesIO()  # After a failure xlsxwriter leaves its archive open, and writes to it later.
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet("opinions")
        sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        numbers = iter(range(1, _SHEET_ROWS))

        def write(rows: list[Cells]) -> None:
            for row in rows:
                if (number := next(numbers, None)) is None:
                    raise CommandError(
                        f"A sheet holds {_SHEET_ROWS:,} rows, and there are more. Write .csv or .parquet."
                    )
                for column, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(number, column, _fit_to_cell(cell))
                    elif cell is not None:
                        sheet.write_number(number, column, cell)

        yield write
        try:
            book.close()
        except FileCreateError as error:
            raise CommandError(f"Cannot write {path}: {error}.") from None
        stream.write(packed.getvalue())


def _fit_to_cell(text: str) -> str:
    units = text.encode("utf-16-le")  # A cell's length is counted in these, and an emoji takes two.
    if len(units) <= 2 * _CELL_LENGTH:
        return text
    return units[: 2 * (_CELL_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"


@contextmanager
def _parquet(stream: BinaryIO, columns: Sequence[str]) -> Iterator[WriteRows]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(name, NUMERIC_COLUMNS.get(name, "string")) for name in columns])
    waiting: list[Cells] = []
    with pq.ParquetWriter(stream, schema) as writer:

        def write(rows: list[Cells], *, group: int = _ROW_GROUP) -> None:
            waiting.extend(rows)
            if len(waiting) >= group:
                writer.write_table(pa.table(list(zip(*waiting, strict=True)), schema=schema))
                waiting.clear()

        yield write
        write([], group=1)
