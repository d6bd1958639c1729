"""Whether a review ranks bots truly, and what a default one costs."""

from __future__ import annotations

from pathlib import Path

from benchmarks.running import referee

STARTER = Path(__file__).parent.parent / "sample_bots" / "python" / "starter"


def report_order(folder: Path) -> None:
    """Ten games of each bot against mason."""
    for number, bot in enumerate(("random", str(STARTER), "mason", "charlie", "ace")):
        record = f"{number}.jsonl"
        games = "--games", 10, "--seed", "review-held-out", "--no-clock"
        referee(folder, "match", f"it={bot}", "mason", *games, "--out", record)
        run = referee(folder, "review", record, "--bot", "it", "--games", 10, "--json")
        (found,) = run.summary["bots"]
        value, low, high = found["loss_per_hand"].values()
        print(
            f"{Path(bot).name:8} loses {value:5.1f} ({low:.1f} to {high:.1f}) in "
            f"{found['hands']} hands, {found['mistakes']} mistakes; {run.cpu_seconds:.0f} CPU s",
            flush=True,
        )


def report_speed(folder: Path) -> None:
    games = "--games", 1000, "--seed", "review-speed"
    referee(folder, "match", STARTER, "mason", *games, "--out", "m.jsonl")
    run = referee(folder, "review", "m.jsonl", "--json")
    print(
        f"{run.summary['games']} games, {run.summary['hands']} hands: {run.seconds:.0f} s, "
        f"{run.cpu_seconds:.0f} CPU s, {run.peak_megabytes:.0f} MB"
    )
