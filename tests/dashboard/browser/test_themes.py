import random
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from dashboard.report import render_report
from tests.dashboard.browser.events import event, many, report_of
from tests.dashboard.browser.test_agreement import READ_THE_PAGE
from tests.dashboard.browser.test_page import HOSTILE
from tests.dashboard.events import profile, theme

THEMES = [
    theme("t1", "cold soup"),
    theme("t2", "refund never arrived", "a3"),
    theme("t3", "card was refused", None),
    theme("t4", "kind waiters", "a2", "positive"),
]
MODEL = [profile(themes=THEMES)]


def two_years():
    events = []
    for year, refunds in (("2025", 1), ("2026", 3)):
        for time in (f"{year}-{month:02}-15" for month in range(1, 13)):
            events += many(4 * refunds, "a3-t2", time=time, rating=1, cabin="first")
            events += many(9, "a1-t1", time=time, rating=3, cabin="economy")
            events += many(51 - 4 * refunds, "a2+t4", time=time, rating=5, cabin="economy")
    return events + many(8, "~-t3", time="2026-12-20", cabin="economy")


def test_page_leads_with_the_top_problems_then_what_is_rising_and_opens_a_theme(page, show_either, download):
    show_either(two_years(), profiles=MODEL)
    expect(page.locator("h1")).to_have_text("The top problems are cold soup, refund never arrived and card was refused")
    soup, refund = (page.locator("#problems li").nth(place) for place in range(2))
    expect(soup).to_contain_text(re.compile(r"food.*The food was bad.*15% 216 reviews.*no clear change.*−0\.30★"))
    expect(refund).to_contain_text(re.compile("6.7% → 20% since Jan 2026.*cabin: first 100%, against 0% elsewhere"))
    expect(page.locator("#rising .alert > .note")).to_have_text(
        [
            "8 reviews since Dec 2026, and none in the 17 months before",
            "144 reviews since Jan 2026, 3 times the share of the year before",
        ]
    )
    expect(page.locator("#praise .theme-name")).to_have_text(["kind waiters"])
    assert download(page.locator("#problems .csv"))[1].items() >= {"trend": "rising", "commonest_in": "first"}.items()

    refund.locator(".theme-name").click()
    expect(page.locator("#drawer header")).to_contain_text("192 reviews")
    page.locator("#drawer .spark button").last.click()
    expect(page.locator("#drawer header")).to_contain_text("12 reviews · Dec 2026")
    rows = download(page.locator("#drawer .csv"))
    assert [(row["theme"], float(row["stars_lost"])) for row in rows] == [("refund never arrived", 4)] * 12

    page.keyboard.press("Escape")
    page.locator(".aspects tr", has_text="price").locator(".side.negative").click()
    page.locator("#drawer .theme-list").get_by_text("refund never arrived").click()
    expect(page.locator("#drawer .theme-facts")).to_contain_text("13% of 1,448 reviews")


def test_report_finds_the_trends_and_concentrations_that_the_server_does(page, show, browser, server):
    dice, events = random.Random(1), []
    for number in range(2_500):
        month, item, cabin = dice.randrange(30), dice.choice("ABC"), dice.choice(["first", "economy", "economy"])
        model = "en-2" if month > 20 or dice.random() < 0.5 else "en-1"
        chances = {"a1-t1": 0.02 + 0.01 * month, "a3-t2": 0.3 if item == "B" else 0.1, "a2+t4": 0.5 - 0.012 * month}
        chances |= {"~-t3": 0.25 * (cabin == "first" and month > 26), "a1-t5": 0.1 * (model == "en-2")}
        chances |= {"a1-t6": 0.4 if month in (25, 26) else 0.03}
        verdicts = " ".join(each for each, chance in chances.items() if dice.random() < chance)
        time = f"{2024 + month // 12}-{month % 12 + 1:02}-01" if number % 50 else None
        events.append(event(str(number), verdicts, item=item, time=time, model=model, rating=2, cabin=cabin))
    earlier = profile(themes=[*THEMES, theme("t6")])
    later = profile(themes=[*earlier.info.themes, theme("t5", merged_into="t2")], version=2)
    server.store.serve([later], history=[earlier.info])
    server.store.add(events)
    show(render_report(server.store, title="trends"))
    seen = ""
    with browser.new_page() as live:
        live.goto(server.url)
        for filters in ({}, {"item": "B"}, {"where": "cabin:first", "from": "2025-01"}, {"to": "2026-03"}):
            first, second = (
                each.evaluate(READ_THE_PAGE, "#" + urlencode(filters | {"by": "cabin"})) for each in (live, page)
            )
            assert first == second, filters
            seen += "".join(first["text"])
    for words in ("▲ new", "▼", "cabin: first", "elsewhere", "lacked some of these themes", "times the share"):
        assert words in seen


def test_rise_in_one_item_is_shown_though_the_whole_hides_it(page, show):
    events = many(900, "a1-t1") + many(900, "a2+") + many(100, "a2+", item="inn")
    events += many(40, "a1-t1", time="2026-05-20") + many(90, "a2+", time="2026-05-20")
    show(report_of(events + many(20, "a1-t1", item="inn", time="2026-05-20"), MODEL))
    expect(page.locator("#rising .alert > .note")).to_contain_text("inn · 20 of the last 20 reviews")
    page.click("#rising .rise")
    expect(page.locator("#drawer header")).to_contain_text("20 reviews · inn")


@pytest.mark.parametrize("name", [HOSTILE, "W" * 60])
def test_themes_name_stays_text_and_fits_a_phone(page, show, name):
    page.set_viewport_size({"width": 360, "height": 700})
    events = many(30, "a1-t1", item="W" * 200, time=None, rating=1) + many(30, "a1+")
    show(report_of(events, [profile(themes=[theme("t1", name)])]))
    expect(page.locator("h1")).to_have_text(f"The top problem is {name}")
    assert page.evaluate("[window.hacked, document.documentElement.scrollWidth]") == [None, 360]
    assert not re.search("NaN|undefined|null|false|Infinity", page.inner_text("body"))
