"""Which processes play, how many think at once, and the surroundings that they must bear."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

import pytest

from tests.matches.live import (
    ONE_HAND,
    QUICK,
    closed_address,
    games_in,
    messages,
    running,
    stop,
    write_stalling_bot,
)
from tests.support import (
    games_of,
    match,
    match_inside,
    read_record,
    run_inside,
    wait_until,
    write_bot,
)

SIGNS_ITS_BIDS = """
def bid(self, view):
    view.note(os.getpid())
    return 3
"""


def hands_seen(*flags):
    """By process: the deal of each hand that it held."""
    bot = write_bot("signer.py", SIGNS_ITS_BIDS)
    match_inside(bot, bot, *ONE_HAND, "--no-clock", "--games", 6, "--out", "m", *flags)
    seen = defaultdict(list)
    for game in read_record("m")[1]:
        for note in game["notes"]:
            seen[note["text"]].append(game["hands"][note["hand"]]["deal"])
    assert sum(map(len, seen.values())) == 6 * 4
    return list(seen.values())


@pytest.mark.parametrize(("flags", "processes"), [((), 8), (("--no-duplicate",), 4)])
@pytest.mark.slow
def test_no_process_sees_two_hands_of_one_deal(flags, processes):
    seen = hands_seen(*flags)
    assert len(seen) == processes
    assert all(len(set(deals)) == len(deals) for deals in seen)


def test_shared_process_runs_each_bot_once():
    assert len(hands_seen("--shared-process")) == 2


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.slow
def test_concurrency_bounds_the_bots_that_think_at_once(concurrency):
    body = """
    def bid(self, view):
        os.write(diary, b"+")
        time.sleep(0.04)
        os.write(diary, b"-")
        return 3
    """
    top = "diary = os.open('diary', os.O_WRONLY | os.O_CREAT | os.O_APPEND)"
    bot = write_bot("slow.py", body, top)
    flags = ("--no-duplicate", "--no-clock", "--games", 8, "--tables", 8)
    match_inside(bot, bot, *ONE_HAND, *flags, "--concurrency", concurrency)
    thinking = accumulate(1 if mark == "+" else -1 for mark in Path("diary").read_text())
    assert max(thinking) == concurrency


@pytest.mark.slow
def test_without_a_clock_it_says_whom_it_waits_for_and_goes_on():
    with running(write_stalling_bot(), "random", *QUICK, "--games", 8, "--out", "m") as process:
        wait_until(lambda: "Waiting for stall" in messages())
        Path("stall").unlink()
        assert process.wait(60) == 0
    assert [game["faults"] for game in games_of("m")] == [[]] * 8


def test_paths_with_spaces_and_accents_and_two_bots_of_one_name():
    bots = []
    for folder, bid in (("première version", 2), ("l'été dernier", 5)):
        Path(folder).mkdir()
        bots.append(write_bot(f"{folder}/mon bôt.py", f"def bid(self, view): return {bid}"))
    out = "mes résultats/match à deux.jsonl"
    summary = match_inside(*bots, *QUICK, "--games", 2, "--out", out)
    assert summary["record"] == out
    assert [team["name"] for team in summary["teams"]] == ["mon bôt", "mon bôt-2"]
    assert games_of(out)[0]["hands"][0]["bids"] == {"N": 2, "E": 5, "S": 2, "W": 5}
    assert len({log for log in summary["logs"].values() if Path(log).is_file()}) == 2


@pytest.mark.slow
def test_proxy_variables_do_not_divert_the_bots():
    with closed_address() as address:
        proxy = f"http://{address}"
        env = {f"{kind}_proxy": proxy for kind in ("http", "https", "grpc", "all")}
        env["no_proxy"] = ""
        env |= {name.upper(): value for name, value in env.items()}
        assert match("mason", "random", *QUICK, "--games", 2, "--strict", env=env)["games"] == 2


@pytest.mark.slow
def test_two_matches_at_once_keep_apart():
    meet = """
    Path(f"here-{os.environ['SPADES_ADDRESS']}").touch()
    while len(list(Path().glob("here-*"))) < 2:
        time.sleep(0.02)
    """
    args = (write_bot("meeter.py", top=meet), "random", *QUICK, "--games", 20, "--seed", "s")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: match(*args)["record"], range(2))
    assert first != second
    assert len(games_of(first)) == 20
    assert games_of(first) == games_of(second)


@pytest.mark.slow
def test_a_billion_games_start_at_once_and_take_no_more_memory_as_they_go():
    def kilobytes_after(games):
        wait_until(lambda: games_in("m") >= games, seconds=200)
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0])

    with running(
        "random", "random", *QUICK, "--games", 10**9, "--tables", 128, "--out", "m"
    ) as process:
        early, late = kilobytes_after(400), kilobytes_after(2000)
        assert stop(process) == 130
    assert early < 500_000
    assert late - early < 3000
    run_inside("verify", "m")
