from msgspec.structs import replace
from playwright.sync_api import expect

from dashboard.profile import Profile
from dashboard.report import FileRows
from tests.dashboard import two_lineages
from tests.dashboard.browser.events import many, report_of
from tests.dashboard.events import event, in_languages, profile, theme

ENGLISH, RUSSIAN = in_languages(profile(themes=[theme("t1", "cold soup"), theme("t2", "rude staff", "a2")]), "en", "ru")
PROFILES = [ENGLISH, Profile(RUSSIAN.info, {"a1": '{"nouns":["суп"],"adjectives":[]}'})]


def reviews(lang, verdicts, **facts):
    return [event(f"{lang}{at}", each, lang=lang, **facts) for at, each in enumerate(verdicts)]


def test_languages_are_shown_together_and_slice_as_a_column_does(page, show_either):
    english = reviews("en", ["a1-t1"] * 2 + ["a2-t2"] * 30 + ["a1+"] * 168, lead="Crème! ")
    russian = reviews("ru", ["a1-t1"] * 40 + ["a1+"] * 10, lead="Всё ещё Мой. ", time="2026-04-01")
    show_either(english + russian, "aspect=a1", PROFILES)
    expect(page.locator(".facts")).to_contain_text("2 languages · 250 reviews")
    soup = page.locator("li.theme", has_text="cold soup")
    expect(soup.locator(".language")).to_have_text(["ru", "en"])
    expect(soup.locator("blockquote[lang=ru]")).to_contain_text("Всё ещё")
    expect(soup.locator(".where")).to_contain_text("Russian reviews 80%, against 1.0% elsewhere")
    expect(page.locator("#groups .of-mentions .name")).to_have_text(["English", "Russian"])
    expect(page.locator(".compare th b")).to_have_text(["English", "Russian"])
    page.get_by_label("Words in").select_option("ru")
    expect(page.locator("#words [lang=ru] li")).to_have_text(["суп"])
    soup.get_by_role("button", name="English 2").click()
    expect(page.locator("#drawer .quotes blockquote[lang=en]")).to_have_count(2)
    page.keyboard.press("Escape")
    page.get_by_label("Language", exact=True).select_option("ru")
    expect(page.locator(".facts")).to_contain_text("in Russian · 50 reviews")
    for q, found in {"creme": "200 reviews", "ВСЕ ЕЩЕ мой": "50 reviews"}.items():
        page.evaluate("(q) => (location.hash = `q=${q}`)", q)
        expect(page.locator(".facts")).to_contain_text(found)
    expect(page.locator(".match u").first).to_have_text("Всё")


def test_page_of_one_language_says_nothing_of_languages(page, show_either):
    show_either(reviews("en", ["a1-t1"] * 5), profiles=PROFILES)
    expect(page.locator("li.theme blockquote[lang=en]")).to_have_count(1)
    expect(page.locator(".language")).to_have_count(0)
    assert "anguage" not in page.inner_text("body")


def test_old_aspect_that_counts_apart_is_shown_but_offered_for_no_edit(page, server):
    server.store.add(two_lineages.events())
    server.store.serve(two_lineages.shared(a2="a1"), history=[two_lineages.RUSSIAN.info])
    page.goto(f"{server.url}#aspect=ru:a1")
    expect(page.locator("#detail h2").first).to_have_text("доставка")
    expect(page.locator("#detail").get_by_role("button", name="Edit")).to_have_count(0)
    page.locator("#detail .tile.negative").click()
    expect(page.locator("#drawer [label=Aspect] option")).to_have_text(["food", "price", "service", "overall"])


def test_page_and_report_say_which_languages_to_switch_on(page, show, server):
    events = many(3, "a1-") + [replace(each, model=None) for each in many(6, "", model="de-1")]
    server.store.serve([profile()])
    server.store.add(events)
    server.stats["switch_on"] = {"languages": {"de": 6}, "how": "Set it."}
    page.goto(server.url)
    expect(page.locator(".advice")).to_have_text("Worth switching on: German (6 reviews). Set it.")
    show(report_of(events, rows=FileRows(valid=9, advice="Give --languages de.")))
    expect(page.locator(".advice")).to_have_text("Give --languages de.")
