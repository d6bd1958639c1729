"""A page that keeps itself up to date takes nothing from its reader."""

import pytest
from playwright.sync_api import expect

from referee.ladder.store.tables import Match
from tests.browser import chromium, page  # noqa: F401
from tests.ladder.web_support import web_fixture  # noqa: F401

pytestmark = pytest.mark.slow

FORM = '<form id="note"><input aria-label="Note"></form>'


@pytest.fixture
def match(web, page):  # noqa: F811
    """A queued match's page, with a form added, which asks for news without a pause."""

    def answer(route):
        response = web.client.get(route.request.url)
        body = response.text.replace('refresh="3"', 'refresh="0.02"')
        headers = {key: value for key, value in response.headers.items() if "length" not in key}
        route.fulfill(body=body.replace("</main>", f"{FORM}</main>"), headers=headers)

    id = web.queue("mason", "random").id
    page.route("**/*", answer)
    page.goto(f"http://localhost/matches/{id}")
    yield id
    page.unroute_all(behavior="ignoreErrors")


def test_news_arrives_and_a_half_filled_form_stays(web, page, match):  # noqa: F811
    page.get_by_label("Note").fill("half")
    for state in ("running", "void"):
        web.change(Match, match, state=state)
        expect(page.locator("#state")).to_have_text(state)
    expect(page.get_by_label("Note")).to_have_value("half")
    expect(page.get_by_label("Note")).to_be_focused()
    expect(page.locator("main > :first-child h1")).to_have_text(f"Match {match}")


def test_a_click_outlasts_a_refresh(web, page, match):  # noqa: F811
    page.locator(".versus a").first.hover()
    page.mouse.down()
    web.change(Match, match, state="running")
    for _ in range(3):
        page.wait_for_event("requestfinished")
    page.mouse.up()
    expect(page.locator("h1")).to_have_text("mason v1")
