"""Running the real command in a scratch folder, and measuring it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Run:
    seconds: float
    """Wall time of the whole command, start-up included."""
    cpu_seconds: float
    """Of the referee and all its bots."""
    peak_megabytes: float
    """The largest resident size of the referee's own process."""
    output: str

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = json.loads(self.output)
        return summary


def referee(folder: Path, *arguments: object, program: Path | None = None) -> Run:
    command = [str(program or Path(sys.executable).with_name("referee")), *map(str, arguments)]
    started, used, peak = time.perf_counter(), _children_cpu(), 0
    with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=0.1)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, process.memory_info().rss)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return Run(time.perf_counter() - started, _children_cpu() - used, peak / 1e6, output)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system
