"""JSON Lines, a JSON array, or an object that wraps an array."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any

import ijson
import msgspec

from aspectstream.errors import CommandError
from aspectstream.files.names import kinds_of, names_writing, rank
from aspectstream.files.rows import MAX_ROW_LENGTH, TOO_LONG, BadRow, InputTable, Row
from aspectstream.files.source import SourceFile

_MAX_DEPTH = 100
_HEAD_LINES, _HEAD_VALUES, _HEAD_FIELDS = 10, 20, 10_000
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_WHOLE_TOKENS = re.compile(rf'(?:[^",\]}}]*+(?:{_STRING}|[,\]}}]))*+', re.DOTALL)
_NOT_FINITE = re.compile(rf'({_STRING}|".*)|NaN|-?Infinity', re.DOTALL)

_OBJECT = msgspec.json.Decoder(dict[str, Any])
_EXACT = msgspec.json.Encoder(decimal_format="number")


def read_json(source: SourceFile) -> InputTable:
    lines = filter(None, (line.strip() for _, line in source.lines("replace")))
    head = list(islice(chain(lines, "{"), _HEAD_LINES))
    # A bad first line may look like the start of an array, but there a comma or a bracket follows each object.
    stands_alone = [line[0] + line[-1] + after[0] == "{}{" for line, after in pairwise(head)]
    prefix, *others = _arrays(source) or [""]
    if (any(stands_alone) and not stands_alone[0]) or not (prefix or (head[0] == "{" and head[1:])):
        return InputTable("JSON Lines", "line", lambda: _unnested(_lines(source)))
    kind = f"JSON, under {prefix.removesuffix('.item')!r}" if "." in prefix else "JSON"
    notes = [f"the array {other.removesuffix('.item')!r} is passed over" for other in others[:_HEAD_LINES] if other]
    return InputTable(kind, "record", lambda: _unnested(_items(source, prefix)), notes=notes)


def _arrays(source: SourceFile) -> list[str]:
    """Those that hold writing, the fullest first, in ijson's notation. Empty if each value is a record itself."""
    writing: Counter[str] = Counter()
    outer: dict[str, str] = {}  # the strings that are in no array
    array, values = "", 0
    with suppress(ijson.JSONError, CommandError):  # Reading the rows will say what is wrong.
        for path, event, value in _events(source):
            if event == "start_array" and not (path or values):
                return ["item"]
            if event == "start_array" and not array:
                writing[array := f"{path}.item"] += 0
            elif event == "end_array" and array == f"{path}.item":
                array = ""
            elif event == "string" and "reply" not in kinds_of(path):
                is_named = names_writing(path.removesuffix(".item"))
                writing[array] += (value.count(" ") + is_named) * (10 if is_named else 1) * (2 if array else 1)
                outer |= {} if array else {path: value}
            values += event == "end_map" and not path
            if values == _HEAD_VALUES or len(outer) == _HEAD_FIELDS:
                break
    best = max(writing, key=writing.__getitem__, default="")
    own = {path: value for path, value in outer.items() if values > 1 or "." not in path}
    if _is_review(own) or (values > 1 and best.lower().endswith("reviews.item") and _place(outer)):
        return []
    leaves = Counter(path.rpartition(".")[2] for path in outer if names_writing(path))
    if not best and values <= 1 and (leaves["0"] or max(leaves.values(), default=0) > 2):
        raise CommandError(f"{source.name} holds no array of records. In pandas, save it with orient='records'.")
    return [array for array, amount in writing.most_common() if best and (amount or array == best)]


def _is_review(fields: dict[str, Any]) -> bool:
    """A wrapper or a place may have a message, but it has no text and no review id."""
    names = [name for name, value in fields.items() if type(value) is str and name.lower() != "message"]
    return any(rank("text", name) is not None or kinds_of(name) == ("review", "id") for name in names)


def _events(source: SourceFile, prefix: str | None = None) -> Iterator[tuple[str, str, Any]]:
    """Refuses a token, or a field of a record under `prefix`, that is over the limit, before it has all been read."""
    inside = f"{prefix}." if prefix else prefix
    length = 0

    def chunks() -> Iterator[bytes]:
        nonlocal length
        rest = ""  # A token that a chunk cuts in two waits for the next.
        for text in source.chunks():
            if length > MAX_ROW_LENGTH + len(text):
                raise CommandError(f"{source.name} holds a value {TOO_LONG}.")
            length += len(text)
            rest += text
            if (whole := _WHOLE_TOKENS.match(rest)) and whole[0]:
                rest = rest[whole.end() :]
                yield _finite(whole[0]).encode()
        yield rest.encode()

    for path, event, value in ijson.parse(ijson.from_iter(chunks()), multiple_values=True):
        # Each event carries its whole path, so the cost of nesting is quadratic.
        if path.count(".") > _MAX_DEPTH:
            raise CommandError(f"{source.name} nests its values more than {_MAX_DEPTH} deep.")
        if inside is None or not (path and path.startswith(inside)):
            length = 0
        yield path, event, value


def _finite(text: str) -> str:
    """Python writes a missing number as NaN, which is not JSON."""
    return _NOT_FINITE.sub(lambda found: found[1] or "null", text) if "NaN" in text or "Infinity" in text else text


def _items(source: SourceFile, prefix: str) -> Iterator[Row | BadRow]:
    number = 0
    try:
        for number, value in enumerate(ijson.items(_events(source, prefix), prefix), 1):
            yield _row(number, _EXACT.encode({"text": value} if isinstance(value, str) else value).decode())
    except (ijson.JSONError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise CommandError(f"{source.name} is not valid JSON after record {number}: {cause}.") from None


def _lines(source: SourceFile) -> Iterator[Row | BadRow]:
    for number, line in source.lines("surrogateescape"):  # Each line stands alone, so a bad byte costs only its own.
        try:
            if line.strip():
                yield _row(number, line)
        except UnicodeEncodeError:
            yield BadRow(number, source.wrong_encoding)


def _row(number: int, text: str) -> Row | BadRow:
    if len(text) > MAX_ROW_LENGTH:
        return BadRow(number, TOO_LONG)
    try:
        # Joined files keep their byte-order marks, and pasted lines their commas.
        return Row(number, _OBJECT.decode(_finite(text.strip("\ufeff \t,"))))
    except (msgspec.DecodeError, RecursionError) as error:
        return BadRow(number, f"not a JSON object: {error}")


def _unnested(rows: Iterable[Row | BadRow]) -> Iterator[Row | BadRow]:
    """A place or a product that lists its reviews gives a row for each."""
    for row in rows:
        fields = row.fields if isinstance(row, Row) and "text" not in row.fields else {}
        lists = [value for name, value in fields.items() if type(value) is list and name.lower().endswith("reviews")]
        is_place = lists and (fields.get("reviews") or not _is_review(fields))  # A review may list related ones.
        if is_place and all(isinstance(each, dict) for each in max(lists, key=len)):
            yield from (Row(row.number, _place(fields) | each) for each in max(lists, key=len))
        else:
            yield row


def _place(fields: dict[str, Any]) -> dict[str, Any]:
    """What each of its reviews takes from it."""
    product = {name: fields[name] for name in ("name", "title", "id") if name in fields}
    named = {name: value for name, value in fields.items() if "item" in kinds_of(name) and type(value) is not list}
    return ({"product": product} if product else {}) | named
