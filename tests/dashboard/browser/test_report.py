import base64
import gzip
import json
import random
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from dashboard import report
from dashboard.document import render_page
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


@pytest.mark.parametrize(
    ("personal", "harmless"),
    [
        (["Name", "Kundenname", "Verfasser", "Vorname"], ["app.name", "Kundentyp", "Filiale"]),
        (["Nom de l'auteur", "Prénom", "Nombre del cliente", "Usuário"], ["Nom du magasin", "Tipo de cliente"]),
        (["gebruikersnaam", "Nome utente", "Автор", "Имя пользователя"], ["winkelnaam", "Город"]),
    ],
)
def test_column_that_names_the_writer_in_another_language_stays_out_too(personal, harmless):
    events = [event(str(at), "a1-", **dict.fromkeys(personal + harmless, at % 2)) for at in range(30)]
    assert [name for name, _ in json.loads(data_of(report_of(events)))["cells"]] == sorted(harmless)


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
    page.click(".tile.negative")
    expect(page.locator("#drawer .foot")).to_contain_text(
        re.compile(r"of 300\. The report holds the text of \d\d\d? of")
    )
    rows = download(page.locator("#drawer .csv"))
    assert len(rows) == 300 > sum(row["sentence"] == "(not in this report)" for row in rows) > 100

    page.evaluate("location.hash = 'q=food'")
    expect(page.locator(".facts")).to_contain_text("· 600 reviews")
    expect(page.locator("#matches")).to_contain_text(re.compile(r"The report holds the text of \d\d\d? of them"))


def test_search_counts_reviews_whose_text_does_not_fit_and_no_words_of_a_replaced_one(page, show, monkeypatch):
    monkeypatch.setattr(report, "_MOST_UNPACKED_BYTES", 0)
    events = [event(str(at), "a1-", lead="Refunds! " * (at % 3 == 0) + "Late! " * (at % 5 == 0)) for at in range(60)]
    html = report_of([event("1", "a1-", lead="secret "), *events])
    assert b"secret" not in data_of(html)
    show(html)
    for words, reviews in {"refund": 20, "late": 12, "LATE refund": 4}.items():
        page.evaluate("(q) => (location.hash = new URLSearchParams({ q }))", words)
        expect(page.locator(".facts")).to_contain_text(f"“{words}” · {reviews} reviews")


def test_search_finds_reviews_that_lie_further_apart_than_one_character_can_say(page, show):
    stride = report._LONG_GAP - report._NO_GAP
    data = json.loads(data_of(report_of(many(1, "a1-"))))
    for column in (*data["facts"], data["mentions"], data["themes"]):
        column["codes"] *= 2 * stride + 2
    gaps = [1, stride, stride + 1]  # to the last review
    data |= {"vocabulary": ["rare"], "postings": ["".join(map(report._written_gap, gaps))]}
    show(render_page(json.dumps(data).encode()).html, "q=rare")
    expect(page.locator(".facts")).to_contain_text("· 3 reviews")


def test_text_in_a_language_that_was_not_read_stays_out_of_the_file():
    unread = replace(event("de", "", lead=""), text="Ganz geheim.", lang="de", model=None)
    assert b"Ganz geheim" not in data_of(report_of([unread, event("en", "a1-")]))
