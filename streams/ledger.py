"""What each review has added to Redis, kept so that its next revision can take it back."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Self

import msgspec
import zstandard
from msgspec import Struct

from models.event import Revision
from models.review import Review
from streams.store import Keys, lua

_COMPRESSOR = zstandard.ZstdCompressor()


class Change(Struct, frozen=True, gc=False):
    """One revision of one review, encoded for apply_changes.lua."""

    id: str
    entry: bytes
    parsed: bytes = b""

    @classmethod
    def of_review(
        cls, review: Review, revision: Revision, *, lang: str, counts: dict[str, int], parsed: bytes | None
    ) -> Self:
        """Without a parse, as in an unsupported language, the review is kept but belongs to no language."""
        compressed = _COMPRESSOR.compress(msgspec.json.encode(review))
        return cls(review.id, _head(revision, lang if parsed else "", counts) + compressed, parsed or b"")

    @classmethod
    def of_deletion(cls, review_id: str, revision: Revision) -> Self:
        return cls(review_id, _head(revision))


def _head(revision: Revision, *effect: object) -> bytes:
    # The review follows the head rather than sitting in it, because Redis's MessagePack has no binary type.
    packed = msgspec.msgpack.encode((msgspec.structs.astuple(revision), *effect))
    return len(packed).to_bytes(4) + packed


class Ledger:
    """Writes to one key space. Every write may be repeated without harm."""

    def __init__(
        self, redis: Any, keys: Keys, *, corpus_reviews: int | None = None, retention: timedelta | None = None
    ) -> None:
        self._keys = keys
        self._corpus_limit = corpus_reviews or 0
        self._retention_ms = max(1, retention // timedelta(milliseconds=1)) if retention else 0
        self._apply = redis.register_script(lua("apply_changes"))
        self._count_dead_letters = redis.register_script(lua("count_dead_letters"))

    async def apply(self, changes: Sequence[Change]) -> list[bool]:
        """Apply a batch atomically. True for each change that no higher revision had superseded."""
        if not changes:
            return []
        fields = (field for change in changes for field in msgspec.structs.astuple(change))
        orders = await self._apply(args=[self._keys.prefix, self._corpus_limit, self._retention_ms, *fields])
        return [order >= 0 for order in orders]

    async def count_dead_letters(self, positions: Sequence[str]) -> None:
        if positions:
            markers = map(self._keys.dead_letter, positions)
            await self._count_dead_letters(keys=[self._keys.totals, *markers], args=[self._retention_ms])


def read_counts(redis: Any, keys: Keys, lang: str) -> dict[str, int]:
    """Every count of a language, keyed "noun<TAB>adj" or "noun<TAB>adj<TAB>adj". None is zero.

    Read in pages so as not to block the workers, so it is an exact snapshot only while nothing is written.
    """
    return {key.decode(): int(count) for key, count in redis.hscan_iter(keys.counts(lang), count=5_000)}


def read_corpus(redis: Any, keys: Keys, lang: str) -> list[bytes]:
    """The parsed reviews of a language, in no order. A scan may repeat one, hence the dict."""
    return list(dict(redis.hscan_iter(keys.corpus(lang), count=500)).values())


def read_review(redis: Any, keys: Keys, review_id: str) -> Review | None:
    """The latest revision of a review, or None if it is unknown, deleted or past retention."""
    entry = redis.get(keys.review(review_id)) or b""
    compressed = entry[4 + int.from_bytes(entry[:4]) :]
    return msgspec.json.decode(zstandard.decompress(compressed), type=Review) if compressed else None
