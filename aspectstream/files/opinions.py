"""Events as a table with a row for each opinion, for spreadsheets and data frames."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aspectstream.display.events import describe_cues
from aspectstream.errors import CommandError
from aspectstream.files.output import atomic_output, lines_output
from models.event import Event

_SHEET_ROWS = 1_048_576
_CELL_LENGTH = 32_767
_ROW_GROUP = 50_000
# A spreadsheet that expects another separator also starts a cell after a comma, a semicolon, a tab or a line break.
_FORMULA = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?="{0,8}[=+\-@＝＋－＠])|^(?=[\s\x00-\x1f])""")


class OpinionRow(NamedTuple):
    id: str
    item: str | None
    rating: float | None
    time: str | None
    lang: str
    model: str | None
    aspect_id: str | None
    aspect: str | None
    polarity: str
    confidence: float
    target: str | None
    target_start: int | None
    target_end: int | None
    cues: str
    sentence: str


WriteRows = Callable[[list[OpinionRow]], None]


def opinion_rows(events: Iterable[Event]) -> Iterator[OpinionRow]:
    for event in events:
        for opinion in event.opinions:
            aspect, target, sentence = opinion.aspect, opinion.target, event.sentences[opinion.sentence]
            yield OpinionRow(
                id=event.id,
                item=event.item,
                rating=event.rating,
                time=event.time,
                lang=event.lang,
                model=event.model,
                aspect_id=aspect.id if aspect else None,
                aspect=aspect.name if aspect else None,
                polarity=opinion.polarity,
                confidence=opinion.confidence,
                target=target.text if target else None,
                target_start=target.start if target else None,
                target_end=target.end if target else None,
                cues=describe_cues(opinion),
                sentence=event.text[sentence.start : sentence.end],
            )


def opinions_output(path: Path) -> AbstractContextManager[WriteRows] | None:
    """A writer for the kind of table that `path` names, or None if it names none."""
    name = path.name.lower()
    if name.endswith((".xls", ".ods", ".html", ".xlsx.gz", ".parquet.gz")):
        raise CommandError(f"--out writes .jsonl, .csv, .tsv, .xlsx or .parquet, not {path.name}. A page is --report.")
    writers: dict[str, Callable[[Path], AbstractContextManager[WriteRows]]] = {
        ".csv": partial(_delimited, separator=","),
        ".tsv": partial(_delimited, separator="\t"),
        ".xlsx": _workbook,
        ".parquet": _parquet,
    }
    writer = writers.get(Path(name.removesuffix(".gz")).suffix)
    return writer(path) if writer else None


@contextmanager
def _delimited(path: Path, *, separator: str) -> Iterator[WriteRows]:
    with lines_output(path) as stream:

        def write(rows: Iterable[Iterable[object]]) -> None:
            defused = ([_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
            csv.writer(text := io.StringIO(), delimiter=separator).writerows(defused)
            stream.write(text.getvalue().encode())

        stream.write("\ufeff".encode())  # Excel reads UTF-8 only after this mark.
        write([OpinionRow._fields])
        yield write


@contextmanager
def _workbook(path: Path) -> Iterator[WriteRows]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with atomic_output(path) as stream, TemporaryDirectory(prefix="aspectstream-") as scratch:
        packed = io.BytesIO()  # After a failure xlsxwriter leaves its archive open, and writes to it later.
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet("opinions")
        sheet.write_row(0, 0, OpinionRow._fields, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        numbers = iter(range(1, _SHEET_ROWS))

        def write(rows: list[OpinionRow]) -> None:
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
def _parquet(path: Path) -> Iterator[WriteRows]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    numeric = {"rating": "double", "confidence": "double", "target_start": "int32", "target_end": "int32"}
    schema = pa.schema([(name, numeric.get(name, "string")) for name in OpinionRow._fields])
    waiting: list[OpinionRow] = []
    with atomic_output(path) as stream, pq.ParquetWriter(stream, schema) as writer:

        def write(rows: list[OpinionRow], *, group: int = _ROW_GROUP) -> None:
            waiting.extend(rows)
            if len(waiting) >= group:
                writer.write_table(pa.table(list(zip(*waiting, strict=True)), schema=schema))
                waiting.clear()

        yield write
        write([], group=1)
