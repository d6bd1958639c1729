"""One season, run with the host's commands beside a real server and real bots."""

import csv
import io
import time
from pathlib import Path

import pytest

from referee.ladder.store.tables import Match
from tests.ladder.host_support import host, host_json, rows
from tests.ladder.support import Server, bearer
from tests.support import run_inside, write_bot

# Longer than the server takes to notice a change.
SETTLING_SECONDS = 1.5


@pytest.mark.slow
def test_a_season_from_the_first_upload_to_a_restored_archive():
    settings = {"matches": {"rest_seconds": 0.0}}
    with Server("club", settings=settings, bench=("charlie", "random"), paused=True) as server:
        tokens = {name: server.invite(name) for name in ("amber", "blue")}
        ids = [server.upload(token, write_bot(f"{name}bot.py")) for name, token in tokens.items()]
        assert [server.checked(id).state for id in ids] == ["active", "active"]
        assert host_json("status", "club")["url"] == server.url
        assert not server.matches()

        host("resume", "club")
        server.until(lambda: server.matches(state="done"))
        host("backup", "club", "midway.zip")
        host("pause", "club")
        server.until(lambda: not server.matches(state="running"))
        started = len([match for match in server.matches() if match.started_at])

        host("bench", "club", "amberbot", "--reason", "it is late")
        for name, reason in (("amber", "The host benched it: it is late"), ("blue", None)):
            seen = server.client.get(f"/api/v1/versions/{ids[0]}", headers=bearer(tokens[name]))
            assert seen.json()["reason"] == reason
        host("unbench", "club", "amberbot")
        host("revoke", "club", "blue")
        assert server.client.get("/api/v1/me", headers=bearer(tokens["blue"])).status_code == 401

        assert "paused" in host("final", "club", "--top", 8).stdout
        me = server.client.get("/api/v1/me", headers=bearer(tokens["amber"])).json()
        assert not me["may_upload"]
        assert "not finished" in host("archive", "club", status=2).stderr
        time.sleep(SETTLING_SECONDS)
        assert len([match for match in server.matches() if match.started_at]) == started
        host("resume", "club")
        server.until(lambda: server.client.get("/api/v1/seasons/1").json()["final_finished"])
        final = host_json("final", "club")
        assert final["finished"]
        assert sum(bot["points"] for bot in final["bots"]) == 2

        host("archive", "club", "--name", "Autumn")
        season = server.client.get("/api/v1/seasons/1").json()
        assert [bot["name"] for bot in season["final"]] == [bot["name"] for bot in final["bots"]]
        table = csv.DictReader(io.StringIO(host("export", "club", "--season", 1).stdout))
        ranked = [row["name"] for row in table if row["rank"]]
        assert ranked == [bot["name"] for bot in season["bots"] if bot["games"]]
        server.until(lambda: server.matches(season_id=2, state="done"))

    host("restore", "again", "midway.zip")
    with Server("again") as server:
        assert host_json("status", "again")["season"] == 1
        assert server.client.get("/api/v1/me", headers=bearer(tokens["amber"])).status_code == 200
        done = rows(server.ladder, Match, state="done")
        Path("old.jsonl.gz").write_bytes(server.ladder.folder.record(done[0].id).read_bytes())
        run_inside("verify", "old.jsonl.gz")
        server.until(lambda: len(server.matches(state="done")) > len(done))
