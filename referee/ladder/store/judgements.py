"""A review's every judgement, as a file beside its match's record. It names no bot."""

from __future__ import annotations

import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from referee.analysis.review.judgements import Judged, Judgement
from referee.seats.estimates import Estimate


def write_judged(path: Path, judged: Judged) -> None:
    # Mappings go as pairs, since JSON would turn a game's number or a bid into text.
    games = [(number, list(map(_stored, each))) for number, each in judged.games.items()]
    path.write_bytes(gzip.compress(json.dumps({"coach": judged.coach, "games": games}).encode()))


def read_judged(path: Path) -> Judged:
    stored = json.loads(gzip.decompress(path.read_bytes()))
    return Judged(stored["coach"], {n: list(map(_judgement, each)) for n, each in stored["games"]})


def _stored(judgement: Judgement) -> dict[str, Any]:
    fields = judgement._asdict()
    return {key: list(x.items()) if isinstance(x, Mapping) else x for key, x in fields.items()}


def _judgement(stored: dict[str, Any]) -> Judgement:
    fields: dict[str, Any] = {k: dict(x) if isinstance(x, list) else x for k, x in stored.items()}
    fields["values"] = {choice: Estimate(*value) for choice, value in fields["values"].items()}
    return Judgement(**fields)
