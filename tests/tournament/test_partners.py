"""Tournaments with `--mixed`, and with `--partner`."""

import csv
import json
import math
from pathlib import Path

import pytest

import referee
from referee.errors import RefereeError
from referee.records.reader import RecordReader
from referee.viewer.overview import Overview
from spades_bots.mason import Mason, count_tricks
from tests.seating import seated_inside
from tests.support import games_of, read_record, run_inside
from tests.tournament.test_tournament import QUICK, results, tournament

pytestmark = [pytest.mark.xdist_group("partners"), pytest.mark.inside("mason", "random")]

BOTS = ("mason", "random", "twin=mason", "r2=random")
MIXED = (*BOTS, "--mixed", *QUICK)


class Coded(Mason):
    """Mason with a convention: the first partner bids two too few, and the second makes them up."""

    def bid(self, view):
        theirs = view.bids[view.partner]
        tricks = max(1, round(count_tricks(view.hand)))
        if theirs is None:
            return view.nearest_bid(max(1, tricks - 2))
        return view.nearest_bid(tricks + 2 if theirs > 1 else tricks + 1)


class Broken(Mason):
    def bid(self, view):
        raise ValueError("broken")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    record, table = folder / "t.jsonl", folder / "t.csv"
    with seated_inside(("mason", "random")):
        return tournament(*MIXED, "--games", 4, "--out", record, "--csv", table), record, table


def won_by(game):
    return sorted(game["seats"][seat] for seat in game["winner"] or "")


def test_a_mixed_tournament_counts_each_bots_and_each_teams_games(played):
    summary, record, _ = played
    _, games = read_record(record)
    assert (summary["tournament"], summary["games"], len(games)) == ("mixed", 84, 84)
    assert {bot["name"] for bot in summary["bots"][:2]} == {"mason", "twin"}
    for bot in summary["bots"]:
        assert bot["wins"] == sum(bot["name"] in won_by(game) for game in games)
        assert bot["games"] == sum(bot["name"] in game["seats"].values() for game in games)
    assert len(summary["partnerships"]) == 10
    for team in summary["partnerships"]:
        assert team["wins"] == sum(team["bots"] == won_by(game) for game in games)
    run_inside("verify", record)
    assert referee.summary(record).to_dict() == {**summary, "logs": {}}


def test_each_bot_of_a_mixed_lineup_takes_every_seat(played):
    games = [game for game in read_record(played[1])[1] if len({*game["seats"].values()}) == 4]
    taken = {(game["match"], *seated) for game in games for seated in game["seats"].items()}
    assert len(taken) == 3 * 4 * 4


def test_the_text_the_csv_and_the_page_show_each_bots_own_gain(played):
    summary, record, table = played
    gain = next(x["gain"] for x in summary["partnerships"] if x["bots"] == ["twin", "twin"])
    with table.open(newline="") as file:
        row = next(row for row in csv.DictReader(file) if row["name"] == "twin")
    assert (float(row["own_gain"]), float(row["own_gain_low"])) == (gain["value"], gain["low"])
    assert f"{gain['value']:+.0f} ({gain['low']:+.0f} to" in run_inside("stats", record).stdout
    with RecordReader(record) as reader:
        overview = Overview(reader.header)
        for line in reader:
            overview.add(line)
    row = next(row for row in overview.finish(84)["tables"][0] if row[0] == "twin")
    assert row[-2] == f"{gain['value']:+z,.0f}"


@pytest.mark.slow
def test_a_resume_fills_gaps_and_adds_games(played):
    summary, record, _ = played
    tournament(*MIXED, "--games", 2, "--out", "short.jsonl")
    lines = Path("short.jsonl").read_text().splitlines(keepends=True)
    Path("short.jsonl").write_text("".join(lines[:20]))
    assert "Too few games" in run_inside("stats", "short.jsonl").stdout
    refused = run_inside("tournament", *BOTS, "--resume", "short.jsonl", status=2)
    assert "with referee tournament --mixed" in refused.stderr
    again = tournament(*BOTS, "--mixed", "--resume", "short.jsonl", "--games", 4)
    assert (results(again), again["partnerships"]) == (results(summary), summary["partnerships"])
    assert games_of("short.jsonl") == games_of(record)


@pytest.mark.slow
def test_a_bot_that_is_strong_only_beside_itself_is_found_out():
    result = referee.tournament([Coded, *[Mason] * 3], mixed=True, games=40, target=100, seed="t")
    assert result.bots[-1].name == "Coded" and result.bots[-2].lead.low > 0
    assert [(x.bots, x.verdict) for x in result.partnerships if x.verdict] == [
        (["Coded", "Coded"], "better")
    ]
    assert "Coded does better beside itself" in repr(result)


@pytest.mark.slow
def test_only_the_broken_bot_is_withdrawn_and_the_rest_resume_without_it():
    Path("broken.py").write_text("raise SystemExit(3)")
    args = (*BOTS, "broken.py", "--mixed", *QUICK, "--games", 2, "--out", "b.jsonl", "--json")
    summary = json.loads(run_inside("tournament", *args, status=1).stdout)
    assert [bot["name"] for bot in summary["withdrawn"]] == ["broken"]
    again = tournament(*BOTS, "--mixed", "--resume", "b.jsonl", "--games", 4)
    assert again["games"] == again["scheduled_games"] == 2 * summary["games"]
    assert [bot["connected"] for bot in again["bots"]] == [True] * 4


def test_two_broken_partners_do_not_take_their_opponents_with_them():
    bots = [Broken, Broken, Mason, Mason]
    result = referee.tournament(bots, mixed=True, games=24, target=50, seed="t")
    assert [bot.name for bot in result.withdrawn] == ["Broken", "Broken-2"]
    assert "Too few bots are left" in repr(result)


def test_beside_a_given_partner_twins_are_level_and_the_partner_is_not_rated():
    args = ("mason", "twin=mason", "random", "--partner", "p=mason")
    summary = tournament(*args, *QUICK, "--games", 4, "--out", "p.jsonl")
    assert {bot["name"] for bot in summary["bots"]} == {"mason", "twin", "random"}
    assert summary["partner"] == {"name": "p", "games_left_out": 0}
    assert summary["partnerships"] == []
    for game in read_record("p.jsonl")[1]:
        assert all([game["seats"][x] for x in team].count("p") == 1 for team in ("NS", "EW"))
    again = tournament(*args, "--resume", "p.jsonl", "--games", 8)
    mason = next(bot for bot in again["bots"] if bot["name"] == "mason")
    assert (mason["games"], mason["opponents"]["twin"]["score"]) == (16, 0.5)
    assert "Each played beside p." in run_inside("stats", "p.jsonl").stdout
    run_inside("verify", "p.jsonl")


def test_a_partners_forfeits_are_not_rated_as_ties():
    class Flaky(Mason):
        def bid(self, view):
            return 99 if sum(map(int, view.hand)) % 9 == 0 else super().bid(view)

    result = referee.tournament([Mason, Coded], partner=Flaky, games=40, target=100, seed="t")
    first = result.bots[0]
    assert result.partner.games_left_out == 40 - first.games > 8
    # Firth's correction adds a pair, half won and half lost.
    score = (first.wins + first.draws / 2 + 1) / (first.games + 2)
    assert first.lead.value == pytest.approx(400 * math.log10(score / (1 - score)), abs=0.1)
    assert first.lead.value > 0 and "where Flaky forfeited" in repr(result)


def test_a_broken_partner_stops_the_tournament():
    with pytest.raises(RefereeError, match="Broken is broken"):
        referee.tournament([Mason] * 3, partner=Broken, games=12, seed="t")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (BOTS[:2], "at least 3 bots"),
        ((*BOTS, "--gauntlet"), "leave out --gauntlet"),
        ((*BOTS, "--partner", "mason"), "leave out --partner"),
    ],
)
def test_what_cannot_be_mixed_is_refused(args, message):
    assert message in run_inside("tournament", *args, "--mixed", status=2).stderr
