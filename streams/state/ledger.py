"""What each review has added to Redis, kept so that its next revision can take it back."""

import struct
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, Self

import msgspec
import zstandard
from msgspec import Raw, Struct
from msgspec.structs import astuple, replace

from models.catalog import lineage_of
from models.event import Revision
from models.review import Review
from streams.state.connection import AsyncState, State, lua

Header = tuple[str, bytes | None]

UNREAD = "unread:"  # and a language, in place of the model, where that language is not switched on

_COMPRESSOR = zstandard.ZstdCompressor()
_LENGTHS = struct.Struct(">II")
_PAGE = 1_000


class Original(Struct, frozen=True, omit_defaults=True, gc=False):
    """What it takes to make a review's event again. Stored as JSON, because `meta` may hold integers of any size."""

    review: Review
    headers: Sequence[Header] = ()
    has_shared_ids: bool = False  # of a label, as in its `ParsedReview`


class _Head(Struct, frozen=True, array_like=True, gc=False):
    revision: tuple[int, int, int]
    lang: str | None = None
    counts: Raw = Raw()
    stamped: int | None = None
    is_withdrawn: bool | None = None
    model: str | None = None


class _Summary(Struct, frozen=True, array_like=True, gc=False):
    """Format 1 kept the dashboard's figures after the head, and the model first among them."""

    model: str


_HEAD = msgspec.msgpack.Decoder(_Head)
_SUMMARY = msgspec.msgpack.Decoder(_Summary | None)


class Change(Struct, frozen=True, gc=False):
    """One revision of one review, encoded for apply_changes.lua."""

    id: str
    entry: bytes
    parsed: bytes = b""

    @classmethod
    def of_review(
        cls,
        review_id: str,
        revision: Revision,
        *,
        lang: str,
        counts: dict[str, int],
        parsed: bytes | None,
        model: str | None = None,
    ) -> Self:
        """Without a parse, as in an unsupported language, the review is kept but belongs to no language."""
        return cls(review_id, _encode(revision, lang if parsed else "", counts, None, None, model), parsed or b"")

    @classmethod
    def of_rescore(cls, review_id: str, revision: Revision, model: str) -> Self:
        """Another model for a stored revision. If that is no longer the stored one, this counts as superseded."""
        return cls(review_id, _encode(revision, None, None, None, None, model))

    @classmethod
    def of_deletion(cls, review_id: str, revision: Revision) -> Self:
        return cls(review_id, _encode(revision))

    @classmethod
    def of_withdrawal(cls, review_id: str, revision: Revision) -> Self:
        """Like a deletion, for a revision that no event describes. It erases no correction or dead letter."""
        return cls(review_id, _encode(revision, None, None, None, True))

    def with_text(self, original: Original) -> Self:
        """For a label, and for a review whose event Kafka will not keep."""
        return replace(self, entry=self.entry + _COMPRESSOR.compress(msgspec.json.encode(original)))


class BatchOffsets(Struct, frozen=True):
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


class LedgerEntry(Struct, frozen=True, gc=False):
    """What Redis knows of a review or a label."""

    revision: Revision
    stamped: int
    """Its record's own timestamp, where the revision's may have been raised."""
    is_live: bool
    model: str | None
    text: bytes
    """Compressed, and empty where Kafka keeps it."""
    is_format_1: bool
    corpus_lang: str
    """The language whose counts and corpus it has joined, if any."""

    @classmethod
    def decode(cls, raw: bytes) -> Self:
        _, head_end, summary_end = accumulate(_LENGTHS.unpack_from(raw), initial=_LENGTHS.size)
        head, summary = _HEAD.decode(raw[_LENGTHS.size : head_end]), _SUMMARY.decode(raw[head_end:summary_end])
        stamped = head.revision[0] if head.stamped is None else head.stamped
        model = (summary or head).model
        revision, text = Revision(*head.revision), raw[summary_end:]
        return cls(revision, stamped, head.lang is not None, model, text, bool(summary), head.lang or "")

    @property
    def is_unread(self) -> bool:
        return self.is_live and (self.model or UNREAD).startswith(UNREAD)

    @property
    def lang(self) -> str | None:
        """Format 1 did not keep an unread review's. One that format 2 read late has its own language's model."""
        if self.corpus_lang or not self.model:
            return self.corpus_lang or None
        return self.model.removeprefix(UNREAD) if self.is_unread else lineage_of(self.model)

    @property
    def original(self) -> Original | None:
        return msgspec.json.decode(zstandard.decompress(self.text), type=Original) if self.text else None


def _encode(revision: Revision, *rest: object) -> bytes:
    # In the layout of format 1, with a nil summary, so that its workers count correctly beside ours in an upgrade.
    head = msgspec.msgpack.encode((astuple(revision), *rest))
    return _LENGTHS.pack(len(head), 1) + head + b"\xc0"


class Ledger:
    """Writes to one key space. Every write may be repeated without harm."""

    def __init__(self, state: AsyncState, *, of_labels: bool = False, corpus_reviews: int | None = None) -> None:
        self._durably = state.durably
        self._options = (state.keys.prefix, int(of_labels), corpus_reviews or 0)
        self._apply = state.redis.register_script(lua("entries", "order", "erasure", "apply_changes"))

    async def apply(self, changes: Sequence[Change], offsets: BatchOffsets | None = None) -> Receipt:
        """Apply a batch atomically."""
        fields = (field for change in changes for field in astuple(change))
        args: list[Any] = [*self._options, msgspec.msgpack.encode(offsets), *fields]
        orders, raised, superseded = await self._durably(partial(self._apply, args=args))
        return Receipt([order >= 0 for order in orders], dict(raised), superseded)


async def read_entries(state: AsyncState, ids: Iterable[str]) -> dict[str, LedgerEntry]:
    """Of those that Redis knows."""
    wanted = list(ids)
    found = await state.redis.mget([state.keys.review(each) for each in wanted]) if wanted else []
    return {id_: LedgerEntry.decode(raw) for id_, raw in zip(wanted, found, strict=True) if raw}


async def scan_entries(state: AsyncState) -> AsyncIterator[dict[str, LedgerEntry]]:
    """Every entry at least once, a page at a time."""
    cursor, prefix = None, state.keys.review("")
    while cursor != 0:
        cursor, names = await state.redis.scan(cursor or 0, match=f"{prefix}*", count=_PAGE)
        yield await read_entries(state, (name.decode().removeprefix(prefix) for name in names))


async def release_text(state: AsyncState, entries: Mapping[str, LedgerEntry]) -> None:
    """Drop the text of those that hold any, unless they have since been edited."""
    if held := {state.keys.review(id_): astuple(entry.revision) for id_, entry in entries.items() if entry.text}:
        release = state.redis.register_script(lua("entries", "release_text"))
        await release(keys=list(held), args=list(map(msgspec.msgpack.encode, held.values())))


def count_changes(state: State) -> int:
    """Of every language that was ever switched on, so that it only rises."""
    return sum(
        int(count) for name, count in state.redis.hgetall(state.keys.totals).items() if name.startswith(b"changes:")
    )


def read_counts(state: State, lang: str) -> dict[str, int]:
    """Every count of a language, keyed "noun<TAB>adj" or "noun<TAB>adj<TAB>adj". None is zero.

    Read in pages so as not to block the workers, so it is an exact snapshot only while nothing is written.
    """
    return {key.decode(): int(count) for key, count in state.redis.hscan_iter(state.keys.counts(lang), count=5_000)}


def corpus_size(state: State, lang: str) -> int:
    return state.redis.hlen(state.keys.corpus(lang))


def corpus_ids(state: State, lang: str) -> list[bytes]:
    return state.redis.hkeys(state.keys.corpus(lang))


def count_recent(state: State, lang: str) -> int:
    return state.redis.llen(state.keys.recent(lang))


def read_corpus(state: State, lang: str) -> list[bytes]:
    """The parsed reviews of a language, in no order. A scan may repeat one, hence the dict."""
    return list(dict(state.redis.hscan_iter(state.keys.corpus(lang), count=500)).values())


def read_recent(state: State, lang: str, most: int) -> list[bytes]:
    """The latest parsed reviews, newest first, but for the few that a full corpus has already replaced."""
    return read_parsed(state, lang, list(dict.fromkeys(state.redis.lrange(state.keys.recent(lang), 0, most - 1))))


def read_parsed(state: State, lang: str, ids: Sequence[bytes]) -> list[bytes]:
    """Of those that are in the corpus, in order."""
    pages = (
        state.redis.hmget(state.keys.corpus(lang), ids[first : first + _PAGE]) for first in range(0, len(ids), _PAGE)
    )
    return [parsed for page in pages for parsed in page if parsed]
