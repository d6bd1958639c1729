"""A run goes on with more games, and a tournament without a broken bot."""

import csv
import json
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import referee as api
from referee.analysis.summarise import summarise_records
from referee.matches.settings import Settings
from referee.records.reader import RecordReader
from referee.records.verify import verify_record
from referee.records.writer import RecordWriter
from spades_sdk import Bot, Rules
from spades_sdk.deals import Dealer
from spades_sdk.pbn import format_deal
from tests.records.games import make_header, play_game, save
from tests.support import games_of, read_record, referee, run_inside, write_bot

pytestmark = pytest.mark.inside("mason", "random")

QUICK = {"seed": 1, "rules": Rules(max_hands=1), "shared_process": True, "no_clock": True}


class Plain(Bot):
    def bid(self, view):
        return 3

    def play(self, view):
        return view.legal_cards[0]


class Bold(Plain):
    def bid(self, view):
        return 4


class Broken(Plain):
    def bid(self, view):
        raise ValueError("oops")


class AlsoBroken(Broken):
    pass


def ratings(result):
    return [(bot.name, bot.rating, bot.games, bot.scouting["hands"]) for bot in result.bots]


@pytest.mark.slow
def test_a_capped_sprt_prints_the_command_that_goes_on():
    flags = ("--sprt", "0,5", "--seed", 1, "--target", 50, "--shared-process", "--no-clock")
    done = referee("match", "mason", "random", *flags, "--games", 2, "--out", "short")
    subprocess.run(shlex.split(done.stderr.splitlines()[-1]), check=True, timeout=120)
    run_inside("match", "mason", "random", *flags, "--games", 4, "--out", "long")
    assert read_record("short")[0] == read_record("long")[0]
    assert games_of("short") == games_of("long")


def test_a_rewrite_that_is_cut_short_leaves_the_record_and_a_whole_one_stays_locked():
    header = make_header(2)
    path = save(header, {"comment": "mine"}, play_game(header, 0))
    before, longer = path.read_bytes(), make_header(4)

    def interrupt(_):
        assert path.read_bytes() == before
        raise KeyboardInterrupt

    with RecordWriter.reopen(path, len(before)) as writer:
        with pytest.raises(KeyboardInterrupt):
            writer.rewrite(longer, interrupt)
        assert path.read_bytes() == before and not list(Path().glob(".*.new"))
        writer.rewrite(longer)
        with pytest.raises(api.InputError, match="another referee"):
            RecordWriter.reopen(path, path.stat().st_size)
        writer.append(play_game(header, 1))
    assert verify_record(path).missing_games == 2 and "comment" in path.read_text()


@pytest.mark.parametrize(
    ("bots", "games"), [([Plain, Broken, Bold], 4), ([Broken, AlsoBroken, Plain, Bold], 24)]
)
def test_bots_that_keep_forfeiting_leave_no_mark_on_the_others(bots, games):
    result = api.tournament(bots, games=games, out="t", csv="t.csv", **QUICK)
    broken = sorted(bot.__name__ for bot in bots if issubclass(bot, Broken))
    assert [bot.name for bot in result.withdrawn] == broken and "Withdrawn" in repr(result)
    assert ratings(result) == ratings(api.tournament([Plain, Bold], games=games, **QUICK))
    assert summarise_records([Path("t")], False, Settings()) == result.to_dict() | {"logs": {}}
    assert verify_record(Path("t")).missing_games == 0
    with Path("t.csv").open(newline="") as file:
        assert [row["name"] for row in csv.DictReader(file) if row["withdrawn"]] == broken


def test_a_tournament_that_loses_every_pairing_still_reports_unless_it_is_strict():
    result = api.tournament([Broken, Plain, Bold], gauntlet=True, games=2, **QUICK)
    assert result.games == 0 and "Broken is broken" in repr(result)
    with pytest.raises(api.RefereeError, match="--strict"):
        api.tournament([Broken, Plain], strict=True, games=2, **QUICK)


@pytest.mark.slow
def test_a_tournament_goes_on_without_its_broken_bots_with_more_games_and_with_one_mended():
    Path("unbuilt").mkdir()
    Path("unbuilt/bot.toml").write_text('name = "unbuilt"\nrun = "./x"\nbuild = "false"')
    Path("one.toml").write_text("max_hands = 1")
    Path("mine.py").write_text("syntax error")
    bots = ["mine.py", "mason", "random"]
    flags = ("--seed", 1, "--rules", "one.toml", "--shared-process", "--no-clock", "--games", 2)
    done = run_inside("tournament", *bots, "unbuilt", *flags, "--out", "t", "--json", status=1)
    summary = json.loads(done.stdout)
    assert [bot["name"] for bot in summary["withdrawn"]] == ["mine", "unbuilt"]
    assert summary["games"] == summary["scheduled_games"] == 2
    without = api.tournament(bots[1:], resume="t")
    assert without.to_dict() | {"logs": {}} == summary | {"logs": {}}
    write_bot("mine.py")
    mended = api.tournament(bots, resume="t", games=4)
    assert [bot.name for bot in mended.withdrawn] == ["unbuilt"]
    assert ratings(mended) == ratings(api.tournament(bots, games=4, **QUICK))
    assert verify_record(Path("t")).games == 12


@pytest.mark.slow
def test_repeated_deals_are_dropped_from_a_new_record_and_warned_of_in_an_old_one():
    Path("deals").write_text(f"{format_deal(Dealer('x').deal(0, 0))}\n" * 2)
    result = api.match("mason", "random", deals="deals", out="new", **QUICK)
    assert result.games == 2 and "dropped 1 repeated deal" in result.warnings[0]
    with pytest.raises(api.InputError, match="enough for 2 games"):
        api.match("mason", "random", resume="new", games=4)
    with RecordReader(Path("new")) as reader:
        header = reader.header
        header = replace(header, deals=header.deals * 2, schedule=replace(header.schedule, games=4))
        old = save(header, *reader)
    result = api.match("mason", "random", resume=old, deals="deals")
    assert verify_record(old).games == 4 and "1 repeat among its 2" in result.warnings[0]
    assert summarise_records([old], False, Settings())["warnings"] == result.warnings
