"""A script that prints the rows of the workbook on its standard input, as the text that a CSV export would hold.

The library lays out every cell between a sheet's corners, and aborts if it cannot. So it runs apart, under a cap.
"""

import io
import json
import resource
import sys
from contextlib import suppress
from datetime import date

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def print_rows(wanted: str) -> None:
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    names = [
        each.name
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
        and (each.name.casefold() == wanted.casefold() if wanted else each.visible == SheetVisibleEnum.Visible)
    ]
    if not names:
        missing = f"sheet {wanted!r}" if wanted else "visible sheet"
        sys.exit(f"it has no {missing} (sheets: {', '.join(book.sheet_names)}). Give --sheet")
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        for number, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
            if values.count("") < len(values):
                print(json.dumps([name, number, list(map(_text, values))]))
        del sheet


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else str(value).strip()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower cap is already in force.
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
    try:
        print_rows(sys.argv[2])
    except CalamineError as error:
        sys.exit(f"{error}. If it is a zip archive, unpack it; else save it as CSV")
