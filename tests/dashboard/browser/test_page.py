import re

import msgspec
import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.events import many, profile, report_of

HOSTILE = '😀</script><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">$data'


@pytest.fixture(scope="module")
def town():
    return report_of(
        [
            *many(5, "a1-", item="unlucky", rating=1),
            *many(20, "a1+ a2+", item="poor", rating=5, time="2025-03-02"),
            *many(40, "a1- a2-", item="poor", rating=2, model="en-2"),
            *many(100, "a1+ a2+", item="fine", rating=5, time="2025-11-20"),
            *many(9, "a1-", item="fine", time="yesterday"),
        ]
    )


def test_markup_in_reviews_names_and_titles_stays_text(page, show):
    events = many(1, "a1-", item=HOSTILE, lead=HOSTILE, **{"__proto__": "<img src=x>"})
    events += many(1, "a1+", item="__proto__", **{"__proto__": "constructor"})
    show(report_of(events, [profile(food=HOSTILE)], title=HOSTILE))
    page.click(".tile.negative")
    expect(page.locator("#drawer blockquote")).to_have_text(f"{HOSTILE}The food was bad.")
    expect(page.locator("#drawer blockquote b")).to_have_text("food")
    expect(page.locator("#drawer mark")).to_have_text("bad")
    page.get_by_role("dialog").get_by_text("Whole review").click()
    expect(page.locator("#drawer .whole")).to_contain_text("<img src=x>")
    expect(page.locator("#title")).to_have_text(HOSTILE)
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_policy_refuses_markup_even_from_the_pages_own_script(page, show, town):
    show(town)
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }") == "TypeError"
    page.reload()
    page.errors.clear()


def test_headline_names_the_complaints_and_five_reviews_cannot_top_the_worst_items(page, show, town):
    show(town)
    expect(page.locator("h1")).to_have_text("The main complaints are about food and service")
    expect(page.locator(".ranking.of-negative li")).to_have_text(["poor67%of 60"])
    expect(page.locator(".ranking.of-positive li .name")).to_have_text(["fine"])


def test_headline_and_table_put_a_sore_aspect_before_one_that_is_only_mentioned_more(page, show):
    show(report_of(many(90, "a1+") + many(30, "a1-") + many(12, "a2-")))
    expect(page.locator("h1")).to_have_text("The main complaints are about service and food")
    expect(page.locator(".aspects tbody .name")).to_have_text(["service", "food"])
    expect(page.locator(".detail h2")).to_have_text("service")


def test_alert_of_the_reviews_with_no_item_quotes_no_items_review(page, show):
    rise = many(50, "a1+", item=None, time="2026-01-01") + many(25, "a1-", item=None, time="2026-05-01")
    show(report_of(rise + many(1, "a1-", item="other", time="2026-05-02", lead="Elsewhere ")))
    page.click(".alert .rise")
    expect(page.locator("#drawer blockquote").first).to_have_text("The food was bad.")


def test_figures_are_those_worked_out_by_hand(page, show, town):
    show(town)
    # Food has 120 positive and 54 negative mentions. Of 165 ratings, 5 lack 4 stars and 40 lack 3, for two aspects.
    expect(page.locator(".aspects .net").first).to_have_attribute("title", "Net +38 (+24 to +51) from 174 mentions")
    expect(page.locator(".cost")).to_have_text(["food−0.49★", "service−0.36★", "From 5 to the average of 4.15−0.85★"])
    expect(page.locator(".ranking .share").first).to_have_attribute("title", re.compile(r"\(54% to 77%\)"))
    expect(page.locator("ol.chips li")).to_have_text(["good", "bad"])
    expect(page.locator(".compare tbody td:nth-child(2) .lead")).to_have_text(["better", "better"])
    expect(page.locator(".compare tbody td:nth-child(3) .lead")).to_have_text(["", ""])


def test_filters_work_offline_and_reach_the_quotes(page, show, town):
    show(town)
    page.get_by_label("Item", exact=True).fill("poor")
    page.keyboard.press("Enter")
    expect(page.locator(".facts")).to_contain_text("poor · 60 reviews")
    expect(page.locator(".alert .rise")).to_have_count(2)
    page.get_by_label("Period").select_option(label="2025")
    expect(page.locator(".facts")).to_have_text("poor · 20 reviews · 5.00★ on average · 2025")
    page.click(".tile.positive")
    expect(page.locator("#drawer figcaption > span")).to_have_text(["poor · 2 Mar 2025 · 5★"] * 20)
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "dialog" not in url)
    page.go_back()
    expect(page.locator(".facts")).to_contain_text("60 reviews")


def test_trend_marks_where_another_model_took_over(page, show, town):
    show(town)
    expect(page.locator(".model-change")).to_have_text(["en-2"])
    page.click(".point:has(.model-change)")
    expect(page.locator("#drawer figcaption").first).to_contain_text("1 May 2026")


@pytest.mark.parametrize(
    ("events", "choices", "heading"),
    [
        ([], "", "No reviews"),
        (many(1, ""), "", "No opinions were found"),
        (many(1, "a1+"), "", "No complaints were found"),
        (
            many(1, "a1-", item=None, time=None),
            "aspect=gone&from=x&order=x&by=x",
            "The review is negative, with complaints about food",
        ),
        (many(5, "_-"), "", "The reviews are mostly negative"),
        (many(5, "", rating=1), "", "The reviews are mostly negative"),
        (many(5, "a1-"), "", "The reviews are mostly negative, with complaints about food"),
        (many(1, "a1- a2- a4- _-") + many(3, ""), "", "The few complaints are about food, parking and service"),
        (many(5, "a1-") + many(20, "a2+"), "", "The few complaints are about food"),
        (many(10, "a1-") + many(20, "a1+") + many(5, "a2-"), "", "The main complaints are about food"),
        (many(4, "a1+") + many(1, "_-"), "", "Negative overall in 1 review, with no aspect named"),
        (many(1, "a1-"), "item=unknown", "No reviews match"),
    ],
)
def test_headline_claims_no_more_than_the_reviews_show(page, show, events, choices, heading):
    show(report_of(events), choices)
    expect(page.locator("h1")).to_have_text(heading)
    assert not re.search("NaN|undefined|null|false|Infinity", page.inner_text("body"))


def test_phone_cuts_no_name_short_and_scrolls_nothing_sideways(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    chain = "The Grand Metropolitan Hotel and Conference Centre"
    events = many(30, "a1- a2+", item=f"{chain} North", lead="w" * 200, rating=1, **{"c" * 90: "v" * 90})
    events += many(30, "a1+", item="W" * 300, time="2026-09-01", **{"c" * 90: "other"})
    show(report_of(events, [profile(food="food and drink served at the table")], title="t" * 200))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    names = page.locator(".name, .compare thead b")
    assert names.count() > 10
    assert names.evaluate_all("all => all.filter(each => each.scrollWidth > each.clientWidth).length") == 0


@pytest.mark.parametrize("strays", [["1970-01-01", "2062-01-01"], ["2091-01-01"] * 30])
def test_mistyped_years_do_not_stretch_the_trend_or_count_as_the_latest_months(page, show, strays):
    months = [each for month in range(1, 7) for each in many(20, "a1-", time=f"2025-0{month}-01")]
    show(report_of(months + [each for time in strays for each in many(1, "a1-", time=time)]))
    expect(page.locator(".point")).to_have_count(6)
    expect(page.locator("footer")).to_contain_text(f"{len(strays)} reviews dated in the future or years from the rest")
    page.get_by_label("Period").select_option(label="Latest 3 months")
    expect(page.locator(".facts")).to_contain_text("60 reviews · Apr 2025 to Jun 2025")


def test_what_is_left_out_is_told_for_the_filter(page, show_either):
    unread = many(2, "", model="de-1") + many(1, "", model="de-1", item="inn")
    unread = [msgspec.structs.replace(each, model=None, status="unsupported_language") for each in unread]
    events = [*many(5, "a1-"), *many(4, "a1-", time=None), *unread]
    show_either(events)
    others = "in a language that is not switched on"
    expect(page.locator(".left-out")).to_contain_text(f"3 reviews {others} (de 3).")
    page.evaluate("location.hash = 'item=cafe&from=2026-01'")
    expect(page.locator(".left-out")).to_have_text(re.compile(f"2 reviews {others}.*4 reviews with no readable date"))


def test_star_costs_add_up_as_shown(page, show):
    events = [each for number in range(6, 19) for each in many(1, f"a{number}-", rating=3)]
    show(report_of(events + many(1, "a5-", rating=1) + many(7, "a1+", rating=4)))
    *parts, total = (int(re.sub(r"\D", "", each)) for each in page.locator(".cost .number").all_inner_texts())
    assert sum(parts) == total == 176
    assert page.locator(".cost .name").all_inner_texts()[-3:] == ["5 others", "hidden aspects", "no aspect blamed"]


def test_comparison_drops_no_aspect(page, show):
    verdicts = " ".join(f"a{number}-" for number in range(6, 26))
    show(report_of(many(8, verdicts) + many(1, "a1+", item="inn")))
    expect(page.locator(".compare tbody tr")).to_have_count(20)
    page.get_by_text("Show 1 aspect with under 8 mentions").click()
    expect(page.locator(".compare tbody tr")).to_have_count(21)


def test_item_is_found_whatever_its_case_accents_and_apostrophe(page, show_either):
    show_either(many(2, "a1-", item="Joe’s Café") + many(3, "a1+"), "item=joe")
    expect(page.locator(".empty")).to_contain_text("Items with a name like that: Joe’s Café")
    page.get_by_label("Item", exact=True).fill("joe's  CAFE")
    page.keyboard.press("Enter")
    expect(page.locator(".facts")).to_contain_text("Joe’s Café · 2 reviews")


def test_back_closes_the_drawer_and_a_link_opens_it(page, show, town):
    show(town, "item=poor")
    page.click(".tile.negative")
    page.get_by_role("dialog").get_by_role("button", name="positive").click()
    expect(page.locator("#drawer header")).to_contain_text("20 positive mentions · poor")
    link = page.url
    page.go_back()
    expect(page.locator("#drawer")).to_be_hidden()
    assert page.url.endswith("#item=poor")

    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#drawer blockquote")).to_have_count(20)
    page.get_by_label("Close").click()
    page.wait_for_url("**#item=poor")


def test_first_tab_stop_skips_the_filters_and_keeps_the_view(page, show, town):
    show(town, "item=poor")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the findings")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("60 reviews")
    assert page.url.endswith("#item=poor")


def test_paper_gets_the_bars_and_light_colours_but_no_controls(page, show, town):
    show(town)
    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator(".bar").first).to_have_css("print-color-adjust", "exact")
    expect(page.locator("h1")).to_have_css("color", "rgb(29, 35, 41)")
    expect(page.locator(":is(input, select, .csv):visible")).to_have_count(0)


def test_adjectives_are_those_that_reviewers_used_in_any_inflection(page, show):
    (given,) = many(1, "a1-")
    given.opinions[0].cues[0] = msgspec.structs.replace(given.opinions[0].cues[0], start=0, end=len("Невкусная"))
    given = msgspec.structs.replace(given, text="Невкусная еда тут.")
    show(report_of([given], [profile(adjectives=[("невкусный", 0.1), ("bad", 0.1)])]))
    expect(page.locator("ol.chips li")).to_have_text(["невкусный"])
