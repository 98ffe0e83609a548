"""The first values of each column, by which it is recognised."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from aspectstream.files.names import in_english, kinds_of, language_of_names, names_writing
from aspectstream.files.ratings import read_rating
from aspectstream.files.rows import InputTable, Row
from models.languages.detection import language_of
from models.review import Review

_ROWS, _VALUES, _NESTING = 1_000, 100, 5
_BLANKS = {"", "-", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}
_BLANKS |= {"k.a.", "k. a.", "n.v.t.", "nvt", "ns/nc", "#nv", "#n/d", "#n/b"}


class Column:
    def __init__(self, name: str, wording: str = "") -> None:
        self.name = name
        self.wording = wording or name  # A survey may name a column with a code, and give the question below it.
        self.by_row: dict[int, Any] = {}
        self.values = self.by_row.values()
        self.read_in(None)

    def read_in(self, lang: str | None) -> None:
        """Take the name to be in this language, and let the values say whether a "Bewertung" is words or stars."""
        rates = bool(self.values) and self.mostly(read_rating)
        self.lang = lang
        self.english_name = in_english(self.name, lang, holds_ratings=rates)
        self.english_wording = in_english(self.wording, lang, holds_ratings=rates)
        self.kinds = set(kinds_of(self.english_wording))

    def says(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def mostly(self, test: Callable[[Any], object]) -> bool:
        """True also of a column with no values."""
        return 2 * sum(bool(test(value)) for value in self.values) >= len(self.values)


def sample_columns(table: InputTable) -> dict[str, Column]:
    """Empty if the table has no rows."""
    columns: dict[str, Column] = {}
    for position, row in enumerate(islice((row for row in table.rows() if isinstance(row, Row)), _ROWS)):
        columns = columns or {name: Column(name, wording) for name, wording in table.header.items()}
        for name, value in _leaves(row.fields, "", _NESTING):
            column = columns[name] = columns.get(name) or Column(name)
            if len(column.values) < _VALUES and not is_blank(value):
                column.by_row[position] = value[:300] if isinstance(value, str) else value
    lang = language_of_names([column.wording for column in columns.values()])
    if lang and not any(map(_is_english_or_russian_box, columns.values())):
        for column in columns.values():
            column.read_in(lang)
    return columns


def _is_english_or_russian_box(column: Column) -> bool:
    """Beside one, a stray foreign name does not make `note` a rating or `data` a date."""
    if not (names_writing(column.wording) and "unknown" not in column.kinds) and not column.says("ask"):
        return False
    written = " ".join(map(str, column.values))
    return len(set(written.split())) > 5 and language_of(Review(id="", text=written), "en") in ("en", "ru")


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) < 9 and value.strip().lower() in _BLANKS)


def _leaves(fields: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Of a list of objects, only the first is looked into."""
    for name, value in fields.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {"0": value[0]}
        if isinstance(value, dict) and depth > 1:
            yield from _leaves(value, f"{prefix}{name}.", depth - 1)
        else:
            yield prefix + name, () if isinstance(value, dict | list) else value
