import itertools
import random
from contextlib import closing

import pytest

from referee.ladder.ranking import pairing
from referee.ladder.ranking.fixtures import is_rated_pairing
from referee.ladder.settings import TEMPLATE, load_settings
from referee.ladder.store.tables import BotKind, MatchKind, MatchState, VersionState
from tests.ladder.fields import Field

pytestmark = pytest.mark.slow

EVEN = [25, 0, 50, 0, 25]


@pytest.fixture
def field(tmp_path):
    field = Field(tmp_path / "ladder")
    with closing(field.ladder.db):
        yield field


def settle(field, *names, **columns):
    field.enter(*names, **columns)
    for name in names:
        field.match(name, "mason", EVEN)
    field.refit()


def pairings(field, draws=30, **options):
    """Those that could be next, by name."""
    rng = random.Random(1)
    with field.ladder.db.read() as session:
        drawn = [pairing.next_pairing(session, rng, **options) for _ in range(draws)]
    return {(pair[0].bot.name, pair[1].bot.name) for pair in drawn if pair}


def names_in(pairs):
    return set(itertools.chain(*pairs))


def test_a_bot_alone_has_no_pairing(field):
    assert not pairings(field, 1)


def test_new_versions_play_first_oldest_first_and_against_a_rated_bot(field):
    settle(field, "old")
    field.enter("new", "newer")
    field.refit()
    assert pairings(field) == {("new", "old"), ("new", "mason")}
    field.match("new", "old")
    assert pairings(field) == {("newer", "old"), ("newer", "mason")}


def test_a_new_version_whose_matches_are_all_void_loses_its_head_start(field):
    field.enter("jinx", "next")
    for _ in range(3):
        assert pairings(field) == {("jinx", "mason")}
        field.match("jinx", "mason", state=MatchState.VOID)
    assert pairings(field) == {("next", "mason")}


def test_every_rated_pairing_is_drawn_and_no_other(field):
    settle(field, "one", "two", owner="amber")
    settle(field, "far", owner="amber", kind=BotKind.REMOTE)
    settle(field, "away", kind=BotKind.REMOTE)
    field.change("random", state=VersionState.ACTIVE)
    field.match("random", "mason", EVEN)
    field.refit()
    for name in field.ids:
        field.change(name, provisional=False)
    rated = {
        frozenset(pair)
        for pair in itertools.combinations(field.ids.keys() - {"charlie"}, 2)
        if is_rated_pairing(*(field[name] for name in pair))
    }
    assert set(map(frozenset, pairings(field, 200))) == rated


def test_only_those_who_can_play_are_drawn(field):
    settle(field, "here", "benched", "retired")
    settle(field, "online", "offline", kind=BotKind.REMOTE)
    field.change("benched", state=VersionState.BENCHED)
    field.change("retired", state=VersionState.RETIRED)
    field.change("offline", online=False)
    assert names_in(pairings(field)) == {"here", "online", "mason"}
    assert names_in(pairings(field, hosted=False)) == {"online", "mason"}


@pytest.mark.parametrize("columns", [{"seconds_per_game": 3.5}, {"kind": BotKind.REMOTE}])
@pytest.mark.parametrize("state", [MatchState.QUEUED, MatchState.RUNNING])
def test_a_slow_or_remote_bot_is_in_one_match_at_a_time(field, columns, state):
    settle(field, "single", **columns)
    assert "single" in names_in(pairings(field))
    settle(field, "quick")
    field.match("quick", "single", kind=MatchKind.CHALLENGE, state=state)
    assert names_in(pairings(field, 100)) == {"quick", "mason"}


def test_a_quick_newcomer_meets_the_anchor_first(field):
    settle(field, "old")
    field.enter("new", seconds_per_game=0.1)
    assert [set(pair) for pair in pairings(field)] == [{"new", "mason"}]


def test_a_newcomer_s_first_three_matches_are_against_three_bots(field):
    settle(field, "near")
    field.enter("weak", "new", seconds_per_game=0.1)
    field.match("weak", "mason", [50, 0, 0, 0, 0])
    rng = random.Random(1)
    for name in ("near", "weak"):
        field.change(name, provisional=False)
    field.match("new", "mason", EVEN)
    field.change("new", rating=1000, low=950, high=1050)
    met = []
    for _ in range(2):
        with field.ladder.db.read() as session:
            pair = pairing.next_pairing(session, rng, turns=pairing.Turns.PROVISIONAL_ENTRIES)
        met.append(pair[1].bot.name)
        field.match("new", met[-1])  # One that is only queued is not drawn again.
    assert sorted(met) == ["near", "weak"]
    for name in met:
        field.match("new", name, EVEN)
    field.refit()
    assert not field["new"].provisional


def test_a_waiting_comparison_does_not_keep_a_new_version_from_its_first_match(field):
    field.enter("new", "old")
    field.change("old", state=VersionState.SUPERSEDED)
    field.match("new", "old", kind=MatchKind.COMPARISON)
    assert pairings(field) == {("new", "mason")}


def test_the_ladder_plays_on_without_the_anchor(field):
    field.enter("one", "two")
    field.change("mason", state=VersionState.BENCHED)
    assert pairings(field) == {("one", "two")}


@pytest.mark.parametrize(("seconds", "games"), [(0.0, 100), (3.0, 20), (7.0, 8), (500.0, 2)])
def test_a_slow_bots_matches_are_short(field, seconds, games):
    field.enter("mine", seconds_per_game=seconds, games=1000)
    field.change("mason", games=1000)
    assert pairing.games_for(field["mine"], field["mason"], field.ladder.settings) == games


@pytest.mark.parametrize(
    ("seconds", "written", "expected"),
    [
        (0.02, TEMPLATE.read_text(), [100] * 5),
        (1.0, TEMPLATE.read_text(), [60] * 5),
        (None, TEMPLATE.read_text(), [4, 4, 12, 20, 20]),
        (2.0, TEMPLATE.read_text(), [4, 4, 12, 20, 20]),
        (0.02, TEMPLATE.read_text().replace("games = 20", "games = 6"), [6] * 5),
        (0.02, "[matches]\ngames = 20", [100] * 5),
        (0.02, "[matches]\nquick_games = 0", [20] * 5),
        (0.02, "[matches]\ngames = 200", [200] * 5),
    ],
    ids=["quick", "a minute", "untimed", "thoughtful", "lowered", "left out", "off", "raised"],
)
def test_matches_lengthen_with_games_played_and_with_speed(field, seconds, written, expected):
    field.enter("mine", seconds_per_game=seconds)
    field.ladder.folder.settings.write_text(written)
    settings = load_settings(field.ladder.folder.settings)
    field.change("mason", games=1000)
    lengths = []
    for played in (0, 20, 50, 80, 5000):
        field.change("mine", games=played)
        lengths.append(pairing.games_for(field["mason"], field["mine"], settings))
    assert lengths == expected
