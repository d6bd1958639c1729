"""Who plays a final, how it is ranked, and what becomes of matches that cannot be played."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from referee.ladder.entries import intake
from referee.ladder.seasons import finals
from referee.ladder.store import queries
from referee.ladder.store.tables import Match, MatchState, Version
from tests.ladder.host_support import enter, finish, host, host_json, owner_named, queue, rows
from tests.ladder.support import quick_ladder

pytestmark = pytest.mark.slow


@pytest.fixture
def ladder():
    ladder = quick_ladder("club", bench=())
    for name, rating in {"c": 900, "a": 1200, "d": 800, "b": 1100}.items():
        enter(ladder, name, rating=rating)
    yield ladder
    ladder.db.close()


def queued(ladder):
    """By the names of its bots, such as "ab"."""
    with ladder.db.read() as session:
        matches = session.scalars(select(Match).filter_by(kind="final", state="queued"))
        return {m.first.bot.name + m.second.bot.name: m.id for m in matches}


def play(ladder, **results):
    for pair, wins in results.items():
        finish(ladder, queued(ladder)[pair], wins)


def void(ladder, pair):
    with ladder.db.write() as session:
        session.execute(update(Match).filter_by(id=queued(ladder)[pair]).values(state="void"))


def ranking():
    return "".join(bot["name"] for bot in host_json("final", "club")["bots"])


def test_the_best_active_hosted_bots_qualify(ladder):
    intake.register_remote(ladder, owner_named(ladder, "amber"), "far")
    host("bench", "club", "b", "--reason", "late")
    earlier = queue(ladder, "a", "mason")
    assert "--top N starts it" in host("final", "club", status=2).stderr
    assert "a match has 4" in host("final", "club", "--top", 9, "--games", 3).stderr
    assert list(queued(ladder)) == ["ac", "ad", "cd"]
    assert len(rows(ladder, Match, kind="final", games=4, rated=False)) == 3
    assert rows(ladder, Match, id=earlier, state="void")
    assert "begun already" in host("final", "club", "--top", 2, status=2).stderr
    assert "stay closed" in host("freeze", "club", "--lift", status=2).stderr


def test_a_bot_without_a_rated_game_is_last_in_line(ladder):
    finish(ladder, queue(ladder, "c", "d"))
    host("final", "club", "--top", 3)
    assert ranking() == "cda"


def test_samples_qualify_on_request(ladder):
    for name in "bcd":
        host("bench", "club", name, "--reason", "late")
    assert "--samples" in host("final", "club", "--top", 2, status=2).stderr
    host("final", "club", "--top", 2, "--samples")
    assert list(queued(ladder)) == ["amason"]


def test_an_upload_that_met_the_deadline_is_waited_for(ladder):
    enter(ladder, "e", state="pending")
    assert "1 upload must be checked" in host("final", "club", "--top", 2, status=2).stderr
    assert host_json("status", "club")["final_started_at"] is None


def test_level_bots_go_by_their_own_match_and_then_by_seeding(ladder):
    host("final", "club", "--top", 4)
    # a and b have 4 points and b won their match; c and d have 2 and drew theirs.
    play(ladder, ab=(0, 2), ac=(2, 0), ad=(2, 0), bc=(1, 1), bd=(0, 0), cd=(1, 1))
    with ladder.db.write() as session:  # A later rating does not change the seeding.
        session.execute(update(Version).filter_by(rating=800).values(rating=2000))
    assert ranking() == "bacd"
    assert [bot["points"] for bot in host_json("final", "club")["bots"]] == [4, 4, 2, 2]
    assert "The final is over: b v1 wins" in host("final", "club").stdout


def test_a_void_match_is_owed_until_it_is_played_with_a_new_key(ladder):
    host("final", "club", "--top", 2)
    void(ladder, "ab")
    assert "--requeue" in host("final", "club").stdout
    assert "not finished" in host("archive", "club", status=2).stderr
    assert not host_json("status", "club")["paused"]
    for _ in range(2):
        host("final", "club", "--requeue")
    old, new = rows(ladder, Match, kind="final")
    assert old.key != new.key
    play(ladder, ab=(0, 2))
    assert ranking() == "ba"
    host("archive", "club")


def test_a_benched_finalist_is_withdrawn_until_it_is_unbenched(ladder):
    host("final", "club", "--top", 3)
    play(ladder, ab=(2, 0), bc=(2, 0))
    host("bench", "club", "a", "--reason", "broken")
    void(ladder, "ac")
    final = host_json("final", "club")
    assert final["finished"]
    assert [(bot["name"], bot["games"], bot["withdrawn"]) for bot in final["bots"]] == [
        ("b", 2, False),
        ("c", 2, False),
        ("a", 0, True),
    ]
    host("unbench", "club", "a")
    play(ladder, ac=(2, 0))
    assert ranking() == "abc"


def test_a_forced_archive_keeps_the_table_as_it_stood(ladder):
    host("final", "club", "--top", 3)
    play(ladder, bc=(0, 2))
    host("archive", "club", "--force")
    assert not queued(ladder)
    host("bench", "club", "c", "--reason", "next season's trouble")
    lines = host("export", "club", "--season", 1).stdout.splitlines()
    [line] = [line for line in lines if ",c,1," in line]
    assert line.endswith(",active,,2.0,2,2,False")


def test_every_game_gives_out_one_point_and_more_points_rank_higher(ladder):
    host("final", "club", "--top", 4)
    results = [wins for wins in itertools.product(range(3), repeat=2) if sum(wins) <= 2]

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(results), max_size=6))
    def check(played):
        with ladder.db.read() as session:  # Never committed.
            for match, wins in zip(session.scalars(select(Match)).all(), played, strict=False):
                match.state, (match.first_wins, match.second_wins) = MatchState.DONE, wins
            table = finals.read_final(session, queries.current_season(session)).table
        points = [row["points"] for row in table]
        assert sum(points) == 2 * len(played)
        assert points == sorted(points, reverse=True)
        assert all(row["wins"] <= row["points"] <= row["games"] for row in table)

    check()
