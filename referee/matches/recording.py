"""What a run shows while it goes on, and what it leaves behind: its record and its bots' logs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import Self

from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.matches.forfeits import Forfeit
from referee.matches.settings import Settings
from referee.matches.versions import as_played, when_built
from referee.processes.logs import LogFolder
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.writer import RecordWriter


class Recording:
    """Use it with `with`. A new record that gets no game is removed, unless it can be resumed."""

    def __init__(
        self, writer: RecordWriter | None, header: Header, games: int | None, can_resume: bool
    ) -> None:
        """`games` are those of a resumed record, and `None` for a new one."""
        self.path = writer.path if writer else None
        self.games = games or 0
        self.logs = LogFolder(None, [])
        self._writer, self._is_new, self._can_resume = writer, games is None, can_resume
        self._header = header
        self._bots: Mapping[str, BotSpec] = {}
        self._started = monotonic()

    @classmethod
    def begin(cls, settings: Settings, header: Header, title: str, can_resume: bool) -> Self:
        writer, out = None, settings.out
        if out:
            # The writer's own refusal advises --resume.
            with suppress(OSError):
                if not can_resume and out.is_file():
                    raise InputError(f"{out} exists and is never overwritten; choose another name")
            writer = RecordWriter.create(out, header)
        elif settings.records_folder:
            name = re.sub(r"[^\w+-]+", "-", title)[:48]
            stem = f"{datetime.now():%Y%m%d-%H%M%S}-{name}"
            writer = RecordWriter.create_new(settings.records_folder, stem, header)
        return cls(writer, header, None, can_resume)

    @property
    def log_folder(self) -> Path | None:
        return self.path and self.path.with_name(f"{self.path.name.removesuffix('.jsonl')}.logs")

    @property
    def seconds(self) -> float:
        return round(monotonic() - self._started, 3)

    def start(self, bots: Mapping[str, BotSpec], seconds_before: float = 0) -> None:
        """Open the logs and start the time, once the bots are built."""
        self._bots = bots
        self._rewrite(when_built(self._header, bots, str(self.path) if self.games else None))
        names = dict.fromkeys([*(entry.name for entry in self._header.bots), *bots])
        logged = [name for name in names if name in bots or name in self._header.withdrawn]
        self.logs = LogFolder(self.log_folder, logged, self.games > 0)
        self._started = monotonic() - seconds_before

    def append(self, line: GameLine) -> None:
        """Raises, and keeps nothing, if a changed file may have touched the game."""
        self._rewrite(as_played(self._header, self._bots))
        line["elapsed"] = self.seconds
        if self._writer:
            self._writer.append(line)
        self.games += 1

    def withdraw(self, withdrawn: dict[str, str]) -> None:
        self._rewrite(replace(self._header, withdrawn=withdrawn))

    def _rewrite(self, header: Header) -> None:
        if self._writer and header is not self._header and header != self._header:
            self._writer.rewrite(header)
        self._header = header

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, _: object) -> None:
        self.logs.close()
        if self._writer:
            self._writer.__exit__(kind)
            will_resume = self._can_resume and isinstance(error, KeyboardInterrupt)
            if self._is_new and not (self.games or will_resume):
                # It would block the same --out next time.
                self._writer.path.unlink(missing_ok=True)


class Observer:
    """Shows nothing. `reports.progress.ProgressDisplay` shows it all to a person."""

    def say(self, message: str) -> None: ...
    def advanced(self, games: int) -> None: ...
    def forfeited(self, forfeit: Forfeit) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...
    def bot_printed(self, bot: str, data: bytes) -> None: ...

    def playing(
        self, title: str, done: int, total: int, standing: Callable[[], str], unit: str = "games"
    ) -> AbstractContextManager[object]:
        """Entered for as long as games are played. `standing` gives a few words on them."""
        return nullcontext()
