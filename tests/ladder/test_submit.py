"""`referee submit`, against a real ladder and against servers that are none."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from referee.errors import InputError, RefereeError
from referee.ladder.store import queries
from referee.submit import client, shells
from referee.submit.client import LadderClient
from tests.ladder.support import Server
from tests.support import referee, run_inside, write_bot


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("submit") / "l", {"remote": {"port": free_port()}}
    with Server(folder, "--trust-bots", settings=settings, paused=True) as server:
        yield server


def submit(server, token, *args, **kwargs):
    return run_inside("submit", *args, "--url", server.url, "--token", token, **kwargs)


@contextmanager
def answering(*answers):
    """A server that gives these (status, body, headers) in turn, and the last one ever after."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, headers = answers[min(len(seen), len(answers) - 1)]
            seen.append(self.path)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{stand_in.server_port}", seen
        finally:
            stand_in.shutdown()


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-submit")
def test_a_script_with_an_import_gets_on_the_ladder_once(server):
    Path("tactics.py").write_text("BID = 2")
    bot = write_bot("ace.py", "def bid(self, view): return BID", top="from tactics import BID")
    env = {"SPADES_LADDER_URL": server.url + "/", "SPADES_LADDER_TOKEN": server.invite("amber")}
    assert referee("submit", bot, env=env).stdout.startswith("ace v1 is on the ladder")
    repeated = run_inside("submit", bot, "--json", env=env)
    again = json.loads(repeated.stdout)
    assert (again["version"], again["state"], again["unchanged"]) == (1, "active", True)
    assert "Nothing has changed: ace v1" in repeated.stderr

    token = server.invite("blue")
    assert "--name" in submit(server, token, bot, status=2).stderr
    done = submit(server, token, bot, "--name", "é & co", "--no-wait", "--json")
    assert json.loads(done.stdout).items() >= {"name": "é & co", "state": "pending"}.items()


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-submit")
def test_a_failed_check_shows_its_reason_and_its_log_as_plain_text(server):
    Path("broken.py").write_text("raise SystemExit('no \\x1b[31mmodel')")
    shown = submit(server, server.invite("coral"), "broken.py", status=1).stdout
    assert "broken v1 failed its check: " in shown
    assert "no \\x1b[31mmodel" in shown


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-submit")
def test_a_bad_token_and_a_freeze_are_told_before_bundling(server):
    Path("bot.toml").write_text('name = "x"\nrun = "x"\nbundle = "false"')
    assert "does not know this token" in submit(server, "wrong", ".", status=2).stderr
    token = server.invite("di")
    with server.ladder.db.write() as session:
        queries.current_season(session).entries_close_at = time.time()
    try:
        assert "entries closed on" in submit(server, token, ".", status=1).stderr
    finally:
        with server.ladder.db.write() as session:
            queries.current_season(session).entries_close_at = None
    assert "bundle command exited with status" in submit(server, token, ".", status=1).stderr


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-submit")
def test_a_remote_bot_comes_online_with_the_printed_variables(server):
    def is_online():
        with server.ladder.db.read() as session:
            return queries.find_bot(session, "far").online

    exports = submit(server, server.invite("ed"), "far", "--remote").stdout
    script = f'{exports}exec "$0" {write_bot("far.py")}'
    with subprocess.Popen(["sh", "-c", script, sys.executable]) as process:
        try:
            assert server.until(is_online)
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("shell", "line"),
    [
        ("cmd", 'set "A=[::1]:80??"'),
        ("pwsh", "$env:A = '[::1]:80??'"),
        ("powershell", "$env:A = '[::1]:80??'"),
        ("bash", "export A='[::1]:80\"&'"),
    ],
)
def test_on_windows_a_variable_is_set_in_the_form_of_the_shell(shell, line, monkeypatch):
    monkeypatch.setattr(shells, "IS_WINDOWS", True)
    monkeypatch.setattr(shells.shellingham, "detect_shell", lambda: (shell, ""))
    assert shells.assignment(shells.this_shell(), "A", '[::1]:80"&') == line


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-submit")
def test_it_needs_none_of_the_ladder_extra(server):
    extra = ["fastapi", "sqlalchemy", "jinja2", "uvicorn", "alembic"]
    script = f"import sys; sys.modules.update(dict.fromkeys({extra})); import referee.cli as c"
    words = ["submit", write_bot("base.py"), "--url", server.url, "--token", server.invite("flo")]
    command = [sys.executable, "-c", f"{script}; c.main()", *words, "--no-wait"]
    assert subprocess.check_output(command, text=True).startswith("base v1 is waiting")


def test_the_token_goes_to_no_proxy_for_loopback_and_follows_no_redirect(monkeypatch):
    with answering((200, "{}", {})) as (elsewhere, overheard):
        monkeypatch.setenv("http_proxy", elsewhere)
        monkeypatch.setenv("no_proxy", "")
        with (
            answering((302, "", {"Location": f"{elsewhere}/api/v1/me"})) as (url, seen),
            pytest.raises(InputError, match=f"redirects to '{elsewhere}'"),
        ):
            LadderClient(url, "secret").upload_limits()
    assert (seen, overheard) == (["/api/v1/me"], [])


@pytest.mark.parametrize(
    "answer", [(200, "<html>"), (200, "[]"), (404, "{}"), (200, '{"may_upload":true,"limits":{}}')]
)
def test_another_kind_of_site_is_named(answer):
    with answering((*answer, {})) as (url, _), pytest.raises(InputError, match="as a ladder"):
        LadderClient(url, "secret").upload_limits()


def test_an_answer_past_the_limit_is_refused(monkeypatch):
    active = json.dumps({"id": 4, "name": "a", "version": 1, "state": "active"})
    monkeypatch.setattr(client, "MAX_ANSWER_BYTES", len(active) - 1)
    with answering((200, active, {})) as (url, _), pytest.raises(InputError, match="as a ladder"):
        LadderClient(url, "secret").checked(4)


def test_waiting_outlasts_a_restart_but_not_a_lasting_outage(monkeypatch):
    monkeypatch.setattr(client, "POLL_SECONDS", 0)
    active = json.dumps({"id": 4, "name": "a", "version": 1, "state": "active"})
    with answering((502, "", {}), (200, active, {})) as (url, _):
        assert LadderClient(url, "secret").checked(4)["state"] == "active"
    monkeypatch.setattr(client, "OUTAGE_SECONDS", 0)
    with answering((502, "", {})) as (url, _), pytest.raises(RefereeError, match="was accepted"):
        LadderClient(url, "secret").checked(4)


@pytest.mark.parametrize(
    ("typed", "url", "allow_http"),
    [
        (" localhost:8000/ ", "http://localhost:8000", False),
        ("HTTP://[::1]:80/#top", "http://[::1]:80", False),
        ("club.invalid/spades/", "https://club.invalid/spades", False),
        ("http://club.invalid", "http://club.invalid", True),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url, allow_http):
    made = LadderClient(typed, "secret\r\n", allow_http=allow_http)
    assert (made.url, made.token) == (url, "secret")


def test_plain_http_to_another_machine_carries_no_token_unless_allowed():
    words = ["submit", write_bot("mine.py"), "--url", "http://club.invalid", "--token", "secret"]
    # The proxy stands for the network.
    with answering((401, "{}", {})) as (proxy, seen):
        env = {"http_proxy": proxy, "no_proxy": ""}
        for more in ([], ["--remote"]):
            assert "--allow-http" in run_inside(*words, *more, status=2, env=env).stderr
        assert not seen
        run_inside(*words, "--allow-http", status=2, env=env)
    assert seen


@pytest.mark.parametrize("url", ["", "file:///x", "http://a:b", "http://[", "a b", "http://u:p@a"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="--url"):
        LadderClient(url, "secret")
