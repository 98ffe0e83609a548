"""Plain text: a review on each line."""

from collections.abc import Iterator

from aspectstream.files.rows import TOO_LONG, BadRow, Row, Table
from aspectstream.files.source import MAX_ROW_LENGTH, Source


def read_plain(source: Source) -> Table:
    def rows() -> Iterator[Row | BadRow]:
        for number, line in enumerate(source.decoded_lines(), 1):
            if len(line) > MAX_ROW_LENGTH:
                yield BadRow(number, TOO_LONG)
            elif text := line.strip():
                yield Row(number, {"text": text})

    return Table(kind="plain text, a review a line", unit="line", rows=rows, header=["text"])
