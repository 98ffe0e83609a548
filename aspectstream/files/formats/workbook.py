"""Excel and OpenDocument workbooks. Cells become the text that a CSV export of them would hold."""

import zipfile
from collections.abc import Iterator
from datetime import date
from functools import lru_cache, partial
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from aspectstream.errors import CommandError
from aspectstream.files.formats.grid import HEAD_ROWS, Cells, Header, find_header, rows_under
from aspectstream.files.options import ReadOptions
from aspectstream.files.rows import Table
from aspectstream.files.source import Source

MAX_UNPACKED_BYTES = 1_000_000_000  # a sheet cannot be streamed, so it must fit in memory


def read_workbook(source: Source, options: ReadOptions) -> Table:
    try:
        _check_size(source)
        with source.binary() as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = _sheet_names(book, source, options)
            # Only the last is kept: one stray cell can make a sheet large, so they are not held together.
            load = lru_cache(1)(partial(book.get_sheet_by_name, load_merged_cells=False))
            name, header = _sheet_of_reviews({name: _header(load(name), options) for name in names}, source)
            sheet = load(name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise CommandError(
            f"Cannot read {source.name} as a workbook: {error}. If it is a zip archive, unpack it; else save it as CSV."
        ) from None
    return Table(
        kind=f"sheet {sheet.name!r}",
        unit="row",
        rows=lambda: rows_under(header, _grid(sheet)),
        header=header.names,
        notes=header.notes + (["other sheets are passed over; --sheet chooses one"] if len(names) > 1 else []),
    )


def _check_size(source: Source) -> None:
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise CommandError(
                f"{source.name} unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}. Save it as CSV."
            )


def _sheet_names(book: CalamineWorkbook, source: Source, options: ReadOptions) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if options.sheet:
        names = [each.name for each in sheets if each.name.casefold() == options.sheet.casefold()]
    else:
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if not names:
        wanted = f"sheet {options.sheet!r}" if options.sheet else "visible sheet"
        raise CommandError(f"{source.name} has no {wanted} (sheets: {', '.join(book.sheet_names)}). Give --sheet.")
    return names


def _sheet_of_reviews(headers: dict[str, Header], source: Source) -> tuple[str, Header]:
    headed = list(headers.items())
    likely = [each for each in headed if each[1].names_text] or [each for each in headed if each[1].names]
    if len(likely) > 1:
        names = ", ".join(name for name, _ in likely)
        raise CommandError(f"{source.name} has several sheets that may hold reviews: {names}. Give --sheet.")
    return (likely or headed)[0]


def _header(sheet: CalamineSheet, options: ReadOptions) -> Header:
    return find_header(list(islice((row for row in _grid(sheet) if row.filled), HEAD_ROWS)), options, unit="row")


def _grid(sheet: CalamineSheet) -> Iterator[Cells]:
    if sheet.start is not None:
        for number, values in enumerate(sheet.iter_rows(), 1):
            if values.count("") < len(values):  # One stray cell can leave a million empty rows above it.
                yield Cells(number, [_text(value) for value in values])


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else str(value).strip()
