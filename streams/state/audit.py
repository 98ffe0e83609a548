"""What the audit of the events topic has seen, so that another worker can go on with it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from streams.state.connection import AsyncState


class Nudge(NamedTuple):
    """A deleted review's tombstone is to be sent to this partition once more."""

    partition: int
    due_ms: int
    review_id: str

    @property
    def field(self) -> str:
        return f"{self.partition}:{self.due_ms}"


class AuditNotes:
    def __init__(self, state: AsyncState) -> None:
        self._redis, self._keys = state.redis, state.keys

    async def offsets(self) -> dict[int, int]:
        """Each partition's first unaudited one."""
        return {int(each): int(offset) for each, offset in (await self._redis.hgetall(self._keys.audited)).items()}

    async def advance(self, offsets: Mapping[int, int]) -> None:
        await self._redis.hset(self._keys.audited, mapping=offsets)

    async def begin_again(self) -> None:
        await self._redis.delete(self._keys.audited)

    async def note_last_records(self, *, outdated: Collection[str], current: Collection[str], now_ms: int) -> None:
        writes = self._redis.pipeline()
        if outdated:
            writes.zadd(self._keys.outdated, dict.fromkeys(outdated, now_ms))
        if current:
            writes.zrem(self._keys.outdated, *current)
        await writes.execute()

    async def outdated(self, until_ms: int) -> list[str]:
        """The reviews whose last record was found outdated by then."""
        return [each.decode() for each in await self._redis.zrangebyscore(self._keys.outdated, "-inf", until_ms)]

    async def forget_outdated(self, until_ms: int) -> None:
        await self._redis.zremrangebyscore(self._keys.outdated, "-inf", until_ms)

    async def nudges(self) -> list[Nudge]:
        noted = ((*field.split(b":"), id_) for field, id_ in (await self._redis.hgetall(self._keys.nudges)).items())
        return [Nudge(int(partition), int(due), id_.decode()) for partition, due, id_ in noted]

    async def plan(self, nudge: Nudge) -> None:
        await self._redis.hset(self._keys.nudges, nudge.field, nudge.review_id)

    async def forget(self, nudge: Nudge) -> None:
        await self._redis.hdel(self._keys.nudges, nudge.field)

    async def partition_counts(self) -> set[int]:
        """Every number of partitions that the topic has had."""
        return set(map(int, await self._redis.smembers(self._keys.partition_counts)))

    async def add_partition_counts(self, *counts: int) -> None:
        await self._redis.sadd(self._keys.partition_counts, *counts)
