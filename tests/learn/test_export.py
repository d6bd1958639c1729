"""`referee export`."""

import json
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from referee import InputError, RefereeError, match, read_record
from referee.analysis.export import export_records
from referee.analysis.npz import growing_npz
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Rules, learn
from tests import support
from tests.records.games import make_header, play_game, save

HEADER = make_header()
OUT = Path("d.npz")


def record(name="m.jsonl", header=HEADER):
    return save(header, play_game(header, 0), play_game(header, 1), name=name)


@pytest.mark.slow
def test_rows_are_the_decisions_of_the_finished_games():
    second = save(HEADER, play_game(HEADER, 2, (1, 9)), play_game(HEADER, 3), name="n.jsonl")
    second.write_text(second.read_text() + '{"game": 1, "pa')
    done = support.referee("export", record(), second, "--out", "new/d.npz")
    assert "1 forfeited game" in done.stderr and "n.jsonl is torn" in done.stderr
    data = dict(np.load("new/d.npz"))
    assert data["encoding_version"] == learn.VERSION
    assert Rules(**json.loads(data["rules"].item())) == HEADER.rules
    assert data["records"].tolist() == ["m.jsonl", "n.jsonl"]
    games = [(at, game) for at, path in enumerate(data["records"]) for game in read_record(path)]
    rows = [(at, g, d) for at, g in games if g.number != 2 for d in g.decisions()]
    assert done.stdout == f"new/d.npz: {len(rows)} decisions from 3 games\n"
    assert len(data["observations"]) == len(rows)
    for row, (at, game, (view, choice, bot, hand, number, *_)) in enumerate(rows):
        assert (data["observations"][row] == learn.encode(view)).all()
        assert (data["masks"][row] == learn.action_mask(view)).all()
        assert learn.choice_of(view, data["choices"][row]) == choice
        place = [data[key][row] for key in ("record", "game", "hand", "decision", "seat")]
        assert place == [at, game.number, hand, number, view.seat]
        assert data["bots"][data["bot"][row]] == bot
        assert data["outcomes"][row] == (1 if game.winner == view.team else -1)
        line = game.line["hands"][hand]
        gains = [
            line["score"][name] - view.score[team] - 10 * (line["bags"][name] - view.bags[team])
            for team, name in enumerate(["NS", "EW"])
        ]
        lead = gains[view.team] - gains[1 - view.team]
        assert data["hand_outcomes"][row] == pytest.approx(lead / 100)


def test_one_bot_is_taken_from_the_real_table_of_hand_pairs():
    path = Path("p.jsonl")
    match(Mason, RandomBot, games=2, seed="1", hand_pairs=True, rules=HEADER.rules, out=path)
    export_records([record()], OUT)
    done = export_records([path], OUT, "Mason")
    data = dict(np.load(OUT))
    assert set(data["bots"][data["bot"]]) == {"Mason"} and done.second_tables == 2
    mine = [d for game in read_record(path) for d in game.decisions() if d.bot == "Mason"]
    assert len(data["choices"]) == len(mine)
    with pytest.raises(InputError, match="no bot is named 'mason'; --bot takes 'Mason'"):
        export_records([path], OUT, "mason")


def test_a_refusal_changes_no_file():
    good, other = record(), record("o.jsonl", make_header(rules=Rules(max_hands=2)))
    lost = save(HEADER, play_game(HEADER, 0, (0, 5)), name="lost.jsonl")
    line = play_game(HEADER, 0)
    line["hands"][1]["plays"] = "SA " * 52
    wrong = save(HEADER, line, name="wrong.jsonl")
    export_records([good], OUT)
    empty = save(HEADER, name="empty.jsonl")
    Path("mine.csv").write_text("game,hand\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments, message in [
        (([good], good), "is not an export"),
        (([good], other), "is not an export"),
        (([good], Path()), "is a folder"),
        (([good], Path("new/d.parquet")), "must end in .csv"),
        (([good], Path("mine.csv")), "is not an export"),
        (([good], Path("d.csv"), "nobody"), "no bot is named 'nobody'"),
        (([empty], Path("d.csv")), "no hand was finished"),
        (([good], good / "d.npz"), "cannot write"),
        (([good], OUT, "nobody"), "no bot is named 'nobody'; --bot takes 'mine', 'mason'"),
        (([good, other], OUT), "o.jsonl has max_hands = 2, but m.jsonl has 3"),
        (([good, good.resolve()], OUT), "given twice"),
        (([Path("missing")], OUT), "cannot read missing"),
        (([lost], OUT), "every game was forfeited"),
        (([empty], OUT), "no game was finished"),
        (([good, wrong], OUT), "wrong.jsonl: game 0, hand 1, trick 1"),
    ]:
        with pytest.raises(RefereeError, match=message):
            export_records(*arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


if sys.platform != "win32":

    @pytest.mark.slow
    @pytest.mark.parametrize("share", [0.1, 0.99], ids=["while reading", "while saving"])
    def test_a_failed_write_keeps_the_earlier_export(share):
        import resource

        export_records([record()], OUT)
        earlier = OUT.read_bytes()
        limit = (int(len(earlier) * share),) * 2
        done = support.referee(
            *("export", "m.jsonl", "--out", OUT),
            status=1,
            env={"PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )
        assert done.stderr.startswith("error: cannot write d.npz: File too large")
        assert done.stderr.count("\n") == 1
        assert OUT.read_bytes() == earlier and len(list(Path().iterdir())) == 2


def test_rows_are_not_held_in_memory():
    rows = np.ones(1000, [("values", np.float32, (250,))])
    tracemalloc.start()
    try:
        with growing_npz(OUT, rows.dtype) as npz:
            for _ in range(30):
                npz.append(rows)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert np.load(OUT)["values"].sum(dtype=int) == 30 * 250_000
    assert peak < 5 * rows.nbytes
