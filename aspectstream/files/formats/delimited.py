"""CSV and its relatives with semicolons, tabs or bars."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from aspectstream.files.formats.grid import HEAD_ROWS, Cells, Header, find_header, rows_under
from aspectstream.files.options import ReadOptions
from aspectstream.files.rows import TOO_LONG, BadRow, Table
from aspectstream.files.source import MAX_ROW_LENGTH, Source

# Where the evidence is even, the first wins: prose holds no tabs.
_KINDS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}

csv.field_size_limit(MAX_ROW_LENGTH + 1)


def read_delimited(source: Source, options: ReadOptions) -> Table:
    separator, header = _dialect(source, options)
    width = len(header.names)

    def grid() -> Iterator[Cells | BadRow]:
        return _grid(source.decoded_lines(), separator, width)

    kind = _KINDS[separator] if width > 1 else "CSV of one column"
    return Table(
        kind=kind, unit="line", rows=lambda: rows_under(header, grid()), header=header.names, notes=header.notes
    )


def looks_delimited(source: Source, options: ReadOptions) -> bool:
    """For a file whose name says nothing. Commas alone are no evidence: prose is full of them."""
    separator, header = _dialect(source, options)
    if options.text_column or header.names_text:
        return True
    return (separator == "\t" or header.known > 1) and _regular_width(_head(source, separator)) > 1


def _dialect(source: Source, options: ReadOptions) -> tuple[str, Header]:
    """The separator under which the header names the most known columns, and rows are the most regular."""
    heads = {separator: _head(source, separator) for separator in _KINDS}
    headers = {separator: find_header(head, options, unit="line") for separator, head in heads.items()}
    separator = max(_KINDS, key=lambda each: (headers[each].known, _regular_width(heads[each])))
    if not headers[separator].known and _regular_width(heads[separator]) <= 1:
        whole_lines = [Cells(row.number, [",".join(row.values)]) for row in heads[","]]
        return "\t", find_header(whole_lines, options, unit="line")
    return separator, headers[separator]


def _head(source: Source, separator: str) -> list[Cells]:
    rows = islice(_grid(source.decoded_lines(), separator, None), HEAD_ROWS)
    return [row for row in rows if isinstance(row, Cells)]


def _regular_width(head: list[Cells]) -> int:
    """The number of cells in nearly every row, or 0."""
    widths = Counter(len(row.values) for row in head if row.filled)
    return next((width for width, count in widths.items() if count >= 0.8 * widths.total()), 0)


def _grid(lines: Iterable[str], separator: str, width: int | None) -> Iterator[Cells | BadRow]:
    """Quoting is strict, since a stray quote would otherwise swallow the rows after it in silence."""
    numbered = enumerate(lines, 1)
    taken: list[tuple[int, str]] = []  # the lines of the row in hand

    def feed(again: list[tuple[int, str]]) -> Iterator[str]:
        length = 0
        for entry in chain(again, numbered):
            length = (length if taken else 0) + len(entry[1])
            taken.append(entry)
            if length > MAX_ROW_LENGTH:
                raise csv.Error
            yield entry[1]

    again: list[tuple[int, str]] = []
    while True:
        try:
            for values in csv.reader(feed(again), delimiter=separator, skipinitialspace=True, strict=True):
                yield _cells(taken[0][0], values)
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
            return _cells(number, values)
    return BadRow(number, 'a quote is not closed; inside quoted text, write " as ""')


def _cells(number: int, values: list[str]) -> Cells:
    return Cells(number, [value.strip() for value in values])
