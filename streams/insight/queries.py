"""Reads the dashboard's tables from Redis, in pages, so that neither Redis nor the agents wait for long."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from models.review import Polarity
from streams.insight.keys import InsightKeys
from streams.insight.profile import Profile
from streams.insight.summary import MARKS, REVIEWS, Listing, Tally
from streams.insight.tables import ItemRow, MonthRow, Quote, month_row, quote_of, verdicts_of
from streams.state.ledger import decode_entry

PAGE = 1_000  # members of an index, or fields of a hash, to one command
MOST_ITEMS = 5_000
_PAGES_A_REQUEST = 30  # then the client continues from `next`

decode_tally = msgspec.msgpack.Decoder(Tally).decode


class Period(Struct, frozen=True):
    """Months such as "2026-05", both included. Undated reviews belong only to the period with neither end."""

    first: str | None = None
    last: str | None = None

    def holds(self, month: str) -> bool:
        return (self.first or "") <= month <= (self.last or "9") if month else not (self.first or self.last)


class QuotePage(Struct, frozen=True):
    quotes: list[Quote]
    next: str | None  # a listing in hex, so that it goes into an address as it is


@dataclass(frozen=True)
class Queries:
    redis: Any
    keys: InsightKeys
    profile: Profile

    async def months(self, item: str | None) -> list[MonthRow]:
        if item:
            months = await self._months()
            reads = self.redis.pipeline(transaction=False)
            for month in months:
                reads.hget(self.keys.items(month), item)
            tallies = dict(zip(months, await reads.execute(), strict=True))
        else:
            tallies = {month.decode(): raw for month, raw in (await self.redis.hgetall(self.keys.months)).items()}
        return [month_row(month, decode_tally(raw), self.profile) for month, raw in sorted(tallies.items()) if raw]

    async def items(self, aspect: str, period: Period, limit: int) -> list[ItemRow]:
        """Of the items with the most reviews of all time, those with the most in the period."""
        # A struct of just these counters decodes several times faster than the whole tally.
        names = [REVIEWS, *(each + mark for each in self.profile.ancestors(aspect) for mark in MARKS.values())]
        fields = [(f"field{place}", int, msgspec.field(default=0, name=name)) for place, name in enumerate(names)]
        decode = msgspec.msgpack.Decoder(msgspec.defstruct("Counters", fields, gc=False)).decode
        tables = [self.keys.items(span) for span in _spans(await self._months(), period)]
        largest = await self.redis.zrevrange(self.keys.sizes, 0, max(limit, MOST_ITEMS) - 1)
        rows = []
        for start in range(0, len(largest), PAGE):
            items = largest[start : start + PAGE]
            columns = [
                [raw and astuple(decode(raw)) for raw in await self.redis.hmget(table, items)] for table in tables
            ]
            for item, *counters in zip(items, *columns, strict=True):
                if sums := list(map(sum, zip(*filter(None, counters), strict=True))):
                    rows.append(ItemRow(item.decode(), sums[0], sum(sums[1::3]), sum(sums[2::3]), sum(sums[3::3])))
        return heapq.nsmallest(limit, rows, key=lambda row: (-row.reviews, row.item))

    async def items_left_out(self) -> int:
        return max(0, int(await self.redis.zcard(self.keys.sizes)) - MOST_ITEMS)

    async def quotes(
        self,
        aspect: str,
        polarities: Collection[Polarity],
        *,
        item: str | None,
        period: Period,
        limit: int,
        before: str | None = None,
    ) -> QuotePage:
        """Newest first. `before` is the `next` of the page before."""
        verdicts = verdicts_of(aspect, polarities, self.profile)
        # "~" sorts after whatever follows a month, and a tab, which starts an undated listing, before "0".
        newest = b"(" + bytes.fromhex(before) if before else f"({period.last}~".encode() if period.last else b"+"
        oldest = f"[{period.first or '0'}" if period.first or period.last else "-"
        wanted = {verdict.encode() for verdict in verdicts}
        quotes: list[Quote] = []
        for _ in range(_PAGES_A_REQUEST):
            members = await self.redis.zrevrangebylex(self.keys.index(item), newest, oldest, 0, PAGE)
            hits = [each for each in members if not wanted.isdisjoint(each.rpartition(b"\t")[2].split())]
            room = limit - len(quotes)
            quotes += await self._quote(hits[:room], verdicts, aspect)
            if len(hits) <= room and len(members) < PAGE:
                return QuotePage(quotes, None)
            newest = b"(" + (hits[room - 1] if len(hits) >= room else members[-1])
            if len(quotes) >= limit:
                break
        return QuotePage(quotes, newest[1:].hex())

    async def _quote(self, members: Sequence[bytes], verdicts: Collection[str], aspect: str) -> list[Quote]:
        """Text is read from the review itself, so that it is gone as soon as the review is."""
        keys = [self.keys.base.review(Listing.decode(member).id) for member in members]
        return [
            quote_of(stored.review, stored.summary, mention, aspect)
            for entry in (await self.redis.mget(keys) if keys else ())
            if (stored := decode_entry(entry)) and stored.summary
            for mention in stored.summary.mentions
            if mention.aspect + mention.mark in verdicts
        ]

    async def _months(self) -> list[str]:
        return sorted(month.decode() for month in await self.redis.hkeys(self.keys.months))


def _spans(months: Sequence[str], period: Period) -> Iterator[str]:
    """The fewest tables that make up a period: all time, whole years, then single months."""
    if all(map(period.holds, months)):
        yield "all"
        return
    for year, group in groupby(months, key=lambda month: month[:4]):
        of_year = list(group)
        held = list(filter(period.holds, of_year))
        yield from [year] if held == of_year else held
