"""A worker's part of the dashboard: the page, its JSON, and a share in its background work."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import msgspec
from aiohttp import web
from msgspec import Meta, Struct
from msgspec.structs import asdict

from models.review import Polarity
from streams.insight.alerts import Alert, check_items, open_rises
from streams.insight.document import render_page
from streams.insight.keys import InsightKeys
from streams.insight.merges import is_recounting, recount_merged, restart_recount
from streams.insight.profile import Profile
from streams.insight.queries import MOST_ITEMS, Period, Queries
from streams.insight.summary import MARKS, OVERALL
from streams.kafka.broker import Broker
from streams.outages import waiting_out
from streams.records import Outgoing
from streams.settings import Settings
from streams.state.store import Keys
from streams.web.replies import error_reply, json_reply
from streams.worker.analysis import AnalysisProcess

_TURN_SECONDS = 2

_Month = Annotated[str, Meta(pattern=r"^[0-9]{4}-(0[1-9]|1[0-2])\Z")]


class _Question(Struct, frozen=True, forbid_unknown_fields=True, rename={"first": "from", "last": "to"}):
    """A request's query string."""

    lang: str | None = None
    item: str | None = None
    aspect: str = OVERALL
    polarity: Polarity | None = None
    first: _Month | None = None
    last: _Month | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    before: Annotated[str, Meta(pattern=r"^([0-9a-f]{2})*\Z")] | None = None


class Insight:
    def __init__(self, settings: Settings, redis: Any, broker: Broker, analysis: AnalysisProcess) -> None:
        self._settings, self._redis, self._broker, self._analysis = settings, redis, broker, analysis
        self._profiles: dict[str, Profile] = {}
        self._page = render_page(None)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._serve_page),
            web.get("/api/{table:aspects|words|months|items|quotes|alerts}", self._ask),
        ]

    async def watch(self) -> None:
        """Runs until it is cancelled."""
        while True:
            for lang in self._settings.served_languages:
                await waiting_out("check for alerts", partial(self._take_turn, lang))
            await asyncio.sleep(_TURN_SECONDS)

    async def _take_turn(self, lang: str) -> None:
        # Every worker comes this far, so that no request waits for the profile of a new model.
        queries = await self._queries(lang)
        if await self._redis.set(queries.keys.turn, 1, nx=True, ex=_TURN_SECONDS):
            await recount_merged(queries)
            await check_items(queries, self._send)

    async def _send(self, alerts: Sequence[Alert]) -> None:
        topic = self._settings.alerts_topic
        await self._broker.send_all([Outgoing(topic, each.item.encode(), msgspec.json.encode(each)) for each in alerts])

    async def _queries(self, lang: str) -> Queries:
        known = self._profiles.get(lang)
        is_current = known and known.version == self._analysis.versions[lang]
        profile = known if known and is_current else await self._analysis.profile(lang)
        queries = Queries(self._redis, InsightKeys(Keys(self._settings.redis_prefix), lang), profile)
        if known and known.merges != profile.merges:
            await restart_recount(queries)
        self._profiles[lang] = profile
        return queries

    async def _serve_page(self, _: web.Request) -> web.Response:
        headers = {"Content-Security-Policy": f"{self._page.policy}; frame-ancestors 'none'"}
        return web.Response(text=self._page.html, content_type="text/html", headers=headers)

    async def _ask(self, request: web.Request) -> web.Response:
        served = self._settings.served_languages
        try:
            question = msgspec.convert(dict(request.query), _Question, strict=False)
        except msgspec.ValidationError as error:
            return error_reply(400, f"{error}. Months look like 2026-05; docs/dashboard.md lists the parameters.")
        if (lang := question.lang or served[0]) not in served:
            return error_reply(400, f"lang must be one of the languages switched on: {', '.join(served)}")
        queries = await self._queries(lang)
        if question.aspect not in (shown := queries.profile.shown):
            return error_reply(400, f"aspect must be the id of one that is shown: {', '.join(shown)}")
        return json_reply(await self._answer(request.match_info["table"], question, queries))

    async def _answer(self, table: str, question: _Question, queries: Queries) -> object:
        period = Period(question.first, question.last)
        match table:
            case "aspects":
                about = {name: value for name, value in asdict(queries.profile).items() if name != "words"}
                return about | {
                    "languages": self._settings.served_languages,
                    "items_left_out": await queries.items_left_out(),
                    "recounting": await is_recounting(queries),
                }
            case "words":
                return queries.profile.words.get(question.aspect, {"nouns": [], "adjectives": []})
            case "months":
                return [row for row in await queries.months(question.item) if period.holds(row.month or "")]
            case "items":
                return await queries.items(question.aspect, period, question.limit or MOST_ITEMS)
            case "quotes":
                return await queries.quotes(
                    question.aspect,
                    [question.polarity] if question.polarity else MARKS,
                    item=question.item,
                    period=period,
                    limit=min(question.limit or 20, 200),
                    before=question.before,
                )
            case _:
                return await open_rises(queries)
