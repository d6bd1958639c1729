"""Sharing a small machine between slow bots, new uploads, comparisons and settled ratings."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ranking.fixtures import queue_match
from referee.ladder.store.tables import Match, MatchKind, MatchState, Season, Version, VersionState
from referee.seats.sizing import Lanes
from tests.ladder.engine_rows import MASON, RANDOM, add_version, change, read
from tests.ladder.host_support import rows
from tests.ladder.support import quick_ladder

TWO_CORES = Lanes.of_machine(2, at_once=0)


@pytest.fixture
def ladder():
    ladder = quick_ladder("ladder")
    change(ladder, Version, RANDOM, games=500, provisional=False)
    change(ladder, Version, MASON, games=500, provisional=False)
    return ladder


@pytest.fixture
def scheduler(ladder):
    return Scheduler(ladder, plays_uploads=True)


def rated(ladder, name, **columns):
    version = add_version(ladder, name)
    change(ladder, Version, version, games=20, rating=1000, low=800, high=1200, **columns)
    return version


def queue(ladder, kind, first=MASON, second=RANDOM):
    with ladder.db.write() as session:
        versions = (session.get_one(Version, id) for id in (first, second))
        return queue_match(session, *versions, MatchKind(kind), 2).id


def play(ladder, scheduler):
    """The match that a free lane gets, which ends at once."""
    scheduler.top_up(TWO_CORES)
    if match := scheduler.start_next(TWO_CORES):
        change(ladder, Match, match.id, state=MatchState.DONE)
    return match


@settings(derandomize=True)
@given(st.integers(2, 512))
def test_every_job_has_a_cpu_and_long_matches_leave_a_lane(cores):
    lanes = Lanes.of_machine(cores, at_once=0)
    assert 0 < lanes.long_matches < lanes.matches <= lanes.jobs <= cores


@pytest.mark.parametrize("cores", [1, 2, 16])
def test_a_hosts_own_number_of_matches_holds_and_leaves_room_for_a_check(cores):
    lanes = Lanes.of_machine(cores, at_once=3)
    assert lanes.matches == lanes.long_matches == 3 < lanes.jobs


def test_slow_bots_hold_one_lane_and_the_others_play_on(ladder, scheduler):
    slow = [rated(ladder, f"slow{n}", seconds_per_game=250.0) for n in range(4)]
    rated(ladder, "quick")
    first, *_ = (queue(ladder, "ladder", version, MASON) for version in slow[:3])
    assert scheduler.start_next(TWO_CORES).id == first
    for _ in range(10):
        match = play(ladder, scheduler)
        assert {match.first_id, match.second_id}.isdisjoint(slow)


def test_a_match_that_turns_out_long_takes_the_long_lane(ladder, scheduler):
    surprise = queue(ladder, "challenge")
    scheduler.start_next(TWO_CORES)
    change(ladder, Match, surprise, started_at=time.time() - 1000)
    queue(ladder, "challenge", rated(ladder, "slow", seconds_per_game=250.0))
    assert scheduler.start_next(TWO_CORES) is None


def test_a_new_version_goes_ahead_of_a_full_queue(ladder, scheduler):
    rated(ladder, "old")
    scheduler.top_up(TWO_CORES)
    queue(ladder, "challenge")
    new = add_version(ladder, "new")
    assert play(ladder, scheduler).first_id == new


def test_settled_ratings_rest_while_a_provisional_one_plays(ladder, scheduler):
    assert play(ladder, scheduler)
    for _ in range(4):
        scheduler._open_draw_at = 0
        assert play(ladder, scheduler) is None
    assert len(rows(ladder, Match, state=MatchState.QUEUED)) <= TWO_CORES.matches
    slow = rated(ladder, "slow", seconds_per_game=250.0)
    scheduler.top_up(TWO_CORES)
    assert scheduler.start_next(TWO_CORES).first_id == slow
    assert play(ladder, scheduler) is None
    scheduler.rest_until = 0
    assert play(ladder, scheduler)


def test_an_authors_rating_settles_before_a_sample_bots(ladder, scheduler):
    change(ladder, Version, RANDOM, provisional=True)
    play(ladder, scheduler)
    mine = rated(ladder, "mine")
    firsts = [play(ladder, scheduler).first_id for _ in range(8)]
    assert set(firsts[TWO_CORES.matches :]) == {mine}


def test_a_comparison_follows_the_first_rated_match_and_takes_turns_with_others(ladder, scheduler):
    old, new = add_version(ladder, "amber", state="superseded"), add_version(ladder, "amber")
    comparisons = [queue(ladder, "comparison", new, old) for _ in range(3)]
    scheduler.tidy(set())
    assert scheduler.start_next(TWO_CORES) is None
    assert play(ladder, scheduler).rated
    change(ladder, Version, new, games=4)
    assert [play(ladder, scheduler).kind for _ in range(2)] == ["comparison", "ladder"]
    assert scheduler.start_next(TWO_CORES).id == comparisons[1]
    assert [play(ladder, scheduler).kind for _ in range(3)] == ["ladder"] * 3


@pytest.mark.parametrize(
    ("table", "columns", "note"),
    [
        (Version, {"state": VersionState.SUPERSEDED}, "amber v2 was superseded."),
        (Season, {"final_started_at": 1.0}, "The final began."),
    ],
)
def test_a_comparison_is_void_once_it_is_of_no_use(ladder, scheduler, table, columns, note):
    old, new = add_version(ladder, "amber", state="superseded"), add_version(ladder, "amber")
    match = queue(ladder, "comparison", new, old)
    change(ladder, table, new if table is Version else 1, **columns)
    scheduler.tidy(set())
    assert (read(ladder, Match, match).state, read(ladder, Match, match).note) == ("void", note)
