"""Runs an audit of one bot in one record."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from referee.analysis.audit.evidence import Evidence
from referee.analysis.audit.work import Audited, Case, bare_header, cases_among, seat_suspect
from referee.bots.naming import BotLike, resolve_bots, with_options
from referee.errors import InputError
from referee.matches.context import RunContext
from referee.matches.executors import Executor, LocalExecutor, share_out
from referee.matches.settings import Settings
from referee.matches.versions import as_recorded
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordReader
from referee.records.rerun import Rerun, deal_sequence
from referee.seats.listener import Listener
from referee.text import count_of, printable, quoted, some_of

DEFAULT_GAMES = 200
# Enough that starting four processes hardly counts, and that a bot has games to learn from.
_GAMES_IN_A_SHARD, _FEWEST_FOR_A_LANE = 50, 10


class Audit(RunContext):
    """Making one checks the input and reads the games. Then `play` it, once."""

    def __init__(self, record: Path, bot: BotLike, settings: Settings, display: Listener) -> None:
        (given,) = resolve_bots([bot], ())
        if not given.is_program:
            raise InputError("audit starts its bot itself, once for each seat; name a program")
        self.record = record
        self._recorded, self._cases = _read_cases(record, given.name, settings.games, display)
        entry = next((each for each in self._recorded.bots if each.name == given.name), None)
        self.bot = given
        if entry and entry.command:  # A ladder's record keeps the command and the options secret.
            self.bot = with_options(given, entry.options, str(record))
        if entry and entry.hash and entry.command:
            try:
                self.bot = as_recorded(self.bot, entry, str(record))
            except InputError:
                fix = f"give it as {given.name}=PATH@{printable(entry.commit or 'REVISION')}"
                raise InputError(
                    f"{given.name} is not the version that played in {record}, so it would answer "
                    f"differently anyway; restore its files, or {fix}"
                ) from None
        header = bare_header(self._recorded, self.bot, len(self._cases))
        super().__init__([self.bot], settings, display, header=header)
        self.startup_time = settings.startup_time or self._recorded.startup_time
        if not (entry and entry.hash and (entry.command or entry.hash == given.hash)):
            self.warn(
                f"{record} does not show that this version of {given.name} is the one that played"
            )
        self.evidence, self.seconds = Evidence(), 0.0
        self._counted: set[int] = set()
        self._fault = ""

    def play(self) -> None:
        """However it ends, every game that was finished is counted, and no bot is left."""
        try:
            self.run(self._play)
        finally:
            self.seconds = self.recording.seconds
            if unanswered := self.evidence.unanswered:
                left_out = count_of(unanswered, "decision")
                self.warn(f"faults of {self.bot.name} left out {left_out}; one: {self._fault}")

    def summary(self) -> dict[str, Any]:
        about = {"record": str(self.record), "bot": self.bot.name, "seconds": self.seconds}
        return about | {"warnings": self.warnings} | self.evidence.summary()

    def open_executor(self) -> AbstractAsyncContextManager[Executor]:
        """A shard asks one process at a time, so each core needs a lane."""
        if self.settings.cluster is not None:
            return super().open_executor()
        lanes = max(1, min(self.concurrency, len(self._cases) // _FEWEST_FOR_A_LANE))
        return nullcontext(LocalExecutor([1] * lanes, _GAMES_IN_A_SHARD))

    async def _play(self) -> None:
        async with self.open_executor() as executor:
            share = math.ceil(len(self._cases) / len(executor.lanes))
            parts = self._parts(min(share, _GAMES_IN_A_SHARD))
            with self.display.playing("audit", 0, len(self._cases), str):
                await share_out(executor, [partial(self._play_part, executor, x) for x in parts])

    def _parts(self, size: int) -> Iterator[range]:
        """Games with the same cards stay together, lest partners run at once in two lanes."""
        start = end = 0
        for _, same in groupby(self._cases, lambda x: deal_sequence(x.line, self._recorded)):
            end += len(list(same))
            if end - start >= size or end == len(self._cases):
                yield range(start, end)
                start = end

    async def _play_part(self, executor: Executor, places: range, concurrency: int) -> None:
        cases = {place: self._cases[place] for place in places}
        work = partial(seat_suspect, self._recorded, cases, str(self.record))
        shard = self.shard(places, concurrency, work=work)
        await executor.play(shard, self.listener(self._count), None)

    def _count(self, audited: Audited) -> None:
        if audited["game"] not in self._counted:  # A shard may run twice.
            self._counted.add(audited["game"])
            self.evidence += Evidence.from_json(audited["evidence"])
            self._fault = self._fault or audited["fault"]
            self.display.advanced(self.evidence.games)


def _read_cases(
    record: Path, name: str, games: int | None, display: Listener
) -> tuple[Header, list[Case]]:
    names: dict[str, None] = {}

    def lines(reader: RecordReader) -> Iterator[GameLine]:
        for line in reader:
            names.update(dict.fromkeys(line["seats"].values()))
            yield line

    with RecordReader(record) as reader:
        header, waiting = reader.header, cases_among(lines(reader), reader.header, name)
        cases = list(islice(waiting, games or DEFAULT_GAMES))
        if not games and next(waiting, None):
            display.say(f"Auditing the first {DEFAULT_GAMES} games; --games N takes more.")
    if not names:
        raise InputError(f"{record} holds no finished game")
    if not cases:
        raise InputError(
            f"{record} has no bot named {quoted(name)}; its bots are {some_of(list(names), 20)}. "
            "If yours played under one of those names, give it as NAME=BOT"
        )
    for case in cases:
        Rerun(case.line, header).finish()
    return header, sorted(cases, key=lambda case: deal_sequence(case.line, header))
