"""How long a person in the browser waits for their next turn, apart from the animation."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean, quantiles

import httpx
import psutil

_TURNS = 300
"""Nearly all of twenty hands, so that the bots are still there to be measured."""


def report(folder: Path) -> None:
    (folder / "long.toml").write_text("max_hands = 20\ntarget = 5000\n", encoding="utf-8")
    waits: list[float] = []
    work: list[float] = []
    for seed in ("table-1", "table-2", "table-3"):
        command = [sys.executable, "-m", "referee", "play", "mason", "--web", "--seed", seed]
        with subprocess.Popen(
            [*command, "--rules", "long.toml"], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                turns = _waits(server.stdout.readline().split()[-1])
                game = [next(turns)]
                before = _cpu_seconds(server.pid)
                game += islice(turns, _TURNS - 1)
                work.append(1000 * (_cpu_seconds(server.pid) - before) / (len(game) - 1))
                waits += game
            finally:
                server.terminate()
    cuts = quantiles(waits, n=100)
    print(
        f"{len(waits):,} turns: median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms, "
        f"longest {max(waits):.0f} ms; {fmean(work):.1f} ms of CPU a turn, with the bots'"
    )


def _cpu_seconds(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children()))


def _waits(link: str) -> Iterator[float]:
    """Milliseconds from sending each answer until the state that asks for the next one is read."""
    with (
        httpx.Client(base_url=link, timeout=60, trust_env=False) as client,
        client.stream("GET", "events") as stream,
    ):
        sent = None
        for line in stream.iter_lines():
            if not line.startswith("data: "):
                continue
            state = json.loads(line.removeprefix("data: "))
            if state["phase"] == "over":
                return
            if ask := state["ask"]:
                choice = "3" if ask["kind"] == "bid" else ask["legal"][-1]
                route, body = "choice", {"turn": ask["turn"], "choice": choice}
            elif state["phase"] == "scored" and state["awaited"]:
                route, body = "go-on", {"hand": len(state["hands"]) - 1}
            else:
                continue
            if sent:
                yield 1000 * (time.perf_counter() - sent)
            sent = time.perf_counter()
            client.post(route, json=body).raise_for_status()
