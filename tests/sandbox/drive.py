"""Plays, builds or probes as the ladder does, in a process that tests may run as any user."""

import asyncio
import json
import sys
from dataclasses import asdict
from pathlib import Path

from referee.bots.naming import resolve_bots
from referee.errors import RefereeError
from referee.game.schedule import Schedule
from referee.matches.runner import play_shard
from referee.matches.shard import Shard
from referee.records.header import Header
from referee.sandbox.building import build_copy
from referee.sandbox.limits import Limits
from referee.sandbox.probing import probe
from referee.seats.clock import TimeControl
from spades_sdk import Rules


class Listener:
    def __init__(self):
        self.games = []
        self.log = ""

    def game_ended(self, line):
        self.games.append(line)

    def bot_printed(self, bot, data):
        self.write(data)

    def waiting_for(self, bots):
        pass

    def write(self, data):
        self.log += data.decode(errors="replace")
        print(data.decode(errors="replace"), end="", file=sys.stderr, flush=True)


def shard_of(bots, limits):
    """One game of one hand, with time to spare."""
    specs = {spec.name: spec for spec in bots}
    schedule = Schedule((tuple(specs) * 2,), 1)
    header = Header(seed="1", rules=Rules(max_hands=1), schedule=schedule, clock=TimeControl(90))
    return Shard(
        header=header, bots=specs, games=range(1), startup_time=120, concurrency=1, sandbox=limits
    )


def play(result, limits, bots):
    asyncio.run(play_shard(shard_of(resolve_bots(bots), limits), result))


def build(result, limits, bot, target):
    (spec,) = resolve_bots([bot])
    result.command = asyncio.run(build_copy(spec, Path(target), limits, result.write)).command


def protections(result, limits):
    result.protections = [asdict(protection) for protection in probe(limits)]


def drive(request):
    """The request and the answer are JSON."""
    task, settings, arguments = json.loads(request)
    if settings is not None:
        settings = Limits(**{k: tuple(v) if type(v) is list else v for k, v in settings.items()})
    result = Listener()
    try:
        globals()[task](result, settings, **arguments)
    except RefereeError as error:
        result.error = f"{type(error).__name__}: {error}"
    return json.dumps(vars(result))


if __name__ == "__main__":
    print(drive(sys.argv[1]))
