"""Results as the pages and the export show them: forfeits, finals and archived seasons."""

import csv
import io
import re
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ladder import open_ladder
from referee.ladder.ranking import ratings
from referee.ladder.status import ServerStatus
from referee.ladder.store.tables import Match, Season, Version
from referee.ladder.web.app import create_app
from spades_bots.mason import Mason
from tests.ladder.class_games import play
from tests.ladder.host_support import enter, finish, host, host_json, queue, rows
from tests.ladder.support import bearer
from tests.ladder.test_host_stored import stored_folder
from tests.ladder.web_support import text_of, web_fixture  # noqa: F401

pytestmark = pytest.mark.slow


class Crasher(Mason):
    def bid(self, view):
        raise ValueError("a private detail")


def exported(web, *flags):
    text = host("export", web.ladder.folder.root, *flags).stdout
    return {row["name"]: row for row in csv.DictReader(io.StringIO(text))}


def test_forfeits_are_marked_and_lead_to_their_reason(web):
    mine = web.enter(web.red, "mine")
    id = web.queue("mine", "mason").id
    play(web, id, Crasher)
    reason = "mine v1 forfeited 2 of 2 games. It crashed in 2 games, first in game 0"
    for counts in ((None, None), (2, 0)):  # The first release counted none.
        web.change(Match, id, first_forfeits=counts[0], second_forfeits=counts[1])
        public = text_of(web.client, f"/matches/{id}")
        assert reason in public
        assert "private detail" not in public
        assert "mason v1 forfeited" not in public
    for path in ("/matches", "/bots/mine", "/bots/mason"):
        assert f'href="/matches/{id}#forfeits">2 forfeits<' in web.client.get(path).text
    assert web.client.get(f"/api/v1/matches/{id}").json()["first"]["forfeits"] == 2
    owner, log = web.browser(web.red), f"/matches/{id}/logs/{mine}"
    assert f'"{log}">Its log has the details' in owner.get(f"/matches/{id}").text
    assert "a private detail" in owner.get(log).text
    web.change(Match, id, stored_bytes=0)
    assert "mine v1 forfeited 2 of 2 games." in text_of(web.client, f"/matches/{id}")


def test_a_match_without_forfeits_has_no_mark_and_one_command_that_checks_it(web):
    match = web.queue("random", "mason")
    play(web, match.id)
    text = text_of(web.client, f"/matches/{match.id}")
    assert f"referee verify match-{match.id}.jsonl.gz --key-hash {match.key_hash}" in text
    assert "forfeit" not in text + text_of(web.client, "/matches")
    web.change(Match, match.id, kind="comparison")
    for path in ("/matches", "/bots/mason", f"/matches/{match.id}"):
        assert " comparison " in text_of(web.client, path)


def test_a_void_matchs_log_is_shown_to_its_owner_or_said_to_be_gone(web):
    mine = web.enter(web.red, "mine")
    id = web.queue("mine", "mason").id
    web.change(Match, id, state="void")
    owner, log = web.browser(web.red), f"/matches/{id}/logs/{mine}"
    assert "files are not kept" in text_of(owner, log)
    web.ladder.folder.match(id).mkdir(parents=True)
    web.ladder.folder.match_log(id, mine).write_text("no module named torch")
    assert log in owner.get(f"/matches/{id}").text
    assert log not in web.browser(web.blue).get(f"/matches/{id}").text
    assert "no module named torch" in text_of(owner, log)


@pytest.fixture
def final(web):
    """A final of a, b, c and d. The ids of its matches, by names such as "ab"."""
    for place, name in enumerate("abcd"):
        enter(web.ladder, name, rating=1200 - place)
    host("final", web.ladder.folder.root, "--top", 4)
    with web.ladder.db.read() as session:
        return {m.first.bot.name + m.second.bot.name: m.id for m in session.scalars(select(Match))}


def bench(web, name):
    host("bench", web.ladder.folder.root, name, "--reason", "broken")
    Scheduler(web.ladder, True).tidy(())


def table(web):
    bots = host_json("final", web.ladder.folder.root)["bots"]
    return [(bot["name"], bot["points"], bot["withdrawn"]) for bot in bots]


def test_a_finished_final_names_its_winner_its_tie_breaks_and_its_matches(web, final):
    results = {"ab": (0, 2), "ac": (2, 0), "ad": (2, 0), "bc": (1, 1), "bd": (0, 0), "cd": (1, 1)}
    for played, (pair, wins) in enumerate(results.items()):
        text = text_of(web.client, "/seasons/1")
        assert f"under way. Matches played: {played} of 6." in text
        assert "winner" not in text
        finish(web.ladder, final[pair], wins)
    tie_breaks = (
        "b v1 is ahead of a v1 by their points against each other.",
        "c v1 is ahead of d v1 by their places on the leaderboard",
    )
    said = host("final", web.ladder.folder.root).stdout
    host("archive", web.ladder.folder.root)
    for text in (said, text_of(web.client, "/seasons/1")):
        assert all(words in text for words in ("The final is over: b v1 wins.", *tie_breaks))
    queue(web.ladder, "a", "b")
    for path in ("/seasons/1", "/matches?season=1&kind=final"):
        linked = re.findall(r'"/matches/(\d+)"', web.client.get(path).text)
        assert set(map(int, linked)) == set(final.values())
    assert web.client.get("/api/v1/seasons/1").json()["final_finished"] is True


def test_a_final_that_is_archived_unfinished_has_no_winner(web, final):
    finish(web.ladder, final["ab"])
    host("archive", web.ladder.folder.root, "--force")
    text = text_of(web.client, "/seasons/1")
    assert "cut short, so it has no winner and no ranks. Matches played: 1 of 6." in text
    assert " wins." not in text
    finished = [web.client.get(f"/api/v1/seasons/{n}").json()["final_finished"] for n in (1, 2)]
    assert finished == [False, None]


@pytest.mark.parametrize("by", ["this release", "the first", "the first, which also benched"])
def test_a_finished_result_stands(web, final, by):
    bench(web, "a"), bench(web, "b")
    if by == "this release":
        play(web, final["cd"], Crasher)
        for finalist in "cd":
            host("audit", web.ladder.folder.root, finalist, "--overrule")
        with web.ladder.db.read() as session:
            assert session.get_one(Season, 1).final_result
    else:
        finish(web.ladder, final["cd"], (0, 2))
    result = [("d", 2, False), ("c", 0, False), ("a", 0, True), ("b", 0, True)]
    assert table(web) == result
    if by.endswith("benched"):
        web.change(Version, rows(web.ladder, Match, id=final["cd"])[0].second_id, state="benched")
    else:
        bench(web, "d")
    assert table(web) == result
    assert "final" not in host("unbench", web.ladder.folder.root, "d").stdout
    assert table(web) == result
    assert [exported(web)[name]["final_withdrawn"] for name in ("a", "d", "mason")] == [
        "True",
        "False",
        "",
    ]


def test_only_unbenching_a_withdrawn_finalist_reopens_a_final(web, final):
    finish(web.ladder, final["cd"])
    bench(web, "a"), bench(web, "b")
    assert "The final is over: c v1 wins." in text_of(web.client, "/")
    assert "back in the final" in host("unbench", web.ladder.folder.root, "a").stdout
    assert "under way. Matches played: 1 of 3." in text_of(web.client, "/seasons/1")
    for match in rows(web.ladder, Match, state="queued"):
        finish(web.ladder, match.id)
    assert "The final is over: a v1 wins." in text_of(web.client, "/")


def rated(web, *results):
    for first, second, wins in results:
        finish(web.ladder, queue(web.ladder, first, second), wins)
        ratings.refit(web.ladder)


def test_the_export_has_no_rating_where_the_page_has_none(web):
    rated(web, ("random", "mason", (1, 1)))
    bots = exported(web)
    assert [bots["charlie"][key] for key in ("rank", "rating", "low", "high")] == [""] * 4
    assert bots["random"]["rating"] == "1000.0"
    assert list(bots["random"])[-2:] == ["final_games", "final_withdrawn"]


def test_the_chart_and_head_to_head_agree_with_the_headline(web):
    id = web.enter(web.red, "mine")
    web.client.post("/api/v1/remote-bots", json={"name": "far"}, headers=bearer(web.blue))
    rated(web, ("mine", "mason", (1, 1)), ("mine", "random", (1, 1)), ("far", "mine", (0, 2)))
    before = rows(web.ladder, Version, id=id)[0].rating
    rated(web, *[("random", "mason", (2, 0))] * 3)
    version = web.client.get(f"/api/v1/versions/{id}").json()
    assert version["rating"] > before + 10
    assert f'to {version["rating"]:.0f} after 4"' in web.client.get("/bots/mine").text
    counted = [row["games"] for row in version["head_to_head"] if row["counted"]]
    assert sum(counted) == version["games"] == 4
    text = text_of(web.client, "/bots/mine")
    assert "Not among its rated games: these rate only the remote bot far v1 2 100%" in text
    assert "Not among" not in text_of(web.client, "/bots/far")


def link_to(client, path, name):
    return re.search(f'href="(/bots/{name}[^"]*)"', client.get(path).text)[1].replace("&amp;", "&")


def test_a_link_from_an_archived_season_leads_to_that_seasons_figures(web):
    def figures(path):
        text = text_of(web.client, path).replace("that season", "this season")
        headline = re.search(r"\d+ \d+ to \d+ · \d+ rated games", text)[0]
        return headline, text[text.index("Rating with its") : text.index(" Matches #")]

    web.enter(web.red, "mine")
    play(web, web.queue("mine", "mason").id)
    ratings.refit(web.ladder)
    rated(web, ("random", "mine", (0, 2)))
    then = figures("/bots/mine")
    assert "Where the points go" in then[1]
    host("archive", web.ladder.folder.root)
    rated(web, ("mine", "charlie", (0, 2)))
    for path in ("/seasons/1", "/matches/1", "/matches?before=3"):
        assert figures(link_to(web.client, path, "mine")) == then
    assert "charlie" not in text_of(web.client, "/bots/mine?season=1")
    assert "charlie" in text_of(web.client, "/bots/mine?season=2")
    web.enter(web.blue, "later")
    assert "was not on the leaderboard then" in text_of(web.client, "/bots/later?season=1")
    assert web.client.get("/bots/mine?season=3").status_code == 404


def test_a_season_that_the_first_release_archived_shows_what_was_kept():
    ladder = open_ladder(stored_folder("club"))
    with closing(ladder.db):
        client = TestClient(create_app(ladder, ServerStatus(sandboxed=True, trust_bots=False)))
        season = text_of(client, "/seasons/1")
        bot = text_of(client, link_to(client, "/seasons/1", "adabot"))
    assert "adabot v1 wins." in season
    assert "adabot v1 is ahead of bobbot v1 by their places on the leaderboard" in season
    assert "1000 679 to 1321 · 2 rated games" in bot
    assert "mason v1 2 50%" in bot
    assert "archived without rating charts and scouting." in bot
