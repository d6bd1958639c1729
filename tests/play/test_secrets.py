"""What a browser is sent does not depend on the cards that are hidden from it."""

import copy
import json
import random
from pathlib import Path
from unittest.mock import patch

import pytest

from referee.playing.state import CHOICES, state_for
from referee.processes.loop import run_blocking
from referee.records.reader import RecordReader
from referee.records.verify import verify_record
from referee.viewer.frames import game_frames, letters
from spades_sdk import DECK, Bot, Game, Rules
from spades_sdk.deals import Dealer
from tests.play.tables import as_bot, table

PEOPLE = (1, 2)
RULES = [
    Rules(max_hands=2),
    Rules(max_hands=2, bidding="whiz"),
    Rules(max_hands=2, bidding="suicide"),
    Rules(max_hands=2, min_team_bid=4, blind_nil_min_deficit=0),
]


def name_of(choice):
    return next(n for n, c in CHOICES.items() if (type(c), c) == (type(choice), choice))


def random_game(rules, rng):
    """The deals, and before each step the game and the choice."""
    game, steps = Game(rules, rng.random()), []
    while not game.outcome:
        view = game.view()
        choice = rng.choice(view.legal_cards or view.legal_bids[:5] or [False] * 5 + [True])
        steps.append((game.copy(), choice))
        game.apply(choice)
    return [hand.deal for hand in game.hands], steps


def redealt(hand, choices, viewer, rng):
    """The hand after the same choices, but with the cards that the viewer cannot see moved."""
    is_blind = viewer is not None and hand.bids[viewer] is None
    is_blind &= hand.kind == "blind_nil" if hand.turn == viewer else hand.rules == RULES[0]
    seats = [seat for seat in range(4) if seat != viewer or is_blind]
    played, best = hand.position.played, hand
    for _ in range(12):
        deal, pair = [list(cards) for cards in best.deal], rng.sample(seats, 2)
        held = [[card for card in deal[seat] if card not in played] for seat in pair]
        if not all(held):
            continue
        for seat, given, taken in zip(
            pair, cards := [*map(rng.choice, held)], cards[::-1], strict=True
        ):
            deal[seat][deal[seat].index(given)] = taken
        other = type(hand)(
            hand.rules, hand.number, hand.dealer, tuple(bytes(sorted(each)) for each in deal),
            [rng.getrandbits(32) for _ in hand.seeds], hand.before,
        )  # fmt: skip
        try:
            for choice in choices:
                other.apply(choice)
        except ValueError:
            continue
        best = other
    return best


def choices_in_hand(steps, place):
    number = steps[place][0].hand.number
    return [choice for game, choice in steps[:place] if game.hand.number == number]


async def replay(rules, steps, seed, record=None, at_each_turn=lambda live, place: None):
    """Play the steps, with two people and two bots. A bot that is asked for more shows its hand."""
    script = iter([choice for game, choice in steps if game.turn not in PEOPLE])

    def choose(_, view):
        choice = next(script, None)
        secret = f"{view.hand}"
        view.note(secret)
        if choice is None:
            raise RuntimeError(secret)
        view.report(choice, points=sum(view.hand))
        return choice

    bot = type("Scripted", (Bot,), dict.fromkeys(("blind_nil", "bid", "play"), choose))
    async with table(rules, as_bot(bot), PEOPLE, seed, record, notes_of=None) as (live, pages):
        last = 0
        for place, (game, choice) in enumerate(steps):
            if game.hand.number and steps[place - 1][0].hand.number < game.hand.number:
                for seat in PEOPLE:
                    await pages[seat].until(lambda state: state["phase"] == "scored")
                    await pages[seat].post("go-on", hand=game.hand.number - 1)
            if page := pages.get(game.turn):
                ask = await page.ask(last)
                last = ask["turn"]
                at_each_turn(live, place)
                if (probe := letters([DECK[place % 52]])) not in ask["legal"]:
                    await page.post("choice", 409, turn=last, choice=probe)
                await page.post("choice", turn=last, choice=name_of(choice))
        await pages[None].until(
            lambda s: s["phase"] == "over" or (live.turn and live.turn.number > last)
        )
        for page in pages.values():
            for route in ("", "state", "review"):
                answer = await page.client.get(route)
                page.answers.append((answer.headers.raw, answer.content))
    return pages


@pytest.mark.parametrize("case", range(12))
def test_other_hidden_cards_and_another_seed_give_the_same_bytes(case):
    """Two games agree up to a decision. There a bot crashes, or the table is stopped."""
    rng, rules, viewer = random.Random(case), RULES[case % 4], (*PEOPLE, None)[case % 3]
    deals, steps = random_game(rules, rng)
    cut = rng.choice(
        [
            p
            for p, (g, _) in enumerate(steps)
            if g.hand.number == case // 6 and 0 < g.hand.decision < (4, 44)[case % 6 > 1]
        ]
    )
    hand = steps[cut][0].hand
    other = redealt(hand, choices_in_hand(steps, cut), viewer, rng).deal
    assert other != hand.deal
    seen = []
    for seed, last in (("one", hand.deal), ("two", other)):
        dealt = [*deals[: hand.number], last]
        with patch.object(Dealer, "deal", lambda _, __, number, dealt=dealt: dealt[number]):
            seen.append(run_blocking(replay(rules, steps[:cut], seed))[viewer])
    first, second = seen
    assert first.answers == second.answers
    assert first.state == second.state and first.state["closed"]
    # A page that is behind skips a state.
    both = first.states.keys() & second.states.keys()
    assert len(both) >= cut / 2
    assert [first.states[each] for each in both] == [second.states[each] for each in both]


@pytest.mark.parametrize("rules", RULES)
def test_no_state_of_a_whole_game_depends_on_hidden_cards(rules):
    rng = random.Random(7)
    deals, steps = random_game(rules, rng)
    changed = []

    def compare(live, place):
        for viewer in (*PEOPLE, None):
            twin = copy.copy(live)
            twin.game = live.game.copy()
            hand = redealt(live.game.hand, choices_in_hand(steps, place), viewer, rng)
            twin.game.hand = twin.game.hands[-1] = hand
            changed.append(hand.deal != live.game.hand.deal)
            assert json.dumps(state_for(twin, viewer)) == json.dumps(state_for(live, viewer))

    with patch.object(Dealer, "deal", lambda _, __, number: deals[number]):
        pages = run_blocking(replay(rules, steps, "1", Path("p.jsonl"), compare))
        verify_record(Path("p.jsonl"))
    assert sum(changed) > 0.8 * len(changed) > 100
    with RecordReader(Path("p.jsonl")) as reader:
        first, last = game_frames(next(iter(reader)), reader.header, None)["hands"]
    for page in pages.values():  # Finished hands are the viewer's own.
        for sent, drawn in zip(page.state["hands"], (first | {"notes": {}}, last), strict=True):
            assert sent.items() <= json.loads(json.dumps(drawn)).items()
