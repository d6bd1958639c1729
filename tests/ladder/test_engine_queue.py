"""What the engine checks and plays next, and what it gives up, on a real database."""

import time

import pytest
from sqlalchemy import select

from referee.ladder.engine.admission import Admission, store_verdict
from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ranking.fixtures import MOST_ATTEMPTS, queue_match
from referee.ladder.store import queries
from referee.ladder.store.disk import recover
from referee.ladder.store.tables import Match, MatchKind, MatchState, Season, Version, VersionState
from referee.records.header import hash_key
from referee.seats.sizing import Lanes
from tests.ladder.engine_rows import MASON, RANDOM, add_version, change, read
from tests.ladder.support import quick_ladder

ROOMY = Lanes.of_cluster(8)


@pytest.fixture
def ladder():
    return quick_ladder("ladder")


@pytest.fixture
def scheduler(ladder):
    return Scheduler(ladder, plays_uploads=True)


def queue(ladder, kind, first=MASON, second=RANDOM):
    with ladder.db.write() as session:
        versions = (session.get_one(Version, id) for id in (first, second))
        return queue_match(session, *versions, MatchKind(kind), 2).id


def started(scheduler):
    return iter(lambda: scheduler.start_next(ROOMY), None)


def test_finals_go_first_and_challenges_take_turns_with_the_ladder(ladder, scheduler):
    for kind in ("ladder", "ladder", "challenge", "challenge", "challenge", "final"):
        queue(ladder, kind)
    kinds = [match.kind for match in started(scheduler)]
    assert kinds == ["final", "challenge", "ladder", "challenge", "ladder", "challenge"]


def test_the_queue_is_short_and_commits_to_its_keys(ladder, scheduler):
    add_version(ladder, "amber")
    for _ in range(3):
        scheduler.top_up(Lanes.of_cluster(2))
    with ladder.db.read() as session:
        matches = session.scalars(select(Match)).all()
    assert [match.key_hash for match in matches] == [hash_key(m.key) for m in matches]
    assert len({match.key for match in matches}) == 2


def test_nothing_starts_in_a_pause_and_no_ladder_match_after_the_final_began(ladder, scheduler):
    running = queue(ladder, "ladder")
    scheduler.start_next(ROOMY)
    waiting, final = queue(ladder, "ladder"), queue(ladder, "final")
    change(ladder, Season, 1, paused=True, final_started_at=time.time())
    assert scheduler.start_next(ROOMY) is None
    change(ladder, Season, 1, paused=False)
    assert scheduler.tidy({running}) == {running}
    scheduler.top_up(Lanes.of_cluster(2))
    assert [match.id for match in started(scheduler)] == [final]
    assert read(ladder, Match, waiting).note == "The final began."


def test_a_rest_needs_settled_ratings_and_ends_with_new_work(ladder, scheduler):
    change(ladder, Version, RANDOM, provisional=False)
    scheduler.rest_until = time.monotonic() + 1000
    waiting = queue(ladder, "ladder")
    assert scheduler.start_next(ROOMY) is None
    challenge = queue(ladder, "challenge")
    assert scheduler.start_next(ROOMY).id == challenge
    change(ladder, Version, RANDOM, provisional=True)
    assert scheduler.start_next(ROOMY).id == waiting


@pytest.mark.parametrize("state", ["benched", "retired", "superseded"])
def test_leaving_voids_waiting_matches_but_not_one_in_play(ladder, scheduler, state):
    amber = add_version(ladder, "amber")
    running, waiting = queue(ladder, "ladder", amber), queue(ladder, "challenge", amber)
    change(ladder, Match, running, state=MatchState.RUNNING)
    change(ladder, Version, amber, state=VersionState(state))
    assert scheduler.tidy({running}) == {running}
    assert read(ladder, Match, waiting).note == f"amber v1 was {state}."


def test_a_new_season_voids_even_a_match_in_play(ladder, scheduler):
    match = queue(ladder, "ladder")
    scheduler.start_next(ROOMY)
    with ladder.db.write() as session:
        session.add(Season())
    assert scheduler.tidy({match}) == set()
    assert read(ladder, Match, match).state == "void"


def test_a_match_that_keeps_failing_is_given_up_but_a_final_only_stands_back(ladder, scheduler):
    doomed = queue(ladder, "challenge")
    for _ in range(MOST_ATTEMPTS):
        assert scheduler.start_next(ROOMY).id == doomed
        scheduler.tidy(set())
    assert "No bot is to blame" in read(ladder, Match, doomed).note
    stuck, other = queue(ladder, "final"), queue(ladder, "final")
    change(ladder, Match, stuck, attempts=MOST_ATTEMPTS)
    scheduler.tidy(set())
    assert [match.id for match in started(scheduler)] == [other, stuck]


def test_a_remote_bot_plays_one_match_at_a_time_and_never_with_an_old_key(ladder, scheduler):
    far = add_version(ladder, "far", kind="remote")
    first, second = queue(ladder, "challenge", far), queue(ladder, "challenge", far)
    assert [match.id for match in started(scheduler)] == [first]
    scheduler.tidy(set())
    old, again = read(ladder, Match, first), read(ladder, Match, second + 1)
    assert (old.state, again.state, again.first_id) == ("void", "queued", far)
    assert again.key != old.key


def test_without_a_sandbox_or_trust_only_the_samples_play(ladder):
    amber = add_version(ladder, "amber")
    final, scheduler = queue(ladder, "final", amber, MASON), Scheduler(ladder, plays_uploads=False)
    scheduler.tidy(set())
    scheduler.top_up(Lanes.of_cluster(1))
    (match,) = started(scheduler)
    assert {match.first_id, match.second_id} == {MASON, RANDOM}
    assert read(ladder, Match, final).state == "queued"


def test_owners_take_turns_at_being_checked(ladder):
    ids = [
        add_version(ladder, name, state="pending")
        for name in ("amber", "amber", "amber", "blue", "blue")
    ]
    admission, order = Admission(ladder, machines=None), []
    while version := admission.next_version(()):
        order.append(ids.index(version.id))
        store_verdict(ladder, version.id, "")
    assert order == [0, 3, 1, 4, 2]


def test_a_pass_supersedes_only_an_older_version_and_revives_no_retired_one(ladder):
    old = add_version(ladder, "amber", state="benched")
    slow, new, bad, gone = (add_version(ladder, "amber", state="pending") for _ in range(4))
    change(ladder, Version, gone, state=VersionState.RETIRED)
    for id, reason in ((new, ""), (slow, ""), (bad, "It broke \ud800."), (gone, "")):
        store_verdict(ladder, id, reason)
    states = [read(ladder, Version, id).state for id in (old, slow, new, bad, gone)]
    assert states == ["superseded", "superseded", "active", "failed", "retired"]
    with ladder.db.read() as session:
        assert queries.entered_version(session, queries.find_bot(session, "amber")).id == new


def test_recovery_clears_only_what_is_half_done(ladder):
    folder, done, running = ladder.folder, queue(ladder, "ladder"), queue(ladder, "ladder")
    change(ladder, Match, done, state=MatchState.DONE)
    change(ladder, Match, running, state=MatchState.RUNNING)
    kept = [folder.match(done), folder.built(MASON), folder.source(MASON)]
    halves = [folder.match(running), folder.source(99), folder.built(99), folder.scratch / "x"]
    for path in kept + halves:
        path.mkdir(parents=True, exist_ok=True)
    recover(ladder)
    assert [path for path in kept + halves if path.exists()] == kept
