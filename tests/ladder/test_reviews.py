"""An owner's review: who may ask and see, how it shares the machine, and what it survives."""

import asyncio
import gzip
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from referee.analysis.review.judgements import Judged, Judgement
from referee.analysis.review.run import Review
from referee.errors import RefereeError
from referee.ladder.engine import jobs
from referee.ladder.engine.jobs import JobRunner
from referee.ladder.engine.loops import Engine
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.entries import reviews
from referee.ladder.ladder import open_ladder
from referee.ladder.store import disk
from referee.ladder.store.judgements import read_judged, write_judged
from referee.ladder.store.tables import Job, JobKind, Match, Season, Version
from referee.matches.settings import Settings
from referee.seats.estimates import Estimate
from referee.seats.listener import Listener
from spades_bots.random import RandomBot
from spades_sdk import Rules
from tests.ladder.engine_rows import MASON, is_alive, read
from tests.ladder.host_support import host, rows
from tests.ladder.support import Server, bearer
from tests.ladder.web_support import Web, send_form, text_of
from tests.support import wait_until

# Stands in for the coach, which takes seconds to start.
PROGRAM = """
import os, time
from referee.errors import InputError
from referee.ladder.engine import job_process

def work(record, side, folder, tell):
    tell(0.5)
    {}
    (folder / job_process.DETAILS).write_bytes(bytes(300_000))
    loss = dict(value=12.5, low=None, high=None)
    found = dict(coach="ace", games=2, hands=2, decisions=side, loss_per_hand=loss)
    return dict(found, kinds=dict(), habits=[], mistakes=[])

job_process.main(work)
"""


class Red(RandomBot):
    def bid(self, view):
        view.note(f"secret of {type(self).__name__}")
        view.report(3, points=-77.8 if type(self) is Blue else 1)
        return 3


class Blue(Red):
    pass


class Club(Web):
    """`mine` is red's version, and `theirs` is blue's."""

    def __init__(self, settings=None):
        super().__init__("ladder", settings)
        self.mine, self.theirs = self.enter(self.red, "red"), self.enter(self.blue, "blue")
        self.runner = JobRunner(self.ladder, self.status)

    def played(self, games=2, hands=1):
        match, rules = self.queue("blue", "red").id, Rules(max_hands=hands)
        referee.match(Blue, Red, games=games, seed="1", rules=rules, out=f"{match}.jsonl")
        record = gzip.compress(Path(f"{match}.jsonl").read_bytes())
        self.ladder.folder.match(match).mkdir(parents=True)
        self.ladder.folder.record(match).write_bytes(record)
        self.change(Match, match, state="done", games=games, stored_bytes=len(record))
        return match

    def call(self, method, match, version=None, token=None):
        path = f"/api/v1/matches/{match}/reviews/{version or self.mine}"
        return self.client.request(method, path, headers=bearer(token or self.red))

    def work(self):
        asyncio.run(self.runner.run(self.runner.next_job(())))


@pytest.fixture
def club(monkeypatch):
    pytest.importorskip("numba")
    monkeypatch.setattr(jobs, "_NICENESS", os.nice(0) + 1)  # Or other tests would starve the job.
    club = Club({"uploads": {"reviews_per_hour": 2}})
    yield club
    club.ladder.db.close()


@pytest.fixture
def program(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    monkeypatch.setitem(jobs.PROGRAMS, JobKind.REVIEW, "program")
    return lambda line="": Path("program.py").write_text(PROGRAM.format(line))


def test_nobody_else_can_ask_for_a_review_or_learn_of_one(club):
    match, blue = club.played(), club.browser(club.blue)
    url = f"/matches/{match}/reviews/{club.mine}"
    pages = ["/", "/queue", "/account", "/bots/red", f"/matches/{match}", url, f"{url}/replay"]
    routes = ["/queue", "/health", "/me", f"/matches/{match}", url]

    def seen_by_others():
        answers = [club.client.get(f"/api/v1{x}", headers=bearer(club.blue)).text for x in routes]
        return answers, [text_of(client, page) for client in (blue, club.client) for page in pages]

    before = seen_by_others()
    assert club.call("POST", match, token=club.blue).status_code == 403
    assert send_form(blue, url).status_code == 403
    assert club.call("POST", match, MASON).status_code == 404
    assert club.call("GET", match).status_code == 404
    red = club.browser(club.red)
    assert "Review its play" in text_of(red, f"/matches/{match}")
    assert send_form(red, url).headers["location"] == url
    assert "It waits for a processor" in text_of(red, url)
    assert f"red v1 in match {match} waiting" in text_of(red, "/account")
    club.status.job_progress[1] = 0.25
    assert club.call("GET", match).json()["state"] == "running"
    assert seen_by_others() == before


def test_reviews_are_limited_by_the_hour_and_by_how_many_wait(club):
    first, second, third = (club.played() for _ in range(3))
    asked = [club.call("POST", match).status_code for match in (first, first, second, first)]
    assert asked == [202] * 4
    assert "2 reviews an hour; try again in 60 minutes" in club.call("POST", third).text
    assert club.call("POST", third, club.theirs, club.blue).status_code == 202
    club.change(Job, 1, created_at=0)
    assert "2 reviews waiting" in club.call("POST", third).text
    club.change(Job, 1, state="failed")
    assert club.call("POST", third).status_code == 202


def test_only_a_stored_record_is_reviewed(club):
    assert "only a finished one" in club.call("POST", club.queue("red", "blue").id).text
    shutil.rmtree(club.ladder.folder.match(match := club.played()))
    assert "removed to save disk" in club.call("POST", match).text


def test_without_the_extra_the_page_says_what_the_host_needs(club, monkeypatch):
    monkeypatch.setattr(reviews, "find_spec", lambda _: None)
    page = text_of(club.browser(club.red), f"/matches/{(match := club.played())}")
    assert "spades-referee[search]" in page and "Review its play" not in page
    assert club.call("POST", match).status_code == 403


def test_owners_take_turns(club, program):
    program()
    first, second = club.played(), club.played()
    club.call("POST", first), club.call("POST", second)
    club.call("POST", first, club.theirs, club.blue)
    club.work(), club.work()
    assert [job.state for job in rows(club.ladder, Job)] == ["done", "waiting", "done"]
    # The program gives its side as this figure.
    assert club.call("GET", first).json()["result"]["decisions"] == 1
    assert club.call("GET", first, club.theirs, club.blue).json()["result"]["decisions"] == 0


def test_a_review_is_counted_backed_up_and_pruned_with_its_match(club, program):
    program()
    match, waiting = club.played(), club.played()
    before = read(club.ladder, Match, match).stored_bytes
    club.call("POST", match), club.call("POST", waiting)
    club.work()
    assert read(club.ladder, Match, match).stored_bytes == before + 300_000
    host("backup", "ladder", "club.zip")
    host("restore", "restored", "club.zip")
    with closing((restored := open_ladder(Path("restored"))).db):
        assert [job.state for job in rows(restored, Job)] == ["done", "waiting"]
        assert restored.folder.job_file(match, 1).stat().st_size == 300_000
    club.change(Version, club.mine, size=2**20)
    cap = club.ladder.settings.disk.model_copy(update={"max_mb": 1})
    tight = club.ladder.settings.model_copy(update={"disk": cap})
    disk.enforce_cap(replace(club.ladder, _settings=tight))
    assert not club.ladder.folder.match(match).exists()
    red, url = club.browser(club.red), f"/matches/{match}/reviews/{club.mine}"
    assert "12.5 points lost a hand" in text_of(red, url)
    assert "/replay" not in red.get(url).text
    assert "removed to save disk" in text_of(red, f"{url}/replay")


@pytest.mark.parametrize(
    ("line", "tries", "cause"),
    [
        ("raise InputError(f'{record} is odd')", 1, ".../matches/0/1/record.jsonl.gz is odd"),
        ("os._exit(9)", 3, "its process ended early, with status 9, in each of 3 tries"),
        ("record.unlink()", 1, "the match's record was removed to save disk"),
    ],
)
def test_a_failure_is_told_with_its_cause(club, program, line, tries, cause):
    program(line)
    club.call("POST", match := club.played())
    for _ in range(tries - 1):
        with pytest.raises(RefereeError):
            club.work()
        assert club.call("GET", match).json()["state"] == "waiting"
    club.work()
    url = f"/matches/{match}/reviews/{club.mine}"
    assert f"The review failed: {cause}" in text_of(club.browser(club.red), url)
    assert not any(club.ladder.folder.scratch.iterdir())


CHOICES = st.integers(1, 13) | st.sampled_from(["nil", "blind_nil", "SA", "H2"])
NUMBERS = st.floats(-500, 500)
VALUES = st.dictionaries(CHOICES, st.builds(Estimate, st.none() | NUMBERS, st.none() | NUMBERS))
PLACE, LOSSES = [st.integers(0, 3)] * 3, st.dictionaries(CHOICES, NUMBERS)
FIELDS = (*PLACE, CHOICES, CHOICES, VALUES, NUMBERS, NUMBERS, st.booleans(), LOSSES)
JUDGEMENTS = st.builds(Judgement, *FIELDS)


@settings(derandomize=True, max_examples=20)
@given(st.dictionaries(st.integers(0, 999), st.lists(JUDGEMENTS, max_size=2), max_size=2))
def test_judgements_come_back_as_they_were_stored(games):
    write_judged(Path("judged"), Judged("ace", games))
    assert read_judged(Path("judged")) == Judged("ace", games)


def test_stored_judgements_keep_opening():
    stored = (
        '{"coach": "ace", "games": [[4, [{"hand": 1, "decision": 2, "seat": 3, "choice": 3, '
        '"best": "nil", "values": [[3, [1.5, 0.4]], ["nil", [60, null]]], "loss": 58.5, '
        '"chance_lost": 0.1, "is_mistake": true}]]]}'
    )
    Path("judged").write_bytes(gzip.compress(stored.encode()))
    (found,) = read_judged(Path("judged")).games[4]
    assert (found.values[found.choice].points, found.values[found.best].win) == (1.5, None)


def test_a_job_ends_with_its_server(program):
    program("time.sleep(600)")
    command, pipe = [sys.executable, "program.py", "record", "0", "."], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as job:
        assert job.stdout.readline() == b"0.5\n"
        job.stdin.close()
        assert job.wait(60) == 1


async def until(condition):
    return await asyncio.to_thread(wait_until, condition)


@pytest.mark.slow
def test_a_job_makes_way_for_a_match_as_often_as_it_must(club, program, monkeypatch):
    program("if os.path.exists('hold'): open('hold', 'w').write(str(os.getpid())); time.sleep(600)")
    hold, status = Path("hold"), club.status
    hold.touch()
    club.call("POST", club.played())
    club.change(Season, 1, paused=True)
    status.sandboxed = False  # So only the sample bots play.

    async def play(*_):
        await asyncio.Event().wait()

    monkeypatch.setattr(MatchRunner, "play", play)

    async def serve():
        engine = Engine(club.ladder, status, Machines(club.ladder, None, None, cores=1), None)
        running = asyncio.create_task(engine.run())
        for _ in range(3):
            job = psutil.Process(int(await until(hold.read_text)))
            assert job.nice() > os.nice(0)
            hold.write_text("")
            club.change(Season, 1, paused=False)
            (match,) = await until(lambda: list(status.games_played))
            club.change(Season, 1, paused=True)
            await until(lambda job=job: not is_alive(job) and not status.job_progress)
            assert read(club.ladder, Job, 1).state == "waiting"
            club.change(Match, match, state="void")
        job = psutil.Process(int(await until(hold.read_text)))
        hold.unlink()
        job.kill()
        await until(lambda: read(club.ladder, Job, 1).state != "waiting")
        running.cancel()

    asyncio.run(serve())
    assert read(club.ladder, Job, 1).state == "done"
    assert not status.problem


@pytest.mark.slow
def test_a_real_review_outlives_kills_and_agrees_with_the_command(club):
    match = club.played(games=4)
    club.change(Season, 1, paused=True)
    club.call("POST", match)
    with Server("ladder") as server:
        parent = psutil.Process(server.process.pid)
        server.until(server.ladder.folder.scratch.joinpath("job-1/log").exists)
        (job,) = server.until(lambda: [x for x in parent.children() if "-m" in x.cmdline()])
        assert not any("numba" in each.path for each in parent.memory_maps())
        server.stop(signal.SIGKILL)
        job.kill()  # At its priority, it might take long to notice.
    assert read(club.ladder, Job, 1).state == "waiting"

    async def give_up_midway():
        earlier = set(psutil.Process().children(recursive=True))
        running = asyncio.create_task(club.runner.run(club.runner.next_job(())))
        await until(lambda: club.status.job_progress.get(1))
        started = set(psutil.Process().children(recursive=True)) - earlier
        coaches = [each for each in started if "spades_bots.ace" in each.cmdline()]
        sessions = {os.getsid(each.pid) for each in coaches}
        assert len(sessions) == 1 and sessions != {os.getsid(0)}
        running.cancel()
        await asyncio.wait([running])
        await until(lambda: not any(map(is_alive, started)))

    asyncio.run(give_up_midway())
    folder = club.ladder.folder.scratch / "job-1"
    kept = {file: file.stat().st_mtime_ns for file in folder.glob("*.game")}
    with patch.object(jobs, "remove"):
        club.work()
    assert kept and all(file.stat().st_mtime_ns == written for file, written in kept.items())
    found = club.call("GET", match).json()["result"]
    wanted = Review(club.ladder.folder.record(match), "ace", ["Red"], Settings(), Listener())
    wanted.play()
    assert found["loss_per_hand"] == wanted.summary()["bots"][0]["loss_per_hand"]
    assert read_judged(club.ladder.folder.job_file(match, 1)) == wanted.judged()
    red, url = club.browser(club.red), f"/matches/{match}/reviews/{club.mine}"
    worst = found["mistakes"][0]
    assert f"{url}/replay#game={worst['game']}&amp;hand=0&amp;" in red.get(url).text
    replay = red.get(f"{url}/replay").text
    assert "secret of Red" in replay and "secret of Blue" not in replay and "-77.8" not in replay
    plain = red.get(f"/matches/{match}/replay").text
    assert "Back to the review" in replay and len(replay) > len(plain) + 1000
