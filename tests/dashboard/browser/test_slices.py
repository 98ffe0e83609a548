"""Slices, search, quotes and downloads, each on a report and on a live page."""

from playwright.sync_api import expect

from tests.dashboard.browser.events import event, many, profile, report_of

FLIGHTS = [
    *many(30, "a1- a2+", item="north", rating=2, cabin="economy", **{"Q1: seat": "12:A"}),
    *many(20, "a1+", item="south", rating=5, cabin="first", **{"Q1: seat": "1:B"}),
    *many(4, "a1+", item="north", cabin="business", **{"Q1: seat": "12:A"}),
    *many(1, "a1-", item="north"),
]


def search(page, words):
    page.get_by_label("Search", exact=True).fill(words)
    page.keyboard.press("Enter")


def test_column_filters_ranks_and_compares_as_items_do(page, show_either):
    show_either(FLIGHTS, "aspect=a1")
    page.get_by_label("Rank by").select_option("cabin")
    expect(page.locator(".ranking.of-negative li")).to_have_text(["economy100%of 30"])
    expect(page.locator("#groups")).to_contain_text("Not ranked: 1 review with no cabin")
    expect(page.locator(".compare thead b")).to_have_text(["economy", "first"])
    expect(page.locator(".compare tbody td:nth-child(3) .lead")).to_have_text(["better", ""])
    page.get_by_label("Second cabin").fill("BUSINESS")
    page.keyboard.press("Enter")
    expect(page.locator(".compare thead th").last).to_have_text("business4 reviews")

    page.locator(".slices").get_by_role("button", name="cabin").click()
    expect(page.locator(".values label")).to_have_text(["economy30", "first20", "business4", "(not given)1"])
    page.get_by_role("checkbox", name="first").check()
    page.get_by_label("Find a value").fill("BUS")
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".facts")).to_contain_text("cabin: first or business · 24 reviews")
    expect(page.locator(".ranking.of-mentions li")).to_have_count(3)

    page.locator(".slices").get_by_role("button", name="Q1: seat").click()
    page.get_by_role("checkbox", name="12:A").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".facts")).to_contain_text("Q1: seat: 12:A · 4 reviews")
    page.go_back()
    expect(page.locator(".facts")).to_contain_text("24 reviews")
    page.get_by_label("Clear cabin").click()
    expect(page.locator(".facts")).to_contain_text("55 reviews")


def test_search_finds_the_beginnings_of_words_in_any_case_and_script_as_the_store_does(page, show, server):
    texts = [
        "No REFUNDS.",
        "prefund",
        "Wi-Fi don’t",
        "ВОЗВРАТ",
        "Straße",
        "房间很干净ok",
        "ﬁne 😀",
        "v2.5",
        "हिन्दी",
        "2x5",
        "ᾠδή",
    ]
    show(report_of(events := [event(str(at), "a1-", lead=f"{text} ") for at, text in enumerate(texts)]))
    server.store.serve([profile()])
    server.store.add(events)
    found = {"refund": 1, "fund": 0, "fi": 2, "wi-f DON'T": 1, "wi refund": 0, "возв": 1, "STRASSE": 1, "干净": 1}
    found |= {"ok": 1, "😀": 1, "v2.5": 1, "2.5": 0, "हिन": 1, "न्दी": 0, "(*": 0, "ᾠδ": 1, "the food": 11}
    for words, reviews in found.items():
        assert server.store.ask("left-out", {"q": words}).reviews == reviews
        search(page, words)
        expect(page.locator("#headline")).to_contain_text(
            f"“{words}” · {f'{reviews} review' if reviews else 'all time'}"
        )
    search(page, "fin")
    expect(page.locator(".match u")).to_have_text(["ﬁn"])


def test_quotes_show_their_count_and_open_to_the_whole_review(page, show_either):
    show_either(FLIGHTS, "aspect=a1")
    page.click(".tile.negative")
    expect(page.locator("#drawer header")).to_contain_text("31 negative mentions")
    page.get_by_role("button", name="More", exact=True).click()
    expect(page.locator("#drawer .foot")).to_have_text("Showing 31 of 31.")
    page.locator("#drawer .entry", has_text="2★").first.get_by_text("Whole review").click()
    expect(page.locator(".whole blockquote")).to_have_text("The food was bad.The service was good.")
    expect(page.locator(".whole .verdict")).to_have_text(["food, negative", "service, positive"])
    expect(page.locator(".whole")).to_contain_text("cabin: economy")


def test_quote_of_a_search_is_the_sentence_with_its_word_cut_round_the_target(page, show_either):
    show_either([event("r", "a2- a3-", lead="x " * 200)], "q=price")
    quote = page.locator(".detail blockquote")
    expect(quote).to_have_text(f"… {' x' * 131} The price was bad.")
    expect(quote.locator("b u")).to_have_text("price")


def test_cue_stays_one_mark_where_a_search_finds_a_part_of_it(page, show):
    show(report_of([event("r", "a1-")]), "q=ba")
    expect(page.locator(".match mark")).to_have_text(["bad"])
    expect(page.locator(".match mark u")).to_have_text("ba")


def test_every_table_downloads_under_the_filter_with_no_formula(page, show_either, download):
    hostile = many(9, "a1-", item="=1+1", time="2025-01-01", lead='@SUM(1);-2,"x"\n', cabin="economy")
    show_either(FLIGHTS + hostile, "where=cabin:economy&aspect=a1")
    buttons = page.locator("main .csv").all()
    tables = {each.get_attribute("aria-label").split(" as ")[0][9:]: download(each) for each in buttons}
    assert list(tables) == ["aspects", "star costs", "food trend", "food by item", "food words", "comparison"]
    assert [(row["aspect"], row["negative"], row["net"], row["filter"]) for row in tables["aspects"]] == [
        ("food", "39", "-100", "cabin: economy · all time"),
        ("service", "0", "100", "cabin: economy · all time"),
    ]
    assert [(row["item"], row["reviews"]) for row in tables["food by item"]] == [("north", "30"), ("'=1+1", "9")]
    assert sum(int(row["negative"]) for row in tables["food trend"]) == 39

    page.click(".tile.negative")
    quotes = download(page.locator("#drawer .csv"))
    assert len(quotes) == 39
    assert {(row["item"], row["polarity"], row["meta.cabin"], row["sentence"]) for row in quotes} == {
        ("north", "negative", "economy", "The food was bad."),
        ("'=1+1", "negative", "economy", "'@SUM(1);'-2,\"x\"\nThe food was bad."),
    }
