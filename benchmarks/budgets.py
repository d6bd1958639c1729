"""What the referee costs apart from throughput: start-up, memory and false timeouts."""

from __future__ import annotations

from pathlib import Path
from statistics import median

from benchmarks.running import referee

_BURNER = Path(__file__).with_name("burner.py")


def report_startup(folder: Path) -> None:
    for command in ("--help", "match mason random --games 2"):
        seconds = median(referee(folder, *command.split()).seconds for _ in range(5))
        print(f"referee {command}: {seconds:.2f} s (median of 5)")


def report_scaling(folder: Path) -> None:
    (folder / "ten.toml").write_text("max_hands = 10\n", encoding="utf-8")
    for games in (2_000, 20_000):
        record = f"{games}.jsonl"
        match = ("match", "random", "random", "--rules", "ten.toml", "--games", games)
        for command in ((*match, "--out", record), ("verify", record), ("stats", record)):
            run = referee(folder, *command)
            print(
                f"{games:6,} games  {command[0]:7}{run.seconds:7.1f} s{run.peak_megabytes:6.0f} MB"
            )


def report_timeouts(folder: Path) -> None:
    (folder / "nine.toml").write_text("max_hands = 9\ntarget = 5000\n", encoding="utf-8")
    clock = ("--move-time", "20ms", "--time-bank", "100ms")
    match = ("match", _BURNER, _BURNER, "--rules", "nine.toml", "--games", 200, *clock, "--json")
    summary = referee(folder, *match).summary
    timeouts = sum(team["faults"]["timeout"] for team in summary["teams"])
    print(f"{timeouts} timeouts in {summary['decisions']:,} decisions of 5 ms each")
