"""The strongest built-in. He guesses the hidden hands, and a small network plays each choice out.

Choices that fall behind are dropped early, so most of the deals go to the closest ones.
With the option `review`, which a coach is given, he values every choice without favour instead.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from spades_bots._ace_network import best_card
from spades_sdk import Bot, Card, View, run, search
from spades_sdk.search import Result

MAX_EFFORT = 1000
# What a decision may cost at an effort of 1, in cards played out.
CARDS_FOR_A_CARD, CARDS_FOR_A_BID, CARDS_FOR_AN_OFFER = 40_000, 130_000, 60_000
FEWEST_DEALS, MOST_DEALS = 8, 600
# Points still count, so that he plays on in a game that is all but decided.
POINT_VALUE = 2.5e-4
# A choice that is this many points behind, over the root of the deals so far, is out.
CLEAR_GAP = {"play": 90, "bid": 220, "blind_nil": 400}
# The network has seen millions of hands, so the search must beat its card by this much, likewise.
BENEFIT_OF_DOUBT = 14
# The share of the other seats' cards that are played by rules of thumb.
PLAIN_PLAY = 0.4
# A review asks again wherever there is doubt, so each answer can be cheap.
COACHING_EFFORT = 0.5
BLIND_NIL_DEFICIT = 100
# With his cards in view he would bid better than the search assumes, by about this share.
BLIND_NIL_MARGIN = 0.08

with np.load(Path(__file__).with_name("ace.npz")) as _model:
    WEIGHTS = _model["weights"]


@search.policy
def by_network(turn: search.Turn) -> int:
    """The others do not always play as well as the network, least of all as he would."""
    coin = (turn.hand ^ turn.unseen >> 7) % 1009
    if turn.searcher and coin < 1009 * PLAIN_PLAY:
        return search.default_policy(turn)
    card: int = best_card(turn, WEIGHTS)
    return card


class Ace(Bot):
    def blind_nil(self, view: View) -> bool:
        behind = view.score[1 - view.team] - view.score[view.team]
        is_open = behind >= BLIND_NIL_DEFICIT or view.rules.bidding == "suicide"
        results = weigh(view, [False, True], CARDS_FOR_AN_OFFER if is_open else 0)
        tell(view, results)
        margin = BLIND_NIL_MARGIN * results[False].win
        if is_coach(view):
            view.report(False, results[False].points, min(1.0, results[False].win + margin))
        return is_open and worth(results[True]) > worth(results[False]) + margin

    def bid(self, view: View) -> int:
        return int(tell(view, weigh(view, view.legal_bids, CARDS_FOR_A_BID)))

    def play(self, view: View) -> Card:
        turn = search.turn_of(view)
        stand_ins = equals(view, turn)
        cards = sorted(set(stand_ins.values()))
        favourite = stand_ins[Card(by_network(turn).bit_length() - 1)]
        results = weigh(view, cards, CARDS_FOR_A_CARD if len(cards) > 1 else 0, favourite)
        card: Card = tell(view, results)
        for equal, stand_in in stand_ins.items():
            view.report(equal, *results[stand_in])
        return card


def effort_of(view: View) -> float:
    text = view.options.get("effort", "1")
    try:
        if 0 < (effort := float(text)) <= MAX_EFFORT:
            return effort
    except ValueError:
        pass
    raise ValueError(f"the option effort is above 0 and at most {MAX_EFFORT}, not {text[:20]!r}")


def equals(view: View, turn: search.Turn) -> dict[Card, Card]:
    """For each legal card, the lowest that does just the same."""
    stand_ins: dict[Card, Card] = {}
    others, last = turn.unseen | turn.best, None
    for card in view.legal_cards:
        is_equal = last and last.suit is card.suit and not others & (1 << card) - (1 << last)
        stand_ins[card], last = stand_ins[last] if last and is_equal else card, card
    return stand_ins


def worth(result: Result) -> float:
    """Far behind, only a chance to win is worth anything."""
    return result.win + POINT_VALUE * result.points * (0.1 + result.win)


def is_coach(view: View) -> bool:
    return view.options.get("review") == "true"


def weigh(view: View, choices: list[Any], cards: int, favourite: Any = None) -> dict[Any, Result]:
    if is_coach(view):
        return survey(view, choices, cards)
    return race(view, choices, cards, favourite)


def survey(view: View, choices: list[Any], cards: int) -> dict[Any, Result]:
    """Each choice's result, best first.

    A race keeps the bad luck of a choice that it drops. Here the first deals only tell which
    choices are close, and fresh ones value them all.
    """
    effort = effort_of(view) * COACHING_EFFORT
    rollouts, most = effort * cards / (52 - len(view.plays)), effort * MOST_DEALS + 8
    few = int(min(max(FEWEST_DEALS, rollouts / 4 / len(choices)), most / 4))
    deals = search.sample(view, few + int(min(max(few, rollouts / 3), most)))
    close, fresh = choices, deals
    if len(choices) > 2:
        trial, fresh = search.evaluate(view, deals[:few], by_network, choices), deals[few:]
        first, *others = sorted(choices, key=lambda c: -worth(trial[c]))
        gap = CLEAR_GAP[view.kind] / math.sqrt(few)
        close = [first, *(c for c in others if is_close(trial[c], trial[first], gap))]
        fresh = fresh[: max(few, int(rollouts / 2 / max(2, len(close))))]
    means = early = search.evaluate(view, fresh[:few], by_network, choices)
    if len(close) > 1 and len(fresh) > few:
        late, share = search.evaluate(view, fresh[few:], by_network, close), 1 - few / len(fresh)
        # The others move with the leader, so their gaps to him stay as they were measured.
        moves = {c: c if c in close else close[0] for c in choices}
        means = {c: moved(early[c], late[by], early[by], share) for c, by in moves.items()}
    return dict(sorted(means.items(), key=lambda item: -worth(item[1])))


def race(view: View, choices: list[Any], cards: int, favourite: Any = None) -> dict[Any, Result]:
    """Each choice's result, best first. A dropped one keeps its gap to the best at that time."""
    effort, left = effort_of(view), 52 - len(view.plays)
    rollouts = effort * cards / left
    # A third of the rollouts for each round, among all the choices, then the best few, then two.
    widths = [len(choices), min(len(choices), max(2, min(4, len(choices) // 2 + 1))), 2]
    sizes = [int(min(max(FEWEST_DEALS, rollouts / 3 / n), effort * MOST_DEALS + 8)) for n in widths]
    sizes = sizes if cards and len(choices) > 1 else sizes[:1]
    deals, done = search.sample(view, sum(sizes)), 0
    means, running = dict.fromkeys(choices, Result(0, 0)), choices
    for size, width in zip(sizes, [*widths[1:], 1], strict=False):
        new = search.evaluate(view, deals[done : done + size], by_network, running)
        done += size
        old, share = dict(means), size / done
        for choice in running:
            means[choice] = moved(old[choice], new[choice], old[choice], share)
        doubt = worth_of_a_point(means[running[0]].win) * BENEFIT_OF_DOUBT / math.sqrt(done)
        running = sorted(running, key=lambda c: -worth(means[c]) - doubt * (c == favourite))
        best = running[0]
        for choice in means.keys() - new.keys():
            means[choice] = moved(old[choice], means[best], old[best], 1)
        gap = CLEAR_GAP[view.kind] / math.sqrt(done)
        running = [c for c in running[:width] if c == best or is_close(means[c], means[best], gap)]
        if len(running) == 1:
            break
    return {best: means[best]} | means


def moved(result: Result, new: Result, old: Result, share: float) -> Result:
    points = result.points + share * (new.points - old.points)
    return Result(points, min(max(0.0, result.win + share * (new.win - old.win)), 1.0))


def worth_of_a_point(win: float) -> float:
    return POINT_VALUE * (0.1 + win) + 0.005 * win * (1 - win)


def is_close(result: Result, best: Result, gap: float) -> bool:
    """Whether more deals could turn the two around. Choices that ended alike so far are equals."""
    return result != best and (best.points - result.points < gap or result.win > best.win - 0.002)


def tell(view: View, results: dict[Any, Result]) -> Any:
    """Report the results, and give the first choice."""
    for choice, result in results.items():
        view.report(choice, *result)
    best = next(iter(results))
    if view.kind != "blind_nil":
        view.note(f"{results[best].points:+.0f} points, {results[best].win:.0%} to win")
    return best


if __name__ == "__main__":
    run(Ace)
