import re
from itertools import count

import msgspec
import pytest
from playwright.sync_api import expect

from tests.insight.events import event, report_of, snapshot

HOSTILE = '😀</script><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">$data'
_ids = count()


def many(size, verdicts, **facts):
    return [event(f"r{next(_ids)}", verdicts, **facts) for _ in range(size)]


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
    events = many(1, "a1-", item=HOSTILE, lead=HOSTILE) + many(1, "a1+", item="__proto__")
    show(report_of(events, [snapshot(food=HOSTILE)], title=HOSTILE))
    page.click(".tile.negative")
    expect(page.locator("#drawer blockquote")).to_have_text(f"{HOSTILE}The food was bad.")
    expect(page.locator("#drawer blockquote b")).to_have_text("food")
    expect(page.locator("#drawer mark")).to_have_text("bad")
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


def test_headline_puts_a_sore_aspect_before_one_that_is_only_mentioned_more(page, show):
    show(report_of(many(90, "a1+") + many(10, "a1-") + many(8, "a2-")))
    expect(page.locator("h1")).to_have_text("The main complaints are about service and food")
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
    expect(page.locator(".cost")).to_have_text(["food−0.48★", "service−0.36★"])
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
    expect(page.locator("#drawer figcaption")).to_have_text(["poor · 2 Mar 2025 · 5★"] * 20)
    page.keyboard.press("Escape")
    page.go_back()
    expect(page.locator(".facts")).to_contain_text("60 reviews")


def test_trend_marks_where_another_model_took_over(page, show, town):
    show(town)
    expect(page.locator(".model-change")).to_have_text(["en-2"])
    page.click(".point:has(.model-change)")
    expect(page.locator("#drawer figcaption").first).to_contain_text("1 May 2026")


def test_languages_keep_their_own_aspects(page, show):
    show(report_of(many(2, "a1-") + many(1, "a1-", model="ru-1"), [snapshot("ru", food="еда"), snapshot()]))
    expect(page.locator("h1")).to_contain_text("food")
    page.get_by_label("Language").select_option("ru")
    expect(page.locator("h1")).to_contain_text("еда")


@pytest.mark.parametrize(
    ("events", "choices", "heading"),
    [
        ([], "", "No reviews"),
        (many(1, ""), "", "No complaints about any aspect"),
        (many(1, "a1-", item=None, time=None), "aspect=gone&from=x&order=x", "The few complaints are about food"),
        (many(5, "_-"), "", "The reviews are mostly negative"),
        (many(4, "_-") + many(1, "a1-"), "", "The reviews are mostly negative, with complaints about food"),
        (many(4, "a1+") + many(1, "_-"), "", "Negative overall in 1 review, with no aspect named"),
        (many(1, "a1-"), "item=unknown", "No reviews match"),
    ],
)
def test_page_copes_with_little_to_show(page, show, events, choices, heading):
    show(report_of(events), choices)
    expect(page.locator("h1")).to_have_text(heading)
    assert not re.search("NaN|undefined|null|false|Infinity", page.inner_text("body"))


def test_nothing_scrolls_sideways_on_a_phone(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    events = many(30, "a1- a2+", item="W" * 300, lead="w" * 200, rating=1) + many(30, "a1+", time="2026-09-01")
    show(report_of(events, title="t" * 200))
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_mistyped_years_do_not_stretch_the_trend_or_pass_for_the_latest_months(page, show):
    months = [each for month in range(1, 7) for each in many(20, "a1-", time=f"2026-0{month}-01")]
    show(report_of([*months, *many(1, "a1-", time="1970-01-01"), *many(1, "a1-", time="2062-01-01")]))
    expect(page.locator(".point")).to_have_count(6)
    page.get_by_label("Period").select_option(label="Latest 3 months")
    expect(page.locator(".facts")).to_contain_text("since Apr 2026")


def test_report_says_how_many_reviews_no_model_could_read(page, show):
    unread = [msgspec.structs.replace(each, model=None, status="unsupported_language") for each in many(2, "")]
    show(report_of([*many(1, "a1-"), *unread]))
    expect(page.locator(".facts")).to_contain_text("2 reviews left out")


def test_headline_does_not_call_a_stray_mention_a_main_complaint(page, show):
    show(report_of(many(3, "a1-") + many(20, "a1+") + many(2, "a2-")))
    expect(page.locator("h1")).to_have_text("The main complaints are about food")


def test_adjectives_are_those_that_reviewers_used_in_any_inflection(page, show):
    (given,), model = many(1, "a1-"), snapshot()
    cue = msgspec.structs.replace(given.opinions[0].cues[0], start=0, end=len(text := "Невкусная"))
    given.opinions[0].cues[:] = [cue]
    model.sentiment.lexicon.adjectives["a1"]["невкусный"] = 0.1
    show(report_of([msgspec.structs.replace(given, text=f"{text} еда.")], [model]))
    expect(page.locator("ol.chips li")).to_have_text(["невкусный"])
