"""A real worker, dashboard role and trainer, on Kafka and Valkey."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.streams.deployment import Deployment

SCRIPT = "<script>window.hacked = 1</script>"


@pytest.fixture(scope="module")
def system(tmp_path_factory, broker, redis_url):
    with closing(Deployment(tmp_path_factory.mktemp("live"), broker[0], redis_url, create_topics=broker[1])) as made:
        made.start("trainer")
        made.start_worker()
        made.start_dashboard()
        yield made


def send(system, item, texts):
    reviews = ({"id": f"{item}-{at}", "text": text, "item": item, "lang": "en"} for at, text in enumerate(texts))
    system.send(*reviews, partition=0)
    system.settle()


def correct(page, choice):
    page.get_by_label("Correct this opinion").first.select_option(label=choice)
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".correction").first).to_contain_text(choice)


def test_page_shows_a_review_and_forgets_it_once_deleted(system, page):
    send(system, "pub", [text := f"The waiter {SCRIPT} was rude."])
    response = page.goto(f"{system.url}/#item=pub")
    assert response.headers["content-security-policy"].startswith("default-src 'none'; script-src 'sha256-")
    expect(page.locator(".status")).to_contain_text("Lag0")
    page.click(".facts button")
    expect(page.locator("#drawer blockquote")).to_have_text(text)
    assert page.evaluate("window.hacked") is None

    page.keyboard.press("Escape")
    system.send({"id": "pub-0", "deleted": True}, partition=0)
    expect(page.locator(".empty")).to_contain_text("1 review deleted")
    expect(page.locator("blockquote:visible")).to_have_count(0)


def test_correction_changes_the_numbers_is_marked_after_a_reload_and_can_be_undone(system, page, download):
    send(system, "inn", ["The soup was terrible."])
    page.goto(f"{system.url}/#item=inn")
    row = page.locator(".aspects tbody tr")  # name, mentions, negative, positive, net
    expect(row).to_have_text(["food110−100"])
    page.click(".tile.negative")
    correct(page, "positive")
    expect(row).to_have_text(["food101+100"])
    expect(page.locator("#drawer header")).to_contain_text("0 negative mentions")
    correct(page, "service")
    expect(row).to_have_text(["service101+100"])

    page.keyboard.press("Escape")
    page.wait_for_url("**#item=inn")
    page.reload()
    expect(page.locator(".detail .corrected")).to_be_visible()
    page.click(".tile.positive")
    assert [(each["aspect"], each["corrected"]) for each in download(page.locator("#drawer .csv"))] == [
        ("service", "True")
    ]
    correct(page, "not an opinion")
    expect(row).to_have_count(0)

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Show them").click()
    expect(page.locator(".correction")).to_contain_text("The model said “food, negative”")
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(row).to_have_text(["food110−100"])
    expect(page.locator(".corrected")).to_have_count(0)


def test_aspects_are_renamed_merged_and_hidden_and_each_edit_is_listed_and_undone(system, page):
    send(system, "shop", ["The battery is awful. The screen is awful.", "The screen is terrible."])
    page.goto(f"{system.url}/#item=shop")
    rows = page.locator(".aspects tbody tr")

    def edit(action, fill=lambda: None):
        page.get_by_role("button", name="Edit", exact=True).click()
        fill()
        page.get_by_role("button", name=action, exact=True).click()

    expect(rows).to_have_text(before := ["screen220−100", "battery110−100"])
    edit("Rename", lambda: page.get_by_label("Name").fill("Battery"))
    expect(page.locator("#editor [role=status]")).to_contain_text("Not changed")
    page.go_back()
    edit("Rename", lambda: page.get_by_label("Name").fill("display"))
    expect(rows).to_contain_text(["display", "battery"])
    edit("Merge", lambda: page.get_by_label("Merge into").select_option(label="battery"))
    # The review that mentions both has one vote.
    expect(rows).to_have_text(["battery220−100"])
    edit("Hide")
    expect(rows).to_have_count(0)
    for words in ("Hid “battery”", "Merged “display” into “battery”", "Renamed “screen” to “display”"):
        page.get_by_label(f"Undo: {words}").click()
        expect(page.get_by_label(f"Undo: {words}")).to_have_count(0)
    expect(rows).to_have_text(before)
