"""One lineage of models serves all languages. Formats 1 and 2 had one for each, and the others are now former ones."""

import logging
from collections.abc import Collection

import msgspec
from msgspec import Struct

from models.catalog import lineage_of
from models.event import Revision
from models.languages import LANGUAGES
from streams.settings import Settings
from streams.state.connection import AsyncState, State
from streams.state.ledger import scan_entries
from streams.state.versions import is_starter, serving_version

log = logging.getLogger(__name__)

_CLOCK_ERROR_MS = 24 * 3_600_000


class LineageHistory(Struct, frozen=True, omit_defaults=True):
    """Which lineage serves, which others there were, and where in the labels topic their ids gave way to its own."""

    main: str
    former: list[str] = []
    shared_from_offsets: dict[int, int] = {}
    shared_from_ms: int = 0

    def former_at(self, label: Revision) -> list[str]:
        """The languages that had ids of their own when this label was written."""
        is_earlier = label.offset < self.shared_from_offsets.get(label.partition, 0)
        # A topic that is made anew gives the same offsets out again.
        return self.former if is_earlier and label.timestamp < self.shared_from_ms + _CLOCK_ERROR_MS else []


async def read_history(state: AsyncState) -> LineageHistory | None:
    raw = await state.redis.get(state.keys.lineage_history)
    return msgspec.json.decode(raw, type=LineageHistory) if raw else None


async def store_history(state: AsyncState, history: LineageHistory) -> LineageHistory:
    """Returns the one that stands, which is another worker's if that came first. The other roles follow its lineage."""
    if earlier := await state.redis.set(state.keys.lineage_history, msgspec.json.encode(history), nx=True, get=True):
        history = msgspec.json.decode(earlier, type=LineageHistory)
    await state.redis.set(state.keys.lineage, history.main)
    return history


async def first_shared_labels(state: AsyncState) -> dict[int, int]:
    """For each partition that has any, the lowest offset of a label that is stored as holding shared ids."""
    first: dict[int, int] = {}
    async for entries in scan_entries(state.labels):
        for where in (each.revision for each in entries.values() if (label := each.original) and label.has_shared_ids):
            first[where.partition] = min(where.offset, first.get(where.partition, where.offset))
    return first


def stored_lineage(state: State) -> str:
    """Empty if Redis has lost its data."""
    return (state.redis.get(state.keys.lineage) or b"").decode()


def main_among(lineages: Collection[str], lang: str) -> str:
    return lang if lang in lineages else min(lineages, default=lang)


async def with_stored_lineage(settings: Settings, state: AsyncState) -> Settings:
    """The first start names the lineage for good, because stored events, labels and edits hold its ids."""
    stored = await state.redis.set(state.keys.lineage, settings.lineage, nx=True, get=True)
    lineage = stored.decode() if stored else settings.lineage
    if lineage != settings.lineage:
        log.warning(
            "lang is %(lang)s, but the stored models and ids are those of %(own)s. They go on serving every language, "
            "and %(own)s stays switched on. For models named in %(lang)s, start afresh with new data.",
            {"lang": settings.lang, "own": lineage},
        )
    return settings.with_lineage(lineage)


async def choose_among_lineages(settings: Settings, state: AsyncState) -> None:
    """The main language's goes on. It may be repeated without harm."""
    stored = {
        lineage_of(version.decode()) for version in await state.redis.hkeys(state.keys.catalog)
    } & LANGUAGES.keys()
    chosen = main_among(stored, settings.lang)
    lineage = (await state.redis.set(state.keys.lineage, chosen, nx=True, get=True) or chosen.encode()).decode()
    for lang in sorted(stored - {lineage}):
        if pinned := await state.redis.hget(state.keys.pinned, lang):
            log.warning("%s is no longer pinned. Its edits are the ones that will be carried over.", pinned.decode())
        log.info("The models of %s now serve %s too, and its next training carries over the edits", lineage, lang)
        await (
            state.redis.pipeline()
            .sadd(state.keys.former, lang)
            .sadd(state.keys.former_to_rescore, lang)
            .hdel(state.keys.pinned, lang)
            .execute()
        )


def former_languages(settings: Settings, state: State) -> list[str]:
    """Those that are switched on. Another's edits wait until it is."""
    former = state.redis.smembers(state.keys.former)
    return [lang for lang in settings.served_languages if lang.encode() in former]


def former_versions(settings: Settings, state: State) -> list[str]:
    """The last model that served each of them, unless that was its starter."""
    serving = (serving_version(state, lang) for lang in former_languages(settings, state))
    return [version for version in serving if version and not is_starter(version)]
