"""Whether `referee tune` takes a detuned bot to within 20 Elo of its best known setting.

`TUNE_SEEDS`, `TUNE_TIME` and `TUNE_GAMES` make it shorter.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from benchmarks.running import referee
from referee.reports.wording import interval_text

MANIFEST = """name = "tunable"
run = "python tunable_mason.py"

[options]
shift = 0.5
caution = -0.25
listening = 0.3
wariness = 1.2
colour = 2

[tune]
shift = [-1.0, 1.0]
caution = [-0.4, 0.4]
listening = [-0.4, 0.5]
wariness = [-1.5, 1.5]
colour = [1, 8]
"""
# Mason, with the lower bids that the hand-pairs benchmark found to be better.
BEST_KNOWN = {"shift": -0.15, "caution": 0, "listening": 0, "wariness": 0}


def report(folder: Path) -> None:
    (folder / "bot").mkdir()
    (folder / "bot/bot.toml").write_text(MANIFEST)
    shutil.copy(Path(__file__).with_name("tunable_mason.py"), folder / "bot")
    time, games = os.environ.get("TUNE_TIME", "4m"), os.environ.get("TUNE_GAMES", "1000")
    print("| Seed | Seconds | Trials | Over the start | Over the best known | Mattered | Found |")
    for seed in range(1, int(os.environ.get("TUNE_SEEDS", "5")) + 1):
        run = referee(folder, "tune", "bot", "--time", time, "--seed", seed, "--json")
        tuned = run.summary
        options = [
            f"--option={name}.{key}={value}"
            for name, values in (("found", tuned["options"]), ("best", BEST_KNOWN))
            for key, value in values.items()
        ]
        flags = ["--hand-pairs", "--games", games, "--seed", f"judge-{seed}", "--json", *options]
        judged = referee(folder, "match", "found=bot", "best=bot", *flags).summary
        elos = " | ".join(
            f"{value and round(value)} ({interval_text(low, high, '.0f')})"
            for value, low, high in (tuned["elo"].values(), judged["elo"].values())
        )
        found = f"{', '.join(tuned['mattered'])} | {tuned['options']}"
        print(f"| {seed} | {run.seconds:.0f} | {tuned['trials']} | {elos} | {found} |", flush=True)
