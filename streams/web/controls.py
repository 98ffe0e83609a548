"""The HTTP endpoints with which an operator steers the cluster."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from models.catalog import AspectEdits, ThemeEdits
from models.review import Review, decode_fields
from streams.kafka.broker import Broker
from streams.records import Origin, Outgoing, decode_label
from streams.retraining.declarations import check_method
from streams.settings import Settings
from streams.state.aspect_edits import submit_edits
from streams.state.connection import AsyncState
from streams.state.rescoring import queue_history
from streams.state.training import request_retrain
from streams.state.versions import VersionError, pin, read_pinned, read_serving_version, roll_back, unpin
from streams.web.declaring import Previewer, read_declarations
from streams.web.replies import RequestError, decode_each, json_reply, read_body
from streams.worker.analysis import AnalysisProcess
from streams.worker.dead_letters import DeadLetter, DeadLetters, LetterReport
from streams.worker.delivery import Delivery
from trainer.declaration_rules import check_limits
from trainer.errors import OptionError

_SEND_SECONDS = 10


@dataclass(frozen=True)
class Controls:
    settings: Settings
    state: AsyncState
    broker: Broker
    analysis: AnalysisProcess
    delivery: Delivery
    dead_letters: DeadLetters
    previewer: Previewer

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/retrain", self._durably(self.retrain)),
            web.post("/rescore", self._durably(self.rescore)),
            web.post("/aspects", self._durably(self.aspects)),
            web.get("/declarations", self.declarations),
            web.post("/declarations/preview", self.preview),
            web.post("/labels", self.labels),
            web.post("/models/{version}/pin", self._durably(self.pin)),
            web.post("/models/rollback", self._durably(self.roll_back)),
            web.post("/models/unpin", self._durably(self.unpin)),
            web.get("/dead-letters", self.list_dead_letters),
            web.post("/dead-letters/resend", self.resend_dead_letters),
            web.post("/dead-letters/discard", self.discard_dead_letters),
        ]

    def _durably(self, handler: Handler) -> Handler:
        """It answers once a failover can no longer undo what it wrote, or the model that it tells of."""

        async def confirmed(request: web.Request) -> web.StreamResponse:
            return await self.state.durably(partial(handler, request))

        return confirmed

    async def retrain(self, request: web.Request) -> web.Response:
        await self._refuse_if_pinned(lineage := self._lineage(request))
        await request_retrain(self.state, lineage)
        return json_reply({"requested": self.settings.served_languages}, status=202)

    async def rescore(self, _: web.Request) -> web.Response:
        # Redis may name a version that this worker has yet to load.
        serving = await read_serving_version(self.state, self.settings.lineage) or self.analysis.model.version
        return json_reply({"queued": await queue_history(self.settings, self.state, serving)}, status=202)

    async def aspects(self, request: web.Request) -> web.Response:
        lineage, edits = self._lineage(request), await _read_edits(request)
        if edits == AspectEdits():
            raise RequestError(
                400, "give at least one of rename, merge, unmerge, hide, show, declare, undeclare, strict and themes"
            )
        await self._refuse_if_pinned(lineage)
        outcome = await submit_edits(self.state, lineage, edits)
        if outcome and outcome.error:
            raise RequestError(400, outcome.error)
        version = outcome.version if outcome else None
        return json_reply({"version": version}, status=200 if version else 202)

    async def declarations(self, request: web.Request) -> web.Response:
        self._check_lang(request)
        return json_reply(await asyncio.to_thread(read_declarations, self.settings))

    async def preview(self, request: web.Request) -> web.Response:
        self._check_lang(request)
        edits = await _read_edits(request)
        declared = AspectEdits(declare=edits.declare, themes=ThemeEdits(declare=edits.themes.declare))
        if edits != declared or len(edits.declare) + len(edits.themes.declare) != 1:
            raise RequestError(400, "a preview takes the declaration of one aspect or one theme, and nothing else")
        try:
            check_method(self.settings, edits)
            return json_reply(msgspec.Raw(await self.previewer.preview(edits)))
        except OptionError as error:
            raise RequestError(400, str(error)) from None

    async def labels(self, request: web.Request) -> web.Response:
        records = decode_each(await read_body(request), self._label_record)
        if await asyncio.wait_for(self.broker.send(records), _SEND_SECONDS):
            raise RequestError(413, f"a label is larger than the topic {self.settings.labels_topic} takes")
        return json_reply({"ids": [(record.key or b"").decode() for record in records]}, status=202)

    def _label_record(self, raw: bytes, _: int) -> Outgoing:
        # Without an id, the same request sent twice is one label.
        label = decode_label(raw, fallback_id=f"label:{hashlib.sha256(raw).hexdigest()[:16]}")
        value = msgspec.json.encode(decode_fields(raw) | {"id": label.id}) if isinstance(label, Review) else None
        return Outgoing(self.settings.labels_topic, label.id.encode(), value)

    async def pin(self, request: web.Request) -> web.Response:
        version = request.match_info["version"]
        try:
            await pin(self.state, self.settings.lineage, version)
        except VersionError as error:
            raise RequestError(404, str(error)) from None
        return json_reply({"lang": self.settings.lineage, "pinned": version})

    async def roll_back(self, request: web.Request) -> web.Response:
        lineage = self._lineage(request)
        try:
            return json_reply({"lang": lineage, "pinned": await roll_back(self.state, lineage)})
        except VersionError as error:
            raise RequestError(409, str(error)) from None

    async def unpin(self, request: web.Request) -> web.Response:
        lineage = self._lineage(request)
        await unpin(self.state, lineage)
        return json_reply({"lang": lineage, "pinned": None})

    async def list_dead_letters(self, request: web.Request) -> web.StreamResponse:
        return await _lines(request, (await self.dead_letters.report(letter) async for letter in self._chosen(request)))

    async def resend_dead_letters(self, request: web.Request) -> web.StreamResponse:
        return await _lines(request, (await self._resend(letter) async for letter in self._chosen(request)))

    async def discard_dead_letters(self, request: web.Request) -> web.StreamResponse:
        return await _lines(request, (await self._resolve(letter) async for letter in self._chosen(request)))

    async def _chosen(self, request: web.Request) -> AsyncIterator[DeadLetter]:
        positions = set(request.query.getall("position", ()))
        async with aclosing(self.dead_letters.unresolved()) as letters:
            async for letter in letters:
                if not positions or letter.record.position in positions:
                    yield letter

    async def _resend(self, letter: DeadLetter) -> LetterReport:
        """Straight to the analysis: the input topic may be someone else's, and would give it a new revision."""
        records = [letter.record]
        if letter.omitted:
            return LetterReport(letter.record.position, "it was too large to keep; send it again from its source")
        origin: Origin = "labels" if letter.record.topic == self.settings.labels_topic else "reviews"
        if failed := await self.delivery.deliver(records, await self.analysis.read(records, origin), origin):
            return LetterReport(letter.record.position, failed[0].reason)
        return await self._resolve(letter)

    async def _resolve(self, letter: DeadLetter) -> LetterReport:
        await self.dead_letters.resolve(letter)
        return LetterReport(letter.record.position, letter.reason, resolved=True)

    def _lineage(self, request: web.Request) -> str:
        """Any `lang` that is switched on means the one model."""
        self._check_lang(request)
        return self.settings.lineage

    def _check_lang(self, request: web.Request) -> None:
        if not set(request.query.getall("lang", ())) <= set(served := self.settings.served_languages):
            raise RequestError(400, f"lang must be one of the languages switched on: {', '.join(served)}")

    async def _refuse_if_pinned(self, lineage: str) -> None:
        if pinned := await read_pinned(self.state, lineage):
            raise RequestError(409, f"{pinned} is pinned; `aspectstream models unpin` lets new models in again")


async def _read_edits(request: web.Request) -> AspectEdits:
    try:
        edits = msgspec.convert(decode_fields(await read_body(request)), AspectEdits)
        check_limits(edits)
    except OptionError as error:
        raise RequestError(400, str(error)) from None
    except ValueError as error:
        raise RequestError(400, f"not edits to aspects or themes: {error}") from None
    return edits


async def _lines(request: web.Request, reports: AsyncIterator[LetterReport]) -> web.StreamResponse:
    """JSON Lines. The first is awaited before the status goes out, so that an outage is still a 503."""
    report = await anext(reports, None)
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    await response.prepare(request)
    while report:
        await response.write(msgspec.json.encode(report) + b"\n")
        report = await anext(reports, None)
    return response
