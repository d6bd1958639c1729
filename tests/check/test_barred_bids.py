"""A check under house rules."""

from pathlib import Path

import pytest

from referee.analysis.check.cases import cases_for
from referee.kits.first_bot import MyBot
from spades_bots.mason import Mason
from spades_sdk import Rules, View
from tests.check.checking import run_check
from tests.support import run_inside, write_bot

BOUND = [{"min_team_bid": 2}, {"bidding": "mirror"}, {"bidding": "whiz"}, {"bidding": "suicide"}]


@pytest.mark.parametrize("rules", BOUND, ids=str)
def test_a_good_bidder_that_ignores_the_rules_meets_a_barred_bid(rules):
    views = [case.game.view() for case in cases_for(Rules(**rules)).bids]
    for bot in (Mason(), MyBot()):
        unaware = (
            View(view._decision._replace(legal_bids=[*range(14)]), Rules(), {}) for view in views
        )
        assert any(
            bot.bid(x) not in view.legal_bids for x, view in zip(unaware, views, strict=True)
        )


@pytest.mark.slow
def test_a_bot_that_ignores_legal_bids_is_told_how_to_mend_it():
    Path("rules.toml").write_text("bidding = 'whiz'")
    args = write_bot("three.py"), "--rules", "rules.toml", "--move-time", "20s"
    shown = " ".join(run_inside("check", *args, status=1).stdout.split())
    assert "as in Whiz a player bids" in shown and "return view.nearest_bid(n)" in shown


@pytest.mark.slow
def test_a_bot_that_takes_the_advice_passes():
    bot = write_bot("near.py", "def bid(self, view): return view.nearest_bid(3)")
    assert run_check(bot, rules=Rules(bidding="mirror", max_hands=5)).passed
