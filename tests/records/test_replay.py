import io
import re

import pytest
from rich.console import Console

import referee as library
from referee.viewer.names import fitted_name
from referee.viewer.terminal import print_replay
from spades_sdk import Bot, Rules
from spades_sdk.deals import Dealer
from spades_sdk.pbn import format_deal
from tests.records.games import make_header, play_game, save
from tests.support import referee, run_inside
from tests.viewer.pages import V12, V13, long_named_pair

HEADER = make_header()


def shown(game, seat=None, width=80, rules=HEADER.rules, hand=None):
    screen = io.StringIO()
    print_replay(Console(file=screen, width=width), game, make_header(rules=rules), seat, hand)
    return screen.getvalue()


def test_a_hand_is_drawn_with_its_deal_bids_tricks_and_score():
    header = make_header(rules=Rules(max_hands=1))
    game = play_game(header, 0)
    hand = game["hands"][0]
    text = shown(game, rules=header.rules)
    lines = text.splitlines()
    for seat, holding in zip("NESW", hand["deal"][2:].split(), strict=True):
        deal, tricks = (line for line in lines if line.startswith(f"{seat} "))
        suits = [ranks or "-" for ranks in holding.split(".")]
        assert deal.split()[3:10:2] == suits
        assert deal.split()[10:] == [*str(hand["bids"][seat]).split("_"), str(hand["tricks"][seat])]
        assert tricks.count("*") == hand["tricks"][seat]
        cards = [cell.strip(">*") for cell in tricks.split()[1:]]
        assert cards == [c for c in hand["plays"].split() if c[1] in suits["SHDC".index(c[0])]]
    assert all(f">{lead}" in text for lead in hand["plays"].split()[::4])
    assert f"N/S {hand['score']['NS']} (" in text and f"E/W {hand['score']['EW']} (" in text
    assert f"({'/'.join(game['winner'])}) wins at the hand limit" in lines[-1]


@pytest.mark.parametrize("width", [40, 80, 200])
def test_every_card_is_shown_at_any_width(width):
    game = play_game(HEADER, 0)
    text = shown(game, width=width)
    assert all(text.count(card) == 3 for card in game["hands"][0]["plays"].split())
    assert max(map(len, text.splitlines())) <= min(width, 80)


def test_a_seat_is_shown_nothing_that_it_could_not_know():
    game = play_game(HEADER, 0, (0, 3))
    game["notes"] = [{"hand": 0, "decision": seat, "text": f"idea {seat}"} for seat in range(3)]
    game["faults"][0].update(detail="legal: S4", trace="line 7")
    secrets = ["idea 1", "idea 2", "legal: S4", "line 7"]
    as_north = shown(game, seat=0)
    assert all(secret in shown(game) and secret not in as_north for secret in secrets)
    assert "idea 0" in as_north and "Fault (timeout) by W" in as_north and "♠" in as_north
    north, *others = Dealer(HEADER.seed).deal(0, 0)
    game["hands"][0]["deal"] = format_deal((north, *others[1:], others[0]))
    assert shown(game, seat=0) == as_north != shown(game, seat=1)


def test_a_seat_learns_who_won_only_in_the_last_hand():
    game = play_game(HEADER, 0)
    assert ["wins" in shown(game, seat=0, hand=hand) for hand in range(3)] == [False, False, True]


def test_cards_that_were_never_sent_are_not_shown():
    assert "♠" not in shown(play_game(HEADER, 0, (0, 0)), seat=2)


class FailsAtTheBid(Bot):
    def bid(self, view):
        view.note("my last words")
        raise RuntimeError("no bid")

    def play(self, view):
        return view.legal_cards[0]


class FailsAtTheOffer(FailsAtTheBid):
    def blind_nil(self, view):
        return self.bid(view)


@pytest.mark.parametrize(("bot", "has_cards"), [(FailsAtTheBid, True), (FailsAtTheOffer, False)])
def test_a_fault_at_the_offer_is_told_from_one_at_the_bid(bot, has_cards):
    library.match(bot, bot, games=2, seed=HEADER.seed, out="m.jsonl")
    line = next(library.read_record("m.jsonl")).line
    text = shown(line, seat=0)
    assert ("♠" in text, "had not been sent its cards" in text) == (has_cards, not has_cards)
    assert re.search("N forfeits +my last words", text)
    del line["faults"][0]["asked"]
    assert "♠" not in shown(line, seat=0) and "does not say" in shown(line, seat=0)
    assert "♠" in shown(line, seat=0, rules=Rules(blind_nil=False))


def test_a_blind_nil_brings_no_cards_before_the_first_trick():
    line = play_game(HEADER, 0, (0, 4))
    line["hands"][0]["bids"].update(N="blind_nil", E="blind_nil")
    assert ["♠" in shown(line, seat) for seat in (0, 1)] == [True, False]


def test_long_names_differ_and_every_score_is_explained():
    header, (line, _) = long_named_pair()
    text = shown(line, rules=header.rules)
    assert re.findall(r"^[NESW] +team\S+(v1\d) ", text, re.MULTILINE) == ["v12", "v13"] * 6
    for side, total in zip(("N/S", "E/W"), line["hands"][-1]["score"].values(), strict=True):
        reasons = " ".join(re.findall(f"{side}: (.*)", text))
        assert sum(map(int, re.findall(r"[-+]\d+", reasons))) == total
    assert "bag penalty -100" in text


@pytest.mark.parametrize(
    "names",
    [
        [V12, V13, "mason", "mason2"],
        ["v12-team-red-montecarlo", "v13-team-red-montecarlo"],
        ["team-red-montecarlo-final", "team-red-minimax-final", "team-red-montecarlo"],
    ],
)
def test_names_that_are_cut_stay_apart(names):
    fitted = {fitted_name(name, names, 14) for name in names}
    assert len(fitted) == len(names) and max(map(len, fitted)) == 14


def test_text_from_bots_stays_text():
    text = "[/red]\x1b[2J:smile:"
    game = play_game(HEADER, 0, (0, 9))
    game["seats"] = dict.fromkeys("NESW", text)
    game["notes"] = [{"hand": 0, "decision": 4, "text": "note " + text}]
    game["faults"][0].update(detail="detail " + text, trace="trace " + text)
    screen = shown(game)
    assert "\x1b" not in screen
    for before in ("note", "detail", "trace", "against"):
        assert before + r" [/red]\x1b[2J:smile:" in screen


@pytest.mark.slow
def test_the_command_picks_the_game_and_the_seat():
    path = save(HEADER, *(play_game(HEADER, number) for number in (3, 1, 2)))
    assert referee("replay", path, env={"PYTHONIOENCODING": "ascii"}).stdout.startswith("Game 1 ")
    text = run_inside("replay", path, "--game", 2, "--seat", "e").stdout
    assert text.startswith("Game 2 ") and "As E saw it" in text
    assert "numbered from 1 to 3" in run_inside("replay", path, "--game", 0, status=2).stderr
    assert "N, E, S or W" in run_inside("replay", path, "--seat", "X", status=2).stderr
    assert "no finished game" in run_inside("replay", save(HEADER), status=2).stderr
