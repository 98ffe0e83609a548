"""The dashboard of a file's events, as one HTML page that works offline."""

import heapq
import sqlite3
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Self

import msgspec
from msgspec import Struct

from models.event import Event
from models.review import Review
from streams.insight.document import render_page
from streams.insight.profile import Profile, profile_of
from streams.insight.rises import RECENT_REVIEWS, Rise, find_rises
from streams.insight.summary import Listing, Summary, summarise
from streams.insight.tables import MonthRow, Quote, month_row, quote_of

if TYPE_CHECKING:
    from models.snapshot import Snapshot

# Together these keep a page under 10 MB. Languages share them by their numbers of reviews.
MAX_QUOTES = 50_000
MAX_ITEM_MONTHS = 60_000


class _Line(Struct, frozen=True):
    id: str
    deleted: bool = False


class _Language(Struct, frozen=True, kw_only=True):
    profile: Profile
    months: list[MonthRow]
    items: list[tuple[str, list[MonthRow]]]
    items_left_out: int
    quotes: list[Quote]
    quotes_left_out: int
    alerts: list[Rise]


class Report:
    """Events wait in a temporary database, where a later one with the same id replaces an earlier."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE reviews (id TEXT PRIMARY KEY, lang TEXT, item TEXT, time TEXT, entry BLOB)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def add(self, lines: bytes) -> None:
        """Whole JSON lines of events and deletions, in input order."""
        for line in lines.splitlines():
            head = msgspec.json.decode(line, type=_Line)
            self._db.execute("DELETE FROM reviews WHERE id = ?", [head.id])
            if not head.deleted and (summary := summarise(event := msgspec.json.decode(line, type=Event))):
                review = Review(id=event.id, text=event.text, item=event.item, rating=event.rating)
                row = (event.id, summary.lang, summary.item, summary.when, msgspec.msgpack.encode((review, summary)))
                self._db.execute("INSERT INTO reviews VALUES (?, ?, ?, ?, ?)", row)

    def render(self, snapshots: Iterable["Snapshot"], *, title: str) -> str:
        """`snapshots` are those that answered. The language with the most reviews is shown first."""
        reviews = Counter(dict(self._db.execute("SELECT lang, count(*) FROM reviews GROUP BY lang")))
        profiles = sorted(map(profile_of, snapshots), key=lambda profile: -reviews[profile.lang])
        languages = [
            self._language(profile, reviews[profile.lang] / max(1, reviews.total()))
            for profile in [each for each in profiles if reviews[each.lang]] or profiles[:1]
        ]
        return render_page(msgspec.json.encode({"title": title, "languages": languages})).html

    def _language(self, profile: Profile, share: float) -> _Language:
        chosen, left_out = self._largest_items(profile.lang, share * MAX_ITEM_MONTHS)
        sample = _QuoteSample(profile, round(share * MAX_QUOTES))
        months: defaultdict[str, Counter[str]] = defaultdict(Counter)
        items, alerts = [], []
        for item, entries in groupby(self._entries(profile.lang), key=lambda entry: entry[1].item):
            own: defaultdict[str, Counter[str]] = defaultdict(Counter)
            latest: deque[Listing] = deque(maxlen=RECENT_REVIEWS)
            for review, summary in entries:
                own[summary.when[:7]].update(summary.tally)
                if summary.verdicts:
                    latest.appendleft(Listing(summary.when, review.id, summary.verdicts))
                sample.offer(review, summary, by_item=item in chosen)
            total: Counter[str] = Counter()
            for month, tally in own.items():
                months[month].update(tally)
                total.update(tally)
            if item in chosen:
                items.append((item, [month_row(month, tally, profile) for month, tally in own.items()]))
                alerts += list(find_rises(item, latest, total, profile))
        return _Language(
            profile=profile,
            months=[month_row(month, tally, profile) for month, tally in sorted(months.items())],
            items=items,
            items_left_out=left_out,
            quotes=sample.quotes(),
            quotes_left_out=max(0, sample.offered - sample.size),
            alerts=sorted(alerts, key=lambda rise: -rise.evidence),
        )

    def _largest_items(self, lang: str, rows: float) -> tuple[set[str], int]:
        """The items whose months fit in the page, and the number of the others."""
        sizes = self._db.execute(
            "SELECT item, count(DISTINCT substr(time, 1, 7)) FROM reviews WHERE lang = ? AND item != '' "
            "GROUP BY item ORDER BY count(*) DESC, item",
            [lang],
        ).fetchall()
        chosen = {item for item, months in sizes if (rows := rows - months) >= 0}
        return chosen, len(sizes) - len(chosen)

    def _entries(self, lang: str) -> Iterator[tuple[Review, Summary]]:
        decode = msgspec.msgpack.Decoder(tuple[Review, Summary]).decode
        for (entry,) in self._db.execute("SELECT entry FROM reviews WHERE lang = ? ORDER BY item, time, rowid", [lang]):
            yield decode(entry)


class _QuoteSample:
    """Keeps the first quote behind every item's and every month's number before it keeps any number's second."""

    def __init__(self, profile: Profile, size: int) -> None:
        self.size, self.offered = size, 0
        self._profile, self._shown = profile, set(profile.shown)
        self._seen: Counter[tuple[str, ...]] = Counter()
        self._kept: list[tuple[int, int, int, Quote]] = []

    def offer(self, review: Review, summary: Summary, *, by_item: bool) -> None:
        lot = zlib.crc32(review.id.encode())
        for mention in summary.mentions:
            aspect = self._profile.heir(mention.aspect)
            if aspect is None or aspect not in self._shown:
                continue
            self.offered += 1
            verdict = (aspect, mention.mark)
            rank = self._place("month", summary.when[:7], *verdict)
            if by_item:
                # Points of an item's trend are asked about less often than its totals, so they rank lower.
                in_month = self._place("both", summary.item, summary.when[:7], *verdict)
                rank = min(rank, self._place("item", summary.item, *verdict), 8 * in_month)
            priority = (-rank, lot, self.offered)
            if len(self._kept) < self.size:
                heapq.heappush(self._kept, (*priority, quote_of(review, summary, mention, aspect)))
            elif self._kept and priority > self._kept[0][:3]:
                heapq.heapreplace(self._kept, (*priority, quote_of(review, summary, mention, aspect)))

    def quotes(self) -> list[Quote]:
        """Newest first."""
        return [each[3] for each in sorted(self._kept, key=lambda each: (each[3].time or "", each[2]), reverse=True)]

    def _place(self, *number: str) -> int:
        self._seen[number] += 1
        return self._seen[number]
