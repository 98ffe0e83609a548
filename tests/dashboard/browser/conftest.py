"""Headless Chromium. Any error in a page, a refusal by its Content-Security-Policy included, fails the test."""

import csv
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.browser.events import profile, report_of
from tests.dashboard.browser.server import Server

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# The trainer makes edits at a low priority, so they wait while other tests take the cores.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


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
        opened.set_default_timeout(PATIENCE_MS)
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


@pytest.fixture
def server():
    with closing(Server()) as started:
        yield started


@pytest.fixture(params=["report", "live"])
def show_either(request, page, show):
    """The test runs on a report of the events, and again on a live page."""

    def open_page(events, choices="", profiles=None):
        if request.param == "report":
            return show(report_of(events, profiles), choices)
        server = request.getfixturevalue("server")
        server.store.serve(profiles or [profile()])
        server.store.add(events)
        page.goto(f"{server.url}#{choices}")
        return page.wait_for_selector("h1")

    return open_page


@pytest.fixture
def download():
    """The rows of the file behind a CSV button."""

    def rows_of(button):
        with button.page.expect_download() as started:
            button.click()
        with started.value.path().open(encoding="utf-8", newline="") as stream:
            assert stream.read(1) == "\ufeff"
            return list(csv.DictReader(stream))

    return rows_of
