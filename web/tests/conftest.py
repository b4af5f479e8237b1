"""Fixtures for the page. Run `bash web/build.sh`, and then `python -m pytest web/tests`."""

import pytest
from browser import launch_chromium, serve_directory, start_worker


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def server():
    with serve_directory() as http_server:
        yield http_server


@pytest.fixture
def open_tab(browser, server):
    """Each tab has an empty cache. A page error or a cross-origin request fails the test."""
    contexts, errors = [], []

    def create_tab(fragment="", url=server.url, **options):
        permissions = ["clipboard-read", "clipboard-write"]
        contexts.append(context := browser.new_context(permissions=permissions, **options))
        prefixes = (url, "blob:")
        context.on("request", lambda event: event.url.startswith(prefixes) or errors.append(event))
        context.on("console", lambda event: event.type != "error" or errors.append(event.text))
        context.on("weberror", lambda event: errors.append(event.error))
        page = context.new_page()
        page.goto(url + fragment)
        return page

    yield create_tab
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(open_tab):
    return open_tab()


@pytest.fixture(scope="session")
def worker_page(browser, server):
    """A page whose scripts can use `callPython`."""
    page = browser.new_page()
    page.goto(server.url)
    start_worker(page)
    return page
