"""Published snapshots: how the trainer adds one, and how an operator chooses which serves."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace
from redis.exceptions import WatchError

from models.catalog import ModelInfo, Theme, lineage_of
from streams.state.connection import AsyncState, State
from streams.state.keys import RedisKeys

SNAPSHOTS_KEPT = 10


class VersionError(ValueError):
    """The version that an operator asked for cannot serve."""


class Candidate(Struct, frozen=True):
    """A snapshot's file, its description as JSON, and the version that was serving when work on it began."""

    raw: bytes
    info: bytes
    base: str | None = None
    wants_recent: bool = False  # the latest reviews are to be scored again by it


class _Descent(Struct):
    previous: str | None = None


class _Described(ModelInfo, frozen=True, kw_only=True):
    theme_ids: tuple[str, ...] = ()  # of an abridged description: the themes that its model could find


def version_name(lang: str, number: int) -> str:
    return f"{lang}-{number}"


def version_order(version: str) -> tuple[str, int]:
    """Sorts by lineage, then age, with the starter first."""
    lang, _, number = version.rpartition("-")
    return lang, int(number) if number.isdecimal() else 0


def is_starter(version: str) -> bool:
    return version_order(version)[1] == 0


def predecessor(info: bytes | None) -> str | None:
    """The version that the one described succeeded."""
    return msgspec.json.decode(info, type=_Descent).previous if info else None


def expired_by(version: str) -> str | None:
    """The version whose snapshot is dropped when this one is published."""
    lang, number = version_order(version)
    return version_name(lang, number - SNAPSHOTS_KEPT) if number > SNAPSHOTS_KEPT else None


def abridged(raw: bytes) -> bytes:
    """A description without its bulk, which later versions repeat: themes, dormant aspects and declarations' prose."""
    try:
        info = msgspec.json.decode(raw, type=_Described)
    except msgspec.DecodeError:
        return raw
    aspects = [
        replace(aspect, description="", examples=[])
        for aspect in info.aspects
        if not aspect.dormant or aspect.hidden or aspect.merged_into or aspect.id in info.id_map.values()
    ]
    theme_ids = (*info.theme_ids, *(theme.id for theme in info.themes if not theme.dormant))
    return msgspec.json.encode(replace(info, aspects=aspects, themes=[], theme_ids=theme_ids))


def serving_version(state: State, lineage: str) -> str:
    """Empty until one is published or pinned."""
    return (state.redis.hget(state.keys.serving, lineage) or b"").decode()


def is_pinned(state: State, lineage: str) -> bool:
    return bool(state.redis.hexists(state.keys.pinned, lineage))


def stored_snapshot(state: State, version: str) -> bytes:
    """Empty if it has expired."""
    return state.redis.get(state.keys.snapshot(version)) or b""


def stored_description(state: State, version: str) -> bytes | None:
    return state.redis.hget(state.keys.catalog, version)


def versions_of(state: State, lineage: str) -> list[str]:
    """The latest first."""
    versions = (name.decode() for name in state.redis.hkeys(state.keys.catalog))
    return sorted((each for each in versions if each.startswith(f"{lineage}-")), key=version_order, reverse=True)


def serving_description(state: State, lang: str) -> ModelInfo | None:
    """None until a worker has started."""
    raw = stored_description(state, serving_version(state, lang) or f"{lang}-starter")
    return msgspec.json.decode(raw, type=ModelInfo) if raw else None


def next_version(state: State, lineage: str) -> str:
    """Only publishing uses a number up, and only the lock's holder publishes."""
    orders = (version_order(version.decode()) for version in state.redis.hkeys(state.keys.catalog))
    return version_name(lineage, 1 + max((number for each, number in orders if each == lineage), default=0))


def publish(
    state: State,
    version: str,
    candidate: Candidate | None,
    *,
    lock_token: bytes,
    bookkeeping: Callable[[Any], object] = lambda _: None,
) -> bool:
    """One transaction makes the candidate serve and holds the trainer's `bookkeeping`.

    False, with nothing written, if the lock is no longer held with this token or an operator has stepped in, or if a
    worker has meanwhile found the version on the models topic, as after Redis was restored from a backup.
    """
    keys, lang = state.keys, lineage_of(version)
    with state.redis.pipeline() as transaction:
        transaction.watch(keys.trainer_lock, keys.serving, keys.pinned, keys.catalog)
        if transaction.get(keys.trainer_lock) != lock_token or transaction.hexists(keys.pinned, lang):
            return False
        if candidate and candidate.base not in (None, (transaction.hget(keys.serving, lang) or b"").decode()):
            return False
        if candidate and transaction.hexists(keys.catalog, version):
            return False
        expired = expired_by(version)
        described = transaction.hget(keys.catalog, expired) if expired else None
        transaction.multi()
        if candidate:
            _serve(transaction, keys, version, candidate, described)
        bookkeeping(transaction)
        try:
            transaction.execute()
        except WatchError:
            return False
    return True


def _serve(writes: Any, keys: RedisKeys, version: str, candidate: Candidate, expired_info: bytes | None) -> None:
    writes.set(keys.snapshot(version), candidate.raw).hset(keys.serving, lineage_of(version), version)
    writes.hset(keys.catalog, version, candidate.info).sadd(keys.unannounced, version)
    if candidate.wants_recent:
        writes.sadd(keys.wanting_recent, version)
    if expired := expired_by(version):
        writes.delete(keys.snapshot(expired))
    if expired_info:
        writes.hset(keys.catalog, expired, abridged(expired_info))


async def pin(state: AsyncState, lineage: str, version: str) -> None:
    """Serve this version, and train no successor until it is unpinned."""
    if not await state.redis.hexists(state.keys.catalog, version):
        raise VersionError(f"there is no model {version}; `aspectstream models list` shows them")
    if lineage_of(version) != lineage:
        raise VersionError(f"{version} can no longer serve: the models of {lineage} now serve every language")
    if not is_starter(version) and not await state.redis.exists(state.keys.snapshot(version)):
        raise VersionError(f"{version} is gone: only the last {SNAPSHOTS_KEPT} models are kept")
    await (
        state.redis.pipeline()
        .hset(state.keys.serving, lineage, version)
        .hset(state.keys.pinned, lineage, version)
        .execute()
    )


async def unpin(state: AsyncState, lineage: str) -> None:
    await state.redis.hdel(state.keys.pinned, lineage)


async def roll_back(state: AsyncState, lineage: str) -> str:
    """Pin the version that the serving one succeeded, and return it."""
    serving = await state.redis.hget(state.keys.serving, lineage)
    if not (previous := serving and predecessor(await state.redis.hget(state.keys.catalog, serving))):
        raise VersionError("the starter serves, so there is nothing to roll back to")
    await pin(state, lineage, previous)
    return str(previous)


async def read_pinned(state: AsyncState, lineage: str) -> str:
    """Empty if none is."""
    return (await state.redis.hget(state.keys.pinned, lineage) or b"").decode()


async def read_serving_version(state: AsyncState, lineage: str) -> str:
    return (await state.redis.hget(state.keys.serving, lineage) or b"").decode()


async def read_snapshot(state: AsyncState, version: str) -> bytes:
    return await state.redis.get(state.keys.snapshot(version)) or b""


async def read_description(state: AsyncState, version: str) -> bytes | None:
    return await state.redis.hget(state.keys.catalog, version)


async def read_descriptions(state: AsyncState) -> list[ModelInfo]:
    """Oldest first, without what something else wrote to the models topic.

    An abridged one gets its themes back, as the next version that lists them describes them.
    """
    found = []
    themes: dict[tuple[str, str], Theme] = {}
    for raw in reversed(await read_catalog(state)):
        with suppress(msgspec.DecodeError):
            fields = asdict(info := msgspec.json.decode(raw, type=_Described))
            themes |= {(info.lang, theme.id): replace(theme, dormant=False) for theme in info.themes}
            restored = [theme for id_ in fields.pop("theme_ids") if (theme := themes.get((info.lang, id_)))]
            found.append(replace(ModelInfo(**fields), themes=info.themes + restored))
    return found[::-1]


async def read_catalog(state: AsyncState) -> list[Raw]:
    """Every version's description, oldest first."""
    catalog = await state.redis.hgetall(state.keys.catalog)
    return [Raw(catalog[version]) for version in sorted(catalog, key=lambda each: version_order(each.decode()))]
