"""The ledger on a bot's page."""

from referee.game.schedule import Schedule
from referee.ladder.store.tables import Version
from referee.stats.ledger import SOURCES, Ledger
from referee.stats.scouting import Scouting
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
    page = web.client.get("/bots/mine").text
    assert "This covers 0 of 12 hands" in page and "Contracts made" not in page

    ledger = Ledger()
    ledger.add_match(label, lines[:2], header.rules)
    web.change(Version, id, scouting={label: {**stored[label], "ledger": ledger.to_json()}})
    page = web.client.get("/bots/mine").text
    assert "This covers 6 of 12 hands" in page and "Contracts made" in page
    ours = web.client.get(f"/api/v1/versions/{id}").json()["ledger"][0]
    final = lines[0]["hands"][-1]["score"]["NS"] + lines[1]["hands"][-1]["score"]["EW"]
    assert round(6 * sum(ours[source] for source in SOURCES)) == final
