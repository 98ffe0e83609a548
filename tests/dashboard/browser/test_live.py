"""What a live page does as time passes."""

import time

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.events import many, profile


@pytest.fixture
def live(page, server):
    server.store.serve([profile()])
    server.store.add(many(9, "a1- a2+", cabin="first") + many(9, "a1+", item="inn", cabin="economy"))
    page.goto(server.url)
    expect(page.locator(".facts")).to_contain_text("18 reviews")


def test_hang_is_told_in_sight_and_the_page_is_live_again_soon_after(page, server, live):
    page.evaluate("scrollTo(0, 600)")
    server.answering.clear()
    expect(page.get_by_role("alert")).to_contain_text("out of date", timeout=8_000)
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator("#title")).to_have_text("out of date")
    server.answering.set()
    expect(page.locator("#title")).to_have_text("live")
    began = time.monotonic()
    server.store.add(many(1, "a1-"))
    expect(page.locator(".facts")).to_contain_text("19 reviews")
    assert time.monotonic() - began < 8


def test_refresh_keeps_what_is_being_typed_and_still_changes_the_numbers_beside_it(page, server, live):
    page.get_by_label("First item").fill("half a na")
    server.store.add(many(2, "a1-"))
    expect(page.locator(".compare thead th").first).to_have_text("cafe11 reviews")
    expect(page.locator(":focus")).to_have_value("half a na")


def test_numbers_are_not_passed_off_as_whole_during_a_rebuild(page, server, live):
    server.stats |= {"dashboard": {"lag": 50_000}, "dead_letters": 3}
    expect(page.locator(".warning")).to_contain_text("50,000 events to go")
    expect(page.locator(".left-out")).to_contain_text("3 records that could not be read")


def test_address_with_an_unknown_column_says_so_and_offers_a_way_out(page, server, live):
    page.goto(f"{server.url}#where=colour:red")
    expect(page.get_by_role("alert")).to_contain_text("colour")
    page.get_by_role("link", name="Show everything").click()
    expect(page.get_by_role("alert")).to_be_hidden()
