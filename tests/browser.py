"""Headless Chromium. A test module imports both fixtures, `chromium` and `page`."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000
# The first is Chromium without its windows and menus, which halves the cost.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")


@pytest.fixture(scope="module")
def chromium():
    """One for each module: while Playwright runs, other tests could not start an event loop."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        # A window costs far more than a tab, so the tests share one, which this tab keeps open.
        browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    chromium.contexts[0].clear_cookies()
    with new_tab(chromium) as tab:
        yield tab


@contextmanager
def new_tab(chromium):
    """A script error, a breach of the page's policy or a dialog fails the test."""
    problems = []

    def on_console(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def on_dialog(dialog):
        problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    context = chromium.contexts[0]
    context.set_default_timeout(PATIENCE_MS)
    with context.new_page() as tab:
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("console", on_console)
        tab.on("dialog", on_dialog)
        yield tab
    assert not problems
