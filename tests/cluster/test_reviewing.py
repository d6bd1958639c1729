"""A review on a cluster."""

import pytest

import referee
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Rules
from tests.support import write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

COACH = """
def play(self, view):
    for card in view.legal_cards:
        view.report(card, points=3 * card.rank + view.rng.randrange(3))
    return card
"""


@pytest.mark.inside("coach.py")
def test_a_cluster_gives_the_same_review(cluster):
    rules = Rules(max_hands=1)
    referee.match(Mason, RandomBot, Mason, Mason, games=4, rules=rules, seed=1, out="m.jsonl")
    keywords = {"bot": "RandomBot", "coach": write_bot("coach.py", COACH)}
    here = referee.review("m.jsonl", **keywords)
    there = referee.review("m.jsonl", cluster=cluster.address, **keywords)
    assert here.mistakes and (here.bots, here.mistakes) == (there.bots, there.mistakes)
