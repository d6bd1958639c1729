"""Storing a match: first its files, then the one transaction that counts it. It all blocks."""

from __future__ import annotations

import gzip
import logging
import time
from dataclasses import dataclass, replace

from referee.ladder import queries, ratings
from referee.ladder.engine.admission import storable
from referee.ladder.engine.recovery import remove
from referee.ladder.engine.transcript import Transcript
from referee.ladder.fixtures import void
from referee.ladder.ladder import Ladder
from referee.ladder.store.folder import Folder, sync
from referee.ladder.store.tables import BotKind, Match, MatchState, Version, VersionState
from referee.matches.forfeits import BROKEN_AFTER, Forfeit
from referee.records.writer import encode_line
from referee.seats.launch import quote_log
from referee.stats.scouting import Scouting
from referee.text import count_of

_NEWEST_MATCH_WEIGHT = 0.3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    transcript: Transcript
    absent: Version | None = None
    """The version that did not start, or did not come back."""
    counts: bool = True
    """Once play has begun, the absent version loses the games that are left."""
    bench_reason: str = ""


def store(ladder: Ladder, match: Match, outcome: Outcome) -> None:
    """Safe to call again after it failed."""
    with ladder.db.read() as session:
        if session.get_one(Match, match.id).state is MatchState.DONE:
            return
    transcript, absent = outcome.transcript, outcome.absent
    size = _place_files(ladder.folder, match, transcript) if outcome.counts else 0
    scouting = Scouting(transcript.header.rules)
    for line in transcript.games.values():
        scouting.add(line)
    with ladder.db.write() as session:
        match = session.get_one(Match, match.id)
        is_current = match.season_id == queries.current_season(session).id
        if match.state is MatchState.RUNNING and is_current:
            if absent and outcome.bench_reason:
                _bench(session.get_one(Version, absent.id), outcome.bench_reason)
            if outcome.counts:
                _mark_done(match, outcome, size)
                for version in (match.first, match.second):
                    _add_scouting(version, scouting)
                    _add_pace(version, transcript)
                    _follow_forfeits(version, match, transcript)
                if match.rated:
                    ratings.count_match(session, match)
            elif absent:
                void(match, f"{absent.label} did not start.")
        names = f"{match.first.label} against {match.second.label}"
    if match.state is MatchState.DONE:
        _log.info("Match %d: %s, %d to %d", match.id, names, match.first_wins, match.second_wins)
    else:
        _log.info("Match %d: %s, is void. %s", match.id, names, match.note)
        remove(ladder.folder.match(match.id))


def _place_files(folder: Folder, match: Match, transcript: Transcript) -> int:
    """Their size, once they are safe on disk."""
    lines = [transcript.header.to_json(), *(line for _, line in sorted(transcript.games.items()))]
    files = {folder.record(match.id): gzip.compress(b"".join(map(encode_line, lines)), 6)}
    for version in (match.first, match.second):
        if log := transcript.logs[version.label]:
            files[folder.match_log(match.id, version.id)] = bytes(log)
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


def _mark_done(match: Match, outcome: Outcome, size: int) -> None:
    halves = [_first_half_points(match, outcome, game) for game in range(match.games)]
    pairs = [halves[game] + halves[game + 1] for game in range(0, match.games, 2)]
    match.first_wins, match.second_wins = halves.count(2), halves.count(0)
    match.pair_counts = [pairs.count(points) for points in range(5)]
    match.state, match.finished_at, match.stored_bytes = MatchState.DONE, time.time(), size
    if outcome.absent:
        left = count_of(match.games - len(outcome.transcript.games), "game")
        match.note = f"{outcome.absent.label} dropped out, and forfeits the {left} not played."


def _first_half_points(match: Match, outcome: Outcome, game: int) -> int:
    line = outcome.transcript.games.get(game)
    if line is None:
        assert outcome.absent
        return 0 if outcome.absent.id == match.first_id else 2
    if line["winner"] is None:
        return 1
    return 2 if line["seats"][line["winner"][0]] == match.first.label else 0


def _add_scouting(version: Version, seen: Scouting) -> None:
    total = Scouting.from_json(version.scouting or {}, seen.rules)
    total.profile(version.label).absorb(seen.profile(version.label))
    version.scouting = total.to_json()


def _add_pace(version: Version, transcript: Transcript) -> None:
    clock, seconds = transcript.header.clock, 0.0
    if not transcript.games or clock is None:
        return
    for line in transcript.games.values():
        seats = [seat for seat, name in line["seats"].items() if name == version.label]
        seconds += sum(sum(line.get("think_us", {}).get(seat, ())) for seat in seats) / 1e6
        # A decision that ran out of time has no time of its own in the record.
        if any(fault["kind"] == "timeout" and fault["seat"] in seats for fault in line["faults"]):
            seconds += clock.move_time + clock.time_bank
    pace = seconds / len(transcript.games)
    before = pace if version.seconds_per_game is None else version.seconds_per_game
    version.seconds_per_game = before + _NEWEST_MATCH_WEIGHT * (pace - before)


def _follow_forfeits(version: Version, match: Match, transcript: Transcript) -> None:
    """A game that the opponent forfeited proves nothing: it neither ends nor adds to a run."""
    if version.bot.kind is BotKind.REMOTE and not version.bot.online:
        return  # It has paid in games for a lost connection, and may play on when it is back.
    for _, line in sorted(transcript.games.items()):
        forfeit = Forfeit.of(line)
        if forfeit is None:
            version.forfeit_streak = 0
        elif forfeit.bot == version.label:
            version.forfeit_streak += 1
            if version.forfeit_streak >= BROKEN_AFTER:
                tail = quote_log(str(transcript.tails[version.label]) or forfeit.trace)
                _bench(
                    version,
                    f"It forfeited {BROKEN_AFTER} games in a row. "
                    f"The last, in match {match.id}: {replace(forfeit, trace='')}{tail}",
                )
                return


def _bench(version: Version, reason: str) -> None:
    version.forfeit_streak = 0  # If the host lets it back in, it starts afresh.
    if version.state is VersionState.ACTIVE and version.bot.kind is not BotKind.SAMPLE:
        version.state, version.reason = VersionState.BENCHED, storable(reason)
        _log.warning("%s is benched. %s", version.label, version.reason.partition("\n")[0])
