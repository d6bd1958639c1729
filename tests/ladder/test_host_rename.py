"""`referee ladder rename`: the old name is gone from every page, and nothing else changes."""

import asyncio
import gzip
from pathlib import Path

import pytest

from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.engine.results import store
from referee.ladder.store.tables import Bot, Match, Owner, Version
from tests.ladder.engine_rows import read
from tests.ladder.host_support import host, rows
from tests.ladder.support import Server, bearer
from tests.ladder.test_host_stored import stored_folder
from tests.ladder.web_support import SOURCE, Web, web_fixture  # noqa: F401
from tests.support import run_inside

NOTING = SOURCE.replace(
    b"run(Mason)",
    b"class Mine(Mason):\n def bid(self, view): view.note('a secret'); return 3\nrun(Mine)",
)


def rename(web, *words, status=0):
    done = host("rename", web.ladder.folder.root, *words, status=status)
    return done.stdout + done.stderr


def test_an_owner_keeps_the_token_and_the_bot_that_was_named_after_them(web):
    web.enter(web.red, "mybot")
    web.enter(web.red, "own")
    assert "Zoë-mybot" in rename(web, "TEAM-RED", "Zoë")
    again = web.upload(web.red, "mybot", SOURCE + b"#").json()
    assert (again["name"], again["version"], again["owner"]) == ("Zoë-mybot", 2, "Zoë")
    assert rows(web.ladder, Bot, name="own")
    rename(web, "Zoë", "ZOË")
    assert rows(web.ladder, Owner, name="ZOË")


def test_where_both_have_the_name_the_owner_is_meant_unless_it_says_bot(web):
    web.enter(web.red, "team-blue")
    assert "--bot" in rename(web, "team-blue", "blue")
    rename(web, "blue", "team-blue")
    rename(web, "team-blue", "mine", "--bot")
    assert rows(web.ladder, Owner, name="team-blue") and rows(web.ladder, Bot, name="mine")


def test_a_refusal_changes_no_name(web):
    web.enter(web.red, "mine")
    web.enter(web.red, "mybot")
    before = [row.name for table in (Owner, Bot) for row in rows(web.ladder, table)]
    for old, new, message in [
        ("nobody", "x", "no owner or bot is named"),
        ("team-red", "Team-Blue", "was invited already"),
        ("team-red", before[0], "name"),
        (before[0], "x", "keeps its name"),
        ("team-red", "x" * 41, "40 characters"),
        ("mine", "a/b", "slash"),
        ("mine", "Mason", "already"),
        ("mine", "mybot", "no bot can be named"),
        ("mason", "x", "a sample bot"),
    ]:
        assert message in rename(web, old, new, status=2)
    assert [row.name for table in (Owner, Bot) for row in rows(web.ladder, table)] == before


@pytest.mark.slow
def test_a_match_under_way_counts_and_its_notes_do_not_follow_the_old_name(web):
    version = web.upload(web.red, "s1042", NOTING).json()["id"]
    web.change(Version, version, state="active")
    match = web.queue("s1042", "mason")
    web.change(Match, match.id, state="running")
    runner = MatchRunner(web.ladder, Machines(web.ladder, None, None, cores=1), gate=None)
    played = asyncio.run(runner.play(match, lambda _: None))
    rename(web, "s1042", "ada")
    store(web.ladder, match, played)
    web.enter(web.blue, "s1042")

    wins = sum(
        line["seats"][line["winner"][0]] == "s1042 v1"
        for line in played.transcript.games.values()
        if line["winner"]
    )
    assert read(web.ladder, Match, match.id).first_wins == wins
    assert web.client.get(f"/api/v1/versions/{version}").json()["scouting"]
    for token in (web.blue, web.red):
        copy = web.client.get(f"/api/v1/matches/{match.id}/record", headers=bearer(token)).content
        text = gzip.decompress(copy).decode()
        assert "s1042" not in text and ("a secret" in text) == (token == web.red)
    Path("copy.jsonl.gz").write_bytes(copy)
    run_inside("verify", "copy.jsonl.gz", "--key-hash", match.key_hash)


@pytest.mark.slow
def test_past_seasons_and_replays_change_in_nothing_but_the_name():
    root = stored_folder("club")
    host("pause", root)
    paths = ["/leaderboard", "/seasons/1", "/versions/4", "/matches", "/matches/4"]
    with Server(root) as server:

        def texts(*paths):
            return [server.client.get(path).raise_for_status().text for path in paths]

        def around_a_rename():
            """Nothing, if the server's first fit of the ratings came in between."""
            seen = []
            for names in (("adabot", "lovelace"), ("lovelace", "adabot"), ()):
                seen.append(texts(*(f"/api/v1{path}" for path in paths)))
                if names:
                    host("rename", root, *names)
            return seen[0] == seen[2] and seen[:2]

        before, after = server.until(around_a_rename, 60)
        host("rename", root, "adabot", "lovelace")
        assert after == [text.replace("adabot", "lovelace") for text in before] != before
        pages = texts("/", "/bots/lovelace", "/seasons/1", "/matches/4", "/matches/4/replay")
        assert all("lovelace" in page and "adabot" not in page for page in pages)
