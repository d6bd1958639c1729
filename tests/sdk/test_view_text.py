"""Views from text, and their text."""

import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_sdk import Game, View
from tests.sdk.table import any_rules, cards, lopsided_deal, redeal
from tests.support import ROOT, run_inside

HAND = "hand: SAK3 HQ72 D9854 CJT2"
TWELVE = "hand: SAK3 HQ72 D9854 CJT"


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(any_rules, st.integers(), st.dictionaries(st.text(min_size=1), st.text(), max_size=2))
def test_every_view_of_a_game_survives_its_text(rules, seed, options):
    game, rng = Game(rules, seed), Random(seed)
    while game.outcome is None and len(game.hands) < 3:
        if game.hand.decision == 0 and game.kind == "blind_nil":
            redeal(game, lopsided_deal(rng))
        text = str(game.view(options))
        view = View.from_text(text)
        assert (view._decision, view.rules, view.options) == (game.hand.facts(), rules, options)
        assert text.isascii() and not set(text) & set("\\\"'")
        game.apply(rng.choice(view.legal_cards or view.legal_bids or [True, *[False] * 4]))


@pytest.mark.parametrize(
    "text",
    [
        "hand: AK3.Q72.9854.JT2",
        "\ufeff\r\n  HAND : as, ks, 3s / qh 7h 2h\r\n\r\n 9854d jc 10c 2c # mine\r\n",
        "hand: ♠AK3 ♥\ufe0fQ72 9♦ 8♦ 5♦ 4♦ ♣J102; seat: south",
    ],
)
def test_spellings(text):
    assert str(View.from_text(text)) == str(View.from_text(HAND))


@pytest.mark.parametrize(
    ("text", "seat", "dealer", "bids", "legal"),
    [
        (HAND, 2, 1, [None] * 4, ""),
        (f"{HAND}; bids: N=4 e nil", 2, 3, [4, 0, None, None], ""),
        (f"{HAND}; bids: W 5", 0, 2, [None, None, None, 5], ""),
        (f"{HAND}; seat: S; dealer: W", 2, 3, [3, 3, None, None], ""),
        (f"{HAND}; trick: H9 HK; bids: N nil", 2, 3, [0, 3, 3, 3], "H2 H7 HQ"),
        (f"{TWELVE}; seat: W; plays: C3 C2 CA C5; trick: C4", 3, 3, [3] * 4, None),
        (
            f"{HAND}; trick: C3; bids: N 12; rules: cap_team_bid = true",
            2,
            0,
            [12, 3, 1, 3],
            "C2 CT CJ",
        ),
    ],
)
def test_defaults(text, seat, dealer, bids, legal):
    view = View.from_text(text)
    assert (view.seat, view.dealer, view.bids) == (seat, dealer, bids)
    assert view.legal_cards == cards("CT CJ" if legal is None else legal)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "the hand is missing"),
        ("SA SK", "needs a key"),
        ("hnad: SA", "unknown key 'hnad'"),
        ("hand: SA S1", "hand: 'S1' is not a card"),
        (TWELVE, "must hold 13 of its 13 cards at trick 1, not 12"),
        (f"{HAND}; {HAND}", "hand is given twice"),
        (f"{HAND}; trick: HQ", "HQ is there twice"),
        (f"{HAND}; trick: H3 H4 H5 H6", "up to 3 cards"),
        (f"{HAND}; trick: S2", "no deal fits"),
        (f"{HAND}; trick: H3; seat: S; dealer: W", "E is on turn"),
        (
            f"{TWELVE}; dealer: W; plays: C3 C4 D2 C5; trick: H3 H4 H5",
            "S played D2, but holds clubs",
        ),
        (f"{HAND}; bids: N 14", "not 14"),
        (f"{HAND}; bids: 3 4", "write it like N 3"),
        (f"{HAND}; bids: N 9, S 9; rules: cap_team_bid=true", "a team bids at most 13"),
        ("hand: unseen; rules: blind_nil=false", "do not let S bid blind nil"),
        ("hand: unseen; trick: H2", "only before its bid"),
        (f"{HAND}; bags: 10 0", "0 to 9"),
        (f"{HAND}; score: 1 2 3", "one number for each team"),
        (f"{HAND}; seed: -1", "seed: '-1' is not a whole number"),
        (f"{HAND}; rules: bag_limit=0", "from 1 to 1000"),
        pytest.param(" " * 1_000_001, "at most", id="huge"),
    ],
)
def test_refusals(text, reason):
    with pytest.raises(ValueError, match=re.escape(reason)):
        View.from_text(text)


def test_a_playing_bot_imports_none_of_it():
    code = "import sys, spades_sdk, spades_sdk.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    aids = ("notation", "recorded", "situation", "keys")
    assert "spades_sdk.view" in loaded
    assert not {f"spades_sdk.{name}" for name in aids} & set(loaded)


@pytest.mark.slow
def test_the_guides_tests_pass():
    page = (ROOT / "docs/guides/writing-a-bot.md").read_text(encoding="utf-8")
    for name, fence in (("mine.py", "python"), ("test_mine.py", "py")):
        Path(name).write_text(re.search(rf"```{fence}\n(.*?)```", page, re.DOTALL)[1], "utf-8")
    flags = "--games", 2, "--seed", 1, "--shared-process", "--out", "m.jsonl"
    run_inside("match", "mine.py", "mason", *flags)
    code = "from test_mine import *; test_takes_the_trick(); test_a_recorded_bid()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("bidding", ["mirror", "whiz"])
def test_bids_that_are_left_out_fit_the_spades(bidding):
    view = View.from_text(f"rules: bidding={bidding}; hand: SAKQJT9 C2345678; trick: H5; bids: N 1")
    assert (view.bids[view.seat], view.bids[0], sum(view.bids)) == (6, 1, 13)
