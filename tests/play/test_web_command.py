"""`referee play --web`, as a process with real bots and sockets."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx
import psutil
import pytest

from referee.playing.routes import MOST_PAGES_AT_A_SEAT
from referee.playing.state import CHOICES
from tests.support import REFEREE, read_record, run_inside, wait_until, write_bot

WITHOUT_NUMBA = [
    sys.executable,
    "-c",
    "import sys; sys.modules['numba'] = None; from referee.cli import main; main()",
]


@contextmanager
def serving(*args, links=2, command=WITHOUT_NUMBA):
    """The process, and a client for each link that it prints."""
    argv = [*command, "play", "--web", "--seed", "1", "--out", "p.jsonl", *args]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(argv, text=True, **pipes) as process, ExitStack() as held:
        held.callback(process.kill)
        urls = [process.stdout.readline().split()[-1] for _ in range(links)]
        clients = [
            httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) for url in urls
        ]
        yield process, [*map(held.enter_context, clients)]


def states(client):
    with client.stream("GET", "events") as stream:
        yield from (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data"))


def play(client, until):
    """The state that it stops at, and the choices as they are typed at the terminal."""
    typed, answered = [], 0
    for state in states(client):
        if until(state):
            return state, "".join(typed)
        if (ask := state["ask"]) and ask["turn"] > answered:
            answered, choice = ask["turn"], "3" if ask["kind"] == "bid" else ask["legal"][-1]
            client.post("choice", json={"turn": answered, "choice": choice}).raise_for_status()
            typed.append("n\n" if ask["kind"] == "blind_nil" else f"{CHOICES[choice]}\n")
        elif state["phase"] == "scored":
            client.post("go-on", json={"hand": len(state["hands"]) - 1})
    raise AssertionError("the table closed")


def has_review(state):
    return state["review"]["status"] == "ready"


@pytest.mark.slow
@pytest.mark.inside("mason")
def test_a_game_has_the_record_that_the_terminal_gives_and_a_replay_without_the_search_extra():
    Path("rules.toml").write_text("max_hands = 2")
    with serving("--rules", "rules.toml") as (process, (own, _)):
        assert own.base_url.host == "127.0.0.1"
        state, typed = play(own, has_review)
        assert "[search]" in state["hint"]["why"] and "[search]" in state["review"]["why"]
        assert '"review":null' in own.get(state["review"]["link"]).text
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    run_inside("play", "--seed", 1, "--rules", "rules.toml", "--out", "t.jsonl", input=typed)
    (web_header, (web,)), (header, (terminal,)) = map(read_record, ("p.jsonl", "t.jsonl"))
    times = dict.fromkeys(("elapsed", "think_us", "cpu_us"))
    assert (web_header, web | times) == (header, terminal | times) and web["end"] == "max_hands"


@pytest.mark.slow
def test_ace_gives_a_hint_and_reviews_the_game():
    Path("rules.toml").write_text("max_hands = 1")
    with serving("random", "--rules", "rules.toml", command=REFEREE) as (_, (own, onlooker)):
        ask = play(own, lambda state: state["ask"] and state["ask"]["kind"] == "bid")[0]["ask"]
        own.post("hint", json={"turn": ask["turn"]})
        opinion = next(s["hint"]["opinion"] for s in states(own) if s["hint"]["opinion"])
        assert {value[0] for value in opinion["values"]} == set(ask["legal"])
        assert play(own, has_review)[0]["review"]["why"] == ""
        assert '"reviewed":[0,1,2,3]' in onlooker.get("review").text


@pytest.mark.slow
def test_pages_come_and_go_and_sigterm_keeps_the_game_so_far():
    with serving("random") as (process, (own, onlooker)):
        state, _ = play(own, lambda state: state["ask"] and len(state["hands"][0]["plays"]) > 8)
        assert next(states(own)) == state
        with ExitStack() as tabs:
            opened = (tabs.enter_context(own.stream("GET", "events")) for _ in range(99))
            taken = next(n for n, tab in enumerate(opened) if tab.status_code == 429)
            assert 0 < taken <= MOST_PAGES_AT_A_SEAT

        def has_room():
            with own.stream("GET", "events") as tab:
                return tab.status_code == 200

        wait_until(has_room)
        headers = own.get("").headers
        assert (headers["referrer-policy"], headers["cache-control"]) == ("same-origin", "no-store")
        next(watched := states(onlooker))
        children = psutil.Process(process.pid).children()
        process.terminate()
        *_, last = watched
        assert (last["phase"], last["closed"], process.wait(60)) == ("stopped", True, 143)
        said = process.stderr.read()
    assert "replay p.jsonl" in said and "/table/" not in said and "Traceback" not in said
    assert all(x.status() == psutil.STATUS_ZOMBIE for x in psutil.wait_procs(children, 30)[1])
    run_inside("verify", "p.jsonl")
    (hand,) = read_record("p.jsonl")[1][0]["hands"]
    assert len(hand["plays"].split()) == len(state["hands"][0]["plays"])


@pytest.mark.slow
def test_only_the_host_learns_how_a_bot_failed():
    bot = write_bot("bad.py", "def bid(self, view): raise ValueError('private')")
    with serving(bot, "human", "human", links=4) as (process, (friend, own, *others)):
        for client in (friend, own, *others):
            state = play(client, has_review)[0]
            assert state["fault"]["text"].startswith("North (bad) crashed")
            assert "private" not in json.dumps(state)
            assert ("ValueError: private" in client.get("review").text) == (client is own)
        process.terminate()
        assert "North (bad) raised ValueError: private" in process.stderr.read()
    assert [*read_record("p.jsonl")[1][0]["seats"].values()] == ["bad", "human", "you", "human"]


@pytest.mark.inside("mason")
def test_the_browser_is_opened_by_a_link_that_works_once():
    answers = []

    def browser(url):
        answers.extend(httpx.get(url, trust_env=False, verify=False) for _ in range(2))
        os.kill(os.getpid(), signal.SIGINT)

    with patch("webbrowser.open", browser), patch("referee.playing.browser._has_screen"):
        own = run_inside("play", "--web", status=130).stdout.splitlines()[0]
    assert own.startswith("South (you)") and own.endswith(answers[0].headers["location"])
    assert answers[1].status_code == 404


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        ("--port 8000", "add --web"),
        ("human", "add --web"),
        ("mason mason mason mason", "four with --web"),
        ("--web mason mason mason mason --seat N", "leave out --seat"),
        ("--web human=mason human mason", "NAME=BOT"),
        ("--web --host no..such", "no address"),
        ("--web --port {taken}", "the port is in use"),
    ],
)
def test_bad_usage(args, reason):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = args.format(taken=taken.getsockname()[1]).split()
        assert reason in run_inside("play", *words, "--out", "p.jsonl", status=2).stderr
    assert not Path("p.jsonl").exists()


def test_the_missing_extra_is_named():
    with patch.dict(sys.modules, fastapi=None):
        del sys.modules["referee.playing.routes"]
        sys.modules.pop("referee.playing.browser", None)
        assert "[ladder]" in run_inside("play", "--web", status=2).stderr
