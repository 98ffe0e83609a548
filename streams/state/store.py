"""The connection to Redis and the name of every key in it. docs/stream.md describes the layout."""

import logging
from importlib.resources import files
from typing import Any

import redis
import redis.asyncio
from msgspec import Struct

from streams.settings import Settings, SettingsError

log = logging.getLogger(__name__)

_CONNECTION: dict[str, Any] = {"socket_timeout": 30, "socket_connect_timeout": 3, "protocol": 2}


class Keys(Struct, frozen=True):
    prefix: str

    @property
    def labels(self) -> "Keys":
        """Labelled reviews follow the same revision rules in a key space of their own."""
        return Keys(f"{self.prefix}:labels")

    # apply_changes.lua builds the next four names too.

    @property
    def totals(self) -> str:
        return f"{self.prefix}:totals"

    def review(self, review_id: str) -> str:
        return f"{self.prefix}:review:{review_id}"

    def counts(self, lang: str) -> str:
        return f"{self.prefix}:counts:{lang}"

    def corpus(self, lang: str) -> str:
        return f"{self.prefix}:corpus:{lang}"

    def dead_letter(self, position: str) -> str:
        return f"{self.prefix}:dead-letter:{position}"

    def snapshot(self, version: str) -> str:
        return f"{self.prefix}:snapshot:{version}"

    @property
    def serving(self) -> str:
        return f"{self.prefix}:serving"

    @property
    def catalog(self) -> str:
        return f"{self.prefix}:catalog"

    @property
    def unannounced(self) -> str:
        return f"{self.prefix}:unannounced"

    @property
    def trainer_lock(self) -> str:
        return f"{self.prefix}:trainer:lock"

    @property
    def trainer_alive(self) -> str:
        return f"{self.prefix}:trainer:alive"

    @property
    def retrain_requests(self) -> str:
        return f"{self.prefix}:trainer:requests"

    @property
    def attempts(self) -> str:
        return f"{self.prefix}:trainer:attempts"

    def edits(self, lang: str) -> str:
        return f"{self.prefix}:trainer:edits:{lang}"

    def edit_outcome(self, edit_id: str) -> str:
        return f"{self.prefix}:trainer:edit:{edit_id}"

    def declared(self, lang: str) -> str:
        return f"{self.prefix}:trainer:declared:{lang}"

    @property
    def pinned(self) -> str:
        return f"{self.prefix}:pinned"

    def provisional(self, lang: str) -> str:
        return f"{self.prefix}:provisional:{lang}"

    @property
    def to_rescore(self) -> str:
        return f"{self.prefix}:rescore"

    @property
    def rescoring_lock(self) -> str:
        return f"{self.prefix}:rescore:lock"

    @property
    def token(self) -> str:
        return f"{self.prefix}:token"

    @property
    def workers(self) -> str:
        return f"{self.prefix}:workers"


# Both clients are typed as Any: redis-py's replies are unions of every protocol and decoding mode.


def connect(settings: Settings) -> Any:
    return redis.Redis.from_url(_url(settings), **_CONNECTION)


def connect_async(settings: Settings) -> Any:
    return redis.asyncio.Redis.from_url(_url(settings), **_CONNECTION)


async def check_keeps_its_keys(client: Any) -> None:
    """An evicted entry would be counted twice, so a server that evicts is refused."""
    try:
        info = await client.info()
    except redis.ResponseError:  # This user may not ask.
        return
    if info.get("maxmemory") and (policy := str(info.get("maxmemory_policy"))).startswith("allkeys"):
        raise SettingsError(f"Redis would drop reviews when full: its maxmemory-policy is {policy}. Set noeviction.")
    if info.get("aof_enabled") == 0:
        log.warning("Redis has appendonly off, so if it crashes it forgets reviews that Kafka will not deliver again")


def lua(name: str) -> str:
    return (files("streams") / "lua" / f"{name}.lua").read_text(encoding="utf-8")


def _url(settings: Settings) -> str:
    if settings.redis is None:
        raise SettingsError("No Redis is set. Name one with --redis or ASPECTSTREAM_REDIS.")
    return settings.redis
