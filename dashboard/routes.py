"""`/api/*` over HTTP. The work is done on threads, so that the event loop stays free."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import msgspec
from aiohttp import web
from msgspec.structs import astuple, replace

from dashboard.export import write_view
from dashboard.overview import Overview
from dashboard.question import Question, QuestionError, read_question
from dashboard.spreadsheets import csv_bytes
from dashboard.store import Store
from dashboard.tags import OVERALL_ID

_CONTENT_TYPES = {
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
}
_COUNTS = ("positive", "neutral", "negative")
_CSV_COLUMNS = {
    "months": ("month", "reviews", "rated", "stars", "aspect_id", "aspect", *_COUNTS, "stars_lost"),
    "items": ("item", "reviews", *_COUNTS),
    "alerts": (
        *("item", "aspect_id", "aspect", "since", "until"),
        *("earlier_mentions", "earlier_negative", "recent_mentions", "recent_negative", "evidence"),
        *("theme_id", "theme", "column", "value"),
    ),
    "themes": (
        *("theme_id", "theme", "aspect_id", "aspect", "polarity", "reviews", "all_reviews", "stars_lost", "rated"),
        *("trend", "since", "recent_reviews", "recent_of", "earlier_since", "earlier_reviews", "earlier_of"),
    ),
}


def routes(store: Store) -> list[web.RouteDef]:
    # Pools of their own bound the memory, and leave the loop's threads to the ingest however many are asking.
    asking, downloading = ThreadPoolExecutor(3, "asking"), ThreadPoolExecutor(2, "downloading")

    async def handle(request: web.Request) -> web.Response:
        endpoint, run = request.match_info["endpoint"], asyncio.get_running_loop().run_in_executor
        try:
            question = read_question({**request.query, "where": request.query.getall("where", [])})
            if table := _as_table(endpoint, question):
                body: bytes | BinaryIO = await run(downloading, _spool, store, table)
                return _reply(body, table.table, table.format or "parquet")
            return _reply(await run(asking, _encode, store, endpoint, question), endpoint, question.format or "json")
        except QuestionError as error:
            return web.json_response({"error": str(error)}, status=error.status)

    return [web.get("/api/{endpoint}", handle)]


def _as_table(endpoint: str, question: Question) -> Question | None:
    """The export that a request asks for, if it does."""
    if endpoint == "export" and question.format != "json":
        return replace(question, item=question.item or None)
    if question.format == "csv" and endpoint == "quotes":
        aspect = question.aspect or (None if question.theme else OVERALL_ID)
        return replace(question, table="mentions", aspect=aspect, lang=question.lang or "")
    if question.format == "csv" and endpoint == "reviews":
        return replace(question, table="reviews", lang=question.lang or "")
    if endpoint != "export" and (
        question.format in (None, "json") or (question.format == "csv" and endpoint in _CSV_COLUMNS)
    ):
        return None
    raise QuestionError(f"/api/{endpoint[:50]} does not come as {question.format}")


def _reply(body: bytes | BinaryIO, name: str, kind: str) -> web.Response:
    headers = {"Content-Type": _CONTENT_TYPES[kind], "X-Content-Type-Options": "nosniff"}
    if kind != "json":
        headers["Content-Disposition"] = f'attachment; filename="{name}.{kind}"'
    return web.Response(body=body, headers=headers)


def _spool(store: Store, question: Question) -> BinaryIO:
    """A slow client must not hold a transaction open, which would keep deleted text in the file."""
    with ExitStack() as stack:
        write_view(store, question, spool := stack.enter_context(TemporaryFile(dir=store.folder)))
        spool.seek(0)
        stack.pop_all()  # aiohttp closes it once it is sent
        return spool


def _encode(store: Store, endpoint: str, question: Question) -> bytes:
    answer = store.answer(endpoint, question)
    if question.format != "csv":
        return msgspec.json.encode(answer)
    rows = _flat_rows(endpoint, answer, store.answer("aspects", Question()))
    return BOM_UTF8 + csv_bytes([_CSV_COLUMNS[endpoint], *rows])


def _flat_rows(endpoint: str, answer: Any, overview: Overview) -> Iterator[tuple[object, ...]]:
    names, themes = overview.aspect_names, {each.id: each.name for each in overview.themes}
    for row in answer.themes if endpoint == "themes" else answer:
        if endpoint == "items":
            yield astuple(row)
        elif endpoint == "themes":
            moved: tuple[object, ...] = (None,) * 7
            if trend := row.trend:
                moved = (trend.direction, trend.since, *astuple(trend.recent))
                moved += (trend.earlier_since, *astuple(trend.earlier))
            counts = (row.reviews, answer.reviews, row.stars_lost, answer.rated)
            yield (row.id, row.name, row.aspect, names.get(row.aspect), row.polarity, *counts, *moved)
        elif endpoint == "alerts":
            shares = (*astuple(row.earlier), *astuple(row.recent))
            theme = (row.theme, themes.get(row.theme), row.column, row.value)
            yield (row.item, row.aspect, names.get(row.aspect), row.since, row.until, *shares, row.evidence, *theme)
        else:
            for aspect, counts in row.aspects.items():
                yield (
                    row.month,
                    row.reviews,
                    row.rated,
                    row.stars,
                    aspect,
                    names.get(aspect),
                    *astuple(counts),
                )
