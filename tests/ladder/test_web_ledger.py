"""The ledger on a bot's page."""

import pytest
from playwright.sync_api import expect

from referee.game.schedule import Schedule
from referee.ladder.store.tables import Version
from referee.stats.ledger import SOURCES, Ledger
from referee.stats.scouting import Scouting
from spades_bots.random import RandomBot
from tests.browser import chromium, page  # noqa: F401
from tests.ladder.class_games import play, upload_versions
from tests.ladder.web_support import web_fixture  # noqa: F401
from tests.records.games import make_header, play_game


def test_hands_from_before_the_ledger_are_said_to_be_missing(web):
    id = web.enter(web.red, "mine")
    with web.ladder.db.write() as session:
        label = session.get_one(Version, id).label
    header = make_header(schedule=Schedule(((label, "mason") * 2,), 4))
    lines, scouting = [play_game(header, number) for number in range(4)], Scouting(header.rules)
    for line in lines:
        scouting.add(line)
    stored = scouting.to_json()
    web.change(Version, id, scouting=stored, games=4, rating=1000, low=900, high=1100)
    text = web.client.get("/bots/mine").text
    assert "This covers 0 of 12 hands" in text and "Contracts made" not in text

    ledger = Ledger()
    ledger.add_match(label, lines[:2], header.rules)
    web.change(Version, id, scouting={label: {**stored[label], "ledger": ledger.to_json()}})
    text = web.client.get("/bots/mine").text
    assert "This covers 6 of 12 hands" in text and "Contracts made" in text
    ours = web.client.get(f"/api/v1/versions/{id}").json()["ledger"][0]
    final = lines[0]["hands"][-1]["score"]["NS"] + lines[1]["hands"][-1]["score"]["EW"]
    assert round(6 * sum(ours[source] for source in SOURCES)) == final


@pytest.fixture
def phone(web, page):  # noqa: F811
    """Signed in as red."""
    owner = web.browser(web.red)

    def answer(route):
        response = owner.get(route.request.url)
        route.fulfill(body=response.content, content_type=response.headers["content-type"])

    page.route("**/*", answer)
    page.set_viewport_size({"width": 320, "height": 700})
    return page


@pytest.mark.slow
def test_a_first_version_s_ledger_leads_to_its_own_worst_hands(web, phone):
    upload_versions(web, 1)
    play(web, web.queue("mine", "mason").id, RandomBot, games=8, key="fixed")
    phone.goto("http://testserver/bots/mine")
    phone.get_by_role("link", name="Contracts set").click()
    expect(phone.get_by_text("mine v1 lost on contracts set in")).to_be_visible()
    phone.goto("http://testserver/bots/mine")
    phone.get_by_role("link", name="its worst hands in match 1").click()
    expect(phone.get_by_text("mine v1 lost on all causes in")).to_be_visible()


@pytest.mark.slow
def test_the_versions_fit_their_card_on_a_phone(web, phone):
    for id in upload_versions(web, 2):
        web.change(Version, id, games=123_456, rating=1000, low=900, high=1100)
    phone.goto("http://testserver/bots/mine")
    table, heading = (phone.locator(f"#versions {x}").bounding_box() for x in ("table", "h2"))
    assert table["width"] <= heading["width"]
