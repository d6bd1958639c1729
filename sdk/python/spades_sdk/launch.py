"""A bot's entry point."""

from __future__ import annotations

import gc
import os
import shlex
import sys

from spades_sdk.bot import Bot
from spades_sdk.instances import Instances

# A bot that prints the first of these is given time to start until it prints the second.
COMPILING, COMPILED = "spades_sdk.search is compiling", "spades_sdk.search has compiled it"


def run(bot_class: type[Bot]) -> None:
    """Play as `bot_class` for the referee named in the environment, until it is done."""
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError("run() takes a subclass of Bot: write run(MyBot), not run(MyBot())")
    dial(bot_class, Instances)


def dial(bot_class: type[Bot], caller: type[Instances]) -> None:
    """`caller` puts each batch to the bot."""
    address = os.environ.get("SPADES_ADDRESS")
    if not address:
        print(
            "This is a Spades bot. The referee starts it and sets SPADES_ADDRESS. Try:\n\n"
            f"    referee match {shlex.quote(sys.argv[0])} mason\n",
            file=sys.stderr,
        )
        raise SystemExit(2)
    # gRPC reads these on import, which waits until here so that the rules load without it.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    # What is loaded by now stays for good; the collector need not walk it, now or on the clock.
    collects = gc.isenabled()
    gc.disable()
    from spades_sdk.client import RefereeGoneError, play

    gc.freeze()
    if collects:
        gc.enable()
    try:
        play(bot_class, address, os.environ.get("SPADES_TOKEN", ""), caller)
    except RefereeGoneError as error:
        raise SystemExit(str(error)) from None
