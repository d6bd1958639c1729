import csv
import json
import random
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from referee.spreadsheets import as_text
from tests.support import REFEREE, games_of, read_record, run_inside, wait_until, write_bot

pytestmark = [pytest.mark.xdist_group("tournament"), pytest.mark.inside("mason", "random")]

QUICK = ("--seed", "t", "--target", 100, "--shared-process", "--no-clock")
BOTS = ("mason", "random", "twin=mason")


def tournament(*args):
    return json.loads(run_inside("tournament", *args, "--json").stdout)


def results(summary):
    return [{**bot, "scouting": bot["scouting"]["set_rate"]} for bot in summary["bots"]]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tournament")
    record, table = folder / "t.jsonl", folder / "t.csv"
    return tournament(*BOTS, *QUICK, "--games", 12, "--out", record, "--csv", table), record, table


def test_a_round_robin_plays_common_deals_and_counts_them(played):
    summary, record, _ = played
    _, games = read_record(record)
    assert [game["match"] for game in games] == [0] * 12 + [1] * 12 + [2] * 12
    assert len({(game["pair"], game["hands"][0]["deal"]) for game in games}) == 6
    assert [bot["name"] for bot in summary["bots"]] == ["mason", "twin", "random"]
    assert summary["games"] == 36
    for bot in summary["bots"]:
        won = [g for g in games if g["winner"] and g["seats"][g["winner"][0]] == bot["name"]]
        assert (bot["wins"], bot["games"]) == (len(won), 24)
        assert bot["rating"]["low"] < bot["rating"]["value"] < bot["rating"]["high"]
    mason, twin, _ = summary["bots"]
    assert mason["opponents"]["twin"]["score"] == 0.5
    assert mason["lead"]["low"] < 0 < mason["lead"]["high"] and twin["lead"]["low"] > 0
    run_inside("verify", record)


@pytest.mark.slow
def test_the_order_of_the_bots_makes_no_difference(played):
    assert results(tournament(*BOTS[::-1], *QUICK, "--games", 12)) == results(played[0])


def test_stats_gives_the_same_report_whatever_the_order_of_the_games(played):
    summary, record, _ = played
    header, *lines = record.read_text().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    Path("shuffled.jsonl").write_text(header + "".join(lines))
    again = json.loads(run_inside("stats", "shuffled.jsonl", "--json").stdout)
    assert again == {**summary, "record": "shuffled.jsonl", "logs": {}}
    text = run_inside("stats", "shuffled.jsonl").stdout
    assert "too close to call between mason and twin" in text and "Score against" in text


@pytest.mark.slow
def test_a_resume_fills_the_gaps(played):
    summary, record, _ = played
    header, *lines = record.read_text().splitlines(keepends=True)
    kept = [line for line in lines if json.loads(line)["game"] in (0, 1, 2, 4, 5, 13)]
    Path("cut.jsonl").write_text(header + "".join(kept))
    partial = json.loads(run_inside("stats", "cut.jsonl", "--json").stdout)
    assert partial["games"] == 2
    assert [bot["name"] for bot in partial["bots"] if not bot["connected"]] == ["twin"]
    assert "Too few pairings" in run_inside("stats", "cut.jsonl").stdout
    for command in (("tournament", *BOTS, "--gauntlet"), ("match", *BOTS[:2])):
        assert (
            "holds a round robin" in run_inside(*command, "--resume", "cut.jsonl", status=2).stderr
        )
    assert results(tournament(*BOTS, "--resume", "cut.jsonl")) == results(summary)
    assert games_of("cut.jsonl") == games_of(record)


def test_the_csv_holds_the_standings(played):
    summary, _, table = played
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row, bot in zip(rows, summary["bots"], strict=True):
        assert (row["name"], float(row["low"])) == (bot["name"], bot["rating"]["low"])
        assert row[f"vs {bot['name']}"] == ""
    assert rows[0]["vs twin"] == "0.5"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_a_formula_is_marked_as_text(name):
    assert as_text(name) == f"'{name}"


def test_names_stay_text_and_single_games_are_rated():
    bot = write_bot('=1+1,"[red].py')
    args = (bot, "mason", *QUICK, "--no-duplicate", "--games", 3, "--csv", "new/s.csv")
    text = run_inside("tournament", *args).stdout
    assert '=1+1,"[red]' in text and "3 games" in text
    with Path("new/s.csv").open(newline="") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"mason", "'=1+1,\"[red]"}


@pytest.mark.slow
def test_an_interrupted_gauntlet_says_how_to_go_on():
    gated = write_bot(
        "gated.py", top="Path('started').touch()\nwhile not Path('go').exists(): time.sleep(0.02)"
    )
    args = ["mason", "random", gated, *QUICK, "--games", 4, "--gauntlet", "--concurrency", 1]
    command = [*REFEREE, "tournament", *map(str, args), "--out", "g.jsonl", "--csv", "g.csv"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            wait_until(Path("started").exists)
        finally:
            run.send_signal(signal.SIGINT)
        output, messages = run.communicate(timeout=60)
    assert run.returncode == 130 and "4 of 8 games" in output
    Path("go").touch()
    subprocess.run(shlex.split(messages.splitlines()[-1]), check=True, timeout=120)
    with Path("g.csv").open(newline="") as file:
        games = {row["name"]: row["games"] for row in csv.DictReader(file)}
    assert games == {"mason": "8", "random": "4", "gated": "4"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["mason"], "2 to 32 bots"),
        (["mason"] * 33, "2 to 32 bots"),
        ([*BOTS, "--sprt", "0,5"], "use referee match"),
        ([*BOTS, "--csv", "."], "is a folder"),
        ([*BOTS, "--csv", "notes.txt"], "holds something else"),
        ([*BOTS, "--csv", "notes.txt/s.csv"], "cannot write"),
        ([*BOTS, "--csv", "t", "--out", "t"], "the record itself"),
    ],
)
def test_bad_usage_is_refused_before_any_game(args, message):
    Path("notes.txt").write_text("mine")
    assert message in run_inside("tournament", *args, status=2).stderr
    assert Path("notes.txt").read_text() == "mine" and not Path("records").exists()


def test_a_schedule_that_is_no_tournament_is_refused(played):
    header, _ = read_record(played[1])
    header["schedule"]["lineups"] *= 2
    Path("odd.jsonl").write_text(json.dumps(header) + "\n")
    assert "no two of them twice" in run_inside("stats", "odd.jsonl", status=1).stderr
    header, games = read_record(played[1])
    Path("odd.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps({**games[0], 'game': 1})}\n")
    assert "but the schedule has" in run_inside("stats", "odd.jsonl", status=1).stderr
