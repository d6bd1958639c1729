"""What a match produces, and storing it: first its files, then the transaction that counts it."""

from __future__ import annotations

import gzip
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from sqlalchemy.orm import Session

from referee.ladder.audits.queue import queue_audits
from referee.ladder.engine import forfeits
from referee.ladder.engine.admission import storable
from referee.ladder.engine.comparisons import findings
from referee.ladder.engine.host_paths import hide_paths, hide_paths_in_log
from referee.ladder.engine.seating import require_sound_partner
from referee.ladder.entries.comparisons import rounds_of
from referee.ladder.ladder import Ladder
from referee.ladder.ranking import ratings
from referee.ladder.ranking.fixtures import void
from referee.ladder.seasons import finals
from referee.ladder.store import queries
from referee.ladder.store.disk import remove
from referee.ladder.store.folder import Folder, sync
from referee.ladder.store.tables import BotKind, Match, MatchKind, MatchState, Version
from referee.matches.forfeits import Forfeit
from referee.processes.logs import CappedLog
from referee.records.header import Header
from referee.records.lines import GameLine, tables_of
from referee.records.writer import encode_line
from referee.seats.listener import Listener
from referee.stats.ledger import Ledger
from referee.stats.scouting import Scouting
from referee.text import count_of

_NEWEST_MATCH_WEIGHT = 0.3

_log = logging.getLogger(__name__)


class Transcript(Listener):
    """A match's games and logs. `private` is a folder that no public text may name."""

    def __init__(self, header: Header, private: Path, on_game: Callable[[int], None]) -> None:
        self.header = header
        self.games: dict[int, GameLine] = {}
        self.logs = {bot.name: bytearray() for bot in header.bots}
        self.traces: dict[tuple[str, int], str] = {}
        """By bot and game. The record is public, and has none."""
        self._writers = {name: CappedLog(log.extend) for name, log in self.logs.items()}
        self._private, self._on_game = private, on_game
        self._started = monotonic()

    def game_ended(self, line: GameLine) -> None:
        if line["game"] in self.games:
            return
        require_sound_partner(line, self.header)
        for forfeit in Forfeit.by_each_bot(line):
            self.traces[forfeit.bot, forfeit.game] = forfeit.trace
            self._writers[forfeit.bot].write(f"{forfeit}\n".encode(errors="replace"))
        for table in tables_of(line):
            for fault in table["faults"]:
                fault.pop("trace", None)
                fault["detail"] = hide_paths(fault["detail"], self._private)
        line["elapsed"] = round(monotonic() - self._started, 3)
        self.games[line["game"]] = line
        self._on_game(len(self.games))

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._writers[bot].write(data)

    def name_of(self, version: Version, match: Match) -> str:
        """Its name in these games. The host may have renamed its bot since they began."""
        return self.header.bots[version.id != match.first_id].name

    def forfeits_of(self, version: Version, match: Match) -> list[Forfeit]:
        lines = (line for _, line in sorted(self.games.items()))
        return forfeits.forfeits_by_bot(lines)[self.name_of(version, match)]

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()


@dataclass(frozen=True)
class PlayedMatch:
    transcript: Transcript
    absent: Version | None = None
    """The version that did not start, or did not come back."""
    counts: bool = True
    """Once play has begun, the absent version loses the games that are left."""
    bench_reason: str = ""

    def is_absent(self, version: Version) -> bool:
        return self.absent is not None and self.absent.id == version.id

    def count_forfeits(self, version: Version, match: Match) -> int:
        """The games that it lost by a fault, or by its absence. Every page shows this number."""
        unplayed = match.games - len(self.transcript.games) if self.is_absent(version) else 0
        return len(self.transcript.forfeits_of(version, match)) + unplayed


def store(ladder: Ladder, match: Match, played: PlayedMatch) -> None:
    """Safe to call again after it failed."""
    with ladder.db.read() as session:
        if session.get_one(Match, match.id).state is MatchState.DONE:
            return
    transcript, absent = played.transcript, played.absent
    size = _place_files(ladder.folder, match, transcript, with_record=played.counts)
    scouting, comparison = Scouting(transcript.header.rules), None
    if match.kind is not MatchKind.COMPARISON:
        for line in transcript.games.values():
            scouting.add(line)
    elif played.counts:
        comparison = _compare(ladder, match, played)
    with ladder.db.write() as session:
        match = session.get_one(Match, match.id)
        is_current = match.season_id == queries.current_season(session).id
        if match.state is MatchState.RUNNING and is_current:
            if played.counts:
                _mark_done(match, played, size)
                match.comparison = comparison
                for version in (match.first, match.second):
                    name = transcript.name_of(version, match)
                    _add_pace(version, name, transcript)
                    if comparison is None:
                        _add_scouting(version, name, scouting, transcript)
                if match.rated:
                    ratings.count_match(session, match)
                queue_audits(session, match)
            elif absent:
                void(match, f"{_as_now(absent, match).label} did not start.")
                match.stored_bytes = size
            _follow_faults(session, match, played, ladder.folder, match.first, match.second)
            if match.kind is not MatchKind.COMPARISON:  # There only the new version is on trial.
                _follow_faults(session, match, played, ladder.folder, match.second, match.first)
            finals.keep_result(session)
        names = f"{match.first.label} against {match.second.label}"
    if match.state is MatchState.DONE:
        _log.info("Match %d: %s, %d to %d", match.id, names, match.first_wins, match.second_wins)
    else:
        _log.info("Match %d: %s, is void. %s", match.id, names, match.note)
        if played.counts or not match.stored_bytes:  # It was given up while it was played.
            remove(ladder.folder.match(match.id))
            keep_logs_if_void(ladder, match, transcript)


def _compare(ladder: Ladder, match: Match, played: PlayedMatch) -> dict[str, Any]:
    with ladder.db.read() as session:
        found = [each.comparison for each in rounds_of(session, match.first) if each.id < match.id]
    sides, transcript = (match.first, match.second), played.transcript
    return findings(
        transcript.header,
        transcript.games,
        [f"v{version.number}" for version in sides],
        sum(played.count_forfeits(version, match) for version in sides),
        found[-1] if found else None,
    )


def keep_logs_if_void(ladder: Ladder, match: Match, transcript: Transcript) -> None:
    """A void match has no record, but its owners may need to read what went wrong."""
    with ladder.db.read() as session:
        if session.get_one(Match, match.id).state is not MatchState.VOID:
            return
    size = _place_files(ladder.folder, match, transcript, with_record=False)
    with ladder.db.write() as session:
        session.get_one(Match, match.id).stored_bytes = size


def _place_files(folder: Folder, match: Match, transcript: Transcript, *, with_record: bool) -> int:
    """Their size, once they are safe on disk."""
    files = {}
    if with_record:
        lines = [
            transcript.header.to_json(),
            *(line for _, line in sorted(transcript.games.items())),
        ]
        files[folder.record(match.id)] = gzip.compress(b"".join(map(encode_line, lines)), 6)
    for version in (match.first, match.second):
        if log := transcript.logs[transcript.name_of(version, match)]:
            files[folder.match_log(match.id, version.id)] = hide_paths_in_log(
                bytes(log), folder.root
            )
    if not files:
        return 0
    draft, target = folder.scratch / f"match-{match.id}", folder.match(match.id)
    try:
        draft.mkdir(parents=True, exist_ok=True)
        for path, data in files.items():
            (draft / path.name).write_bytes(data)
            sync(draft / path.name)
        sync(draft)
        remove(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(target)
    finally:
        remove(draft)
    for parent in target.parents[:3]:
        sync(parent)
    return sum(map(len, files.values()))


def _mark_done(match: Match, played: PlayedMatch, size: int) -> None:
    halves = [_first_half_points(match, played, game) for game in range(match.games)]
    match.first_wins, match.second_wins = halves.count(2), halves.count(0)
    if match.kind is not MatchKind.COMPARISON:
        pairs = [halves[game] + halves[game + 1] for game in range(0, match.games, 2)]
        match.pair_counts = [pairs.count(points) for points in range(5)]
    match.first_forfeits = played.count_forfeits(match.first, match)
    match.second_forfeits = played.count_forfeits(match.second, match)
    match.state, match.finished_at, match.stored_bytes = MatchState.DONE, time.time(), size
    if played.absent:
        left = count_of(match.games - len(played.transcript.games), "game")
        label = _as_now(played.absent, match).label
        match.note = f"{label} dropped out, and forfeits the {left} not played."


def _as_now(version: Version, match: Match) -> Version:
    return match.first if version.id == match.first_id else match.second


def _first_half_points(match: Match, played: PlayedMatch, game: int) -> int:
    line = played.transcript.games.get(game)
    if line is None:
        return 0 if played.is_absent(match.first) else 2
    if line["winner"] is None:
        return 1
    first = played.transcript.name_of(match.first, match)
    return 2 if first in (line["seats"][seat] for seat in line["winner"]) else 0


def _add_scouting(version: Version, name: str, seen: Scouting, transcript: Transcript) -> None:
    total = Scouting.from_json(version.scouting or {}, seen.rules)
    total.profile(version.label).absorb(seen.profile(name))
    ledger = Ledger.stored_in(version.scouting, version.label)
    ledger.add_match(name, transcript.games.values(), seen.rules)
    stored = total.to_json()
    stored[version.label]["ledger"] = ledger.to_json()
    version.scouting = stored


def _add_pace(version: Version, name: str, transcript: Transcript) -> None:
    clock, seconds = transcript.header.clock, 0.0
    if not transcript.games or clock is None:
        return
    for line in transcript.games.values():
        seats = [seat for seat, bot in line["seats"].items() if bot == name]
        seconds += sum(sum(line.get("think_us", {}).get(seat, ())) for seat in seats) / 1e6
        # A decision that ran out of time has no time of its own in the record.
        if any(fault["kind"] == "timeout" and fault["seat"] in seats for fault in line["faults"]):
            seconds += clock.move_time + clock.time_bank
    pace = seconds / len(transcript.games)
    before = pace if version.seconds_per_game is None else version.seconds_per_game
    version.seconds_per_game = before + _NEWEST_MATCH_WEIGHT * (pace - before)


def _follow_faults(
    session: Session,
    match: Match,
    played: PlayedMatch,
    folder: Folder,
    version: Version,
    opponent: Version,
) -> None:
    """Keep the version's last fault for its owner, and bench it if it is broken."""
    transcript = played.transcript
    own, others = (transcript.forfeits_of(each, match) for each in (version, opponent))
    if own:
        last = replace(own[-1], trace=transcript.traces.get((own[-1].bot, own[-1].game), ""))
        last = replace(last, trace=hide_paths(last.trace, folder.root))
        count = played.count_forfeits(version, match)
        version.last_forfeit = storable(forfeits.describe_last(match, count, last))
    if version.bot.kind is BotKind.REMOTE and not version.bot.online:
        return  # It has paid in games for a lost connection, and may play on when it is back.
    run = forfeits.follow_run(version, transcript.games, own, others)
    is_frequent = forfeits.add_strikes(version, match.kind, len(transcript.games), own, others)
    if played.bench_reason and played.is_absent(version):
        reason = hide_paths(played.bench_reason, folder.root)
        forfeits.bench(session, version, reason, only_if_replaced=False)
    elif run or is_frequent:
        reason = f"{run or 'It forfeits too often.'} {version.last_forfeit}"
        forfeits.bench(session, version, reason, only_if_replaced=not run)
