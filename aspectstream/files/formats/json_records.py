"""JSON Lines, a JSON array, or an object that wraps an array."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

import ijson
import msgspec

from aspectstream.errors import CommandError
from aspectstream.files.names import RANKS, plain_name
from aspectstream.files.rows import TOO_LONG, BadRow, Row, Table
from aspectstream.files.source import MAX_ROW_LENGTH, Source, is_decoded

_WRAPPERS = {"reviews", "data", "results", "items", "records", "rows", "entry"}
_EVENTS_TO_FIND_ARRAY = 10_000
_MAX_DEPTH = 100
_HEAD_LINES = 10
_CHUNK = 1 << 13
_NOT_FINITE = re.compile(r"NaN|Infinity")

_OBJECT = msgspec.json.Decoder(dict[str, Any])
_EXACT = msgspec.json.Encoder(decimal_format="number")


def read_json(source: Source) -> Table:
    head = list(islice(filter(None, map(str.strip, source.lines())), _HEAD_LINES))
    prefix = _array_prefix(source)
    if _has_bad_first_line(head) or (prefix is None and head[:1] != ["{"]):
        return Table(kind="JSON Lines", unit="line", rows=lambda: _lines(source))
    kind = f"JSON, under {prefix.removesuffix('.item')!r}" if prefix and prefix != "item" else "JSON"
    return Table(kind=kind, unit="record", rows=lambda: _items(source, prefix or ""))


def _has_bad_first_line(head: list[str]) -> bool:
    """It may look like the start of an array, but there a comma or a bracket would follow each later object."""
    whole = [line.startswith("{") and line.endswith("}") for line in head]
    following = [*head[1:], "{" if len(head) < _HEAD_LINES else ""]
    return whole[:1] == [False] and any(
        is_whole and line[:1] == "{" for is_whole, line in zip(whole, following, strict=True)
    )


def _array_prefix(source: Source) -> str | None:
    """Where the first value keeps its reviews, in ijson's notation. None if it is a review itself."""
    found, by_column = None, False
    with suppress(ijson.JSONError, CommandError):  # Reading the rows will say what is wrong.
        for prefix, event, _ in islice(_events(source), _EVENTS_TO_FIND_ARRAY):
            if not prefix and event == "start_array":
                return "item"
            if event == "string" and prefix.endswith(".0") and plain_name(prefix[:-2]) in RANKS["text"]:
                by_column = True
                break
            if event == "string" and plain_name(prefix) in RANKS["text"]:
                return None
            if not found and event == "start_array" and plain_name(prefix.rpartition(".")[2]) in _WRAPPERS:
                found = f"{prefix}.item"
            if not prefix and event == "end_map":
                break
    if by_column:
        raise CommandError(f"{source.name} holds columns, not records. In pandas, save it with orient='records'.")
    return found


def _events(source: Source, prefix: str | None = None) -> Iterator[tuple[str, str, Any]]:
    """Refuses a token, or a field of a record under `prefix`, that is over the limit, before it has all been read."""
    inside = f"{prefix}." if prefix else prefix
    length = 0

    def chunks(stream: TextIO) -> Iterator[bytes]:
        nonlocal length
        while chunk := stream.read(_CHUNK):
            if length > MAX_ROW_LENGTH + _CHUNK:
                raise CommandError(f"{source.name} holds a value {TOO_LONG}.")
            length += len(chunk)
            yield chunk.encode()

    with source.text() as stream:
        for path, event, value in ijson.parse(ijson.from_iter(chunks(stream)), multiple_values=True):
            # Each event carries its whole path, so the cost of nesting is quadratic.
            if path.count(".") > _MAX_DEPTH:
                raise CommandError(f"{source.name} nests its values more than {_MAX_DEPTH} deep.")
            if inside is None or not (path and path.startswith(inside)):
                length = 0
            yield path, event, value


def _items(source: Source, prefix: str) -> Iterator[Row | BadRow]:
    number = 0
    try:
        for number, value in enumerate(ijson.items(_events(source, prefix), prefix), 1):
            yield _row(number, _EXACT.encode({"text": value} if isinstance(value, str) else value).decode())
    except (ijson.JSONError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise CommandError(f"{source.name} is not valid JSON after record {number}: {cause}.") from None


def _lines(source: Source) -> Iterator[Row | BadRow]:
    for number, line in enumerate(source.lines(), 1):
        if not is_decoded(line):
            yield BadRow(number, source.wrong_encoding)
        elif not line.isspace():
            yield _row(number, line)


def _row(number: int, text: str) -> Row | BadRow:
    if len(text) > MAX_ROW_LENGTH:
        return BadRow(number, TOO_LONG)
    text = text.strip("\ufeff \t\n,")  # Joined files keep their byte-order marks, and pasted lines their commas.
    try:
        return Row(number, _OBJECT.decode(text))
    except (msgspec.DecodeError, RecursionError) as error:
        if _NOT_FINITE.search(text):  # Python's json module writes a missing number so.
            with suppress(ValueError, msgspec.DecodeError, RecursionError):
                return Row(number, _OBJECT.decode(json.dumps(json.loads(text, parse_constant=lambda _: None))))
        return BadRow(number, f"not a JSON object: {error}")
