"""Notes on the topics' offsets: where they ended, what Kafka removed unread, and what every reader has finished."""

from collections.abc import Mapping
from datetime import timedelta

import msgspec

from streams.state.connection import AsyncState, lua

# By topic and partition.
TopicOffsets = Mapping[tuple[str, int], int]


class TopicNotes:
    """Of the reviews topic or the labels topic."""

    def __init__(self, state: AsyncState, topic: str, *, of_labels: bool) -> None:
        self.topic = topic
        self._redis, self._totals = state.redis, state.keys.totals
        self._keys = state.keys.labels if of_labels else state.keys
        self._note_ends = state.redis.register_script(lua("note_ends"))
        self._note_reset = state.redis.register_script(lua("note_reset"))

    async def note_ends(self, ends: Mapping[int, int], last_read: Mapping[int, int]) -> None:
        keys = [self._keys.ends(self.topic, partition) for partition in last_read]
        await self._note_ends(keys=keys, args=[msgspec.msgpack.encode(ends), *last_read.values()])

    async def first_unread(self, partition: int) -> int:
        return int(await self._redis.hget(self._keys.read(self.topic), partition) or 0)

    async def note_reset(self, partition: int, *, wanted: int | None, first: int, is_rewound: bool) -> int:
        """Returns how many offsets were skipped, unless they have already been counted."""
        keys = [self._totals, self._keys.read(self.topic), self._keys.ends(self.topic, partition)]
        args = [partition, -1 if wanted is None else wanted, first, int(is_rewound)]
        return int(await self._note_reset(keys=keys, args=args))


async def take_trimming_turn(state: AsyncState, period: timedelta) -> bool:
    """True for one worker in each period."""
    return bool(await state.redis.set(state.keys.trimming_turn, "", nx=True, px=period))


async def read_long_ago(state: AsyncState, read_now: TopicOffsets, age_ms: int) -> TopicOffsets:
    """Notes what is read now, and returns what was read that long ago. Records' timestamps cannot tell."""
    redis, notes, now = state.redis, state.keys.trimming_notes, await state.now_ms()
    await redis.zadd(notes, {msgspec.json.encode([(*each, offset) for each, offset in read_now.items()]): now}, nx=True)
    if not (old := await redis.zrangebyscore(notes, "-inf", now - age_ms)):
        return {}
    await redis.zrem(notes, *old)
    return {(topic, partition): offset for topic, partition, offset in msgspec.json.decode(old[-1])}
