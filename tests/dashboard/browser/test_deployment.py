"""A real worker and trainer, on Kafka and Valkey."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.streams.conftest import Deployment

SCRIPT = "<script>window.hacked = 1</script>"


@pytest.fixture(scope="module")
def system(tmp_path_factory, broker, redis_url):
    with closing(Deployment(tmp_path_factory.mktemp("live"), broker[0], redis_url, create_topics=broker[1])) as made:
        made.start("trainer")
        made.start_worker()
        yield made


def send(system, item, texts):
    reviews = ({"id": f"{item}-{at}", "text": text, "item": item, "lang": "en"} for at, text in enumerate(texts))
    system.send(*reviews, partition=0)
    system.settle()


def test_rise_reaches_the_alerts_topic_and_the_endpoint(system):
    send(system, "inn", ["The food was delicious."] * 50 + ["The food was terrible."] * 20)
    (record,) = system.wait_for(lambda: system.read(system.settings.alerts_topic))
    alert = json.loads(record.value())
    assert (record.key(), alert["aspect_name"], alert["quotes"][0]["text"]) == (
        b"inn",
        "food",
        "The food was terrible.",
    )
    assert system.wait_for(lambda: system.http("/api/alerts")[1])[0]["item"] == "inn"


def test_empty_item_asks_for_the_reviews_that_have_none(system):
    send(system, None, ["Superb!"])
    send(system, "kiosk", ["Splendid!"])
    assert [quote["text"] for quote in system.http("/api/quotes?item=")[1]["quotes"]] == ["Superb!"]


def test_next_goes_into_an_address_as_it_is(system):
    send(system, "bar", ["Perfect!", "Wonderful!"])
    first = system.http(path := "/api/quotes?item=bar&limit=1")[1]
    second = system.http(f"{path}&before={first['next']}")[1]
    assert [page["quotes"][0]["text"] for page in (first, second)] == ["Wonderful!", "Perfect!"]


@pytest.mark.parametrize(
    "query", ["from=May", "limit=0", "polarity=sad", "lang=xx", "aspect=a99", "iten=x", "before=x"]
)
def test_bad_question_is_refused_by_its_parameters_name(system, query):
    status, content = system.http(f"/api/quotes?{query}")
    assert (status, query.split("=")[0] in content["error"]) == (400, True)


def test_page_shows_a_review_takes_a_correction_and_forgets_the_review_once_deleted(system, page):
    send(system, "pub", [text := f"The waiter {SCRIPT} was rude."])
    response = page.goto(f"{system.url}/#item=pub")
    assert response.headers["content-security-policy"].startswith("default-src 'none'; script-src 'sha256-")
    expect(page.locator(".status")).to_contain_text("Lag0")
    page.click(".aspects tbody .of-mentions button")
    quote = page.locator("#drawer blockquote").inner_text()
    assert "<" in quote and quote in text
    assert page.evaluate("window.hacked") is None

    page.get_by_label("Correct the polarity").select_option("positive")
    expect(page.locator("#drawer [role=status]")).to_contain_text("Saved")
    assert system.settle()["labels"] == 1

    page.keyboard.press("Escape")
    system.send({"id": "pub-0", "deleted": True}, partition=0)
    expect(page.locator(".empty")).to_be_visible()
    expect(page.locator("blockquote:visible")).to_have_count(0)


def test_aspects_are_renamed_merged_hidden_and_shown_again_from_the_page(system, page):
    send(system, "shop", ["The battery is awful. The screen is awful.", "The screen is terrible."])
    page.goto(f"{system.url}/#item=shop")
    names = page.locator(".aspects tbody .name")

    def edit(action, fill=lambda: None):
        page.get_by_role("button", name="Edit", exact=True).click()
        fill()
        page.get_by_role("button", name=action, exact=True).click()

    expect(names).to_have_text(["screen", "battery"])
    edit("Rename", lambda: page.get_by_label("Name").fill("display"))
    expect(names).to_have_text(["display", "battery"])
    edit("Merge", lambda: page.get_by_label("Merge into").select_option(label="battery"))
    # The review that mentions both has one vote.
    expect(names).to_have_text(["battery"])
    expect(page.locator(".tile.negative")).to_contain_text("2 negative")
    expect(page.locator(".recounting")).to_have_count(0)
    edit("Hide")
    expect(names).to_have_count(0)
    page.get_by_role("button", name="show battery").click()
    expect(names).to_have_text(["battery"])
