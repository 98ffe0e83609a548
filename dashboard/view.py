"""The reviews that a question's filters choose, as conditions for SQL."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa

from dashboard.aspects import KnownAspect, known_aspects
from dashboard.cells import cell_key
from dashboard.languages import LANGUAGE, Languages
from dashboard.lineages import key_in, serving_model
from dashboard.question import ANY_ASPECT, Question, QuestionError
from dashboard.search import reviews_with, words_of
from dashboard.tags import OVERALL_ID
from dashboard.themes import KnownTheme, known_themes
from dashboard.transaction import Transaction, as_bits, in_bits, strings
from models.catalog import lineage_of


def month_number(month: str) -> int:
    return 12 * int(month[:4]) + int(month[5:7]) - 1


def month_name(number: int) -> str:
    return f"{number // 12}-{number % 12 + 1:02}"


class View:
    """Its conditions are on the columns of `reviews`. Run them with its own methods, which know their parameters."""

    def __init__(self, reading: Transaction, question: Question) -> None:
        if not (model := serving_model(reading)):
            raise QuestionError("the dashboard has not heard of a model yet; try again in a moment", 503)
        self.reading, self.question, self.model = reading, question, model
        self.lineage, (self.languages, read) = lineage_of(model.version), Languages.of(reading)
        if question.lang and question.lang not in self.languages:
            raise QuestionError(f"lang must be one of the languages switched on: {', '.join(self.languages)}")
        self.lang = question.lang or self.languages[0]  # where an answer is in one language
        self.read_languages = [lang for lang in self.languages if lang in read]
        self.is_multilingual = len(self.read_languages) > 1
        self.has_languages_switched_off = len(read) > len(self.read_languages)  # whose reviews were read before
        self.aspects = known_aspects(reading)
        self.shown_aspects = {each.id: each for each in self.aspects if each.is_shown}
        if question.aspect not in (None, ANY_ASPECT, *self.shown_aspects):
            raise QuestionError(f"aspect must be the id of one that is shown: {', '.join(self.shown_aspects)}")
        self.words = words_of(question.q)
        self._parameters: dict[str, Any] = {"lang": self.lang, "languages": self.languages}
        self.matches = self._bind_filters()  # whatever the language and the date
        self.is_read = "model IS NOT NULL"  # in any language that is switched on
        if self.has_languages_switched_off:
            self.is_read += " AND lang IN $languages"
        self.in_period = _in_period(question)
        in_language = "lang = $lang" if question.lang else "true"
        self.chosen = f"{self.is_read} AND {in_language} AND {self.in_period} AND {self.matches}"

    @cached_property
    def aspect(self) -> KnownAspect:
        if self.question.aspect == ANY_ASPECT:
            raise QuestionError(f"aspect={ANY_ASPECT} is only for quotes")
        return self.shown_aspects[self.question.aspect or OVERALL_ID]

    @cached_property
    def themes(self) -> list[KnownTheme]:
        """Of every lineage, by code."""
        return known_themes(self.reading)

    @cached_property
    def shown_themes(self) -> dict[str, KnownTheme]:
        """Hiding an aspect hides its themes."""
        return {each.id: each for each in self.themes if each.heir == each.code and self.shown_as(each.code)}

    @cached_property
    def theme(self) -> KnownTheme | None:
        """The one that is asked for. A merged theme's id stands for its heir, so that old links go on working."""
        if not (asked := self.question.theme):
            return None
        key = key_in(self.lineage, asked)
        code = next((each.code for each in self.themes if (each.lineage, each.own_id) == key), None)
        if theme := self.shown_as(code):
            return theme
        raise QuestionError(f"no theme that is shown has the id {asked[:60]!r}; /api/themes lists them")

    def shown_as(self, code: int | None) -> KnownTheme | None:
        """The theme that a theme counts under, unless that is hidden."""
        heir = None if code is None else self.themes[self.themes[code].heir]
        return heir if heir and not heir.hidden and not self.aspect_of(heir).hidden else None

    def aspect_of(self, theme: KnownTheme) -> KnownAspect:
        return self.aspects[self.aspects[theme.aspect].heir]

    def table(self, query: str, /, **parameters: Any) -> pa.Table:
        return self.reading.table(query, **self._parameters, **parameters)

    def mask(self, query: str) -> np.ndarray:
        return self.reading.mask(query, **self._parameters)

    def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        return self.reading.rows(query, **self._parameters, **parameters)

    def _bind_filters(self) -> str:
        question, conditions = self.question, ["true"]
        if question.item is not None:
            self._parameters["item"] = find_name(self.reading, question.item) or question.item
            conditions.append("item = $item")
        if question.corrected:
            conditions.append("is_corrected")
        if masks := list(self._masks()):
            self._parameters["mask"] = as_bits(reduce(np.logical_and, masks))
            conditions.append(in_bits("$mask"))
        return " AND ".join(conditions)

    def _masks(self) -> Iterator[np.ndarray]:
        reading, by_column = self.reading, defaultdict(list)
        for pair in self.question.where:
            column, value = _split(reading, pair)
            by_column[column].append(value)
        for column, values in by_column.items():
            yield reduce(np.logical_or, (_reviews_having(reading, column, value) for value in values))
        if self.theme:
            yield reading.mask(f"SELECT number FROM theme_mentions WHERE theme = {self.theme.code}")
        if self.question.q.strip():
            yield from reviews_with(reading, self.words) if self.words else [reading.mask("SELECT 0 WHERE false")]


def _in_period(question: Question) -> str:
    if not (question.first or question.last):
        return "true"
    first, last = month_number(question.first or "0000-01"), month_number(question.last or "9999-12")
    return f"month BETWEEN {min(first, 2**15 - 1)} AND {min(last, 2**15 - 1)}"  # the column is a SMALLINT


def check_column(reading: Transaction, name: str) -> str:
    if name == LANGUAGE or reading.value("SELECT 1 FROM cells WHERE name = $name LIMIT 1", name=name):
        return name
    raise QuestionError(f"no review has a value under {name[:200]!r} in its meta; /api/aspects lists columns")


def _split(reading: Transaction, pair: str) -> tuple[str, str]:
    """A column's name may hold a colon too, as a survey's often does."""
    if not (names := [pair[:place] for place, character in enumerate(pair[:201]) if character == ":"]):
        raise QuestionError(f"where takes COLUMN:VALUE, such as country:DE, and {pair[:200]!r} has no colon")
    column = names[0]
    if len(names) > 1:
        present = reading.values("SELECT DISTINCT name FROM cells WHERE name IN (FROM names)", names=strings(names))
        column = max(present, key=len, default=column)
    return check_column(reading, column), pair[len(column) + 1 :]


def _reviews_having(reading: Transaction, column: str, value: str) -> np.ndarray:
    if column == LANGUAGE:
        return reading.mask("SELECT number FROM reviews WHERE lang = lower($value)", value=value)
    if not value:
        return ~reading.mask("SELECT number FROM cells WHERE name = $column", column=column)
    query = f"SELECT number FROM cells WHERE key = {cell_key('$column', '$value')}"
    if not (mask := reading.mask(query, column=column, value=value)).any():
        mask = reading.mask(query, column=column, value=find_name(reading, value, column) or value)
    return mask


def find_name(reading: Transaction, typed: str, column: str | None = None) -> str | None:
    """The item, or the column's value, that was meant: itself if there is one, or else the commonest like it."""
    own = {None: "SELECT item AS held FROM reviews", LANGUAGE: "SELECT lang AS held FROM reviews"}
    names = own.get(column, "SELECT value AS held FROM cells WHERE name = $column")
    given = {"typed": typed, "column": column}
    if not typed or reading.value(f"SELECT 1 FROM ({names}) WHERE held = $typed LIMIT 1", **given):
        return typed
    found: str | None = reading.value(
        f"""WITH counted AS MATERIALIZED (SELECT held, count(*) AS uses FROM ({names}) GROUP BY held)
        SELECT held FROM counted WHERE held != '' AND {_loosely("held")} = {_loosely("$typed")}
        ORDER BY uses DESC, held LIMIT 1""",
        **given,
    )
    return found


def _loosely(name: str) -> str:
    bare = f"regexp_replace(strip_accents(lower({name})), '[''’ʼ‘`´]', '', 'g')"
    return rf"trim(regexp_replace({bare}, '[\s\pZ]+', ' ', 'g'))"
