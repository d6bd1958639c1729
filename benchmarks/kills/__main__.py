"""`python -m benchmarks.kills`: the benchmark with another seed or size, or one trial of it."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from benchmarks.kills import run

parser = argparse.ArgumentParser(prog="python -m benchmarks.kills")
parser.add_argument("--seed", default=run.SEED)
parser.add_argument("--kills", type=int, default=run.KILLS, help="full disks count too")
parser.add_argument("--workers", type=int, default=run.WORKERS)
parser.add_argument("--only", nargs="+", choices=run.TURNS, help="these scenarios")
parser.add_argument("--trial", type=int, help="this one alone, with --only and its scenario")

with tempfile.TemporaryDirectory() as folder:
    run.report(Path(folder), **vars(parser.parse_args()))
