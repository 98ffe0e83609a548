"""The dashboard of a file's events, as one HTML page that works offline."""

import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Self

import msgspec
from msgspec import Struct

from models.event import Event
from models.review import Review
from streams.insight.document import render_page
from streams.insight.profile import Profile, profile_of
from streams.insight.quote_sample import QuoteSample
from streams.insight.rises import RECENT_REVIEWS, Rise, find_rises
from streams.insight.summary import Listing, Summary, summarise
from streams.insight.tables import MonthRow, Quote, month_row

if TYPE_CHECKING:
    from models.snapshot import Snapshot

MAX_PAGE_BYTES = 9_000_000
# Languages share these by their numbers of reviews.
MAX_QUOTES = 80_000
MAX_ITEM_MONTHS = 60_000
MAX_ITEM_BYTES = 3_000_000  # compressed


class _Line(Struct, frozen=True):
    id: str
    deleted: bool = False


class _Language(Struct, frozen=True, kw_only=True):
    profile: Profile
    months: list[MonthRow]
    items: list[tuple[str, list[MonthRow]]]
    items_left_out: int
    quotes: list[Quote]  # the most wanted first
    mentions: int
    alerts: list[Rise]


class Report:
    """Events wait in a temporary database, where a later one with the same id replaces an earlier."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE reviews (id TEXT PRIMARY KEY, lang, item, time, verdicts, entry)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def add(self, lines: bytes) -> None:
        """Whole JSON lines of events and deletions, in input order."""
        for line in lines.splitlines():
            head = msgspec.json.decode(line, type=_Line)
            self._db.execute("DELETE FROM reviews WHERE id = ?", [head.id])
            if head.deleted:
                continue
            if summary := summarise(event := msgspec.json.decode(line, type=Event)):
                review = Review(id=event.id, text=event.text, item=event.item, rating=event.rating)
                entry = msgspec.msgpack.encode((review, summary))
                row = (event.id, summary.lang, summary.item, summary.when, summary.verdicts, entry)
                self._db.execute("INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?)", row)
            else:
                self._db.execute("INSERT INTO reviews (id) VALUES (?)", [event.id])

    def render(self, snapshots: Iterable["Snapshot"], *, title: str) -> str:
        """`snapshots` are those that answered. The language with the most reviews is shown first."""
        reviews = Counter(dict(self._db.execute("SELECT lang, count(*) FROM reviews GROUP BY lang")))
        unread = reviews.pop(None, 0)
        profiles = sorted(map(profile_of, snapshots), key=lambda profile: -reviews[profile.lang])
        languages = [
            self._language(profile, reviews[profile.lang] / max(1, reviews.total()))
            for profile in [each for each in profiles if reviews[each.lang]] or profiles[:1]
        ]
        while True:
            html = render_page(msgspec.json.encode({"title": title, "unread": unread, "languages": languages})).html
            if len(html) <= MAX_PAGE_BYTES or not any(each.quotes for each in languages):
                return html
            for each in languages:
                del each.quotes[len(each.quotes) * 2 // 3 :]

    def _language(self, profile: Profile, share: float) -> _Language:
        chosen, all_items = self._largest_items(profile.lang, share * MAX_ITEM_MONTHS)
        sample = QuoteSample(profile, round(share * MAX_QUOTES))
        months: defaultdict[str, Counter[str]] = defaultdict(Counter)
        said = self._db.execute("SELECT verdicts FROM reviews WHERE lang = ?", [profile.lang])
        everyone = Counter(verdict for (verdicts,) in said for verdict in verdicts.split())
        items, alerts = [], []
        for item, entries in groupby(self._entries(profile.lang), key=lambda entry: entry[1].item):
            own: defaultdict[str, Counter[str]] = defaultdict(Counter)
            latest: list[Listing] = []
            for review, summary in entries:
                own[summary.when[:7]].update(summary.tally)
                # A file's order says nothing of time: many exports put the newest first.
                if summary.when and summary.verdicts and len(latest) < RECENT_REVIEWS:
                    latest.append(Listing(summary.when, review.id, summary.verdicts))
                sample.offer(review, summary, item_reviews=chosen.get(item, 0))
            total: Counter[str] = Counter()
            for month, tally in own.items():
                months[month].update(tally)
                total.update(tally)
            if item in chosen:
                items.append((item, [month_row(month, tally, profile) for month, tally in own.items()]))
            if item in chosen or not item:
                alerts += list(find_rises(item, latest, profile, own=total, others=everyone - total))
        items.sort(key=lambda pair: -chosen[pair[0]])
        while len(zlib.compress(msgspec.json.encode(items))) > share * MAX_ITEM_BYTES and len(items) > 1:
            del items[len(items) * 3 // 4 :]
        listed = {"", *dict(items)}
        return _Language(
            profile=profile,
            months=[month_row(month, tally, profile) for month, tally in sorted(months.items())],
            items=items,
            items_left_out=all_items - len(items),
            quotes=sample.quotes(),
            mentions=sample.offered,
            alerts=sorted((rise for rise in alerts if rise.item in listed), key=lambda rise: -rise.evidence),
        )

    def _largest_items(self, lang: str, rows: float) -> tuple[dict[str, int], int]:
        """The items whose months fit in the page, each with its number of reviews, and the number of all items."""
        sizes = self._db.execute(
            "SELECT item, count(*), count(DISTINCT substr(time, 1, 7)) FROM reviews WHERE lang = ? AND item != '' "
            "GROUP BY item ORDER BY count(*) DESC, item",
            [lang],
        ).fetchall()
        chosen = {item: reviews for item, reviews, months in sizes if (rows := rows - months) >= 0}
        return chosen, len(sizes)

    def _entries(self, lang: str) -> Iterator[tuple[Review, Summary]]:
        """Item by item, newest first."""
        decode = msgspec.msgpack.Decoder(tuple[Review, Summary]).decode
        query = "SELECT entry FROM reviews WHERE lang = ? ORDER BY item, time DESC, rowid DESC"
        for (entry,) in self._db.execute(query, [lang]):
            yield decode(entry)
