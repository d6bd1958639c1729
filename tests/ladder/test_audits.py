"""A ladder's audits: whose games, how much time, what follows a verdict, and the host's say."""

import asyncio
import json
import shutil
import signal
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.analysis.audit.evidence import Evidence
from referee.errors import RefereeError
from referee.ladder.audits.queue import LEADERS, queue_audits
from referee.ladder.engine import audits
from referee.ladder.engine.admission import store_verdict
from referee.ladder.engine.audits import Allowance, AuditRunner
from referee.ladder.engine.loops import Engine
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.store import disk
from referee.ladder.store.tables import Audit, Job, Match, Version
from referee.seats.launch import BotStartError
from tests.ladder.engine_rows import read
from tests.ladder.host_support import finish, host, host_json, rows
from tests.ladder.support import Server, bearer
from tests.ladder.web_support import SOURCE, Web, text_of
from tests.support import wait_until

EXAMPLE = {
    "source": "1",
    "game": 0,
    "hand": 3,
    "decision": 2,
    "seat": "S",
    "choice": 7,
    "fresh_choice": "nil",
    "points": 140,
    "points_elsewhere": -70,
    "position": {"bids": {}, "leader": "N", "hand": ["SA"], "score": {}, "bags": {}},
    "partner_holds": ["SK"],
}


def evidence(hands, points):
    """Of two games, in each of whose hands the recorded answers won these points."""
    counts = Counter(points * hands)
    return Evidence(2, 28 * hands, real=counts, hidden=counts.copy(), examples=[EXAMPLE])


CLEAN, SUSPECT, GUILTY = evidence(10, [0]), evidence(12, [140]), evidence(40, [140])
SILENT = Evidence(games=2, unanswered=500)


class Club(Web):
    """`mine` is red's version, and `theirs` is blue's."""

    def __init__(self):
        super().__init__("club")
        self.mine = self.enter(self.red, "red", rating=1200, low=0, high=2000)
        self.theirs = self.enter(self.blue, "blue", rating=1100, low=0, high=2000)
        self.runner = AuditRunner(self.ladder, Machines(self.ladder, None, None, cores=1))

    def played(self, first="red", second="mason", id=None, size=100):
        id = finish(self.ladder, id or self.queue(first, second).id, size=size)
        with self.ladder.db.write() as session:
            queue_audits(session, session.get_one(Match, id))
        return id

    def next_part(self):
        with patch.object(Allowance, "covers", return_value=True):
            return self.runner.next_part((), final_has_room=True)

    def audit(self, *findings):
        """Runs the next parts, which find these, or raise them."""
        with patch.object(AuditRunner, "_audit", side_effect=findings):
            for _ in findings:
                asyncio.run(self.runner.run(self.next_part()))

    def final(self):
        host("final", "club", "--top", 2)
        return self.played(id=rows(self.ladder, Match, kind="final")[0].id)

    def state(self, id=None):
        return read(self.ladder, Version, id or self.mine).state


@pytest.fixture
def club():
    club = Club()
    yield club
    club.ladder.db.close()


def due(club):
    return [job.version.bot.name for job in rows(club.ladder, Job, state="waiting")]


def test_only_hosted_leaders_are_audited_and_a_few_matches_at_a_time(club):
    for number in range(LEADERS - 1):
        with club.ladder.db.write() as session:
            bot = read(club.ladder, Version, club.mine).bot
            session.add(Version(bot_id=bot.id, number=10 + number, state="active", rating=1150))
    club.client.post("/api/v1/remote-bots", json={"name": "far"}, headers=bearer(club.blue))
    club.played("blue", "mason"), club.played("far", "mason")
    assert due(club) == []
    for _ in range(5):
        club.played()
    assert due(club) == ["red"] * 3


def test_evidence_adds_up_until_it_benches_and_only_owner_and_host_see_it(club):
    club.played(), club.played(), club.played()
    club.audit(SUSPECT)
    url = f"/api/v1/versions/{club.mine}"
    assert club.client.get(url, headers=bearer(club.red)).json()["audit"] is None
    assert club.state() == "active"
    club.audit(SUSPECT + SUSPECT)
    assert (club.state(), due(club)) == ("benched", [])
    found = club.client.get(url, headers=bearer(club.red)).json()["audit"]
    assert (found["verdict"], found["games"]) == ("hidden_information", 6)
    assert club.client.get(url, headers=bearer(club.blue)).json()["audit"] is None
    assert "S chose a bid of 7 , but nil" in text_of(club.browser(club.red), "/bots/red")
    assert "audit" not in text_of(club.browser(club.blue), "/bots/red")
    assert "red v1, by team-red, failed an audit" in host("status", "club").stdout
    assert "Its partner holds SK" in host("audit", "club", "red").stdout


@pytest.mark.parametrize("command", [("unbench",), ("audit", "--overrule")])
def test_overruled_evidence_never_counts_again_but_later_games_do(club, command):
    club.played(), club.played()
    under_way = replace(club.next_part(), job=read(club.ladder, Job, 2))
    club.audit(GUILTY)
    assert "overruled" in host(*command, "club", "red").stdout
    with patch.object(AuditRunner, "_audit", return_value=GUILTY):
        asyncio.run(club.runner.run(under_way))
    club.played(), club.played()
    club.audit(CLEAN)
    assert club.state() == "active"
    assert "failed" not in host("status", "club").stdout
    assert "no audit stands" in host("audit", "club", "red", "--overrule", status=2).stderr
    club.audit(GUILTY)
    assert club.state() == "benched"


def test_no_upload_or_return_gets_round_a_failed_audit_unseen(club):
    club.played()
    second = club.upload(club.red, "red", SOURCE + b"# 2").json()["id"]
    store_verdict(club.ladder, second, "")
    club.audit(GUILTY)  # Of a version that has been replaced.
    again = club.client.post(f"/api/v1/versions/{club.mine}/activate", headers=bearer(club.red))
    assert "only the host can overrule" in again.text
    copy = club.upload(club.red, "other").json()["id"]
    assert store_verdict(club.ladder, copy, "") == "failed"
    assert "failed an audit as red v1" in read(club.ladder, Version, copy).reason
    host("archive", "club")
    assert "failed an audit, and its owner has red v2 in play" in host("status", "club").stdout
    with patch("referee.ladder.audits.queue.LEADERS", 0):
        club.played("red", "blue")
    assert due(club) == ["red"]


def test_evidence_that_is_spread_over_uploads_reaches_the_host_and_benches_nobody(club):
    for number in range(3):
        assert "hidden information" not in host("status", "club").stdout
        id = club.upload(club.red, "red", SOURCE + b"#" * number).json()["id"]
        store_verdict(club.ladder, id, "")
        club.played()
        club.audit(SUSPECT)
    assert "v1, v2, v3 of red, by team-red, gained by hidden" in host("status", "club").stdout
    assert club.state(id) == "active"
    assert "audit" not in text_of(club.browser(club.red), "/bots/red")
    host("audit", "club", "red", "--overrule")
    assert "hidden information" not in host("status", "club").stdout


def test_a_record_and_a_build_that_are_due_an_audit_go_last(club):
    first, other = club.played(size=600_000), club.played("random", "mason", size=600_000)
    club.change(Version, club.mine, state="superseded")
    club.ladder.folder.built(club.mine).mkdir(parents=True)
    cap = club.ladder.settings.disk.model_copy(update={"max_mb": 1})
    tight = club.ladder.settings.model_copy(update={"disk": cap})
    disk.enforce_cap(replace(club.ladder, _settings=tight))
    assert club.ladder.folder.record(first).exists()
    assert club.ladder.folder.built(club.mine).exists()
    assert not club.ladder.folder.record(other).exists()


def test_a_long_match_is_audited_in_parts_that_outlast_the_server(club):
    club.change(Match, club.played(), games=12)
    seen = []
    while part := club.next_part():
        seen += part.games
        club.audit(CLEAN)
        club.runner = AuditRunner(club.ladder, None)
    assert seen == list(range(12))
    assert read(club.ladder, Audit, club.mine).evidence["games"] == 6


@settings(derandomize=True, max_examples=25)
@given(st.lists(st.floats(2, 200), min_size=1, max_size=5), st.floats(0.5, 60))
def test_audits_get_a_tenth_of_the_time_and_no_more(costs, between_looks):
    now = spent = parts = 0
    with patch.object(audits, "monotonic", lambda: now):
        allowance = Allowance()
        while now < 30_000:
            if allowance.covers(cost := costs[parts % len(costs)]):
                allowance.spend(cost)
                now, spent, parts = now + cost, spent + cost, parts + 1
                assert spent <= now / 10 + 1e-6
            else:
                now += between_looks * 5
    assert spent >= 0.09 * now


def test_a_final_waits_for_its_audits_and_withdraws_a_bot_that_fails(club):
    club.played()
    club.audit(evidence(50_000, [-100, 99]))  # A long and honest past.
    club.final()
    assert "The result waits for the finalists' audits : 2 to go" in text_of(
        club.client, "/seasons/1"
    )
    assert "not finished" in host("archive", "club", status=2).stderr
    club.audit(GUILTY)
    assert club.client.get("/api/v1/health").json()["phase"] == "final_running"
    club.audit(CLEAN)
    final = host_json("final", "club")
    assert final["finished"]
    assert [(x["name"], x["withdrawn"]) for x in final["bots"]] == [("blue", False), ("red", True)]
    assert "back in the final" in host("audit", "club", "red", "--overrule").stdout
    assert "red v1 wins" in host("final", "club").stdout


@pytest.mark.parametrize("cause", ["no start", "no record", "no answers"])
@pytest.mark.parametrize("decision", ["overrule", "bench"])
def test_an_audit_that_clears_nobody_asks_the_host(club, cause, decision):
    match = club.final()
    if cause == "no start":
        for _ in range(2):
            with pytest.raises(RefereeError):
                club.audit(BotStartError("red v1", "exited"))
    elif cause == "no record":
        club.ladder.folder.record(match).unlink()
    club.audit(BotStartError("red v1", "exited") if cause == "no start" else SILENT)
    club.ladder.folder.record(match).touch()
    club.audit(CLEAN)
    assert club.state() == "active" and club.next_part() is None
    assert "The result waits for the host" in text_of(club.client, "/seasons/1")
    assert "could not clear" in text_of(club.browser(club.red), "/bots/red")
    assert "The final waits for you" in host("status", "club").stdout
    if decision == "bench":
        host("bench", "club", "red", "--reason", "it hides")
        assert host_json("final", "club")["bots"][1]["withdrawn"]
    else:
        host("final", "club", "--requeue")
        assert due(club) == ["red"]
        host("audit", "club", "red", "--overrule")
        assert "red v1 wins" in host("final", "club").stdout
    assert host_json("final", "club")["finished"]


def test_a_final_that_is_archived_before_its_audits_has_no_winner(club):
    club.final()
    host("archive", "club", "--force")
    assert "no winner" in text_of(club.client, "/seasons/1")
    assert due(club) == []


def test_remote_bots_are_marked_as_not_audited(club):
    club.client.post("/api/v1/remote-bots", json={"name": "far"}, headers=bearer(club.blue))
    club.final()
    for page in ("/", "/bots/far", "/seasons/1"):
        assert "not audited" in text_of(club.client, page)
    for route in ("leaderboard", "seasons/1"):
        bots = club.client.get(f"/api/v1/{route}").json()["bots"]
        assert [bot["name"] for bot in bots if not bot["auditable"]] == ["far"]
    assert "not audited" in host("audit", "club", "far", status=2).stderr


def test_an_audit_gets_the_only_lane_of_a_ladder_that_is_never_idle(club, monkeypatch):
    club.played()
    busy, overlaps, turns = [], [], []

    async def in_lane(*_):
        overlaps.extend(busy)
        busy.append(1)
        await asyncio.sleep(0.05)
        turns.append(busy.pop())

    async def audit(*_):
        await in_lane()
        return GUILTY

    monkeypatch.setattr(MatchRunner, "play", in_lane)
    monkeypatch.setattr(AuditRunner, "_audit", audit)
    monkeypatch.setattr(audits, "_SHARE", 5)
    monkeypatch.setattr(audits, "monotonic", lambda: len(turns))

    async def serve():
        engine = Engine(club.ladder, club.status, Machines(club.ladder, None, None, cores=1), None)
        running = asyncio.create_task(engine.run())
        await asyncio.to_thread(wait_until, lambda: club.state() == "benched")
        running.cancel()

    asyncio.run(serve())
    assert not overlaps and any(match.attempts for match in rows(club.ladder, Match))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_real_final_is_audited_in_the_sandbox_once_despite_a_kill():
    Path("bot.py").write_bytes(SOURCE)
    beside = {"matches": {"partner": "random"}}
    with Server("club", paused=True, settings=beside, bench=("charlie", "random")) as server:
        mine = server.checked(server.upload(server.invite("amber"), "bot.py", "red")).id
        host("final", "club", "--top", 2, "--samples")
        server.pause(False)
        server.until(lambda: rows(server.ladder, Job))
        server.stop(signal.SIGKILL)
        server.start()
        server.until(lambda: server.client.get("/api/v1/seasons/1").json()["final_finished"])
        assert [job.version_id for job in rows(server.ladder, Job)] == [mine]
    (found,) = json.loads(host("audit", "club", "red", "--json").stdout)["versions"]
    assert (found["games"], found["decisions"], found["differences"]) == (2, 28, 0)
