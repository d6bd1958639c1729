import gc
import gzip
import sys
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import match, tournament
from referee.records.rerun import GameError
from referee.viewer import page as page_module
from referee.viewer.page import render_page
from referee.viewer.selection import MAX_GAMES, Selection
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Rules
from tests.records.games import make_header, play_game, save
from tests.support import ROOT, referee, run_inside
from tests.viewer.pages import data_of, match_lines


def test_the_page_of_a_real_match_agrees_with_its_summary():
    summary = match(Mason, RandomBot, games=4, out="m.jsonl").to_dict()
    run_inside("replay", "m.jsonl", "--html", "new/m.html", "--game", 3, "--seat", "e")
    page = Path("new/m.html").read_text(encoding="utf-8")
    data = data_of(page)
    assert data["opening"] == {"game": 3, "seat": 1}
    assert data["summary"]["headline"] == summary["conclusion"]
    swings = [points for game in data["games"][::2] for points in game["swings"]]
    assert sum(swings) / 2 / len(swings) == pytest.approx(summary["points_per_hand"]["value"])
    assert summary["seed"] not in page


def test_a_tournament_pairs_games_within_each_match():
    tournament([RandomBot, RandomBot, Mason], games=2, target=50, out="t.jsonl")
    data = data_of(render_page(Path("t.jsonl")))
    assert [game["other"] for game in data["games"]] == [1, 0, 3, 2, 5, 4]
    assert {row[0] for row in data["summary"]["tables"][0][1:]} == {
        "RandomBot",
        "RandomBot-2",
        "Mason",
    }


@pytest.mark.parametrize("duplicate", [True, False])
def test_a_foreign_gzipped_record(duplicate):
    _, lines = match_lines(3, duplicate=duplicate)
    header = {"format": "spades-record", "version": 1, "seed": "42", "rules": {"max_hands": 3}}
    Path("m.gz").write_bytes(gzip.compress(save(header, *lines[::-1]).read_bytes() + b'{"ga'))
    data = data_of(render_page(Path("m.gz")))
    assert [game["other"] for game in data["games"]] == [
        *([1, 0] if duplicate else [None] * 2),
        None,
    ]
    assert data["summary"]["title"] == "mine vs mason"
    assert "torn" in data["summary"]["lines"][-1]


def test_games_that_make_no_match_are_still_shown():
    header, lines = match_lines(2)
    lines[1]["seats"]["N"] = "stranger"
    data = data_of(render_page(save(header.to_json() | {"schedule": None}, *lines)))
    assert len(data["games"]) == 2
    assert "other teams" in data["summary"]["lines"][0]


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(0, 55))
def test_a_forfeit_anywhere_ends_the_hand_there(number, decision):
    header = make_header(100)
    line = play_game(header, number, (0, decision))
    (game,) = data_of(render_page(save(header, line)))["games"]
    (hand,) = game["hands"]
    assert len(hand["turns"]) == decision + 1
    assert hand["turns"][-1] == game["fault"]["seat"]
    assert all(card in legal for card, legal in zip(hand["plays"], hand["legal"][4:], strict=False))


@pytest.mark.parametrize(
    ("private_of", "kept"), [(None, "ABCD"), ((), ""), (["mine"], "ACD"), (["mason"], "B")]
)
def test_private_text_goes_only_to_its_owner(private_of, kept):
    header = make_header()
    line = play_game(header, 0, (0, 4))
    line["notes"] = [{"hand": 0, "decision": n, "text": f"secret{'AB'[n]}"} for n in (0, 1)]
    line["faults"][0].update(detail="secretC", trace="secretD")
    page = render_page(save(header, line), private_of=private_of)
    assert "".join(letter for letter in "ABCD" if f"secret{letter}" in page) == kept


def test_a_long_record_gives_a_stated_selection():
    header, lines = match_lines(600, rules=Rules(max_hands=1))
    lines[555] = play_game(header, 555, (0, 9))
    data = data_of(render_page(save(header, *lines), game=431))
    games = {game["number"]: game for game in data["games"]}
    assert len(games) <= MAX_GAMES
    assert {0, 1, 430, 431, 554, 555} <= games.keys()
    assert f"{len(games)} of 600 games: game 431; the first" in data["selection"]
    assert "1 of 1 game with a fault" in data["selection"]

    def lead(line):
        score, bags = line["hands"][0]["score"], line["hands"][0]["bags"]
        return score["NS"] - score["EW"] - 10 * (bags["NS"] - bags["EW"])

    every = [abs(lead(lines[n]) - lead(lines[n + 1])) for n in range(0, 600, 2) if n != 554]
    listed = [abs(games[swing["game"]]["swings"][0]) for swing in data["swings"]]
    assert len(listed) > 20
    assert listed == sorted(every, reverse=True)[: len(listed)]


def test_the_opening_game_is_kept_whatever_its_size(monkeypatch):
    monkeypatch.setattr(page_module, "MAX_GAME_BYTES", 1)
    header, lines = match_lines(8)
    data = data_of(render_page(save(header, *lines), game=5))
    assert [game["number"] for game in data["games"]] == [4, 5]


@pytest.mark.slow
def test_selecting_takes_flat_memory():
    _, lines = match_lines(2, rules=Rules(max_hands=1))
    selection, used = Selection(make_header(10**6), None), {}
    tracemalloc.start()
    for number in range(6000):
        selection.add({**lines[number % 2], "game": number, "pair": number // 2})
        if number in (999, 5999):
            gc.collect()
            # Threads that earlier tests left behind allocate too.
            own = [tracemalloc.Filter(True, f"{ROOT / name}/*") for name in ("referee", "tests")]
            traces = tracemalloc.take_snapshot().filter_traces(own).traces
            used[number] = sum(trace.size for trace in traces)
    tracemalloc.stop()
    assert used[5999] < used[999] + 50_000 and used[999] > 0


def test_an_impossible_game_is_refused():
    header, lines = match_lines(2)
    lines[1]["hands"][0]["score"]["NS"] += 1
    with pytest.raises(GameError, match="game 1, hand 0"):
        render_page(save(header, *lines))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--html", "m.jsonl"], "the record itself"),
        (["--html", "link.html"], "the record itself"),
        (["--html", "bot.py"], "holds something else"),
        (["--html", "."], "folder"),
        (["--html", "bot.py/x.html"], "cannot write"),
        (["--html", "old.html", "--game", 9], "has no game 9"),
    ],
)
def test_a_refusal_changes_no_file(args, message):
    header, lines = match_lines(2)
    Path("link.html").hardlink_to(save(header, *lines))
    Path("bot.py").write_text("pass")
    Path("old.html").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run_inside("replay", "m.jsonl", *args, status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.slow
def test_a_failed_write_keeps_the_earlier_page():
    resource = pytest.importorskip("resource")
    header, lines = match_lines(2)
    save(header, *lines)
    Path("old.html").write_text("old")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    options = {"status": 1, "preexec_fn": limit_files, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    assert "cannot write" in referee("replay", "m.jsonl", "--html", "old.html", **options).stderr
    assert Path("old.html").read_text() == "old"
    assert len(list(Path().iterdir())) == 2


@pytest.mark.slow
def test_open_alone_shows_a_temporary_file(tmp_path):
    header, lines = match_lines(2)
    Path("browser.py").write_text("import sys; open('opened', 'w').write(sys.argv[1])")
    env = {"BROWSER": f'"{sys.executable}" browser.py %s', "TMPDIR": str(tmp_path)}
    path = Path(referee("replay", save(header, *lines), "--open", env=env).stdout.strip())
    assert Path("opened").read_text() == path.resolve().as_uri()
    assert len(data_of(path.read_text(encoding="utf-8"))["games"]) == 2
