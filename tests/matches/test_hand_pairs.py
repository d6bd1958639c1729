# ruff: noqa: F811
"""Playing, recording and showing hand pairs, and matches against a third bot."""

import json
from collections import defaultdict
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

import referee
from referee.records.verify import verify_record
from referee.stats.ledger import SOURCES
from referee.viewer.page import render_page
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Bot, Rules
from tests.browser import chromium, page  # noqa: F401
from tests.support import match_inside, read_record, run_inside, write_bot
from tests.viewer.pages import data_of

THREE_HANDS = {"rules": Rules(max_hands=3), "seed": "s", "out": "m.jsonl"}
MODES = [{"hand_pairs": True}, {"against": RandomBot}, {"hand_pairs": True, "against": RandomBot}]


class Counter(Bot):
    """Its bid depends on how many hands it has seen at its table."""

    hands = 0

    def bid(self, view):
        self.hands += 1
        return self.hands

    def play(self, view):
        return view.legal_cards[0]


class FailsEast(Counter):
    def play(self, view):
        if view.seat == 1 and self.hands == 2:
            view.note("about to fail")
            raise RuntimeError("not in the East")
        return super().play(view)


class Broken(Counter):
    def bid(self, view):
        raise RuntimeError("never bids")


def save(header, lines):
    Path("m.jsonl").write_text("".join(json.dumps(each) + "\n" for each in [header, *lines]))


@pytest.mark.parametrize("third", [{}, {"against": RandomBot}])
def test_identical_bots_with_memory_play_identical_hands(third):
    referee.match(Counter, Counter, games=4, hand_pairs=True, **third, **THREE_HANDS)
    for line in read_record("m.jsonl")[1]:
        assert line["second_table"]["hands"] == line["hands"]
        assert line["second_table"]["seats"] != line["seats"]
        assert line["hands"][2]["bids"]["E" if line["game"] % 2 else "N"] == 3


class Twin(Counter):
    pass


def test_the_ledger_and_the_scouting_of_twins_are_level():
    result = referee.match(Counter, Twin, games=3, hand_pairs=True, **THREE_HANDS)
    assert result.largest_gap["source"] is None
    first, second = ({**bot, "name": "", "think_seconds": 0} for bot in result.scouting)
    assert first == second
    assert first["hands"] == 2 * result.hands


@pytest.mark.parametrize("third", [{}, {"against": RandomBot}])
def test_the_ledger_adds_up_to_the_first_teams_points_at_both_tables(third):
    options = THREE_HANDS | {"rules": Rules(max_hands=3, bag_limit=3)}
    result = referee.match(Counter, Mason, games=3, hand_pairs=True, **third, **options)
    points = []
    for line in read_record("m.jsonl")[1]:
        before = [{"NS": 0, "EW": 0}] + [hand["score"] for hand in line["hands"]]
        for table, team in product((line, line["second_table"]), ("NS", "EW")):
            if table["seats"][team[0]] == "Counter":
                hands = zip(table["hands"], before, strict=False)
                points += [hand["score"][team] - score[team] for hand, score in hands]
    ours = sum(result.ledger[0][source] for source in SOURCES)
    assert ours == pytest.approx(sum(points) / len(points))
    assert result.scouting[0]["hands"] == len(points)


@pytest.mark.parametrize("mode", MODES)
def test_a_reader_of_the_released_keys_verifies_the_real_games(mode):
    referee.match(Mason, Counter, games=8, **mode, **THREE_HANDS)
    assert verify_record(Path("m.jsonl")).hands == 24 * (1 + ("hand_pairs" in mode))
    header, lines = read_record("m.jsonl")
    for key in ("hand_pairs", "against", "against_schedule"):
        header.pop(key, None)
    save(header, [{k: v for k, v in line.items() if k != "second_table"} for line in lines])
    assert verify_record(Path("m.jsonl")).hands == 24


@pytest.mark.parametrize(
    "flags", ["--hand-pairs", "--against c=spy.py", "--hand-pairs --against c=spy.py"]
)
@pytest.mark.slow
def test_no_process_is_sent_two_hands_of_one_deal(flags):
    write_bot(
        "spy.py",
        """
        def bid(self, view):
            view.note(str(os.getpid()))
            return 3
        """,
    )
    arguments = f"a=spy.py b=spy.py --games 4 --no-clock --out m.jsonl {flags}"
    Path("one.toml").write_text("max_hands = 1")
    match_inside(*arguments.split(), "--rules", "one.toml")
    visits = defaultdict(list)
    for line in read_record("m.jsonl")[1]:
        for table in filter(None, [line, line.get("second_table")]):
            visits[table["hands"][0]["deal"]] += [note["text"] for note in table["notes"]]
    for processes in visits.values():
        assert len(processes) == len(set(processes)) == (8 if "--hand-pairs" in flags else 16)


@pytest.mark.slow
def test_a_fault_at_the_second_table_costs_one_hand_and_can_be_found(page):
    referee.match(FailsEast, Mason, games=2, hand_pairs=True, **THREE_HANDS)
    first, second = read_record("m.jsonl")[1]
    assert ["score" in hand for hand in first["second_table"]["hands"]] == [True, False, True]
    assert ["score" in hand for hand in second["hands"]] == [True, False]
    assert ["score" in hand for hand in second["second_table"]["hands"]] == [True, True]
    assert verify_record(Path("m.jsonl")).forfeits == 2

    replay = run_inside("replay", "m.jsonl").stdout
    assert "not in the East" in replay.partition("Second table: Mason (N/S)")[2]
    assert "Mason (N/S) wins this table's hand by forfeit" in replay
    asked = run_inside("ask", "mason", "m.jsonl", "--second-table", "--json").stdout
    assert [json.loads(asked)[key] for key in ("hand", "seat")] == [1, "E"]

    Path("m.html").write_text(render_page(Path("m.jsonl")), encoding="utf-8")
    page.goto(Path("m.html").resolve().as_uri() + "#view=games")
    page.get_by_text("fault at the second table").click()
    expect(page.get_by_text("Second table · Hand 1")).to_be_visible()
    expect(page.get_by_text("forfeits (crash)")).to_be_visible()
    page.get_by_role("link", name="Second table alone").click()
    expect(page.locator("#sheet .current td")).to_have_text(["1", "", "wins", "", "forfeit", ""])
    page.reload()
    expect(page.locator(".winner")).to_have_text("Mason (N/S) wins this table's hand by forfeit.")
    expect(page.locator(".note")).to_have_text("about to fail")
    page.get_by_role("link", name="Both tables").click()
    expect(page.locator(".status b")).to_have_text(["Game 0 · Hand 1", "Second table · Hand 1"])


def test_strict_names_the_second_table():
    with pytest.raises(referee.RefereeError, match=r"game 0, second table, hand 1, decision \d"):
        referee.match(FailsEast, Mason, games=1, hand_pairs=True, strict=True, **THREE_HANDS)


def test_faults_at_second_tables_are_not_called_lost_games():
    with pytest.raises(referee.RefereeError, match=r"games \d+ to \d+ at one table or both"):
        referee.match(FailsEast, Mason, games=24, hand_pairs=True, **THREE_HANDS)


@pytest.mark.parametrize("mode", MODES)
def test_a_broken_bot_stops_the_match(mode):
    with pytest.raises(referee.RefereeError, match="Broken is broken"):
        referee.match(Counter, Broken, games=24, **mode, **THREE_HANDS)


@pytest.mark.parametrize("mode", MODES)
def test_swings_go_to_the_compared_bots(mode):
    referee.match(Mason, Counter, games=4, **mode, **THREE_HANDS)
    gains = defaultdict(float)
    for game in data_of(render_page(Path("m.jsonl")))["games"]:
        for swing in game["swings"]:
            gains[game["gainers"][swing < 0]] += abs(swing)
    assert gains.keys() <= {"Mason", "Counter"}
    assert gains["Mason"] > gains["Counter"]


def test_damage_at_the_second_table_is_found():
    referee.match(Mason, Counter, games=1, hand_pairs=True, **THREE_HANDS)
    sound = Path("m.jsonl").read_text()
    fault = {"seat": "N", "hand": 1, "decision": 0, "kind": "crash", "detail": ""}
    for damage, problem in [
        (lambda table: table["hands"].pop(), "it has 2 hands"),
        (lambda table: table["hands"].reverse(), "hand 0: the deal"),
        (lambda table: table["hands"][1]["score"].update(NS=9999), "hand 1: the record has score"),
        (lambda table: table["seats"].update(N="Mason"), "its seats"),
        (lambda table: table["faults"].append(fault), "hand 1: a fault is recorded"),
    ]:
        header, line = map(json.loads, sound.splitlines())
        damage(line["second_table"])
        save(header, [line])
        with pytest.raises(referee.RefereeError, match=f"game 0, second table. {problem}"):
            list(referee.read_record("m.jsonl"))
    header, line = map(json.loads, sound.splitlines())
    line["second_table"]["hands"][2]["plays"] = line["hands"][0]["plays"]
    save(header, [line])
    with pytest.raises(referee.RefereeError, match="second table, hand 2, trick"):
        verify_record(Path("m.jsonl"))


@pytest.mark.slow
@pytest.mark.inside("mason", "random")
def test_a_resume_adds_games_and_a_game_without_a_second_table_is_refused():
    quick = {"against": "c=random", "shared_process": True, "no_clock": True}
    referee.match("mason", "random", games=3, hand_pairs=True, **quick, **THREE_HANDS)
    header, lines = read_record("m.jsonl")
    dropped = lines[1].pop("second_table")
    save(header, lines)
    with pytest.raises(referee.RefereeError, match="game 1 has no second table"):
        verify_record(Path("m.jsonl"))
    save(header, [line for line in lines if "second_table" in line])
    with pytest.raises(referee.InputError, match="begun with --against c"):
        referee.match("mason", "random", resume="m.jsonl")
    referee.match("mason", "random", games=5, resume="m.jsonl", **quick)
    assert read_record("m.jsonl")[1][1]["second_table"] == dropped
    assert verify_record(Path("m.jsonl")).games == 5


@pytest.mark.parametrize("mode", MODES)
def test_what_makes_no_sense_is_refused(mode):
    with pytest.raises(referee.InputError, match="leave out --no-duplicate"):
        referee.match(Mason, Counter, no_duplicate=True, **mode)
    with pytest.raises(referee.InputError, match="a tournament does not take"):
        referee.tournament([Mason, Counter], **mode)
