import math
import random
from contextlib import closing

import pytest
from sqlalchemy import select, update

from referee.ladder.ranking import ratings
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    BotKind,
    Match,
    MatchKind,
    RatingPoint,
    Season,
    Version,
    VersionState,
)
from tests.ladder.engine_rows import add_version
from tests.ladder.fields import Field

EVEN = [25, 0, 50, 0, 25]
THREE_IN_FOUR = [100, 0, 600, 0, 900]
THREE_TO_ONE = 400 * math.log10(3)


@pytest.fixture
def field(tmp_path):
    field = Field(tmp_path / "ladder")
    with closing(field.ladder.db):
        yield field


def row(version):
    return version.rating, version.low, version.high, version.games, version.provisional


def chart(field, name):
    query = select(RatingPoint).filter_by(version_id=field.ids[name]).order_by(RatingPoint.games)
    with field.ladder.db.read() as session:
        return session.scalars(query).all()


def test_odds_of_three_to_one_are_191_points_from_mason_whoever_is_named_first(field):
    field.enter("strong", "weak")
    field.match("strong", "mason", THREE_IN_FOUR)
    field.match("mason", "weak", THREE_IN_FOUR)
    field.refit()
    assert row(field["mason"]) == (1000, 1000, 1000, 6400, False)
    assert field["strong"].rating == pytest.approx(1000 + THREE_TO_ONE, abs=1)
    assert field["weak"].rating == pytest.approx(1000 - THREE_TO_ONE, abs=1)
    assert field["strong"].low < field["strong"].rating < field["strong"].high


def test_the_order_of_matches_and_of_refits_does_not_matter(tmp_path):
    rng, names = random.Random(1), ["a", "b", "c", "mason"]
    matches = [(*rng.sample(names, 2), [rng.randint(1, 4) for _ in range(5)]) for _ in range(12)]
    one, other = Field(tmp_path / "one"), Field(tmp_path / "other")
    with closing(one.ladder.db), closing(other.ladder.db):
        one.enter("a", "b", "c")
        other.enter("a", "b", "c")
        for match in matches:
            one.match(*match)
            one.refit()
        for first, second, counts in reversed(matches):
            other.match(second, first, counts[::-1])
        other.refit()
        assert [row(one[name]) for name in names] == [row(other[name]) for name in names]


def test_bots_with_the_same_results_stand_in_the_order_of_their_entry(field):
    twins = list("hgfedcba")
    field.enter(*twins)
    for twin in twins:
        field.match(twin, "mason", [3, 1, 4, 1, 5])
        field.match(twin, "random", [0, 0, 1, 0, 6])
    field.refit()
    assert len({row(field[twin]) for twin in twins}) == 1
    with field.ladder.db.read() as session:
        names = [version.bot.name for version in queries.leaderboard(session)]
    assert [name for name in names if name in twins] == twins


@pytest.mark.parametrize("state", [VersionState.SUPERSEDED, VersionState.RETIRED])
def test_a_version_that_has_left_still_ties_others_to_the_scale(field, state):
    field.enter("old", "heir")
    field.match("old", "mason", THREE_IN_FOUR)
    field.match("heir", "old", THREE_IN_FOUR)
    field.change("old", state=state)
    field.refit()
    assert field["old"].rating == pytest.approx(1000 + THREE_TO_ONE, abs=1)
    assert field["heir"].rating == pytest.approx(1000 + 2 * THREE_TO_ONE, abs=1)


def test_challenges_and_games_between_one_owners_bots_count_for_nothing(field):
    field.enter("one", "two", owner="amber")
    field.match("one", "two", THREE_IN_FOUR)
    field.match("one", "mason", THREE_IN_FOUR, MatchKind.CHALLENGE)
    field.refit()
    assert row(field["one"]) == row(field["two"]) == (1000, 0, 2000, 0, True)


def test_remote_bots_are_rated_and_move_no_hosted_bot(field):
    field.enter("early", kind=BotKind.REMOTE)
    field.enter("hosted")
    field.enter("late", kind=BotKind.REMOTE)
    field.match("hosted", "mason", EVEN)
    field.refit()
    before = row(field["hosted"]), row(field["mason"])
    field.match("early", "hosted", THREE_IN_FOUR)
    field.match("hosted", "late", THREE_IN_FOUR)
    field.match("mason", "late", THREE_IN_FOUR)
    field.refit()
    assert (row(field["hosted"]), row(field["mason"])) == before
    assert field["early"].rating == pytest.approx(1000 + THREE_TO_ONE, abs=1)
    assert field["late"].rating == pytest.approx(1000 - THREE_TO_ONE, abs=1)
    assert (field["early"].games, field["late"].games) == (3200, 6400)


def test_every_entered_version_has_a_finite_interval_and_no_other_is_rated(field):
    field.enter("idle", "sweeper", "island", "isle", "failed")
    field.enter("away", "castaway", kind=BotKind.REMOTE)
    field.change("failed", state=VersionState.FAILED)
    field.match("sweeper", "mason", [0, 0, 0, 0, 10])
    field.match("island", "isle", THREE_IN_FOUR)
    field.match("castaway", "isle", THREE_IN_FOUR)
    field.refit()
    for name in ("idle", "sweeper", "island", "isle", "away", "castaway", "charlie"):
        version = field[name]
        assert -math.inf < version.low < version.rating < version.high < math.inf, name
        assert version.provisional, name
    assert field["failed"].rating is None
    assert not chart(field, "island")


@pytest.mark.parametrize(
    ("counts", "provisional"),
    [
        ([0, 0, 19, 0, 0], True),
        ([6, 0, 13, 0, 6], True),
        (EVEN, False),
        ([0, 0, 0, 0, 199], True),
        ([0, 0, 0, 0, 200], False),
    ],
)
def test_a_rating_is_provisional_until_it_is_narrow_or_has_many_games(field, counts, provisional):
    field.enter("mine")
    field.match("mine", "mason", counts)
    field.refit()
    assert field["mine"].provisional is provisional


@pytest.mark.parametrize("others", range(4))
def test_a_rating_needs_three_opponents_where_there_are_so_many(field, others):
    names = [f"other{number}" for number in range(others)]
    field.enter("mine", "sibling", owner="amber")
    field.enter("far", kind=BotKind.REMOTE)
    field.enter(*names)
    field.match("mine", "far", EVEN)
    needed = ["mason", *names][:3]
    for opponent in needed:
        field.match("mine", opponent, THREE_IN_FOUR)
        field.refit()
        assert field["mine"].provisional is (opponent != needed[-1])


def test_versions_of_one_bot_are_one_opponent(field):
    field.enter("mine", "other", "unmet")
    field.match("mine", "mason", EVEN)
    field.match("mine", "other", EVEN)
    field.change("other", state=VersionState.SUPERSEDED)
    field.ids["other"] = add_version(field.ladder, "other")
    field.match("mine", "other", EVEN)
    field.refit()
    assert field["mine"].provisional


@pytest.mark.slow
def test_a_chart_grows_with_the_logarithm_of_the_games_and_ends_at_the_newest(field):
    field.enter("mine")
    for _ in range(80):
        field.match("mine", "mason", [1, 0, 6, 0, 3])
        field.refit()
    field.refit()
    points = chart(field, "mine")
    assert 25 < len(points) < 35
    assert [point.games for point in points[:3]] == [20, 40, 60]
    assert (points[-1].games, points[-1].rating) == (1600, field["mine"].rating)


def during_the_fit(monkeypatch, action):
    fit = ratings.fit_ratings

    def interrupted(*arguments):
        action()  # It would time out if the fit held the write lock.
        return fit(*arguments)

    monkeypatch.setattr(ratings, "fit_ratings", interrupted)


def test_a_match_that_ends_during_a_fit_is_kept(field, monkeypatch):
    field.enter("mine")
    field.match("mine", "mason", EVEN)
    during_the_fit(monkeypatch, lambda: field.match("mine", "mason", EVEN))
    field.refit()
    assert field["mine"].games == 400


def test_nothing_of_an_old_season_is_written_into_a_new_one(field, monkeypatch):
    def new_season():
        with field.ladder.db.write() as session:
            session.add(Season())
            session.execute(update(Version).values(games=0))

    field.enter("mine")
    match = field.match("mine", "mason", EVEN)
    during_the_fit(monkeypatch, new_season)
    field.refit()
    with field.ladder.db.write() as session:
        ratings.count_match(session, session.get_one(Match, match))
    assert row(field["mine"]) == (None, None, None, 0, True)
    assert not chart(field, "mine")
