"""Which dead letters still count, and which review's deletion erases each. The letters themselves are in Kafka."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import msgspec

from streams.state.connection import AsyncState, lua

LetterAction = Literal["count", "resolve", "link"]


class LetterFacts(NamedTuple):
    position: str
    revision: tuple[int, ...]
    is_label: bool
    review_id: str | None


async def mark_letters(state: AsyncState, letters: Sequence[LetterFacts], action: LetterAction) -> None:
    mark = state.redis.register_script(lua("entries", "erasure", "mark_dead_letters"))
    await state.durably(partial(mark, args=[state.keys.prefix, action, *map(msgspec.msgpack.encode, letters)]))


async def are_settled(state: AsyncState, positions: Sequence[str]) -> list[bool]:
    """For each letter, whether it is resolved or erased."""
    marks = await state.redis.mget([state.keys.dead_letter(each) for each in positions]) if positions else []
    return list(map(bool, marks))
