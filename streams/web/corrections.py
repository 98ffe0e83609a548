"""`POST /corrections`: what an analyst says of one opinion becomes a label, and counts at once."""

import asyncio
from dataclasses import dataclass
from typing import Literal

import msgspec
from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace
from yarl import URL

from models.correction import Answer, Correction
from models.labels import OVERALL
from models.review import Polarity, decode_fields
from streams.kafka.broker import Broker
from streams.records import Outgoing, Record
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.corrections import LINEAGE, StoredCorrection, read_corrections
from streams.state.versions import read_descriptions
from streams.web.relay import REFRESH_PATH, Relay
from streams.web.replies import RequestError, json_reply, read_body
from streams.worker.analysis import AnalysisProcess
from streams.worker.delivery import Delivery

_OVERALL_IN_API = "_"
_PATIENCE_SECONDS = 20


class _Spans(Struct, frozen=True, kw_only=True):
    target: tuple[int, int] | None = None
    cues: list[tuple[int, int, bool]] = []


class CorrectionRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    review: str
    opinion: _Spans
    polarity: Polarity | Literal["none"] | None = None
    aspect: str | None = None
    undo: bool = False

    def __post_init__(self) -> None:
        if self.undo == bool(self.polarity or self.aspect):
            raise ValueError("give polarity, aspect or both, or else undo")


class _ShownOpinion(_Spans, frozen=True, kw_only=True):
    start: int
    end: int
    correction: str | None
    found: Answer | None


class _ShownReview(Struct, frozen=True):
    """As much of /api/review as is needed."""

    id: str
    text: str
    lang: str
    opinions: list[_ShownOpinion]


@dataclass(frozen=True)
class Corrector:
    settings: Settings
    state: AsyncState
    broker: Broker
    analysis: AnalysisProcess
    delivery: Delivery
    relay: Relay

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/corrections", self.correct)]

    async def correct(self, request: web.Request) -> web.Response:
        try:
            asked = msgspec.convert(decode_fields(await read_body(request)), CorrectionRequest)
        except ValueError as error:
            raise RequestError(400, f"not a correction: {error}") from None
        async with asyncio.timeout(_PATIENCE_SECONDS):
            found = await self.relay.ask("GET", URL("/api/review").with_query(id=asked.review[:1_001]))
            review = msgspec.json.decode(found, type=_ShownReview)
            so_far = await self._so_far(review, asked.opinion)
            # One that keeps the aspect of a former lineage stays a correction of that lineage.
            is_shared = asked.aspect or not so_far.own_lineage
            correction, label = so_far.under(self.analysis.model) if is_shared else so_far.correction, None
            if not asked.undo:
                fields = (await self._amended(correction, asked, review.lang)).to_label(review.text, review.lang)
                label = msgspec.json.encode(fields | ({LINEAGE: self.settings.lineage} if is_shared else {}))
            await self._store(correction.id, label)
            await self.relay.ask("POST", URL(REFRESH_PATH))
        return json_reply({"id": correction.id})

    async def _so_far(self, review: _ShownReview, place: _Spans) -> StoredCorrection:
        """The opinion's correction, or one that changes nothing yet."""
        opinion = next(
            (each for each in review.opinions if (each.target, each.cues) == (place.target, place.cues)), None
        )
        if opinion is None:
            raise RequestError(409, "the review has no such opinion; it may have been edited or scored again")
        for stored in await read_corrections(self.state, filter(None, [opinion.correction])):
            if placed := stored.correction.placed_in(review.text):
                return replace(stored, correction=placed)
        blank = _blank(review, opinion)
        # Its id comes from its place, where another correction may have stood before an edit of the review.
        while taken := await read_corrections(self.state, [blank.id]):
            placed = taken[0].correction.placed_in(review.text)
            if placed and (placed.target, placed.cue) == (blank.target, blank.cue):
                return replace(taken[0], correction=placed)
            name, _, number = blank.id.rpartition("@")
            blank = replace(blank, id=f"{name}@{int(number) + 1}")
        return StoredCorrection(blank)

    async def _amended(self, correction: Correction, asked: CorrectionRequest, lang: str) -> Correction:
        if lang not in self.settings.served_languages:
            raise RequestError(400, f"the review's language, {lang}, is no longer switched on")
        if asked.aspect not in (None, _OVERALL_IN_API):
            models = await read_descriptions(self.state)
            known = {aspect.id for info in models if info.lang == self.settings.lineage for aspect in info.aspects}
            if asked.aspect not in known:
                raise RequestError(400, "aspect must be _ for overall, or one of the ids in /api/aspects")
        # What has an aspect is an opinion again.
        polarity = asked.polarity or (None if correction.polarity == "none" else correction.polarity)
        aspect = OVERALL if asked.aspect == _OVERALL_IN_API else asked.aspect or correction.aspect
        return replace(correction, polarity=polarity, aspect=aspect)

    async def _store(self, label_id: str, label: bytes | None) -> None:
        """On the labels topic first, so that a replay has it. Then in Redis, without waiting for its turn."""
        outgoing = Outgoing(self.settings.labels_topic, label_id.encode(), label)
        if not (revision := await self.broker.append(outgoing)):
            raise RequestError(413, f"the review is larger than the topic {outgoing.topic} takes")
        records = [Record(outgoing.topic, revision, outgoing.key, label)]
        if failed := await self.delivery.deliver(records, await self.analysis.read(records, "labels"), "labels"):
            raise RequestError(400, failed[0].reason)


def _blank(review: _ShownReview, shown: _ShownOpinion) -> Correction:
    found = shown.found or Answer()
    was = replace(found, aspect=None) if found.aspect == _OVERALL_IN_API else found
    cues = [(start, end) for start, end, _ in shown.cues]
    return Correction.at(review.id, review.text, (shown.start, shown.end), shown.target, cues, was)
