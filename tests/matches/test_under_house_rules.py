"""A match under house rules, and everything that reads its record."""

import json
from pathlib import Path

import numpy as np
import pytest

import referee
from referee.viewer.page import render_page
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Rules, View, learn
from tests.support import match_inside, read_record, run_inside
from tests.viewer.pages import data_of

pytestmark = pytest.mark.inside("mason", "random")

HOUSES = ["min_team_bid = 6", "bidding = 'mirror'", "bidding = 'whiz'", "bidding = 'suicide'"]


def play(rules, *args, out="m.jsonl", **kwargs):
    Path("rules.toml").write_text(f"max_hands = 3\n{rules}")
    flags = "--rules", "rules.toml", "--games", 2, "--seed", out, "--out", out, "--strict"
    return match_inside("mason", "random", *flags, *args, **kwargs)


@pytest.mark.parametrize("rules", HOUSES)
def test_a_record_verifies_replays_and_exports(rules):
    play(rules, "--hand-pairs")
    run_inside("verify", "m.jsonl")
    told = data_of(render_page(Path("m.jsonl")))["rules"]["house"]
    assert told.startswith("House rules: max_hands = 3; ")
    assert told in " ".join(run_inside("replay", "m.jsonl").stdout.split())

    view = View.from_record("m.jsonl", game=0, hand=0, decision=2)
    place = "--game", 0, "--hand", 0, "--decision", 2
    asked = json.loads(run_inside("ask", "mason", "m.jsonl", *place, "--json").stdout)
    assert View.from_text(asked["position"]).legal_bids == view.legal_bids

    run_inside("export", "m.jsonl", "--out", "m.npz")
    rows = np.load("m.npz")
    assert rows["masks"][np.arange(len(rows["choices"])), rows["choices"]].all()
    assert 0 < rows["masks"][:, 52:66].sum(axis=1)[rows["masks"][:, 52:66].any(axis=1)].min() < 14


def test_verify_names_a_bid_that_a_house_rule_bars():
    play("bidding = 'mirror'")
    header, games = read_record("m.jsonl")
    games[0]["hands"][1]["bids"]["S"] = 12
    Path("m.jsonl").write_text("".join(json.dumps(line) + "\n" for line in (header, *games)))
    done = run_inside("verify", "m.jsonl", status=1)
    said = " ".join((done.stdout + done.stderr).split())
    assert "game 0, hand 1, bidding (decision 1): S bid 12" in said and "as in Mirror" in said


def test_a_record_goes_on_under_its_rules_and_pools_only_with_its_like():
    play("bidding = 'whiz'")
    assert match_inside("mason", "random", "--resume", "m.jsonl", "--games", 4)["games"] == 4
    run_inside("verify", "m.jsonl")
    play("bidding = 'whiz'", out="same.jsonl")
    play("bidding = 'mirror'", out="other.jsonl")
    assert json.loads(run_inside("stats", "m.jsonl", "same.jsonl", "--json").stdout)["games"] == 6
    assert "differ in bidding" in run_inside("stats", "m.jsonl", "other.jsonl", status=2).stderr


def test_ten_for_200_counts_as_a_contract_made_and_is_explained():
    Path("deals.txt").write_text(
        "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
    )
    rules = Rules(bidding="mirror", ten_for_200=True, max_hands=1)
    result = referee.match(Mason, RandomBot, rules=rules, deals="deals.txt", out="m.jsonl")
    assert result.to_dict()["ledger"][0]["contracts_made"] == 200 / 2
    assert next(iter(referee.hands("m.jsonl")))["points"] == 200 + 100
    assert "bid of 13 made (ten for 200) +200" in run_inside("replay", "m.jsonl").stdout


@pytest.mark.parametrize("bidding", ["mirror", "whiz", "suicide"])
def test_the_environments_and_a_policy_keep_to_the_bidding(bidding):
    class WantsTwo(learn.PolicyBot):
        @classmethod
        def policy(cls, observations):
            return np.tile(-np.abs(np.arange(learn.ACTIONS) - 54), (len(observations), 1))

    env = learn.gym_env(WantsTwo, Mason, rules=Rules(bidding=bidding, max_hands=2), seat=2)
    (_, info), is_over, bid_choices = env.reset(seed=1), False, []
    while not is_over:
        bid_choices.append(info["action_mask"][52:66].sum())
        *_, is_over, _, info = env.step(env.action_space.sample())
    assert 0 < max(bid_choices) <= {"mirror": 1, "whiz": 2, "suicide": 11}[bidding]
