"""CSV, its relatives with semicolons, tabs or bars, and plain text with a review on each line."""

import csv
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

from aspectstream.files.formats.grid import GridRow, head_of, read_grid
from aspectstream.files.names import fields_named
from aspectstream.files.options import Format, ReadOptions
from aspectstream.files.rows import MAX_ROW_LENGTH, TOO_LONG, BadRow, InputTable, Row
from aspectstream.files.source import SourceFile

# Where the evidence is even, the first wins. No text holds the first separator, and prose holds no tabs.
_KINDS = {"\x1f": "CSV of one column", "\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}

csv.field_size_limit(MAX_ROW_LENGTH + 1)


def read_delimited(source: SourceFile, options: ReadOptions, format_: Format | None) -> InputTable:
    """The separator is the one under which the header names the most known columns, and rows are the most regular."""
    tables = {each: read_grid(kind, "line", partial(_grid, source, each), options) for each, kind in _KINDS.items()}
    fields = {each: fields_named(list(table.header), options) for each, table in tables.items()}
    widths = {each: min(_regular_width(head_of(_grid(source, each, 0))), len(tables[each].header)) for each in _KINDS}
    best = max(_KINDS, key=lambda each: (len(fields[each]), widths[each]))
    # Commas alone are no evidence of a table: prose is full of them.
    is_regular = widths[best] > 1 and (best == "\t" or len(fields[best]) > 1)
    if format_ != "text" and (format_ or options.text_column or "text" in fields[best] or is_regular):
        return tables[best]
    return InputTable("plain text, a review a line", "line", lambda: _whole_lines(source), {"text": ""})


def _whole_lines(source: SourceFile) -> Iterator[Row | BadRow]:
    for number, line in source.lines():
        if text := line.strip():
            yield BadRow(number, TOO_LONG) if len(line) > MAX_ROW_LENGTH else Row(number, {"text": text})


def _regular_width(head: list[GridRow]) -> int:
    """The number of cells in nearly every row, or 0."""
    widths = Counter(len(row.values) for row in head)
    return next((width for width, count in widths.items() if count >= 0.8 * len(head)), 0)


def _grid(source: SourceFile, separator: str, width: int) -> Iterator[GridRow | BadRow]:
    """Quoting is strict, since a stray quote would otherwise swallow the rows after it in silence."""
    lines = source.lines()
    taken: list[tuple[int, str]] = []  # the lines of the row in hand

    def feed(again: list[tuple[int, str]]) -> Iterator[str]:
        length = 0
        for entry in chain(again, lines):
            length = (length + 1 if taken else 0) + len(entry[1])
            taken.append(entry)
            if length > MAX_ROW_LENGTH:
                raise csv.Error
            yield entry[1] + "\n"

    again: list[tuple[int, str]] = []
    while True:
        try:
            for values in csv.reader(feed(again), delimiter=separator, skipinitialspace=True, strict=True):
                yield GridRow(taken[0][0], list(map(str.strip, values)))
                taken.clear()
            return
        except csv.Error:
            # The line that broke the row may open a good one.
            again = [taken.pop()] if len(taken) > 1 else []
            for number, line in taken:
                yield _line_alone(number, line, separator, width)
            taken.clear()


def _line_alone(number: int, line: str, separator: str, width: int) -> GridRow | BadRow:
    """A line whose quotes do not pair up: as part of the text if the cells then fit the header, else as quoting."""
    if len(line) > MAX_ROW_LENGTH:
        return BadRow(number, TOO_LONG)
    for quoting in (csv.QUOTE_NONE, csv.QUOTE_MINIMAL):
        values = next(csv.reader([line], delimiter=separator, skipinitialspace=True, quoting=quoting))
        if width in (0, len(values)) or not line.strip():
            return GridRow(number, list(map(str.strip, values)))
    return BadRow(number, 'a quote is not closed; inside quoted text, write " as ""')
