import base64
import gzip
import random
import re

from playwright.sync_api import expect

from dashboard import report
from dashboard.report import FileRows
from tests.dashboard.browser.events import event, many, report_of


def test_later_lines_replace_earlier_ones_and_every_row_of_the_file_is_accounted_for(page, show):
    lines = [event("x", "a1+"), event("y", "a1+"), event("x", "a1-"), {"id": "y", "deleted": True}]
    show(report_of(lines, rows=FileRows(valid=4, invalid=2, no_text=5)))
    expect(page.locator("h1")).to_contain_text("The review is negative")
    expect(page.locator(".left-out")).to_have_text(
        re.compile("5 rows with no text, 2 rows that could not be read and 3 rows replaced or deleted")
    )


def data_of(html):
    return gzip.decompress(base64.b64decode(re.search(r'id="data"[^>]*>([^<]*)<', html)[1]))


def test_column_that_slices_nothing_or_names_the_writer_stays_out_of_the_file():
    def meta(at):
        regular = at % 2
        writer = {"Reviewer Name": f"secret{regular}", "user": {"id": f"secret{regular}", "country": f"land{regular}"}}
        return writer | {"order": f"secret{at}", "from": f"secret{regular}@example.org", "phone": f"Pixel {regular}"}

    data = data_of(report_of([event(str(at), "a1-", **meta(at)) for at in range(30)]))
    assert b"land1" in data and b"Pixel 1" in data and b"secret" not in data and b"Reviewer" not in data


def test_text_that_packs_to_nothing_does_not_swamp_the_browser(monkeypatch):
    monkeypatch.setattr(report, "_MOST_UNPACKED_BYTES", 100_000)
    assert 90_000 < len(data_of(report_of(many(50, "a1-", lead="so " * 3_000)))) < 110_000


def test_full_report_counts_every_review_and_says_where_text_is_missing(page, show, download, monkeypatch):
    monkeypatch.setattr(report, "MAX_PAGE_BYTES", limit := len(report_of([])) + 400_000)
    monkeypatch.setattr(report, "LEAST_TEXT_BYTES", 0)
    noise = random.Random(1).randbytes
    events = [event(str(at), "a1-", lead=f"{noise(1000).hex()} ", cabin=at % 2) for at in range(600)]
    html = report_of(events + many(1, "a2-", item="small"))
    assert limit - 200_000 < len(html.encode()) <= limit

    show(html, "where=cabin:1")
    expect(page.locator(".facts")).to_contain_text("· 300 reviews")
    expect(page.locator(".warning")).to_have_count(0)
    page.click(".tile.negative")
    expect(page.locator("#drawer .foot")).to_contain_text(
        re.compile(r"of 300\. The report holds the text of \d\d\d? of")
    )
    rows = download(page.locator("#drawer .csv"))
    assert len(rows) == 300 > sum(row["sentence"] == "(not in this report)" for row in rows) > 100

    page.evaluate("location.hash = 'q=food'")
    expect(page.locator(".facts")).to_contain_text("at least")
    expect(page.locator("#headline .warning")).to_contain_text("This search is partial")
    assert "partial" in download(page.locator("#aspects .csv"))[0]["filter"]
    page.evaluate("location.hash = 'q=absent'")
    expect(page.locator("h1")).to_have_text("No match in the text that this report holds")
