"""A review's every judgement, as a file beside its match's record. It names no bot."""

from __future__ import annotations

import gzip
import json
from pathlib import Path
from typing import Any

from referee.analysis.review.judgements import Judged, Judgement
from referee.seats.estimates import Estimate


def write_judged(path: Path, judged: Judged) -> None:
    # As pairs, since JSON would turn a game's number or a bid into text.
    games = [
        (number, [each._asdict() | {"values": list(each.values.items())} for each in judgements])
        for number, judgements in judged.games.items()
    ]
    path.write_bytes(gzip.compress(json.dumps({"coach": judged.coach, "games": games}).encode()))


def read_judged(path: Path) -> Judged:
    stored = json.loads(gzip.decompress(path.read_bytes()))
    return Judged(stored["coach"], {n: list(map(_judgement, each)) for n, each in stored["games"]})


def _judgement(stored: dict[str, Any]) -> Judgement:
    stored["values"] = {choice: Estimate(*value) for choice, value in stored["values"]}
    return Judgement(**stored)
