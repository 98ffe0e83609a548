"""How far a recipient has been told of the alerts, and of the weekly digests."""

from collections.abc import Mapping
from datetime import datetime

from streams.state.connection import AsyncState

_DIGEST = "digest"


class Notified:
    def __init__(self, state: AsyncState, recipient: str) -> None:
        self._redis, self._key = state.redis, state.keys.notified(recipient)

    async def is_enrolled(self) -> bool:
        return bool(await self._redis.exists(self._key))

    async def enrol(self, offsets: Mapping[int, int], now: datetime) -> None:
        await self._redis.hset(self._key, mapping={**offsets, _DIGEST: now.isoformat()})

    async def first_unsent(self, partition: int) -> int:
        return int(await self._redis.hget(self._key, partition) or 0)

    async def note_sent_before(self, partition: int, offset: int) -> None:
        await self._redis.hset(self._key, partition, offset)

    async def last_digest(self) -> datetime | None:
        sent = await self._redis.hget(self._key, _DIGEST)
        return datetime.fromisoformat(sent.decode()) if sent else None

    async def note_digest(self, due: datetime) -> None:
        await self._redis.hset(self._key, _DIGEST, due.isoformat())
