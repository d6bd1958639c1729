"""A diff against a real match of the same bots, in both directions."""

from pathlib import Path

import pytest

import referee
from referee.analysis.diff.run import Diff
from referee.analysis.diff.summary import summarise_diff
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from spades_bots.mason import Mason
from spades_sdk import Rules
from tests.diff.diffing import write_nil_deals
from tests.diff.first_starter import Starter
from tests.support import read_record

# With one hand a game, a diff and a match meet the very same positions.
ONE_HAND = {"rules": Rules(max_hands=1), "seed": "agree"}


class Timid(Mason):
    """Never bids nil, and would throw one away."""

    def bid(self, view):
        return super().bid(view) or 1

    def play(self, view):
        if view.bids[view.seat] == 0:
            return max(view.legal_cards, key=lambda card: card.rank)
        return super().play(view)


def run_diff(old, new, **keywords):
    run = Diff((old, new, Mason), 999, Settings.read({**ONE_HAND, **keywords}), Listener())
    run.play()
    return summarise_diff(run, lambda *_: "")


def points_in_match(bot, out, **keywords):
    """The bot's lead in worth over mason, summed over a match."""
    referee.match(bot, Mason, out=out, **ONE_HAND, **keywords)
    points = 0
    for game in read_record(out)[1]:
        [hand] = game["hands"]
        ns, ew = (hand["score"][team] - 10 * hand["bags"][team] for team in ("NS", "EW"))
        points += ew - ns if game["game"] % 2 else ns - ew
    return points


@pytest.mark.slow
@pytest.mark.parametrize(("weak", "pairs", "is_clear"), [(Timid, 30, False), (Starter, 20, True)])
def test_the_kinds_add_up_to_the_match_and_the_stronger_bot_gains_on_nils(weak, pairs, is_clear):
    deals = write_nil_deals(pairs)
    strong_points = points_in_match(Mason, "strong.jsonl", deals=deals)
    gain = strong_points - points_in_match(weak, "weak.jsonl", deals=deals)
    forward, backward = run_diff(weak, Mason, deals=deals), run_diff(Mason, weak, deals=deals)
    for summary, sign, words, false_words in (
        (forward, 1, "more points a hand", "loses on"),
        (backward, -1, "fewer points a hand", "gains on"),
    ):
        kinds, total = summary["kinds"], summary["total"]
        assert sum(kind["points"] for kind in kinds.values()) == total["points"] == sign * gain
        for key in ("points", "differences"):
            assert sum(each[key] for each in summary["situations"].values()) == total[key]
        assert sign * kinds["nil"]["points"] > 0
        assert (words in summary["conclusion"]) == is_clear
        assert false_words not in summary["conclusion"]


def test_a_leader_with_twelve_spades_plays_no_card_during_the_bidding():
    Path("deals.txt").write_text(
        "N:AKQJT9876543.2.. 2.AKQJT9876543.. ..AKQJT98765432. ...AKQJT98765432\n"
    )

    class Cautious(Mason):
        def bid(self, view):
            return 2 if super().bid(view) == 1 else 1

    summary = run_diff(Mason, Cautious, deals="deals.txt")
    assert (summary["unscored"], summary["faults"]) == (0, [])
    points = points_in_match(Cautious, "new.jsonl", deals="deals.txt")
    assert summary["total"]["points"] == points - points_in_match(
        Mason, "old.jsonl", deals="deals.txt"
    )
    assert any(row["decision"] == 0 for row in summary["top"])
