"""A real Chromium, found on PATH. Without one these tests skip, unless HODL_BROWSER=required."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]


def missing(reason):
    if os.environ.get("HODL_BROWSER") == "required":
        pytest.fail(f"HODL_BROWSER=required, but {reason}.", pytrace=False)
    pytest.skip(f"needs a browser: {reason}")


# For a module, not the session: Playwright keeps an event loop running, which would stop later
# tests from running notebooks.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        missing("no Chromium or Chrome is on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh tab, 1100 by 900. A script error fails the test, and so does any request that would
    leave this machine, which is blocked. `page.requests` lists every address asked for.
    """
    context = browser.new_context(viewport={"width": 1100, "height": 900})
    context.set_default_timeout(30_000)
    tab, faults = context.new_page(), []
    tab.requests = []

    def is_outside(address):
        return urlsplit(address).hostname not in (None, "127.0.0.1", "localhost")

    def block(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    context.route(is_outside, block)
    tab.on("request", lambda request: tab.requests.append(request.url))
    tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    yield tab
    context.close()
    assert not faults
