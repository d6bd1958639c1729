"""Sample bots that add up the CPU time of their own methods, and print it as they exit."""

from __future__ import annotations

import atexit
import sys
from collections.abc import Callable
from time import thread_time
from typing import Any

from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Bot, View, run
from spades_sdk.bot import overrides

thinking = [0.0]


def timed(bot: type[Bot]) -> type[Bot]:
    def with_time(method: Callable[[Bot, View], Any]) -> Callable[[Bot, View], Any]:
        def decide(self: Bot, view: View) -> Any:
            began = thread_time()
            choice = method(self, view)
            thinking[0] += thread_time() - began
            return choice

        return decide

    kinds = [kind for kind in ("blind_nil", "bid", "play") if overrides(bot, kind)]
    return type(bot.__name__, (bot,), {kind: with_time(getattr(bot, kind)) for kind in kinds})


if __name__ == "__main__":
    atexit.register(lambda: print(f"thinking {thinking[0]}"))
    run(timed({"mason": Mason, "random": RandomBot}[sys.argv[1]]))
