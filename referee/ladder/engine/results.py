"""What a match produces, and storing it: first its files, then the transaction that counts it."""

from __future__ import annotations

import gzip
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic

from sqlalchemy.orm import Session

from referee.ladder.audits.queue import queue_audits
from referee.ladder.engine.admission import storable
from referee.ladder.engine.comparisons import findings
from referee.ladder.engine.host_paths import hide_paths, hide_paths_in_log
from referee.ladder.engine.seating import require_sound_partner
from referee.ladder.entries.versions import restore_last_good
from referee.ladder.ladder import Ladder
from referee.ladder.ranking import ratings
from referee.ladder.ranking.fixtures import void
from referee.ladder.seasons import finals
from referee.ladder.store import queries
from referee.ladder.store.disk import remove
from referee.ladder.store.folder import Folder, sync
from referee.ladder.store.tables import BotKind, Match, MatchKind, MatchState, Version, VersionState
from referee.matches.forfeits import BROKEN_AFTER, Forfeit
from referee.processes.logs import CappedLog, LastLines
from referee.records.header import Header
from referee.records.lines import GameLine, tables_of
from referee.records.writer import encode_line
from referee.seats.launch import quote_log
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
        self.tails = {name: LastLines() for name in self.logs}
        self._writers = {name: CappedLog(log.extend) for name, log in self.logs.items()}
        self._private, self._on_game = private, on_game
        self._started = monotonic()

    def game_ended(self, line: GameLine) -> None:
        if line["game"] in self.games:
            return
        require_sound_partner(line, self.header)
        for forfeit in Forfeit.by_each_bot(line):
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
        self.tails[bot].write(data)

    def name_of(self, version: Version, match: Match) -> str:
        """Its name in these games. The host may have renamed its bot since they began."""
        return self.header.bots[version.id != match.first_id].name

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
        comparison = findings(match, transcript.header, transcript.games, absent)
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
            _bench_the_broken(session, match, played, ladder.folder)
            finals.keep_result(session)
        names = f"{match.first.label} against {match.second.label}"
    if match.state is MatchState.DONE:
        _log.info("Match %d: %s, %d to %d", match.id, names, match.first_wins, match.second_wins)
    else:
        _log.info("Match %d: %s, is void. %s", match.id, names, match.note)
        if played.counts or not match.stored_bytes:  # It was given up while it was played.
            remove(ladder.folder.match(match.id))
            keep_logs_if_void(ladder, match, transcript)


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
    match.first_forfeits = _forfeits(match.first, match, played)
    match.second_forfeits = _forfeits(match.second, match, played)
    match.state, match.finished_at, match.stored_bytes = MatchState.DONE, time.time(), size
    if played.absent:
        left = count_of(match.games - len(played.transcript.games), "game")
        label = _as_now(played.absent, match).label
        match.note = f"{label} dropped out, and forfeits the {left} not played."


def _as_now(version: Version, match: Match) -> Version:
    return match.first if version.id == match.first_id else match.second


def _forfeits(version: Version, match: Match, played: PlayedMatch) -> int:
    """The real games that it lost by a fault, or by its absence."""
    lines = played.transcript.games.values()
    is_absent = played.absent is not None and played.absent.id == version.id
    at_fault = (line["seats"][line["faults"][0]["seat"]] for line in lines if line["faults"])
    name = played.transcript.name_of(version, match)
    return sum(bot == name for bot in at_fault) + is_absent * (match.games - len(lines))


def _first_half_points(match: Match, played: PlayedMatch, game: int) -> int:
    line = played.transcript.games.get(game)
    if line is None:
        assert played.absent
        return 0 if played.absent.id == match.first_id else 2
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


def _bench_the_broken(session: Session, match: Match, played: PlayedMatch, folder: Folder) -> None:
    # In a comparison, only the new version is on trial.
    on_trial = [match.first] if match.kind is MatchKind.COMPARISON else [match.first, match.second]
    for version in on_trial:
        reason = _follow_forfeits(version, match, played.transcript) if played.counts else ""
        if played.absent and played.absent.id == version.id:
            reason = played.bench_reason or reason
        if reason:
            _bench(session, version, hide_paths(reason, folder.root))


def _follow_forfeits(version: Version, match: Match, transcript: Transcript) -> str:
    """Why the version is broken, if its run of forfeits has grown too long.

    A game that the opponent forfeited proves nothing: it neither ends nor adds to a run.
    """
    if version.bot.kind is BotKind.REMOTE and not version.bot.online:
        return ""  # It has paid in games for a lost connection, and may play on when it is back.
    name = transcript.name_of(version, match)
    for _, line in sorted(transcript.games.items()):
        forfeits = {forfeit.bot: forfeit for forfeit in Forfeit.by_each_bot(line)}
        if not forfeits:
            version.forfeit_streak = 0
        elif forfeit := forfeits.get(name):
            version.forfeit_streak += 1
            if version.forfeit_streak >= BROKEN_AFTER:
                tail = quote_log(str(transcript.tails[name]) or forfeit.trace)
                return (
                    f"It forfeited {BROKEN_AFTER} games in a row. "
                    f"The last, in match {match.id}: {replace(forfeit, trace='')}{tail}"
                )
    return ""


def _bench(session: Session, version: Version, reason: str) -> None:
    version.forfeit_streak = 0
    if version.state is VersionState.ACTIVE and version.bot.kind is not BotKind.SAMPLE:
        version.state, version.reason = VersionState.BENCHED, storable(reason)
        _log.warning("%s is benched. %s", version.label, version.reason.partition("\n")[0])
        if good := restore_last_good(session, version):
            version.reason += f"\nv{good.number} returned in its place."
            _log.info("%s plays again.", good.label)
