"""`referee.hands`, and the same rows from `referee export`."""

import csv
from pathlib import Path

import pytest

import referee
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Rules
from tests.records.games import make_header, play_game, save
from tests.support import run_inside

RECORDS = sorted(Path(__file__).parents[1].glob("release/stored/records/*.jsonl*"))


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_holds_what_its_seat_saw_and_did():
    referee.match(Mason, RandomBot, games=4, seed="1", rules=Rules(max_hands=6), out="m.jsonl")
    rows = {(r["game"], r["hand"], r["seat"]): r for r in referee.hands("m.jsonl")}
    for game in referee.read_record("m.jsonl"):
        for view, choice, bot, hand, *_ in game.decisions():
            row = rows[game.number, hand, "NESW"[view.seat]]
            assert (row["bot"], row["partner"]) == (bot, game.seats[view.seat ^ 2])
            assert row["score_before"] == view.score[view.team]
            assert row["bags_before"] == view.bags[view.team]
            if view.kind == "bid":
                assert row["bid"] == choice
                assert row["spades"] == sum(str(card)[0] == "S" for card in view.hand)
        north = [row for key, row in rows.items() if key[::2] == (game.number, "N")]
        sums = (sum(row[key] for row in north) for key in ("points", "opponents_points"))
        assert tuple(sums) == game.score
    assert sum(row["tricks"] for row in rows.values()) * 4 == 13 * len(rows)


def test_both_tables_of_hand_pairs_start_from_the_same_totals():
    rules = Rules(max_hands=4)
    referee.match(Mason, RandomBot, games=2, seed="1", hand_pairs=True, rules=rules, out="m.jsonl")
    real, second = ([r for r in referee.hands("m.jsonl") if r["table"] == n] for n in (1, 2))
    assert len(real) > 8
    for one, other in zip(real, second, strict=True):
        assert all(one[key] == other[key] for key in ("seat", "cards", "score_before"))
        assert one["bot"] != other["bot"]
        if other["bid"] and other["team_bid"] > max(other["bid"], other["team_tricks"]):
            assert other["points"] == -10 * other["team_bid"]


def test_a_forfeited_game_has_rows_for_its_finished_hands_only():
    header = make_header()
    path = save(header, play_game(header, 0, (1, 9)))
    assert [row["hand"] for row in referee.hands(path)] == [0] * 4


def test_the_csv_has_the_same_rows_for_records_of_any_release_and_rules():
    rows = [row | {"record": path} for path in RECORDS for row in referee.hands(path)]
    assert len({row["record"] for row in rows}) > 1
    assert f"{len(rows):,} rows" in run_inside("export", *RECORDS, "--out", "h.CSV").stdout
    assert table("h.CSV") == [{key: str(cell) for key, cell in row.items()} for row in rows]
    run_inside("export", *RECORDS, "--out", "h.CSV", "--bot", "mason")
    assert {row["bot"] for row in table("h.CSV")} == {"mason"}


def test_a_name_is_no_formula_in_the_csv():
    referee.match(type("=1+1", (Mason,), {}), Mason, games=2, out="m.jsonl")
    run_inside("export", "m.jsonl", "--out", "h.csv")
    assert {row["bot"] for row in table("h.csv")} == {"'=1+1", "Mason"}


def test_a_missing_file_is_refused_at_once():
    with pytest.raises(referee.InputError, match="cannot read"):
        referee.hands("missing.jsonl")
