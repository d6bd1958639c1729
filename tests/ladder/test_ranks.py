"""The pages, the API, the host's commands and the export give the same ranks and ratings."""

import csv
import io
import re

import pytest

from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ranking import ratings
from referee.ladder.store.tables import Match, Version
from tests.ladder.engine_rows import add_version
from tests.ladder.host_support import enter, finish, host, host_json, queue, rows
from tests.ladder.web_support import text_of, web_fixture  # noqa: F401

pytestmark = pytest.mark.slow


def on_page(page):
    cells = re.findall(r'(?s)<td class="rank">(\d*)</td>.*?<bdi>(.*?)</bdi>', page)
    return {name: int(rank) for rank, name in cells if rank}


def in_rows(bots, key="rank"):
    return {bot["name"]: int(bot[key]) for bot in bots if bot[key]}


def in_text(text):
    return {name: int(rank) for rank, name in re.findall(r"(?m)^ *(\d+) +(\w+) v\d", text)}


def ranks(web, *, is_current=True):
    """The first season's, by rating and in its final, once all are seen to agree on them."""
    root, api = web.ladder.folder.root, web.client.get("/api/v1/seasons/1").json()
    table = list(csv.DictReader(io.StringIO(host("export", root, "--season", 1).stdout)))
    final_part, _, board_part = web.client.get("/seasons/1").text.partition('id="ratings"')
    board = [on_page(board_part), in_rows(api["bots"]), in_rows(table)]
    final = [on_page(final_part), in_rows(api["final"]), in_rows(table, "final_rank")]
    if is_current:
        board += [on_page(web.client.get("/").text), in_text(host("status", root).stdout)]
        board += [in_rows(host_json("status", root)["bots"])]
        board += [in_rows(web.client.get("/api/v1/leaderboard").json()["bots"])]
    if is_current and api["final"]:
        final += [in_text(host("final", root).stdout), in_rows(host_json("final", root)["bots"])]
    assert all(each == board[0] for each in board), board
    assert all(each == final[0] for each in final), final
    return board[0], final[0]


def test_a_bot_without_a_rated_game_has_no_rank_even_the_anchor(web):
    enter(web.ladder, "a"), enter(web.ladder, "b")
    finish(web.ladder, queue(web.ladder, "b", "a"))
    assert ranks(web) == ({}, {})  # Nothing is fitted yet.
    ratings.refit(web.ladder)
    assert ranks(web) == ({"b": 1, "a": 2}, {})
    assert "mason v1 anchor house 1000 fixed" in text_of(web.client, "/")


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_withdrawn_finalist_has_no_rank_and_a_final_cut_short_gives_none(web, is_cut_short):
    root = web.ladder.folder.root
    ids = [enter(web.ladder, name, rating=1200 - place) for place, name in enumerate("abcd")]
    host("final", root, "--top", 4)
    assert ranks(web) == ({}, {})
    finish(web.ladder, 1), finish(web.ladder, 4, (0, 2))  # a beats b, and so does c.
    web.change(Version, ids[0], state="benched", set_aside=True)
    add_version(web.ladder, "a")
    Scheduler(web.ladder, True).tidy(())
    assert ranks(web)[1] == {"c": 1, "b": 2}
    assert re.search(r"(?m)^,a,1,.*,,0.0,0,0,True\r?$", host("export", root).stdout)
    for match in [] if is_cut_short else rows(web.ladder, Match, state="queued"):
        finish(web.ladder, match.id)
    host("archive", root, "--force")
    assert ranks(web, is_current=False)[1] == ({} if is_cut_short else {"c": 1, "b": 2, "d": 3})
    assert ("number 2 in the final" in text_of(web.client, "/bots/b?season=1")) != is_cut_short
    page = web.client.get("/seasons/1").text
    assert re.findall(r"<h2>([\w' ]*\w)", page) == ["The final", "The final's matches", "Ratings"]
    assert 'href="/matches?season=1&amp;kind=ladder"' in page


def test_a_rating_is_rounded_once(web, monkeypatch):
    root, id = web.ladder.folder.root, enter(web.ladder, "a")
    finish(web.ladder, queue(web.ladder, "a", "mason"))
    web.change(Version, id, rating=1051.46, low=901.46, high=1201.46)
    assert " 1051 " in host("status", root).stdout
    monkeypatch.setattr(ratings, "refit", lambda _: None)
    host("archive", root)
    for path in ("/seasons/1", "/bots/a?season=1"):
        assert "1051 901 to 1201" in text_of(web.client, path)
    assert ",1051.5,901.5,1201.5," in host("export", root, "--season", 1).stdout
