"""Storing a played match, whatever happened to its row meanwhile; and the guard on every loop."""

import asyncio
import copy
import errno

import pytest

from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.engine.results import store
from referee.ladder.engine.retries import Retries
from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ranking import ratings
from referee.ladder.status import ServerStatus
from referee.ladder.store.tables import Match, MatchState, Season, Version
from referee.seats.sizing import Lanes
from tests.ladder.engine_rows import MASON, RANDOM, change, read
from tests.ladder.support import quick_ladder


def with_running_match(folder):
    ladder = quick_ladder(folder, {"matches": {"games": 4}})
    scheduler = Scheduler(ladder, plays_uploads=True)
    scheduler.top_up(Lanes.of_cluster(1))
    return ladder, scheduler.start_next(Lanes.of_cluster(1))


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """Of random against mason, played once for all tests."""
    ladder, match = with_running_match(tmp_path_factory.mktemp("played"))
    runner = MatchRunner(ladder, Machines(ladder, None, None, cores=1), gate=None)
    return asyncio.run(runner.play(match, lambda _: None))


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-results")
def test_a_match_counts_once_however_often_it_is_stored(outcome, monkeypatch):
    ladder, match = with_running_match("ladder")
    with monkeypatch.context() as patch:
        patch.setattr(ratings, "count_match", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            store(ladder, match, outcome)
    assert read(ladder, Match, match.id).state == "running"
    store(ladder, match, outcome)
    store(ladder, match, outcome)
    done, mason = read(ladder, Match, match.id), read(ladder, Version, MASON)
    games = outcome.transcript.games.values()
    won = sum(g["seats"][g["winner"][0]] == "mason v1" for g in games if g["winner"])
    assert (done.second_id, done.second_wins, sum(done.pair_counts)) == (MASON, won, 2)
    assert (mason.games, mason.seconds_per_game > 0) == (4, True)
    assert ladder.folder.record(match.id).exists()
    with ladder.db.write() as session:
        stored = session.get_one(Version, MASON).scouting["mason v1"]
    assert stored["ledger"]["hands"] == stored["counts"]["hands"] > 0


@pytest.mark.parametrize("event", ["voided", "new season"])
@pytest.mark.slow
@pytest.mark.xdist_group("ladder-results")
def test_a_match_that_ends_too_late_counts_for_nothing(outcome, event):
    ladder, match = with_running_match("ladder")
    if event == "voided":
        change(ladder, Match, match.id, state=MatchState.VOID)
    else:
        with ladder.db.write() as session:
            session.add(Season())
    store(ladder, match, outcome)
    assert read(ladder, Version, MASON).games == 0
    assert not ladder.folder.match(match.id).exists()


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-results")
def test_a_sample_bot_is_never_benched(outcome):
    ladder, match = with_running_match("ladder")
    outcome = copy.deepcopy(outcome)
    for line in outcome.transcript.games.values():
        seat = next(seat for seat, name in line["seats"].items() if name == "random v1")
        line["faults"] = [{"seat": seat, "hand": 0, "decision": 0, "kind": "crash", "detail": ""}]
    change(ladder, Version, RANDOM, forfeit_streak=9)
    store(ladder, match, outcome)
    assert read(ladder, Version, RANDOM).state == "active"


def test_failures_wait_ever_longer_and_are_shown_without_detail_until_a_success():
    status = ServerStatus(sandboxed=True, trust_bots=False)
    retries = Retries(status)

    async def fail():
        errors = [asyncio.CancelledError(), KeyError("bug")] * 5
        for error in [*errors, OSError(errno.ENOSPC, "full", "/private")]:
            with retries.guard("Playing"):
                raise error

    asyncio.run(fail())
    assert status.problem == "Playing failed: the disk is full."
    assert 30 < retries.wait_left("Playing") <= 60
    with retries.guard("Playing"):
        pass
    assert (status.problem, retries.wait_left("Playing")) == ("", 0)
