"""Every gRPC SDK against a stand-in referee: transports, leaving, and dialling again."""

import os
import queue
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import pytest
import trustme

from spades_sdk import Game, Rules, wire
from spades_sdk.v1 import spades_pb2 as pb
from spades_sdk.v1 import spades_pb2_grpc
from tests.kits.toolchains import built_project, each_grpc_language
from tests.sdk.table import decision_message

pytestmark = each_grpc_language
LARGE_ID = 2**64 - 3
PATIENCE = 120


class StandIn(spades_pb2_grpc.RefereeServiceServicer):
    """Asks one bid on each stream, and then ends it in the next of the given ways."""

    def __init__(self, *endings, reconnect=False):
        self.answers = queue.Queue()
        self._endings = list(endings)
        self._welcome = pb.Welcome(rules=wire.rules_to_wire(Rules()), reconnect=reconnect)

    def Play(self, requests, context):
        assert next(requests).hello.token == "secret"
        ending = self._endings.pop(0)
        if ending == "refuse":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "revoked")
        game = Game(Rules(blind_nil=False), "x")
        decision = decision_message(game.hand.facts(), LARGE_ID, None)
        decision.id = LARGE_ID
        yield pb.PlayResponse(welcome=self._welcome)
        yield pb.PlayResponse(batch=pb.Batch(decisions=[decision]))
        self.answers.put(next(requests).reply.answers[0])
        if ending == "fail":
            context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")
        if ending == "linger":
            next(requests, None)

    def assert_answered(self):
        answer = self.answers.get(timeout=PATIENCE)
        assert (answer.id, answer.WhichOneof("choice")) == (LARGE_ID, "bid")


@pytest.fixture
def bot(language, tmp_path_factory, monkeypatch):
    return built_project(language, tmp_path_factory, monkeypatch)


@contextmanager
def dialling(bot, stand_in, transport="tcp", trusted=True):
    server = grpc.server(ThreadPoolExecutor(2))
    spades_pb2_grpc.add_RefereeServiceServicer_to_server(stand_in, server)
    env = {**os.environ, "SPADES_TOKEN": "secret"}
    # A socket's path holds about 100 bytes, which pytest's folders can exceed.
    with TemporaryDirectory() as short:
        if transport == "unix":
            server.add_insecure_port(address := f"unix:{short}/referee.sock")
        elif transport == "tls":
            authority = trustme.CA()
            issued = authority.issue_cert("localhost")
            pair = issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes()
            port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
            address, env["SPADES_CA_FILE"] = f"tls://localhost:{port}", f"{short}/ca.pem"
            (authority if trusted else trustme.CA()).cert_pem.write_to_path(env["SPADES_CA_FILE"])
        else:
            address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        with Path("log").open("w") as log:
            env["SPADES_ADDRESS"] = address
            process = subprocess.Popen(bot.argv(), cwd=bot.cwd, env=env, stdout=log, stderr=log)
        try:
            yield server, process
        finally:
            process.kill()
            process.wait()
            server.stop(None)
            print(Path("log").read_text())


@pytest.mark.parametrize("transport", ["unix", "tls"])
def test_it_connects_and_exits_at_the_end_of_the_stream(bot, transport):
    stand_in = StandIn("end")
    with dialling(bot, stand_in, transport) as (_, process):
        stand_in.assert_answered()
        assert process.wait(PATIENCE) == 0


def test_it_refuses_a_certificate_that_it_does_not_trust(bot):
    stand_in = StandIn("end")
    with dialling(bot, stand_in, "tls", trusted=False) as (_, process):
        assert process.wait(PATIENCE) != 0
    assert stand_in.answers.empty()


def test_it_exits_when_the_referee_goes_away(bot):
    stand_in = StandIn("linger")
    with dialling(bot, stand_in) as (server, process):
        stand_in.assert_answered()
        server.stop(None)
        assert process.wait(PATIENCE) != 0
    assert "referee" in Path("log").read_text()


def test_a_remote_bot_dials_again_until_it_is_refused(bot):
    stand_in = StandIn("end", "fail", "refuse", reconnect=True)
    with dialling(bot, stand_in) as (_, process):
        stand_in.assert_answered()
        stand_in.assert_answered()
        assert process.wait(PATIENCE) != 0
    assert "revoked" in Path("log").read_text()


def test_started_by_hand_it_says_how_to_run_it(bot):
    done = subprocess.run(bot.argv(), cwd=bot.cwd, capture_output=True, text=True)
    assert (done.returncode, "referee match" in done.stderr) == (2, True)
