"""Playing on with a comparison that has no verdict."""

import random
from collections import Counter

import pytest

from referee.ladder.engine.comparisons import judge
from referee.ladder.entries.comparisons import MOST_ROUNDS
from referee.ladder.store.tables import Match, Season
from referee.stats.estimate import Estimate
from spades_bots.mason import Mason
from tests.ladder.class_games import play, upload_versions
from tests.ladder.support import bearer
from tests.ladder.web_support import Web, send_form, text_of, web_fixture  # noqa: F401

TOO_CLOSE = {"state": "done", "comparison": {"verdict": "too_close"}}


class Overbids(Mason):
    def bid(self, view):
        return view.legal_bids[-1]


def play_on(web, id, token=None):
    return web.client.post(f"/api/v1/versions/{id}/play-on", headers=bearer(token or web.red))


def comparison(web, id):
    return web.client.get(f"/api/v1/versions/{id}").json()["comparison"]


@pytest.mark.slow
def test_the_owner_plays_on_until_the_games_together_give_a_verdict(web):
    _, new = upload_versions(web, 2)
    assert "has not ended" in play_on(web, new).json()["detail"]
    play(web, 1, Overbids, games=2, key="1")
    owner = web.browser(web.red)
    assert "Play on" in text_of(owner, "/bots/mine")
    assert "Play on" not in text_of(web.browser(web.blue), "/bots/mine")
    assert play_on(web, new, web.blue).status_code == 403
    assert send_form(owner, f"/versions/{new}/play-on").status_code == 303
    waiting = comparison(web, new)
    assert (waiting["match_id"], waiting["state"], waiting["verdict"]) == (2, "queued", None)
    play(web, 2, Overbids, key="2")
    assert "only 8 games: too few to tell" in text_of(owner, "/bots/mine")
    assert play_on(web, new).status_code == 202
    play(web, 3, Overbids, key="3")
    found = comparison(web, new)
    assert (found["verdict"], found["games"], found["rounds"]) == ("worse", 14, 3)
    assert "99.7%" in text_of(owner, "/bots/mine")
    assert "has a verdict" in play_on(web, new).json()["detail"]


def test_playing_on_is_bounded(tmp_path):
    web = Web(tmp_path / "ladder", {"uploads": {"challenges_per_hour": MOST_ROUNDS}})
    new, other = upload_versions(web, 2)[1], upload_versions(web, 2, "other")[1]
    for id in (1, 2):
        web.change(Match, id, **TOO_CLOSE)
    for _ in range(MOST_ROUNDS - 1):
        id = play_on(web, new).json()["comparison"]["match_id"]
        assert f"playing on in match {id}" in play_on(web, other).json()["detail"]
        web.change(Match, id, **TOO_CLOSE)
    assert "ends after 4 matches" in play_on(web, new).json()["detail"]
    web.change(Match, play_on(web, other).json()["comparison"]["match_id"], state="void")
    assert comparison(web, other)["verdict"] == "too_close"
    assert "4 challenges an hour" in play_on(web, other).json()["detail"]
    web.change(Season, 1, final_started_at=1.0)
    assert "the final" in play_on(web, other).json()["detail"]


def false_verdict(rng, games):
    """Whether equal versions get one, if their owner plays on for as long as there is none."""
    scores = Counter()
    for look in range(MOST_ROUNDS):
        more = 3 * games if look else games
        scores.update(0.5 + round(rng.gauss(0, 0.2) * 16) / 16 for _ in range(more))
        estimate = Estimate(scores, differing=5 * scores.total())
        if judge(estimate, is_first_look=not look)[0] != "too_close":
            return True
    return False


def test_all_the_looks_together_call_equal_versions_unequal_one_time_in_twenty():
    rng = random.Random(1)
    assert sum(false_verdict(rng, 30) for _ in range(1000)) <= 50
