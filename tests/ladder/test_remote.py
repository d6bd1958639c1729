"""Bots that dial a real ladder from outside it."""

import gzip
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme

from referee.ladder.entries import accounts
from referee.ladder.store import queries
from referee.ladder.store.tables import Pairing
from tests.ladder.support import Server, bearer
from tests.support import run_inside, wait_until, write_bot

pytestmark = pytest.mark.slow

LEAVES_ONCE = """
    def play(self, view):
        if not Path("left").exists():
            Path("left").touch()
            os._exit(3)
        return view.legal_cards[0]
"""


def ladder_with_gate(matches=None, **remote):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"remote": {"port": port, **remote}, "matches": matches or {}}
    return Server("club", settings=settings, bench=("charlie", "random"))


def register(server):
    """The bot's entry, with its token and address."""
    headers = bearer(server.invite("team-far"))
    return server.client.post("/api/v1/remote-bots", json={"name": "far"}, headers=headers).json()


@contextmanager
def dialling(entry, body="pass", **env):
    env = {"SPADES_ADDRESS": entry["address"], "SPADES_TOKEN": entry["token"], **env}
    command = [sys.executable, write_bot("far.py", body)]
    with subprocess.Popen(command, env=os.environ | env, stderr=subprocess.PIPE, text=True) as bot:
        try:
            yield bot
        finally:
            bot.kill()


def finished(server, count=1):
    """The matches that are done, once there are enough. No more are started."""
    server.until(lambda: len(server.matches(state="done")) >= count)
    server.pause()
    return server.matches(state="done")


def games_of(server, match):
    record = server.ladder.folder.record(match.id)
    run_inside("verify", record)
    return [json.loads(line) for line in gzip.decompress(record.read_bytes()).splitlines()[1:]]


def far_version(server):
    with server.ladder.db.read() as session:
        return queries.entered_version(session, queries.find_bot(session, "far"))


def test_over_tls_it_plays_fresh_deals_and_is_rated_without_moving_anybody():
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    pem = str(Path("server.pem").absolute())
    with ladder_with_gate(certificate=pem, private_key=pem) as server:
        entry = register(server)
        assert entry["address"].startswith("tls://")
        with dialling(entry, SPADES_CA_FILE="ca.pem"):
            games = [game for match in finished(server, 2) for game in games_of(server, match)]
            server.until(lambda: far_version(server).games)
        deals = [hand["deal"] for game in games for hand in game["hands"]]
        assert len(set(deals)) == len(deals) >= 4
        assert not any(game["faults"] for game in games)
        rows = {row["name"]: row for row in server.client.get("/api/v1/leaderboard").json()["bots"]}
        assert (rows["mason"]["rating"], rows["mason"]["games"]) == (1000, 0)
        assert rows["far"]["games"] >= 2
        with server.ladder.db.read() as session:
            assert session.query(Pairing).count() == 1
        server.until(lambda: not far_version(server).bot.online)


def test_coming_back_within_the_clock_costs_nothing():
    with ladder_with_gate() as server:
        entry = register(server)
        with dialling(entry, LEAVES_ONCE) as bot:
            assert bot.wait(120) == 3
        with dialling(entry):
            first = finished(server)[0]
        assert first.id == server.matches()[0].id
        assert [game["faults"] for game in games_of(server, first)] == [[], []]


def test_staying_away_past_the_clock_forfeits_every_game():
    with ladder_with_gate({"games": 12, "move_time": 4.0, "time_bank": 2.0}) as server:
        with dialling(register(server), LEAVES_ONCE):
            games = games_of(server, finished(server)[0])
        faults = [(game["seats"][f["seat"]], f["kind"]) for game in games for f in game["faults"]]
        assert faults == [("far v1", "timeout")] * len(games)
        assert far_version(server).state == "active"


def test_it_outlasts_a_killed_server_and_meets_no_deal_again():
    body = """
        def bid(self, view):
            print(view.hand, file=open("seen", "a"))
            while not Path("go").exists():
                time.sleep(0.05)
            return 3
    """
    with ladder_with_gate() as server, dialling(register(server), body):
        server.until(Path("seen").exists)
        (cut_short,) = server.matches(state="running")
        server.stop(9)
        Path("go").touch()
        server.start()
        assert cut_short.key not in [match.key for match in finished(server)]
        assert server.matches(id=cut_short.id)[0].state == "void"


@pytest.mark.parametrize("ending", ["revoked", "another process"])
def test_it_is_sent_away_for_good_when_its_token_is_no_longer_its_own(ending):
    with ladder_with_gate() as server:
        server.pause()
        entry = register(server)
        with dialling(entry) as bot:
            server.until(lambda: far_version(server).bot.online)
            if ending == "revoked":
                with server.ladder.db.write() as session:
                    accounts.revoke(session, "team-far")
                assert ending in bot.communicate(timeout=120)[1]
            else:
                with dialling(entry):
                    assert ending in bot.communicate(timeout=120)[1]


def test_a_frozen_bot_goes_offline():
    with ladder_with_gate({"move_time": 0.5, "time_bank": 0.0}) as server:
        server.pause()
        with dialling(register(server)) as bot:
            server.until(lambda: far_version(server).bot.online)
            bot.send_signal(signal.SIGSTOP)
            # With gRPC's own patience, a minute, this would give up first.
            wait_until(lambda: not far_version(server).bot.online, 50)
