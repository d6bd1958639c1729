"""What each flag of `referee match` does to the games, the record and the output."""

import json
from pathlib import Path

import pytest

from tests.matches.live import QUICK
from tests.support import games_of, match_inside, read_record, referee, run_inside, write_bot

pytestmark = pytest.mark.inside("mason", "random")

DEALS = [
    "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432",
    "N:AKQJ.AKQ.AKQ.AKQ T98.JT98.JT9.JT9 765.765.8765.876 432.432.432.5432",
]


def first_deals(games):
    return [game["hands"][0]["deal"] for game in games]


def seating(game):
    return [game["seats"][seat] for seat in "NESW"]


@pytest.mark.slow
def test_two_bots_play_duplicate_pairs_and_the_summary_agrees_with_the_record():
    done = referee("match", "mason", "random", "--games", 3, "--target", 100, "--json")
    summary = json.loads(done.stdout)
    header, games = read_record(summary["record"])
    assert "--games 3 is rounded up to 4" in done.stderr
    assert [game["pair"] for game in games] == [0, 0, 1, 1]
    assert [seating(game) for game in games] == [
        ["mason", "random"] * 2,
        ["random", "mason"] * 2,
    ] * 2
    a, b, c, d = first_deals(games)
    assert a == b != c == d
    assert (summary["games"], summary["seed"]) == (4, header["seed"])
    assert summary["hands"] == sum(len(game["hands"]) for game in games)
    assert summary["decisions"] >= 56 * summary["hands"]
    winners = [game["seats"][game["winner"][0]] for game in games]
    assert [(team["name"], team["wins"]) for team in summary["teams"]] == [
        (name, winners.count(name)) for name in ("mason", "random")
    ]
    assert header["clock"] == {"move_time": 1, "time_bank": 5}
    assert (header["startup_time"], header["strict"]) == (30, False)
    run_inside("verify", summary["record"])


@pytest.mark.slow
def test_four_bots_move_one_seat_clockwise():
    summary = match_inside(
        *(f"{name}=random" for name in "abcd"), *QUICK, "--games", 2, "--out", "m"
    )
    assert [seating(game) for game in games_of("m")] == [list("abcd"), list("dabc")]
    assert [team["name"] for team in summary["teams"]] == ["a+c", "b+d"]


def test_without_duplicate_seats_swap_on_fresh_deals_and_odd_games_stay_odd():
    match_inside("mason", "random", *QUICK, "--no-duplicate", "--games", 3, "--out", "m")
    games = games_of("m")
    assert [game["seats"]["N"] for game in games] == ["mason", "random", "mason"]
    assert [game["pair"] for game in games] == [None] * 3
    assert len(set(first_deals(games))) == 3


@pytest.mark.parametrize(("flags", "repeats"), [((), 2), (("--no-duplicate",), 1)])
@pytest.mark.slow
def test_given_deals_are_all_played_and_no_more(flags, repeats):
    Path("deals.txt").write_text("\n".join(DEALS))
    args = ("random", "random", *QUICK, *flags, "--deals", "deals.txt")
    refusal = run_inside("match", *args, "--games", 2 * repeats + 1, "--out", "m", status=2)
    assert f"enough for {2 * repeats} games" in refusal.stderr
    match_inside(*args, "--out", "m")
    assert first_deals(games_of("m")) == [deal for deal in DEALS for _ in range(repeats)]
    run_inside("verify", "m")


def test_rules_options_and_durations_reach_the_bot_and_the_record():
    Path("house.toml").write_text("target = 300\nmax_hands = 1\nbag_limit = 7\n")
    body = """
    def bid(self, view):
        view.note(f"{view.rules.target} {view.rules.bag_limit} {view.time_left}")
        return int(view.options["bid"])
    """
    flags = "--rules house.toml --target 40 --option tuned.bid=6 --games 2 --shared-process"
    clock = "--move-time 250ms --time-bank 60 --startup-time 1.5m --strict"
    match_inside(
        write_bot("tuned.py", body), "random", *flags.split(), *clock.split(), "--out", "m"
    )
    header, games = read_record("m")
    assert (header["rules"]["target"], header["rules"]["bag_limit"]) == (40, 7)
    assert header["clock"] == {"move_time": 0.25, "time_bank": 60}
    assert (header["startup_time"], header["strict"]) == (90, True)
    assert header["bots"][0]["options"] == {"bid": "6"}
    assert games[0]["hands"][0]["bids"]["N"] == games[1]["hands"][0]["bids"]["E"] == 6
    assert games[0]["notes"][0]["text"] == "40 7 60.25"


@pytest.mark.slow
def test_each_match_gets_a_new_record_and_seed_and_keeps_bots_output_out_of_its_own():
    bot = write_bot("loud.py", top="print('chatter'); print('chatter', file=sys.stderr)")
    text = referee("match", bot, "random", *QUICK, "--games", 1)
    [first] = Path("records").glob("*-loud-vs-random.jsonl")
    assert "loud" in text.stdout
    assert "rounded up" in text.stderr
    assert "rounded up" not in text.stdout
    assert "chatter" not in text.stdout + text.stderr
    second = match_inside(bot, "random", *QUICK)
    assert second["games"] == 100
    assert set(Path("records").glob("*.jsonl")) == {first, Path(second["record"])}
    assert second["seed"] != read_record(first)[0]["seed"]
    assert "chatter" in Path(second["logs"]["loud"]).read_text()


def test_out_never_overwrites():
    Path("m").write_text("precious")
    assert (
        "never overwritten" in run_inside("match", "mason", "random", "--out", "m", status=2).stderr
    )
    assert Path("m").read_text() == "precious"


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["random"], "3 bots"),
        (["--games", "0"], "--games"),
        (["--games", "many"], "--games"),
        (["--target", "-5"], "--target"),
        (["--concurrency", "0"], "--concurrency"),
        (["--move-time", "0"], "--move-time"),
        (["--time-bank", "nan"], "--time-bank"),
        (["--startup-time", ""], "--startup-time"),
        (["--seed", ""], "--seed"),
        (["--option", "nobody.key=1"], "nobody"),
        (["--rules", "absent.toml"], "absent.toml"),
        (["--resume", "absent.jsonl"], "absent.jsonl"),
        (["--out", "."], "not a file"),
        (["--gmaes", "2"], "--gmaes"),
    ],
)
def test_a_bad_flag_is_named_and_nothing_is_written(flags, named):
    done = run_inside("match", "mason", "random", *flags, status=2)
    assert named in done.stderr
    assert done.stdout == ""
    assert list(Path().iterdir()) == []
