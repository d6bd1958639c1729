"""Why games of a match were forfeited, as far as anybody may know: no detail, and no trace."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any

from referee.errors import RefereeError
from referee.ladder.engine.forfeits import forfeits_by_bot
from referee.ladder.web import models
from referee.matches.forfeits import Forfeit
from referee.records.reader import RecordReader
from referee.seats.faults import FaultKind

_FAULT_WORDS: dict[str, str] = {
    FaultKind.CRASH: "crashed",
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.PROTOCOL: "broke the protocol",
}

Reasons = dict[str, list[Forfeit]]
"""A bot's forfeits by what it did, in words that follow its name."""


def forfeits_of(match: models.MatchInfo, record: Path) -> list[tuple[models.Side, int, Reasons]]:
    """Each side that forfeited, with how many games. A match without counts has its record read."""
    sides = (match.first, match.second)
    may_have_some = any(side.forfeits != 0 for side in sides)
    try:
        recorded = _read(record) if match.has_record and may_have_some else []
    except RefereeError:  # The replay says what is wrong with the record.
        recorded = []
    found = []
    for side, reasons in zip(sides, recorded or [{}, {}], strict=True):
        if games := side.forfeits or sum(map(len, reasons.values())):
            found.append((side, games, reasons))
    return found


def gap_beside_forfeits(gap: dict[str, Any] | None, lead: str) -> dict[str, Any] | None:
    """A ledger's largest gap. It has only finished hands, so it must not call the sides level."""
    return gap and gap | {"sentence": f"{lead} {gap['sentence']}" if gap["source"] else lead}


@lru_cache(maxsize=64)
def _read(record: Path) -> list[Reasons]:
    """The first bot's and the second's, whatever they are named now."""
    with RecordReader(record) as reader:
        by_bot = forfeits_by_bot(reader)
    sides: list[Reasons] = [{}, {}]
    for reasons, bot in zip(sides, reader.header.bots, strict=False):
        for forfeit in by_bot[bot.name]:
            reasons.setdefault(_FAULT_WORDS[forfeit.kind], []).append(forfeit)
    return sides
