"""`referee ladder stop`, and how a host hears of it."""

import pytest

from referee.ladder.store.tables import Match, MatchState
from tests.ladder.engine_rows import is_alive, read, workers_of
from tests.ladder.host_support import enter, finish, host, queue, rows
from tests.ladder.support import Server, quick_ladder


@pytest.mark.slow
def test_a_running_match_ends_with_its_processes_and_the_ladder_plays_on():
    endless = {"matches": {"games": 1000}, "rules": {"max_hands": 100}}
    ladder = quick_ladder("club", endless, bench=())
    long = queue(ladder, "charlie", "mason")
    with ladder.db.write() as session:
        session.get_one(Match, long).games = 1000
    with Server("club") as server:
        [worker] = server.until(lambda: workers_of(server))
        server.until(lambda: len(worker.children()) > 3)
        processes = [worker, *worker.children(recursive=True)]
        said = host("bench", "club", "charlie", "--reason", "slow").stdout
        assert f"referee ladder stop club {long}" in said
        assert "charlie v1 against mason v1" in host("stop", "club", long).stdout
        server.until(lambda: not any(map(is_alive, processes)))
        server.until(lambda: server.matches(state="running"))
    match = read(ladder, Match, long)
    assert (match.state, match.note) == ("void", "The host stopped it.")


@pytest.mark.parametrize(
    ("number", "cause"),
    [(1, "already done"), (9, "no match 9"), ("x", "MATCH"), (10**30, "MATCH")],
)
def test_only_an_unfinished_match_can_be_stopped(number, cause):
    ladder = quick_ladder("club")
    finish(ladder, queue(ladder, "mason", "random"))
    assert cause in host("stop", "club", number, status=2).stderr
    assert read(ladder, Match, 1).state == "done"


def test_a_finals_match_that_is_stopped_is_queued_again():
    ladder = quick_ladder("club")
    for name in ("amber", "blue"):
        enter(ladder, name)
    host("final", "club", "--top", 2)
    assert "referee ladder final club --requeue" in host("stop", "club", 1).stdout
    host("final", "club", "--requeue")
    [again] = rows(ladder, Match, state=MatchState.QUEUED)
    assert (again.kind, again.first_id) == ("final", read(ladder, Match, 1).first_id)
