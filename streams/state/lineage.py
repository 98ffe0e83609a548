"""One lineage of models serves all languages. Formats 1 and 2 had one for each, and the others are now former ones."""

import logging

from models.catalog import lineage_of
from models.languages import LANGUAGES
from streams.settings import Settings
from streams.state.connection import AsyncState, State
from streams.state.versions import is_starter, serving_version

log = logging.getLogger(__name__)


async def with_stored_lineage(settings: Settings, state: AsyncState) -> Settings:
    """The first role to start names the lineage for good, because stored events, labels and edits hold its ids."""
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
    chosen = settings.lang if settings.lang in stored else min(stored, default=settings.lang)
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
