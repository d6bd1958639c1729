"""A model of Spades hands in NumPy, to play many games between a changed bot and its parent."""

import numpy as np

from referee.stats.hand_pairs import HandPair
from referee.stats.totals import Digest, MatchTotals
from spades_sdk.scoring import Totals


def parent(tricks, bid, luck, state):
    """A bot gives its bid, and any further points. `state` is both scores, its own first."""
    return bid, 0


def sharper(share):
    """Bids just what it will take in this share of its hands."""
    return lambda tricks, bid, luck, state: (np.where(luck < share, tricks, bid), 0)


def gambler(tricks, bid, luck, state):
    """Stakes 300 points at poor odds when the game is all but lost."""
    ours, theirs = state
    return bid, ((theirs >= 440) & (theirs - ours > 120)) * np.where(luck < 0.3, 300, -300)


def _hand(rules, bots, deal, score, bags):
    """The score and bags after the hand, and its points and new bags."""
    points, over = np.zeros((2, *score.shape), int)
    for team, (bot, tricks, bid, luck) in enumerate(zip(bots, *deal, strict=True)):
        bid, extra = bot(tricks, bid, luck, (score[team], score[1 - team]))
        over[team] = np.maximum(tricks - bid, 0)
        points[team] = np.where(tricks >= bid, 10, -10) * bid + over[team] + extra
    penalties, bags = np.divmod(bags + over, rules.bag_limit)
    return score + points - penalties * rules.bag_penalty, bags, points, over


def play(rules, bots, games, seed, second=None):
    """Team 0's results, and each game's hand pairs if there are bots for a `second` table."""
    rng = np.random.default_rng(seed)
    score, bags = np.zeros((2, 2, games), int)
    going, results, hands = (
        np.arange(games),
        np.zeros(games),
        [[] for _ in range(games * bool(second))],
    )
    for _ in range(rules.max_hands):
        if not len(going):
            break
        # Drawn for finished games too, so that a seed deals a game the same hands whoever plays.
        first = rng.integers(4, 10, games)[going]
        tricks = np.array([first, 13 - first])
        errors, luck = rng.integers(-1, 4, (2, games))[:, going], rng.random((2, games))[:, going]
        deal = tricks, tricks - errors, luck
        tables = [_hand(rules, each, deal, score, bags) for each in (bots, second) if each]
        if second:
            ends = [
                map(Totals, *(zip(*part.tolist(), strict=True) for part in table))
                for table in (tables[0][:2], tables[1][:2], tables[0][2:])
            ]
            for game, pair in zip(going.tolist(), map(HandPair, *ends), strict=True):
                hands[game].append(pair)
        score, bags = tables[0][:2]
        results[going] = (1 + np.sign(score[0] - score[1])) / 2
        is_over = score.max(axis=0) >= rules.target
        if rules.floor is not None:
            is_over |= score.min(axis=0) <= rules.floor
        goes_on = ~is_over | (score[0] == score[1])
        going, score, bags = going[goes_on], score[:, goes_on], bags[:, goes_on]
    return results, hands


def win_rate(rules, bot, opponent=parent, games=50_000):
    """In duplicate pairs of whole games."""
    first, second = (play(rules, bots, games, 1)[0] for bots in ((bot, opponent), (opponent, bot)))
    return (first.mean() + 1 - second.mean()) / 2


def match(rules, bot, games, against=None):
    """The totals of a match of hand pairs between the bot and its parent."""
    totals = MatchTotals(rules, duplicate=False, hand_pairs=True, against=against and "c")
    tables = [(bot, against), (parent, against)] if against else [(bot, parent), (parent, bot)]
    halves = [play(rules, tables[n], games // 2, 2 + n, tables[1 - n]) for n in (0, 1)]
    for number in range(games // 2):
        for swapped, (results, hands) in enumerate(halves):
            winner = {1: 0, 0: 1}.get(results[number])
            game = Digest(
                winner, (), 0, (), [], hand_pairs=tuple(hands[number]), outsider=against and 1
            )
            totals.add([(game, bool(swapped))])
    return totals
