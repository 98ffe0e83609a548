"""CSV, its relatives with semicolons, tabs or bars, and plain text with a review on each line."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from aspectstream.files.formats.grid import HEAD_ROWS, Cells, Header, find_header
from aspectstream.files.options import Format, ReadOptions
from aspectstream.files.rows import TOO_LONG, BadRow, Table
from aspectstream.files.source import MAX_ROW_LENGTH, Source

# Where the evidence is even, the first wins: prose holds no tabs.
_KINDS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}

csv.field_size_limit(MAX_ROW_LENGTH + 1)


def read_delimited(source: Source, options: ReadOptions, format_: Format | None) -> Table:
    """The separator is the one under which the header names the most known columns, and rows are the most regular."""
    heads = {
        each: [row for row in islice(_grid(source, each, None), HEAD_ROWS) if isinstance(row, Cells)] for each in _KINDS
    }
    headers = {each: find_header(head, options, unit="line") for each, head in heads.items()}
    separator = max(_KINDS, key=lambda each: (len(headers[each].roles), _regular_width(heads[each])))
    header, is_regular = headers[separator], _regular_width(heads[separator]) > 1
    # Commas alone are no evidence of a table: prose is full of them.
    is_table = (
        options.text_column or "text" in header.roles or (is_regular and (separator == "\t" or len(header.roles) > 1))
    )
    if format_ == "text" or not (format_ or is_table):
        return Header(names=["text"]).table("plain text, a review a line", "line", lambda: _whole_lines(source))
    if not (header.roles or is_regular):
        separator = "\t"
        header = find_header([Cells(row.number, [",".join(row.values)]) for row in heads[","]], options, unit="line")
    kind = _KINDS[separator] if len(header.names) > 1 else "CSV of one column"
    return header.table(kind, "line", lambda: _grid(source, separator, len(header.names)))


def _whole_lines(source: Source) -> Iterator[Cells | BadRow]:
    for number, line in source.lines():
        yield BadRow(number, TOO_LONG) if len(line) > MAX_ROW_LENGTH else Cells(number, [line.strip()])


def _regular_width(head: list[Cells]) -> int:
    """The number of cells in nearly every row, or 0."""
    widths = Counter(len(row.values) for row in head if row.filled)
    return next((width for width, count in widths.items() if count >= 0.8 * widths.total()), 0)


def _grid(source: Source, separator: str, width: int | None) -> Iterator[Cells | BadRow]:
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
                yield Cells(taken[0][0], list(map(str.strip, values)))
                taken.clear()
            return
        except csv.Error:
            # The line that broke the row may open a good one.
            again = [taken.pop()] if len(taken) > 1 else []
            for number, line in taken:
                yield _line_alone(number, line, separator, width)
            taken.clear()


def _line_alone(number: int, line: str, separator: str, width: int | None) -> Cells | BadRow:
    """A line whose quotes do not pair up: as part of the text if the cells then fit the header, else as quoting."""
    if len(line) > MAX_ROW_LENGTH:
        return BadRow(number, TOO_LONG)
    for quoting in (csv.QUOTE_NONE, csv.QUOTE_MINIMAL):
        values = next(csv.reader([line], delimiter=separator, skipinitialspace=True, quoting=quoting))
        if width in (None, len(values)) or not line.strip():
            return Cells(number, list(map(str.strip, values)))
    return BadRow(number, 'a quote is not closed; inside quoted text, write " as ""')
