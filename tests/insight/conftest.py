"""Headless Chromium. Any error in a page, a refusal by its Content-Security-Policy included, fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=20_000)


# By module, because Playwright keeps an event loop running, and other tests start their own.
@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if found is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=found, args=QUIET) as launched:
        yield launched


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page() as opened:
        opened.on("pageerror", errors.append)
        opened.on("console", lambda message: "Failed to load" in message.text or errors.append(message.text))
        opened.errors = errors
        yield opened
    assert errors == []


@pytest.fixture
def show(page, tmp_path):
    """Opens a report from disk, with the network off."""

    def open_report(html, choices=""):
        (path := tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.context.set_offline(True)
        page.goto(f"{path.as_uri()}#{choices}")
        page.wait_for_selector("h1")

    return open_report
