"""JSON Lines, a JSON array, or an object that wraps an array."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import ijson
import msgspec

from aspectstream.errors import CommandError
from aspectstream.files.names import kinds_of, names_writing, rank
from aspectstream.files.rows import TOO_LONG, BadRow, Row, Table
from aspectstream.files.source import MAX_ROW_LENGTH, Source

_EVENTS_TO_FIND_ARRAY = 20_000
_MAX_DEPTH = 100
_HEAD_LINES = 10
_NOT_FINITE = re.compile(r"NaN|Infinity")

_OBJECT = msgspec.json.Decoder(dict[str, Any])
_EXACT = msgspec.json.Encoder(decimal_format="number")


def read_json(source: Source) -> Table:
    head = list(islice(filter(None, (line.strip() for _, line in source.lines("replace"))), _HEAD_LINES))
    prefix = _array_prefix(source)
    if _has_bad_first_line(head) or (prefix is None and head[:1] != ["{"]):
        return Table("JSON Lines", "line", lambda: _unnested(_lines(source)))
    kind = f"JSON, under {prefix.removesuffix('.item')!r}" if prefix and prefix != "item" else "JSON"
    return Table(kind, "record", lambda: _unnested(_items(source, prefix or "")))


def _has_bad_first_line(head: list[str]) -> bool:
    """It may look like the start of an array, but there a comma or a bracket would follow each later object."""
    whole = [line.startswith("{") and line.endswith("}") for line in head]
    following = [*head[1:], "{" if len(head) < _HEAD_LINES else ""]
    return whole[:1] == [False] and any(
        is_whole and line[:1] == "{" for is_whole, line in zip(whole, following, strict=True)
    )


def _array_prefix(source: Source) -> str | None:
    """The first value's array with the most writing, in ijson's notation. None if that value is a review itself."""
    writing: Counter[str | None] = Counter()
    fields: Counter[str] = Counter()  # the names of writing outside any array
    array = None
    with suppress(ijson.JSONError, CommandError):  # Reading the rows will say what is wrong.
        for path, event, value in islice(_events(source), _EVENTS_TO_FIND_ARRAY):
            if event == "start_array" and not path:
                return "item"
            if event == "start_array" and not array:
                writing[array := f"{path}.item"] += 0
            elif event == "end_array" and array == f"{path}.item":
                array = None
            elif event == "string" and not array and _marks_review(path):
                return None
            elif event == "string" and "reply" not in kinds_of(path):
                is_named = names_writing(kinds_of(path.removesuffix(".item")))
                writing[array] += (value.count(" ") + is_named) * (10 if is_named else 1) * (2 if array else 1)
                fields[path.rpartition(".")[2]] += is_named and not array
            elif event == "end_map" and not path:
                break
    best = max(writing, key=writing.__getitem__, default=None)
    if not best and (fields["0"] or max(fields.values(), default=0) > 2):
        raise CommandError(f"{source.name} holds no array of records. In pandas, save it with orient='records'.")
    return best


def _marks_review(path: str) -> bool:
    """A wrapper may have a message, but it has no text and no review id."""
    is_text = rank("text", path) is not None and path.lower() != "message"
    return "." not in path and (is_text or kinds_of(path) == ("review", "id"))


def _events(source: Source, prefix: str | None = None) -> Iterator[tuple[str, str, Any]]:
    """Refuses a token, or a field of a record under `prefix`, that is over the limit, before it has all been read."""
    inside = f"{prefix}." if prefix else prefix
    length = 0

    def chunks() -> Iterator[bytes]:
        nonlocal length
        for text in source.chunks():
            if length > MAX_ROW_LENGTH + len(text):
                raise CommandError(f"{source.name} holds a value {TOO_LONG}.")
            length += len(text)
            yield text.encode()

    for path, event, value in ijson.parse(ijson.from_iter(chunks()), multiple_values=True):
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
    for number, line in source.lines("surrogateescape"):  # Each line stands alone, so a bad byte costs only its own.
        try:
            if line.strip():
                yield _row(number, line)
        except UnicodeEncodeError:
            yield BadRow(number, source.wrong_encoding)


def _row(number: int, text: str) -> Row | BadRow:
    if len(text) > MAX_ROW_LENGTH:
        return BadRow(number, TOO_LONG)
    text = text.strip("\ufeff \t,")  # Joined files keep their byte-order marks, and pasted lines their commas.
    try:
        return Row(number, _OBJECT.decode(text))
    except (msgspec.DecodeError, RecursionError) as error:
        if _NOT_FINITE.search(text):  # Python's json module writes a missing number so.
            with suppress(ValueError, msgspec.DecodeError, RecursionError):
                return Row(number, _OBJECT.decode(json.dumps(json.loads(text, parse_constant=lambda _: None))))
        return BadRow(number, f"not a JSON object: {error}")


def _unnested(rows: Iterable[Row | BadRow]) -> Iterator[Row | BadRow]:
    """A place or a product that lists its reviews gives a row for each."""
    for row in rows:
        fields = row.fields if isinstance(row, Row) and "text" not in row.fields else {}
        lists = [name for name, value in fields.items() if type(value) is list and re.search("(?i)reviews$", name)]
        if lists and all(isinstance(each, dict) for each in fields[lists[0]]):
            item = {name: fields[name] for name in ("name", "title", "id") if name in fields}
            outer = {name: value for name, value in fields.items() if "item" in kinds_of(name) and name not in lists}
            yield from (Row(row.number, {"product": item} | outer | each) for each in fields[lists[0]])
        else:
            yield row
