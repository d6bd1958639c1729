"""A person at a ladder's table: the real server and sandbox, over HTTP."""

import asyncio
import json
import os
import secrets
import signal
from contextlib import ExitStack, closing

import httpx
import psutil
import pytest

from referee.errors import ForbiddenError
from referee.ladder.engine.machines import Machines
from referee.ladder.entries import accounts
from referee.ladder.ranking.fixtures import queue_match
from referee.ladder.store.tables import MatchKind, Version
from referee.ladder.tables import house, seating
from referee.sandbox import limits
from referee.sandbox.limits import Limits
from tests.ladder.engine_rows import MASON, RANDOM, add_version, change, is_alive
from tests.ladder.support import Server, quick_ladder
from tests.ladder.web_support import send_form, text_of
from tests.support import write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ladder-tables")]

OWN_CLAIM = f"spades-test/{secrets.token_hex(8)}"
TALKER = """
def bid(self, view):
    view.note("PRIVATE note")
    print("PRIVATE log")
    if Path(__file__).with_name("broken").exists():
        raise ValueError("PRIVATE fault")
    return 3
"""


class Person:
    def __init__(self, server, name):
        self.server, self.name, self.token = server, name, server.invite(name)
        self.client = httpx.Client(base_url=server.url, timeout=120, trust_env=False)
        send_form(self.client, "/sign-in", token=self.token)

    def sit(self, version, side="against", status=303):
        answer = send_form(self.client, f"/versions/{version}/table", side=side)
        assert answer.status_code == status, answer.text
        if status == 303:
            self.link = answer.headers["location"]
        return answer.text

    def leave(self):
        send_form(self.client, f"/versions/{MASON}/leave-table", table=self.link.split("/")[2])

    def states(self):
        with self.client.stream("GET", f"{self.link}events") as stream:
            for line in stream.iter_lines():
                if line.startswith("data: "):
                    yield json.loads(line[6:])

    def until(self, key):
        return next(state for state in self.states() if state[key])

    def play_out(self):
        """Every state that was sent."""
        states = []
        for state in self.states():
            states.append(state)
            if state["phase"] in ("over", "stopped"):
                break
            if ask := state["ask"]:
                move = {"turn": ask["turn"], "choice": ask["legal"][-1]}
                assert self.client.post(f"{self.link}choice", json=move).status_code == 204
        return states


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """One table, amber's bot, and a guest."""
    folder = tmp_path_factory.mktemp("tables")
    # A table would wait for the sandboxes of other tests, so this server has claims of its own.
    (folder / "sitecustomize.py").write_text(
        f"from referee.sandbox import limits\nlimits._CLAIM = {OWN_CLAIM!r}"
    )
    options = {"paused": True, "cold": True, "env": {"PYTHONPATH": str(folder)}}
    with Server(folder / "ladder", settings={"web": {"tables": 1}}, **options) as server:
        if "Bots run in sandboxes" not in server.log:
            pytest.skip("no sandbox works here")
        amber, guest = Person(server, "amber"), Person(server, "guest")
        write_bot(folder / "talker.py", TALKER)
        talker = server.checked(server.upload(amber.token, folder / "talker.py"))
        assert talker.state == "active", talker.reason
        with closing(amber.client), closing(guest.client):
            yield server, amber, guest, talker.id


def sandboxes_of(server):
    children = psutil.Process(server.process.pid).children()
    tops = [child for child in children if is_alive(child) and child.name() == "bwrap"]
    return tops + [inner for top in tops for inner in top.children(recursive=True)]


def test_a_guest_plays_a_whole_game_and_reads_no_note_of_anothers_bot(club):
    server, amber, guest, talker = club
    assert "Sign in to play" in text_of(server.client, "/bots/talker")
    assert "Play against it" in text_of(guest.client, "/bots/talker")
    guest.sit(talker)
    assert 'href="/bots/talker?version=1">Back to the ladder' in guest.client.get(guest.link).text
    turn = {"turn": guest.until("ask")["ask"]["turn"]}

    assert "Return to it" in text_of(guest.client, "/bots/mason")
    assert "leave it first" in guest.sit(MASON, status=403)
    assert "Every table is taken" in text_of(amber.client, "/bots/talker")
    assert "Every table is taken" in amber.sit(talker, status=429)
    for stranger in (server.client, amber.client):
        assert stranger.get(f"{guest.link}state").status_code == 404
        assert stranger.post(f"{guest.link}choice", json=turn | {"choice": "3"}).status_code == 404
    for aid in ("hint", "take-back"):
        assert "no hints" in guest.client.post(guest.link + aid, json=turn).json()["detail"]
    elsewhere = {"Origin": "https://elsewhere.example"}
    move = guest.client.post(f"{guest.link}choice", json=turn | {"choice": "3"}, headers=elsewhere)
    assert move.status_code == 403
    forged = send_form(amber.client, f"/versions/{talker}/table", side="beside", csrf="none")
    assert forged.status_code == 403

    states = guest.play_out()
    last = states[-1]
    assert last["bots"] == ["mason v1", "talker v1", "you", "talker v1"]
    assert (last["phase"], last["fault"], len(last["hands"][0]["plays"])) == ("over", None, 52)
    assert not (last["hint"]["offered"] or last["takeBack"]["offered"])
    assert "PRIVATE" not in json.dumps(states)
    assert server.version(talker).games == 0
    assert not server.matches(state="done")
    assert guest.link.split("/")[2] not in server.log


def test_an_owner_reads_the_notes_of_a_version_that_is_replaced_meanwhile(club):
    server, amber, _, talker = club
    amber.sit(talker, "beside")
    amber.until("ask")
    change(server.ladder, Version, talker, state="superseded")
    with server.ladder.db.write() as session:
        pair = session.get_one(Version, RANDOM), session.get_one(Version, MASON)
        match = queue_match(session, *pair, MatchKind.FINAL, 2).id
    server.pause(False)
    server.until(lambda: server.matches(id=match, state="done"))
    server.pause()
    server.until(lambda: not server.matches(state="running"))
    assert server.ladder.folder.built(talker).exists()
    change(server.ladder, Version, talker, state="active")
    last = amber.play_out()[-1]
    assert last["bots"] == ["talker v1", "mason v1", "you", "mason v1"]
    assert list(last["hands"][0]["notes"].values()) == ["PRIVATE note"]


def test_a_busy_ladder_says_so_and_a_fault_is_told_without_its_details(club, monkeypatch):
    server, _, guest, talker = club
    broken = server.ladder.folder.built(talker) / "broken"
    broken.touch()
    monkeypatch.setattr(limits, "_CLAIM", OWN_CLAIM)
    with ExitStack() as claims:
        for _ in os.sched_getaffinity(0):
            claims.enter_context(limits.claim_cpu())
        guest.sit(talker, "beside")
        assert guest.until("notice")["notice"].startswith("The ladder is busy")
    states = guest.play_out()
    broken.unlink()
    assert "North (talker v1) crashed" in states[-1]["fault"]["text"]
    assert "PRIVATE" not in json.dumps(states)


def test_a_table_starts_no_build(club):
    server, _, guest, talker = club
    built = server.ladder.folder.built(talker)
    aside = built.rename(server.folder.with_name("aside"))
    assert "must be built again" in guest.sit(talker, status=403)
    aside.rename(built)


def test_leaving_benching_and_revoking_each_close_a_table(club):
    server, _, guest, talker = club
    guest.sit(talker)
    guest.leave()
    assert guest.until("closed")["notice"] == "You left it."
    guest.sit(talker)
    change(server.ladder, Version, talker, state="benched")
    assert guest.until("closed")["notice"] == "talker v1 was benched."
    assert "is not active" in guest.sit(talker, status=403)
    guest.sit(RANDOM)
    states = guest.states()
    next(states)
    with server.ladder.db.write() as session:
        accounts.revoke(session, "guest")
    assert list(states)[-1]["notice"] == "Your token was revoked."
    assert guest.client.get(f"{guest.link}state").status_code == 404
    server.until(lambda: not sandboxes_of(server))


def test_a_stop_tells_the_page_and_leaves_no_sandbox(club):
    server, amber, *_ = club
    amber.sit(RANDOM)
    states = amber.states()
    next(state for state in states if state["ask"])
    assert (started := sandboxes_of(server))
    server.process.send_signal(signal.SIGTERM)
    assert list(states)[-1]["notice"] == "The ladder's server was stopped."
    assert server.process.wait(60) == 0
    assert not psutil.wait_procs(filter(is_alive, started), 30)[1]
    assert "Traceback" not in server.log


def test_an_idle_table_closes_and_frees_its_place(club, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_CLAIM", OWN_CLAIM)
    monkeypatch.setattr(house, "_LOOK_SECONDS", 0.05)
    ladder = quick_ladder(tmp_path / "ladder", {"web": {"tables": 1}})
    with ladder.db.write() as session:
        accounts.invite(session, "amber")
    with ladder.db.read() as session:
        amber = accounts.find_owner(session, "amber")

    async def sit_still():
        tables = house.House(ladder, Machines(ladder, Limits(), None, 1))
        table = await tables.open(amber, RANDOM, beside=True)
        game = table.link.game
        while not (game.turn or game.is_closed):
            await game.changed(game.version)
        monkeypatch.setattr(house, "IDLE_MINUTES", 0.001)
        await asyncio.wait([table.task], timeout=60)
        tables.check_room(amber)
        return game

    with closing(ladder.db):
        game = asyncio.run(sit_still())
    assert game.notice.startswith("Nobody played for")
    assert not ladder.builds_at_tables


@pytest.mark.parametrize(
    ("tables", "sandbox", "why"), [(0, Limits(), "no tables"), (2, None, "sandbox does not work")]
)
def test_there_is_no_table_if_the_host_wants_none_or_has_no_sandbox(tmp_path, tables, sandbox, why):
    ladder = quick_ladder(tmp_path / "ladder", {"web": {"tables": tables}})
    with closing(ladder.db), pytest.raises(ForbiddenError, match=why):
        house.House(ladder, Machines(ladder, sandbox, None, 1)).check_room(None)


def test_a_game_has_the_ladders_partner_rules_and_clock_and_deals_of_its_own(tmp_path):
    settings = {"matches": {"partner": "random"}, "rules": {"target": 250}}
    ladder = quick_ladder(tmp_path / "ladder", settings)
    with closing(ladder.db):
        first, second = (seating.seat(ladder, MASON, beside=False).header for _ in range(2))
        with pytest.raises(ForbiddenError, match="only in matches"):
            seating.seat(ladder, add_version(ladder, "far", kind="remote"), beside=True)
    assert first.schedule.fixture(0).seats == ("random v1", "mason v1", "you", "random v1")
    assert (first.rules.target, first.clock) == (250, ladder.settings.matches.clock)
    assert first.seed != second.seed
