"""A real worker, dashboard role and trainer, on Kafka and Valkey."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.reviews import sample_reviews
from tests.streams.deployment import Deployment

SCRIPT = "<script>window.hacked = 1</script>"
NEW_PROBLEM = [
    f"{lead}{complaint}"
    for lead in ("", "We came on Friday. ", "I had the soup. ", "Second visit. ")
    for complaint in (
        "The card reader was broken.",
        "Their card reader is broken again.",
        "The card machine did not work.",
        "The card reader kept failing.",
        "Sadly the card terminal was broken.",
        "The card reader does not work.",
    )
]


@pytest.fixture(scope="module")
def system(tmp_path_factory, broker, redis_url):
    settings = {"create_topics": broker[1], "new_themes_interval": 1, "retrain_first": 5_000}
    with closing(Deployment(tmp_path_factory.mktemp("live"), broker[0], redis_url, **settings)) as made:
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


@pytest.mark.slow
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


# The tests from here on leave the starter behind, and each builds on the one before.


def at_rest(system):
    """The serving model's description, once the trainer has looked at every review and all are scored by it."""
    redis, keys = system.redis, system.keys

    def is_done():
        look = json.loads(redis.hget(keys.looks, "en") or "{}")
        busy = (keys.trainer_lock, keys.declarations("en"), keys.wanting_recent, keys.to_rescore, keys.being_rescored)
        return look.get("changes") == int(redis.hget(keys.totals, "changes:en")) and not redis.exists(*busy)

    system.wait_for(is_done, seconds=300)
    version = redis.hget(keys.serving, "en").decode()
    system.wait_for(lambda: system.http("/api/aspects")[1]["version"] == version)
    return system.http(f"/models/{version}")[1]


def theme_of(system, review_id):
    return next((each["theme"] for each in system.events(review_id)[-1]["opinions"] if each["theme"]), None)


@pytest.mark.slow
def test_new_problem_gets_a_theme_and_an_alert_with_no_retrain_and_a_steady_stream_gets_no_version(system):
    texts = [review.text for review in sample_reviews()]
    send(system, "before", texts[:260])
    system.command("retrain")
    system.wait_for(lambda: not at_rest(system)["provisional"], seconds=300)  # it may rest before it sees the request
    trained = at_rest(system)
    send(system, "steady", texts[260:])
    assert at_rest(system) == trained
    assert len(system.events("steady-0")) == 1

    attempt = system.stats()["trainer"]["last"]
    send(system, "after", NEW_PROBLEM)
    themed = at_rest(system)
    assert (themed["previous"], system.stats()["trainer"]["last"]) == (trained["version"], attempt)
    theme = theme_of(system, "after-0")
    assert "card" in theme["name"] and theme["id"] not in [each["id"] for each in trained["themes"]]
    assert system.events("before-0")[-1]["model"] == themed["version"]
    alerts = system.settings.alerts_topic
    system.wait_for(lambda: theme["id"] in [json.loads(each.value())["theme"] for each in system.read(alerts)])


@pytest.mark.slow
def test_theme_is_previewed_and_declared_and_the_training_keeps_the_new_problem(system, page):
    send(system, "late", ["The <i>pizza</i> came burnt."] * 40)
    problem = theme_of(system, "after-0")
    page.goto(system.url)
    page.get_by_role("button", name="Declare a theme").click()
    page.get_by_label("Name").fill("burnt <b>food")
    page.get_by_role("button", name="Declare", exact=True).click()
    expect(page.locator("#editor [role=status]")).to_contain_text("without a word, an example or a description")
    page.get_by_label("Examples").fill("The meat was burnt\nOvercooked and charred")
    page.get_by_label("Words that").fill("burnt, charred")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".caught")).to_contain_text("They are now under: food")
    expect(page.locator(".caught blockquote", has_text="<i>pizza</i>").first).to_be_visible()
    assert system.http("/declarations")[1]["waiting"] == {}

    page.get_by_role("button", name="Declare", exact=True).click()
    expect(page.locator(".declared")).to_contain_text("burnt <b>foodcomes with the next training")
    assert problem["id"] in [each["id"] for each in at_rest(system)["themes"] if not each["dormant"]]
    assert (theme_of(system, "after-0"), theme_of(system, "late-0")["name"]) == (problem, "burnt <b>food")
    assert system.http("/declarations")[1]["serving"]["themes"]["declare"]["burnt <b>food"]["words"][0] == "burnt"


@pytest.mark.slow
def test_themes_are_renamed_merged_and_hidden_and_each_edit_is_listed_and_undone(system, page):
    problem, declared = theme_of(system, "after-0"), theme_of(system, "late-0")
    page.goto(system.url)
    listed, title = page.locator("#problems h3"), page.locator("#drawer-title")

    def edit(action, fill=lambda: None):
        page.locator("#drawer").get_by_role("button", name="Edit", exact=True).click()
        fill()
        page.get_by_role("button", name=action, exact=True).click()

    listed.get_by_text(problem["name"], exact=True).click()
    edit("Rename", lambda: page.get_by_label("Name").fill("cannot pay"))
    listed.get_by_text("cannot pay").click()
    edit("Merge", lambda: page.get_by_label("Merge into").select_option(label=declared["name"]))
    expect(title).to_have_text(declared["name"])
    edit("Hide")
    expect(listed.get_by_text(declared["name"])).to_have_count(0)
    [opinion] = system.http("/analyze", {"text": NEW_PROBLEM[0]})[1]["opinions"]
    assert (opinion["theme"], opinion["theme_found_as"]) == (None, problem["id"])
    for words in ("Hid the theme", "Merged the theme “cannot pay”", f"Renamed the theme “{problem['name']}”"):
        page.get_by_label(f"Undo: {words}").click()
        expect(page.get_by_label(f"Undo: {words}")).to_have_count(0)
    expect(listed.get_by_text(problem["name"], exact=True)).to_be_visible()
