"""Chromium against a real server. Browser tests reach it as users do, never through the ORM."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import installation

PATIENCE_MS = 30_000
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# Chromium logs every 4xx answer and dropped connection, and pages must handle those themselves.
HANDLED_BY_PAGES = ("the server responded with a status of 4", "net::ERR_")

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium_path():
    path = os.environ.get("ASSAY_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("No Chromium: `apt install chromium`, or set ASSAY_CHROMIUM to Chrome's path.")
    return path


@pytest.fixture(scope="session")
def server(chromium_path, tmp_path_factory):
    """One running installation for all tests, so each makes its own project and accounts."""
    with installation(tmp_path_factory.mktemp("server")) as site:
        site.start()
        yield site


@pytest.fixture
def empty_server(chromium_path, tmp_path):
    """A running installation with no account yet. Its `output` has the link that creates one."""
    with installation(tmp_path / "server") as site:
        site.start()
        yield site


@pytest.fixture(scope="module")
def browser(chromium_path):
    # Playwright keeps an event loop running, under which Django refuses queries, so it ends with the module.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=["--disable-gpu"])


@pytest.fixture
def browser_errors():
    """Script errors, policy violations, missing assets and server errors. Any left here fail the test."""
    errors = []
    yield errors
    assert not errors, "The browser reported:\n" + "\n".join(errors)


@pytest.fixture
def new_page(request, browser, browser_errors):
    """Opens a page with cookies of its own, for one person. Takes Playwright's context options."""
    site = request.getfixturevalue("empty_server" if "empty_server" in request.fixturenames else "server")
    contexts = []

    def note_console(message):
        if message.type == "error" and not any(part in message.text for part in HANDLED_BY_PAGES):
            browser_errors.append(f"{message.text} ({message.location['url']})")

    def note_response(response):
        if "/static/" in response.url and response.status == 404:
            browser_errors.append(f"{response.url} is missing")

    def open_page(**options):
        context = browser.new_context(base_url=site.url, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_console)
        context.on("response", note_response)
        context.on("weberror", lambda event: browser_errors.append(event.error.stack or event.error.message))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()
