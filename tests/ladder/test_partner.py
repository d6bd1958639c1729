"""A ladder with a given partner, and holding a season to its partner and its rules."""

import asyncio
import gzip
import json
from contextlib import closing
from pathlib import Path

import pytest

from referee.errors import InputError
from referee.ladder.engine.admission import Admission
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.engine.results import store
from referee.ladder.engine.seating import PartnerError
from referee.ladder.ladder import open_ladder
from referee.ladder.seasons.conditions import hold_conditions
from referee.ladder.settings import load_settings
from referee.ladder.store.tables import Match, MatchKind, Season, Version
from referee.seats.launch import BotStartError
from tests.ladder.engine_rows import MASON, RANDOM, change, read
from tests.ladder.host_support import enter, finish, host, queue
from tests.ladder.support import quick_ladder
from tests.ladder.web_support import Web, text_of
from tests.support import run_inside

SECRETIVE = b"""
from spades_sdk import run
from spades_bots.mason import Mason

class Mine(Mason):
    def bid(self, view):
        view.note("my secret")
        return view.nearest_bid(13)

run(Mine)
"""


@pytest.fixture
def web():
    web = Web("ladder", {"matches": {"partner": "mason", "games": 4}})
    hold_conditions(web.ladder)
    yield web
    web.ladder.db.close()


def played(web, first, second, **columns):
    id = web.queue(first, second).id
    web.change(Match, id, state="running", key="1", **columns)
    with web.ladder.db.read() as session:
        match = session.get_one(Match, id)
        assert match.first and match.second
    runner = MatchRunner(web.ladder, Machines(web.ladder, None, None, cores=1), gate=None)
    store(web.ladder, match, asyncio.run(runner.play(match, lambda _: None)))
    return id


@pytest.mark.slow
def test_the_partner_is_not_taken_for_the_same_bot_as_a_side(web):
    mine = web.upload(web.red, "red", SECRETIVE).json()["id"]
    admission = Admission(web.ladder, Machines(web.ladder, None, None, cores=1))
    asyncio.run(admission.admit(admission.next_version(())))
    assert "played two hands beside mason" in web.ladder.folder.check_log(mine).read_text()
    id = played(web, "mason", "red", games=4)
    match = read(web.ladder, Match, id)
    assert (match.first_wins, match.second_wins) == (4, 0)  # From both seats of its team.
    host("rename", "ladder", "red", "ruby")
    Path("1.jsonl.gz").write_bytes(web.client.get(f"/api/v1/matches/{id}/record").content)
    run_inside("verify", "1.jsonl.gz")
    text = gzip.decompress(Path("1.jsonl.gz").read_bytes()).decode()
    assert "my secret" not in text
    _, *games = map(json.loads, text.splitlines())
    names = ["mason (partner)", "mason (partner)", "mason v1", "ruby v1"]
    assert all(sorted(game["seats"].values()) == names for game in games)
    assert [len([x for x in game["notes"] if x["decision"] < 4]) for game in games] == [3] * 4
    with web.ladder.db.read() as session:
        mason = session.get_one(Version, MASON)
        assert mason.scouting["mason v1"]["counts"]["hands"] == 4
        assert sum(count for _, count in mason.scouting["mason v1"]["think_buckets"]) == 4 * 14
    assert "each bot beside mason" in text_of(web.client, f"/matches/{id}")
    assert web.client.get(f"/matches/{id}/replay").status_code == 200


@pytest.mark.slow
def test_identical_versions_are_found_so_beside_a_partner(web):
    web.enter(web.red, "red"), web.enter(web.red, "blue")
    id = played(web, "red", "blue", kind=MatchKind.COMPARISON, rated=False)
    with web.ladder.db.read() as session:
        assert session.get_one(Match, id).comparison["verdict"] == "identical"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "error"),
    [(SECRETIVE.replace(b"view.nearest_bid(13)", b"99"), PartnerError), (b"1 / 0", BotStartError)],
    ids=["forfeits", "does not start"],
)
def test_a_failing_partner_costs_nobody_a_game(web, program, error):
    mine, source = web.enter(web.red, "red"), web.ladder.folder.source(MASON)
    (source / "broken.py").write_bytes(program)
    (source / "bot.toml").write_text('name = "mason"\nrun = "python broken.py"\n')
    with pytest.raises(error, match=r"mason \(partner\)"):
        played(web, "red", "random")
    version = read(web.ladder, Version, mine)
    assert (version.state, version.games, version.forfeit_streak) == ("active", 0, 0)


def test_the_site_names_the_partner_wherever_it_explains_the_game(web):
    for page in ("/guide", "/enter"):
        assert "referee match mybot.py mason --partner mason" in text_of(web.client, page)
    assert "both seats" not in text_of(web.client, "/guide")
    for page in ("/", "/seasons/1"):
        assert "beside mason" in text_of(web.client, page)
    assert web.client.get("/api/v1/seasons/1").json()["partner"] == "mason"


def start_with(text):
    Path("club/ladder.toml").write_text(text)
    with closing((ladder := open_ladder(Path("club"))).db):
        hold_conditions(ladder)


@pytest.mark.parametrize(
    ("text", "was"),
    [('[matches]\npartner = "Mason "', 'partner = ""'), ("[rules]\ntarget = 300", "target = 500")],
)
def test_the_game_changes_only_between_seasons(text, was):
    with closing((ladder := quick_ladder("club")).db):
        start_with("")
        finish(ladder, queue(ladder, "random", "mason"))
        start_with(text)  # Only the sample bots have played, and they begin again.
        assert read(ladder, Version, RANDOM).games == 0
        start_with("")
        enter(ladder, "a")
        finish(ladder, queue(ladder, "a", "mason"))
        with pytest.raises(InputError, match=f"played with {was}.*referee ladder archive"):
            start_with(text)
        assert "only between seasons" in host("serve", "club", "--port", 0, status=2).stderr
        host("archive", "club")
        start_with(text)
        assert read(ladder, Season, 1).conditions != read(ladder, Season, 2).conditions


def test_a_season_from_an_earlier_release_had_no_partner():
    with closing((ladder := quick_ladder("club")).db):
        enter(ladder, "a")
        finish(ladder, queue(ladder, "a", "mason"))
        change(ladder, Season, 1, conditions=None)
        with pytest.raises(InputError, match="only between seasons"):
            start_with('[matches]\npartner = "mason"')
        start_with("[rules]\ntarget = 300")


@pytest.mark.parametrize("value", ['"novice"', '"mason v1"', "true", '["mason"]'])
def test_only_a_sample_bot_can_be_the_partner(value):
    Path("ladder.toml").write_text(f"[matches]\npartner = {value}")
    with pytest.raises(InputError, match=r"partner.*random, mason, charlie"):
        load_settings(Path("ladder.toml"))
