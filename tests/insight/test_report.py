import random

import pytest

from streams.insight import report
from tests.insight.events import data_in, event, report_of


def test_later_lines_replace_and_delete_earlier_ones():
    lines = [event("x", "a1+"), event("y", "a1+"), event("x", "a1-"), {"id": "y", "deleted": True}]
    (data,) = data_in(report_of(lines))["languages"]
    assert [(quote["review"], quote["polarity"]) for quote in data["quotes"]] == [("x", "negative")]
    assert data["months"][0]["reviews"] == 1


@pytest.mark.parametrize(("bound", "room", "kept"), [("MAX_ITEM_MONTHS", 2, 2), ("MAX_ITEM_BYTES", 10, 1)])
def test_large_report_drops_quotes_and_small_items_but_counts_every_review(monkeypatch, bound, room, kept):
    limit = len(report_of([])) + 20_000
    monkeypatch.setattr(report, "MAX_PAGE_BYTES", limit)
    monkeypatch.setattr(report, bound, room)
    noise = random.Random(1).randbytes
    items = ["large"] * 500 + ["middling"] * 20 + ["small"]
    html = report_of([event(str(at), "a1-", item=item, lead=noise(100).hex()) for at, item in enumerate(items)])
    (data,) = data_in(html)["languages"]
    assert len(html) <= limit
    assert ([item for item, _ in data["items"]], data["items_left_out"]) == (["large", "middling"][:kept], 3 - kept)
    assert data["months"][0]["aspects"]["a1"]["negative"] == 521
    assert {"499", "519"} <= {quote["review"] for quote in data["quotes"]}
