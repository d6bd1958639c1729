"""SIGKILL at random moments loses nothing, counts nothing twice and blames no bot."""

import random
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest
from sqlalchemy import select

from referee.ladder.store.tables import Pairing, Version
from referee.records.verify import verify_record
from referee.stats.scouting import Scouting
from tests.ladder.engine_rows import is_alive, workers_of
from tests.ladder.support import Server
from tests.support import wait_until, write_bot

KILLS = 20


def results(server):
    return {m.id: (m.pair_counts, m.finished_at) for m in server.matches(state="done")}


def await_end_of_play(server):
    """Storing a match is over so soon that no evenly drawn moment would fall in it."""
    worker, *_ = server.until(lambda: workers_of(server))
    while is_alive(worker):
        time.sleep(0.002)


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_twenty_kills():
    rng = random.Random(6)
    victims = ["server", "storing server", "worker", "worker"] * (KILLS // 4)
    rng.shuffle(victims)
    uploads, finished, doomed = {}, {}, []
    with Server("ladder", settings={"matches": {"rest_seconds": 0.0}}) as server:
        tokens = {name: server.invite(name) for name in ("amber", "blue")}
        # Moments are drawn in units of a match, so that any machine sees all phases of one.
        first, *_ = server.until(lambda: server.matches(state="done"))
        match_seconds = first.finished_at - first.started_at
        for kill, victim in enumerate(victims):
            if kill % 4 == 0:
                name = rng.choice(list(tokens))
                file = write_bot(f"{name}.py", top=f"UPLOAD = {kill}")
                uploads[server.upload(tokens[name], file)] = f"UPLOAD = {kill}\n"
            if victim == "storing server":
                await_end_of_play(server)
                time.sleep(rng.uniform(0, 0.05) * match_seconds)
            else:
                time.sleep(rng.uniform(0, 1) * match_seconds)
            if victim == "worker":
                with suppress(psutil.NoSuchProcess):
                    worker, *_ = server.until(lambda: workers_of(server))
                    doomed += worker.children(recursive=True)
                    worker.kill()
                finished = results(server) | finished
            else:
                doomed += psutil.Process(server.process.pid).children(recursive=True)
                server.stop(signal.SIGKILL)
                finished = results(server) | finished
                server.start()
        states = [server.checked(version).state for version in uploads]
        server.until(lambda: server.matches(max(uploads), state="done"))
    wait_until(lambda: not any(map(is_alive, doomed)))

    folder, done = server.ladder.folder, server.matches(state="done")
    assert set(states) == {"active", "superseded"}
    for version, text in uploads.items():
        assert text in next(folder.source(version).glob("*.py")).read_text()
    assert finished.items() <= results(server).items()
    assert any(match.attempts > 1 for match in server.matches()), "no kill hit a match"
    for match in done:
        verified = verify_record(folder.record(match.id))
        assert (verified.games, verified.forfeits, match.note) == (match.games, 0, "")
    played, rated = Counter(), Counter()
    for match in done:
        for version in (match.first_id, match.second_id):
            played[version] += match.games * (match.kind != "comparison")  # Those are not scouted.
            rated[version] += match.games * match.rated
    with server.ladder.db.read() as session:
        pairs = sum(sum(pairing.counts) for pairing in session.scalars(select(Pairing)))
        assert 4 * pairs == rated.total()
        for version in session.scalars(select(Version)):
            scouting = Scouting.from_json(version.scouting or {}, server.ladder.settings.rules)
            assert scouting.profile(version.label).counts.hands == played[version.id]
            assert (version.games, version.reason) == (rated[version.id], "")
