"""The connection to Redis and the name of every key in it. docs/operations.md describes the layout."""

from importlib.resources import files
from typing import Any, cast

import redis
import redis.asyncio
import redis.asyncio.retry
import redis.retry
from msgspec import Struct
from redis.backoff import NoBackoff

from streams.kafka.tls import NEEDLESS_CHECKS
from streams.settings import Settings, SettingsError
from streams.state.clients import AsyncRedis, Redis
from streams.state.sentinel import connect_through_sentinel, connect_through_sentinel_async, is_sentinel_url

# Of every key and value. docs/operations.md says which changes keep the number.
FORMAT = 3
# Begins the token in the trainer's lock while its holder only looks for new themes.
LOOKING = b"looking:"

_CONNECTION: dict[str, Any] = {"socket_timeout": 30, "socket_connect_timeout": 3, "protocol": 2}
# These close the connection, so that after a failover the host's name is looked up again. The client itself repeats
# nothing, because it cannot know whether a command such as RPUSH has run.
_RECONNECT_AFTER = (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError)


class Keys(Struct, frozen=True):
    prefix: str

    @property
    def labels(self) -> "Keys":
        """Labelled reviews follow the same revision rules in a key space of their own."""
        return Keys(f"{self.prefix}:labels")

    @property
    def format(self) -> str:
        return f"{self.prefix}:format"

    @property
    def lineage(self) -> str:
        return f"{self.prefix}:lineage"

    @property
    def former(self) -> str:
        return f"{self.prefix}:lineage:former"

    # The scripts build the names from here to `ends` too, and some that only they use.

    @property
    def totals(self) -> str:
        return f"{self.prefix}:totals"

    def review(self, review_id: str) -> str:
        return f"{self.prefix}:review:{review_id}"

    def counts(self, lang: str) -> str:
        return f"{self.prefix}:counts:{lang}"

    def corpus(self, lang: str) -> str:
        return f"{self.prefix}:corpus:{lang}"

    def recent(self, lang: str) -> str:
        return f"{self.prefix}:recent:{lang}"

    @property
    def languages(self) -> str:
        return f"{self.prefix}:languages"

    def unread(self, lang: str) -> str:
        return f"{self.prefix}:unread:{lang}"

    def dead_letter(self, position: str) -> str:
        return f"{self.prefix}:dead-letter:{position}"

    def read(self, topic: str) -> str:
        return f"{self.prefix}:read:{topic}"

    def ends(self, topic: str, partition: int) -> str:
        return f"{self.read(topic)}:{partition}"

    @property
    def trimming_turn(self) -> str:
        return f"{self.prefix}:trimming:turn"

    @property
    def trimming_notes(self) -> str:
        return f"{self.prefix}:trimming:notes"

    def snapshot(self, version: str) -> str:
        return f"{self.prefix}:snapshot:{version}"

    @property
    def serving(self) -> str:
        return f"{self.prefix}:serving"

    @property
    def catalog(self) -> str:
        return f"{self.prefix}:catalog"

    @property
    def recalled(self) -> str:
        return f"{self.prefix}:catalog:recalled"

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

    @property
    def looks(self) -> str:
        return f"{self.prefix}:trainer:looks"

    def edits(self, lang: str) -> str:
        return f"{self.prefix}:trainer:edits:{lang}"

    def edit_outcome(self, edit_id: str) -> str:
        return f"{self.prefix}:trainer:edit:{edit_id}"

    def declarations(self, lang: str) -> str:
        return f"{self.prefix}:trainer:declarations:{lang}"

    def declared(self, lang: str) -> str:
        return f"{self.prefix}:trainer:declared:{lang}"

    @property
    def pinned(self) -> str:
        return f"{self.prefix}:pinned"

    @property
    def profile(self) -> str:
        return f"{self.prefix}:profile"

    @property
    def provisional(self) -> str:
        return f"{self.prefix}:provisional"

    @property
    def to_rescore(self) -> str:
        return f"{self.prefix}:rescore"

    @property
    def wanting_recent(self) -> str:
        return f"{self.prefix}:rescore:recent"

    @property
    def former_to_rescore(self) -> str:
        return f"{self.prefix}:rescore:former"

    @property
    def unread_unlisted(self) -> str:
        return f"{self.prefix}:rescore:unlisted"

    @property
    def being_rescored(self) -> str:
        return f"{self.prefix}:rescore:round"

    @property
    def leading_worker(self) -> str:
        return f"{self.prefix}:events:worker"

    @property
    def audited(self) -> str:
        return f"{self.prefix}:events:audited"

    @property
    def outdated(self) -> str:
        return f"{self.prefix}:events:outdated"

    @property
    def nudges(self) -> str:
        return f"{self.prefix}:events:nudges"

    @property
    def partition_counts(self) -> str:
        return f"{self.prefix}:events:partitions"

    @property
    def holds_text(self) -> str:
        return f"{self.prefix}:events:forgets"

    @property
    def restore_requests(self) -> str:
        return f"{self.prefix}:events:restore"

    @property
    def unsent(self) -> str:
        return f"{self.prefix}:events:unsent"

    @property
    def dashboard(self) -> str:
        return f"{self.prefix}:dashboard"

    @property
    def dashboard_lag(self) -> str:
        return f"{self.prefix}:dashboard:lag"

    def notified(self, recipient: str) -> str:
        return f"{self.prefix}:notified:{recipient}"

    @property
    def identity(self) -> str:
        return f"{self.prefix}:identity"

    @property
    def replicated(self) -> str:
        return f"{self.prefix}:replicated"

    @property
    def token(self) -> str:
        return f"{self.prefix}:token"

    @property
    def workers(self) -> str:
        return f"{self.prefix}:workers"


def connect(settings: Settings) -> Redis:
    retry = redis.retry.Retry(NoBackoff(), 0, _RECONNECT_AFTER)
    if is_sentinel_url(url := _url(settings)):
        return connect_through_sentinel(url, retry=retry, **_options(url))
    return cast("Redis", Redis.from_url(url, retry=retry, **_options(url)))


def connect_async(settings: Settings) -> AsyncRedis:
    retry = redis.asyncio.retry.Retry(NoBackoff(), 0, _RECONNECT_AFTER)
    if is_sentinel_url(url := _url(settings)):
        return connect_through_sentinel_async(url, retry=retry, **_options(url))
    # A burst of HTTP requests waits its turn; the default pool would fail them, and the agents' writes too.
    pool = redis.asyncio.BlockingConnectionPool.from_url(url, retry=retry, **_options(url))
    return cast("AsyncRedis", AsyncRedis.from_pool(pool))


def lua(*names: str) -> str:
    """One script: the last of these files, after those whose functions it calls."""
    return "".join((files("streams") / "lua" / f"{name}.lua").read_text(encoding="utf-8") for name in names)


async def now_ms(redis: AsyncRedis) -> int:
    """By Redis's clock, since the workers' own may disagree."""
    seconds, microseconds = await redis.time()
    return int(seconds * 1000 + microseconds // 1000)


def _options(url: str) -> dict[str, Any]:
    return _CONNECTION | ({"ssl_exclude_verify_flags": [NEEDLESS_CHECKS]} if url.startswith("rediss") else {})


def _url(settings: Settings) -> str:
    if settings.redis is None:
        raise SettingsError("No Redis is set. Name one with --redis or ASPECTSTREAM_REDIS.")
    return settings.redis
