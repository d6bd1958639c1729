"""Playing one match, and deciding whose fault it is when a bot does not start."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sqlalchemy.exc import OperationalError

from referee.bots.spec import BotSpec, SpecKind
from referee.errors import RefereeError
from referee.ladder.engine import remote
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.results import PlayedMatch, Transcript, keep_logs_if_void
from referee.ladder.engine.scheduler import remotes_of
from referee.ladder.engine.seating import header_for, seated, trial_header
from referee.ladder.ladder import Ladder
from referee.ladder.store import queries
from referee.ladder.store.tables import BotKind, Match, MatchKind, Version
from referee.seats.launch import BotStartError

_START_TRIES = 2


class MatchRunner:
    def __init__(self, ladder: Ladder, machines: Machines, gate: remote.RemoteGate) -> None:
        self._ladder, self._machines, self._gate = ladder, machines, gate
        self._failed_starts: Counter[int] = Counter()
        """In a row, by version."""

    async def play(self, match: Match, on_game: Callable[[int], None]) -> PlayedMatch | None:
        """`None` if it must be played anew. If this raises, the host has failed."""
        hand_pairs = match.kind is MatchKind.COMPARISON
        duplicate = not (hand_pairs or remotes_of(match))
        players = seated(self._ladder, match.first, match.second)
        header = header_for(
            self._ladder,
            players,
            match.key,
            match.games,
            duplicate=duplicate,
            hand_pairs=hand_pairs,
        )
        transcript = Transcript(header, self._ladder.folder.root, on_game)
        try:
            return await self._play(match, dict(players), transcript)
        except asyncio.CancelledError:
            transcript.close()
            with suppress(OSError, OperationalError):  # Nothing may hold up the stop.
                await asyncio.to_thread(keep_logs_if_void, self._ladder, match, transcript)
            raise

    async def _play(
        self, match: Match, versions: dict[str, Version], transcript: Transcript
    ) -> PlayedMatch | None:
        is_remote = bool(remotes_of(match))
        has_begun = False
        while True:
            try:
                await self._play_rest(versions, transcript)
            except remote.RemoteAwayError:
                return None
            except BotStartError as error:
                failure, absent = error, versions.get(error.bot)
            else:
                for version in versions.values():
                    del self._failed_starts[version.id]
                return PlayedMatch(transcript)
            if absent is None or absent.bot.kind is BotKind.SAMPLE:
                raise failure
            has_begun |= bool(transcript.games) or failure.had_played
            transcript.bot_printed(absent.label, f"{failure}\n".encode(errors="replace"))
            if absent.bot.kind is BotKind.REMOTE:
                return PlayedMatch(transcript, absent, has_begun)
            self._failed_starts[absent.id] += 1
            if self._failed_starts[absent.id] >= _START_TRIES:
                await self._prove_host_sound()
                del self._failed_starts[absent.id]
                return PlayedMatch(transcript, absent, has_begun, f"It would not start: {failure}")
            if is_remote:  # These deals cannot be tried again.
                return PlayedMatch(transcript, absent, has_begun) if has_begun else None

    async def _play_rest(self, versions: dict[str, Version], transcript: Transcript) -> None:
        remotes = {name: v.id for name, v in versions.items() if v.bot.kind is BotKind.REMOTE}
        bots = {}
        for name, version in versions.items():
            if name in remotes:
                bots[name] = BotSpec(name=name, kind=SpecKind.REMOTE)
            else:
                log = partial(transcript.bot_printed, name)
                spec = await self._machines.prepare(version, log, here=bool(remotes))
                bots[name] = replace(spec, name=name)
        shard = self._machines.shard(transcript.header, bots, frozenset(transcript.games))
        if remotes:
            await self._gate.play(shard, transcript, remotes)
        else:
            await self._machines.play(shard, transcript)
        if len(transcript.games) < len(shard.games):
            raise RefereeError("a shard ended without all of its games")

    async def _prove_host_sound(self) -> None:
        """Raises unless a sample bot can play a hand: on a failing machine no bot would start."""
        with self._ladder.db.read() as session:
            version = queries.sample_version(session, queries.ANCHOR)
        players = seated(self._ladder, version, version)
        header = trial_header(self._ladder, players)
        await self._play_rest(
            dict(players), Transcript(header, self._ladder.folder.root, lambda _: None)
        )
