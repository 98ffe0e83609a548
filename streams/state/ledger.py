"""What each review has added to Redis, kept so that its next revision can take it back."""

import struct
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import accumulate
from typing import Any, Self

import msgspec
import zstandard
from msgspec import Struct
from msgspec.structs import astuple

from models.event import Event, Revision
from models.review import Review
from streams.insight.summary import Summary, summarise
from streams.state.store import Keys, lifetime_ms, lua

Header = tuple[str, bytes | None]

_COMPRESSOR = zstandard.ZstdCompressor()
_LENGTHS = struct.Struct(">II")
_SUMMARY = msgspec.msgpack.Decoder(Summary | None)


class _Body(Struct, frozen=True, omit_defaults=True, gc=False):
    """What it takes to make the review's event again. JSON, because `meta` may hold integers of any size."""

    review: Review
    headers: Sequence[Header] = ()


class Change(Struct, frozen=True, gc=False):
    """One revision of one review, encoded for apply_changes.lua."""

    id: str
    entry: bytes
    parsed: bytes = b""

    @classmethod
    def of_review(
        cls,
        review: Review,
        revision: Revision,
        *,
        lang: str,
        counts: dict[str, int],
        parsed: bytes | None,
        event: Event | None = None,
        headers: Sequence[Header] = (),
    ) -> Self:
        """Without a parse, as in an unsupported language, the review is kept but belongs to no language.

        Without an event, as for a label, it stays off the dashboard.
        """
        head = (astuple(revision), lang if parsed else "", counts)
        return cls(review.id, _entry(head, _Body(review, headers), event), parsed or b"")

    @classmethod
    def of_rescore(cls, review: Review, revision: Revision, event: Event, headers: Sequence[Header] = ()) -> Self:
        """New opinions for a stored revision. If that is no longer the stored one, this counts as superseded."""
        return cls(review.id, _entry((astuple(revision),), _Body(review, headers), event))

    @classmethod
    def of_deletion(cls, review_id: str, revision: Revision) -> Self:
        return cls(review_id, _entry((astuple(revision),), None, None))

    @classmethod
    def of_withdrawal(cls, review_id: str, revision: Revision) -> Self:
        """Like a deletion, for a revision that no event describes. It erases no correction or dead letter."""
        return cls(review_id, _entry((astuple(revision), None, None, None, True), None, None))


class Stretch(Struct, frozen=True):
    """Where a batch that is read in turn lies in its topic. `last` is its last offset in each partition."""

    topic: str
    last: Mapping[int, int]


class Receipt(Struct, frozen=True):
    """What became of a batch's changes, by their indexes."""

    latest: list[bool]
    """True for each that no later revision had superseded."""
    raised: dict[int, int]
    """The timestamp in the revision of each that came later than the stored one, but was stamped earlier."""
    superseded: list[int]
    """Those that were dropped at their first reading, and not in a replay."""


class Stored(Struct, frozen=True):
    """A live review as Redis holds it."""

    review: Review
    revision: Revision
    summary: Summary | None
    headers: Sequence[Header] = ()

    @property
    def model(self) -> str | None:
        return self.summary.model if self.summary else None


def _entry(head: tuple[object, ...], body: _Body | None, event: Event | None) -> bytes:
    # The body follows the other two rather than sitting with them, because Redis's MessagePack has no binary type.
    packed_head, summary = msgspec.msgpack.encode(head), msgspec.msgpack.encode(event and summarise(event))
    compressed = _COMPRESSOR.compress(msgspec.json.encode(body)) if body else b""
    return _LENGTHS.pack(len(packed_head), len(summary)) + packed_head + summary + compressed


def revision_of(entry: bytes) -> Revision:
    """Of the value of any review's key, a deleted one's too."""
    head_length, _ = _LENGTHS.unpack_from(entry)
    return Revision(*msgspec.msgpack.decode(entry[_LENGTHS.size : _LENGTHS.size + head_length])[0])


def decode_entry(entry: bytes | None) -> Stored | None:
    """The value of a review's key. None if the review is unknown, deleted or past retention."""
    if entry is None:
        return None
    _, head_end, summary_end = accumulate(_LENGTHS.unpack_from(entry), initial=_LENGTHS.size)
    if summary_end == len(entry):
        return None
    body = msgspec.json.decode(zstandard.decompress(entry[summary_end:]), type=_Body)
    return Stored(body.review, revision_of(entry), _SUMMARY.decode(entry[head_end:summary_end]), body.headers)


class Ledger:
    """Writes to one key space. Every write may be repeated without harm."""

    def __init__(
        self,
        redis: Any,
        keys: Keys,
        *,
        of_labels: bool = False,
        corpus_reviews: int | None = None,
        retention: timedelta | None = None,
    ) -> None:
        self._options = (keys.prefix, int(of_labels), corpus_reviews or 0, lifetime_ms(retention))
        self._apply = redis.register_script(lua("entries", "order", "erasure", "summaries", "apply_changes"))

    async def apply(self, changes: Sequence[Change], stretch: Stretch | None = None) -> Receipt:
        """Apply a batch atomically."""
        fields = (field for change in changes for field in astuple(change))
        orders, raised, superseded = await self._apply(args=[*self._options, msgspec.msgpack.encode(stretch), *fields])
        return Receipt([order >= 0 for order in orders], dict(raised), superseded)


async def link_corrections(redis: Any, keys: Keys) -> None:
    """Tie the corrections that release 0.1.0 stored to their reviews, and erase those whose reviews are deleted."""
    link = redis.register_script(lua("entries", "erasure", "link_corrections"))
    for lang in await redis.smembers(keys.labels.languages):
        cursor = None
        while cursor != 0:
            cursor, found = await redis.hscan(
                keys.labels.corpus(lang.decode()), cursor or 0, match="*@[0-9]*", count=500
            )
            await link(args=[keys.prefix, *found])


def read_counts(redis: Any, keys: Keys, lang: str) -> dict[str, int]:
    """Every count of a language, keyed "noun<TAB>adj" or "noun<TAB>adj<TAB>adj". None is zero.

    Read in pages so as not to block the workers, so it is an exact snapshot only while nothing is written.
    """
    return {key.decode(): int(count) for key, count in redis.hscan_iter(keys.counts(lang), count=5_000)}


def read_corpus(redis: Any, keys: Keys, lang: str) -> list[bytes]:
    """The parsed reviews of a language, in no order. A scan may repeat one, hence the dict."""
    return list(dict(redis.hscan_iter(keys.corpus(lang), count=500)).values())
