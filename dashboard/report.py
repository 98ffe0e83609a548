"""The dashboard of a file's events, as one HTML page that works offline.

The store decides what a mention is, and whom to blame for a missing star. The page only filters those rows and adds.
"""

import logging
import zlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, groupby
from operator import itemgetter, sub
from typing import Any, Self

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from dashboard.alerts import settle_alerts
from dashboard.cells import ListedColumn
from dashboard.document import render_page
from dashboard.evidence import RULES
from dashboard.languages import LANGUAGE
from dashboard.paging import newest_first
from dashboard.personal import is_personal
from dashboard.profile import Profile
from dashboard.question import Question
from dashboard.records import read_record
from dashboard.search import POSTINGS
from dashboard.store import Store
from dashboard.tags import NO_ASPECT
from dashboard.themes import themes_found_by
from dashboard.view import View
from dashboard.whole_reviews import reviews_of

log = logging.getLogger(__name__)

MAX_PAGE_BYTES = 9_500_000
LEAST_TEXT_BYTES = 1_000_000  # compressed; where the numbers and the search index fill the page, it grows
_UNFLUSHED_BYTES = 100_000  # more than zlib ever holds back
_MOST_UNPACKED_BYTES = 100_000_000  # text that repeats packs to nothing, and a browser must still hold it
_BYTES_A_WRITE = 16_000_000
_ROWS_A_READ = 1_000
# A gap is written as one character: from the first after those that JSON escapes, to the last before the surrogates.
_NO_GAP, _LONG_GAP = 0x22, 0xD7FF


class FileRows(Struct, frozen=True, kw_only=True):
    """What became of a file's rows before they were analysed."""

    valid: int
    invalid: int = 0
    no_text: int = 0
    advice: str | None = None  # how to have the reviews in other languages read


class Report:
    """Events wait in a temporary store, where a later one with the same id replaces an earlier."""

    def __init__(self) -> None:
        self._store = Store(None)
        self._waiting = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def add(self, lines: bytes) -> None:
        """Whole JSON lines of events and deletions, in input order."""
        self._waiting += lines + b"\n"
        if len(self._waiting) >= _BYTES_A_WRITE:
            self._write()

    def render(self, profiles: Iterable[Profile], *, title: str, rows: FileRows | None = None) -> str:
        return render_report(self.finished(profiles), title=title, rows=rows)

    def finished(self, profiles: Iterable[Profile]) -> Store:
        """`profiles` are of the model that answered, the main language first."""
        self._write()
        self._store.serve(profiles)
        return self._store

    def _write(self) -> None:
        self._store.add(filter(None, map(read_record, bytes(self._waiting).splitlines())))
        self._waiting.clear()


def render_report(store: Store, *, title: str, rows: FileRows | None = None) -> str:
    settle_alerts(store)
    columns = _shareable_columns(store)
    catalog = _catalog(store, columns)
    with store.reading() as reading:
        view = View(reading, Question())
        numbers = reading.values(f"SELECT number FROM reviews ORDER BY {newest_first()}")
        places = {number: place for place, number in enumerate(numbers)}
        report = {
            "title": title,
            "rows": rows,
            **catalog,
            "rules": RULES,
            **_facts(view, places, [column.name for column in columns]),
            **_search_index(view, places),
        }
        without_text = len(render_page(msgspec.json.encode(report)).html.encode())
        room = max((MAX_PAGE_BYTES - without_text) * 3 // 4 - _UNFLUSHED_BYTES, LEAST_TEXT_BYTES)  # it goes into Base64
        texts = list(_as_many_as_fit(_texts(view, places), room))
    return render_page(msgspec.json.encode(report | {"texts": texts})).html


def _shareable_columns(store: Store) -> list[ListedColumn]:
    with store.reading() as reading:
        listed = store.columns(reading)
        kept = [column for column in listed if not is_personal(reading, column.name)]
    if kept:
        log.info("The report holds these columns, as filters: %s", [each.name for each in kept])
    if withheld := [each.name for each in listed if each not in kept]:
        log.info("Left out of the report, as they seem to name people: %s", withheld)
    return kept


def _catalog(store: Store, columns: Sequence[ListedColumn]) -> dict[str, object]:
    """The answers that no filter changes."""
    overview = store.ask("aspects")
    shown = [*NO_ASPECT, *(aspect.id for aspect in overview.aspects if not aspect.hidden)]
    alerts = store.ask("alerts")
    with store.reading() as reading:
        view = View(reading, Question())
        models = [model for (model,) in view.rows(f"SELECT DISTINCT model FROM reviews WHERE {view.is_read}")]
        finds = themes_found_by(reading, models, view.themes, view.model)
        blind = {each.id: list(compress(models, ~finds[:, each.code])) for each in view.shown_themes.values()}
    return {
        "aspects": replace(overview, columns=columns, items_left_out=0, corrected_reviews=0),
        "words": {
            lang: {aspect: store.ask("words", {"lang": lang, "aspect": aspect}) for aspect in shown}
            for lang in overview.reviews_by_language
        },
        "alerts": [each for each in alerts if each.column in (None, LANGUAGE, *(column.name for column in columns))],
        "blind_models": blind,  # for each theme that is shown, those that could not find it
    }


def _facts(view: View, places: dict[int, int], columns: Sequence[str]) -> dict[str, object]:
    """Of every review. Other columns of `meta` stay out of the page."""

    def coded(query: str, **parameters: object) -> Raw:
        """The distinct rows of a query, and for each review the places of its own among them."""
        distinct: dict[Hashable, int] = {}
        codes: list[list[int]] = [[] for _ in places]
        for row in _streamed(view, query, **parameters):
            codes[places[row[0]]].append(distinct.setdefault(row[1:], len(distinct)))
        return Raw(msgspec.json.encode({"values": list(distinct), "codes": codes}))

    mentions = coded(
        """SELECT number, id, hidden, ['negative', 'neutral', 'positive'][polarity + 2], round(stars_lost, 9)
        FROM mentions JOIN aspects ON aspect = code ORDER BY number, code"""
    )
    facts = ("lang, model", "item", "strftime(time, '%Y-%m')", "rating, coalesce(balance < 0, false)")
    return {
        "facts": [coded(f"SELECT number, {each} FROM reviews") for each in facts],
        "mentions": mentions,
        "themes": coded(
            """SELECT number, id, round(stars_lost, 9) FROM theme_mentions JOIN themes ON theme = code
            WHERE code IN $shown ORDER BY number, code""",
            shown=[each.code for each in view.themes if view.shown_as(each.code)],
        ),
        "cells": [(name, coded("SELECT number, value FROM cells WHERE name = $name", name=name)) for name in columns],
    }


def _search_index(view: View, places: dict[int, int]) -> dict[str, object]:
    """Every word, and the reviews that have it, so that a search also counts those whose text does not fit."""
    postings = {}
    for word, rows in groupby(_streamed(view, f"SELECT word, numbers FROM {POSTINGS} ORDER BY word"), itemgetter(0)):
        # The store's index keeps a replaced review's words until the file is rewritten.
        if found := sorted({places[number] for _, numbers in rows for number in numbers if number in places}):
            postings[word] = "".join(map(_written_gap, map(sub, found, [-1, *found])))
    words = sorted(postings, key=lambda word: len(postings[word]))  # gaps of like size pack better together
    return {"vocabulary": words, "postings": [postings[word] for word in words]}


@cache
def _written_gap(gap: int) -> str:
    strides, rest = divmod(gap, _LONG_GAP - _NO_GAP)
    return chr(_LONG_GAP) * strides + chr(_NO_GAP + rest)


def _streamed(view: View, query: str, **parameters: object) -> Iterator[Any]:
    cursor = view.reading.sql(query, **parameters)
    while rows := cursor.fetchmany(_ROWS_A_READ):
        yield from rows


def _texts(view: View, places: dict[int, int]) -> Iterator[Raw]:
    """Of the reviews that the page can show. By a hash of the id, so that those that fit are a fair sample."""
    numbers = [number for (number,) in view.rows(f"SELECT number FROM reviews WHERE {view.is_read} ORDER BY key")]
    for first in range(0, len(numbers), _ROWS_A_READ):
        some = numbers[first : first + _ROWS_A_READ]
        for number, review in zip(some, reviews_of(view, some), strict=True):
            opinions = [
                (each.aspect, each.polarity, each.confidence, each.start, each.end, each.target, each.cues, each.theme)
                for each in review.opinions
                if each.polarity and (each.theme or not each.hidden)
            ]
            yield Raw(msgspec.json.encode((places[number], review.id, review.time, review.text, opinions)))


def _as_many_as_fit(texts: Iterable[Raw], room: int) -> Iterator[Raw]:
    compressor, unpacked = zlib.compressobj(), 0
    for text in texts:
        room -= len(compressor.compress(memoryview(text)))
        if room < 0 or (unpacked := unpacked + len(text)) > _MOST_UNPACKED_BYTES:
            return
        yield text
