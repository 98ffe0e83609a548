"""Chooses the quotes that a report has room for."""

import heapq
import zlib
from collections import Counter

from models.review import Review
from streams.insight.profile import Profile
from streams.insight.summary import MARKS, Summary
from streams.insight.tables import Quote, quote_of

_COMPLAINT_WEIGHT = 2
_MONTH_WEIGHT = 3


class QuoteSample:
    """The first few quotes behind each item's and each month's numbers: more for complaints, and for large items.

    Reviews are offered item by item, newest first.
    """

    def __init__(self, profile: Profile, size: int) -> None:
        self.offered = 0
        self._size, self._profile, self._shown = size, profile, set(profile.shown)
        self._item = ""
        self._of_item: Counter[tuple[str, str]] = Counter()
        self._of_month: Counter[tuple[str, str, str]] = Counter()
        self._kept: list[tuple[float, int, int, Quote]] = []

    def offer(self, review: Review, summary: Summary, *, item_reviews: int) -> None:
        """`item_reviews` is zero unless the report lists the review's item."""
        if summary.item != self._item:
            self._item, self._of_item = summary.item, Counter()
        lot = zlib.crc32(review.id.encode())
        for mention in summary.mentions:
            aspect = self._profile.heir(mention.aspect)
            if aspect is None or aspect not in self._shown:
                continue
            self.offered += 1
            self._of_item[verdict := (aspect, mention.mark)] += 1
            self._of_month[in_month := (summary.when[:7], *verdict)] += 1
            want = max(_MONTH_WEIGHT / self._of_month[in_month], item_reviews**0.25 / self._of_item[verdict])
            priority = (want * (_COMPLAINT_WEIGHT if mention.mark == MARKS["negative"] else 1), lot, self.offered)
            if len(self._kept) < self._size:
                heapq.heappush(self._kept, (*priority, quote_of(review, summary, mention, aspect)))
            elif self._kept and priority > self._kept[0][:3]:
                heapq.heapreplace(self._kept, (*priority, quote_of(review, summary, mention, aspect)))

    def quotes(self) -> list[Quote]:
        """The most wanted first."""
        return [quote for *_, quote in sorted(self._kept, reverse=True)]
