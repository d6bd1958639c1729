"""Versions that forfeit some of their games: one count, the owner's error, and benching."""

import random
import re

import pytest

from referee.ladder.engine.forfeits import add_strikes
from referee.ladder.store.tables import Match, MatchKind, Season, Version
from referee.matches.forfeits import Forfeit
from spades_bots.mason import Mason
from tests.ladder.class_games import play, upload_versions
from tests.ladder.engine_rows import read
from tests.ladder.support import bearer
from tests.ladder.web_support import text_of, web_fixture  # noqa: F401


class AsSouth(Mason):
    def bid(self, view):
        if view.seat == 2:
            raise KeyError("southpaw")
        return super().bid(view)


class Reneges(Mason):
    """In about a third of its games."""

    def bid(self, view):
        return 14 if view.seed % 6 == 0 else super().bid(view)


def rated(web, bot, games):
    id = web.queue("mine", "mason").id
    play(web, id, bot, games=games, key="fixed")
    return read(web.ladder, Match, id)


def states(web, ids):
    return [read(web.ladder, Version, id).state for id in ids]


@pytest.mark.slow
def test_a_version_that_crashes_only_as_south_has_one_count_everywhere(web):
    old, new = upload_versions(web, 2)
    play(web, 1, AsSouth, games=8)
    owner = web.browser(web.red)
    assert "v2 forfeited 4 of 8 games. It crashed in 4 games," in text_of(owner, "/matches/1")
    assert "4 forfeits" in text_of(owner, "/matches")
    assert web.client.get("/api/v1/matches/1").json()["first"]["forfeits"] == 4
    found = web.client.get(f"/api/v1/versions/{new}", headers=bearer(web.red)).json()
    assert found["comparison"]["sentence"].endswith("of 8 games, v2 forfeited 4.")
    assert found["reason"].startswith("It forfeits too often. It forfeited 4 of 8 games in")
    assert "level" not in found["comparison"]["largest_gap"]["sentence"]
    assert states(web, (old, new)) == ["active", "benched"]
    for path in ("/bots/mine", "/bots/mine?version=2"):
        page = owner.get(path).text
        assert page.count("Traceback") == 1 and re.search('<pre class="log"[^>]*>Traceback', page)
        assert "southpaw" not in web.client.get(path).text


@pytest.mark.slow
def test_a_version_that_forfeits_a_third_of_its_rated_games_gives_way(web):
    ids = upload_versions(web, 2)
    match = rated(web, Reneges, 50)
    assert 12 <= match.first_forfeits <= 22
    assert states(web, ids) == ["active", "benched"]
    told = f"It forfeited {match.first_forfeits} of 50 games in match {match.id}."
    assert told in text_of(web.browser(web.red), "/account")


@pytest.mark.slow
@pytest.mark.parametrize("case", ["first version", "final", "the old one forfeits too"])
def test_with_nothing_to_return_to_it_plays_on_and_its_owner_sees_the_error(web, case):
    *older, id = upload_versions(web, 1 if case == "first version" else 2)
    if case == "final":
        web.change(Season, 1, final_started_at=1.0)
    elif older:
        web.change(Version, older[0], strikes=30)
    rated(web, AsSouth, 24)
    assert states(web, [id]) == ["active"]
    owner = web.browser(web.red)
    assert "forfeits It forfeited 12 of 24 games" in text_of(owner, "/account")
    page = text_of(owner, "/bots/mine")
    assert "KeyError: 'southpaw'" in page and "Its faults lost 12 games" in page
    assert "level" not in page
    assert web.client.get(f"/api/v1/versions/{id}").json()["last_forfeit"] is None


def faults(count, kind="crash"):
    return [Forfeit("bot", game, "N", 0, 0, kind, "", "") for game in range(count)]


def games_until_benched(rate, length, rng, most):
    version = Version(strikes=0.0)
    for games in range(length, most, length):
        own = faults(sum(rng.random() < rate for _ in range(length)))
        if add_strikes(version, MatchKind.LADDER, length, own, []):
            return games
    return None


@pytest.mark.parametrize("length", [4, 100])
def test_frequent_faults_are_soon_found_and_rare_ones_never_add_up(length):
    rng = random.Random(length)
    for rate, most in {1 / 3: 150, 0.1: 1000}.items():
        assert all(games_until_benched(rate, length, rng, most) for _ in range(20))
    assert games_until_benched(0.01, length, rng, 50_000) is None


@pytest.mark.parametrize(
    ("kind", "games", "own", "others", "is_benched"),
    [
        ("comparison", 10, faults(1), [], False),
        ("comparison", 10, faults(3), [], True),
        ("comparison", 10, faults(3), faults(3), False),
        ("comparison", 200, faults(4), [], False),
        ("ladder", 100, faults(30, "timeout"), [], True),
        ("ladder", 100, faults(30, "timeout"), faults(1, "timeout"), False),
        ("ladder", 100, faults(30), faults(1, "timeout"), True),
    ],
)
def test_what_one_match_proves(kind, games, own, others, is_benched):
    assert add_strikes(Version(strikes=0.0), MatchKind(kind), games, own, others) is is_benched
