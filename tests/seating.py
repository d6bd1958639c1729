"""Seating a Python bot as a class in the test's process, where its own process is not the point.

    @pytest.mark.inside("mason", "plain.py")

It names sample bots and scripts, and reaches whatever the test plays in its own process.
"""

import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

from referee.bots.spec import SpecKind
from referee.seats.room import Room
from spades_bots.mason import Mason
from spades_bots.novice import Novice
from spades_bots.random import RandomBot

SAMPLES = {"novice": Novice, "mason": Mason, "random": RandomBot}


def seated_inside(names):
    seat = Room.seat

    @cache
    def class_in(script, _hash):
        with patch("spades_sdk.run") as run:
            runpy.run_path(str(script), run_name="__main__")
        return run.call_args.args[0]

    def seat_as_class(room, spec, role):
        target = spec.command[-1] if spec.command else ""
        if (name := Path(target).name.removeprefix("spades_bots.")) in names:
            spec = replace(
                spec,
                kind=SpecKind.CLASS,
                command=(),
                bot_class=SAMPLES.get(name) or class_in(Path(spec.cwd or "", target), spec.hash),
            )
        return seat(room, spec, role)

    return patch.object(Room, "seat", seat_as_class)
