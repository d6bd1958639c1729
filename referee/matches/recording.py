"""What a run leaves behind: its record and its bots' logs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import Self

from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.matches.settings import Settings
from referee.matches.versions import as_played, when_built
from referee.processes.logs import LogFolder
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.writer import RecordWriter


class Recording:
    """Use it with `with`. A new record that gets no game is removed, unless it can be resumed."""

    def __init__(
        self, writer: RecordWriter | None, header: Header, can_resume: bool = False
    ) -> None:
        self.path = writer.path if writer else None
        self.games = 0
        self.logs = LogFolder(None, [])
        self._writer, self._is_new, self._can_resume = writer, True, can_resume
        self._header = header
        self._bots: Mapping[str, BotSpec] = {}
        self._started, self._seconds_before = monotonic(), 0.0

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
        return cls(writer, header, can_resume)

    def go_on_after(self, games: int, seconds: float) -> None:
        """For a record that is resumed."""
        self.games, self._seconds_before, self._is_new = games, seconds, False

    @property
    def log_folder(self) -> Path | None:
        return self.path and self.path.with_name(f"{self.path.name.removesuffix('.jsonl')}.logs")

    @property
    def seconds(self) -> float:
        return round(monotonic() - self._started, 3)

    def start(self, bots: Mapping[str, BotSpec]) -> None:
        """Open the logs and start the time, once the bots are built."""
        self._bots = bots
        self._rewrite(when_built(self._header, bots, str(self.path) if self.games else None))
        names = dict.fromkeys([*(entry.name for entry in self._header.bots), *bots])
        logged = [name for name in names if name in bots or name in self._header.withdrawn]
        self.logs = LogFolder(self.log_folder, logged, self.games > 0)
        self._started = monotonic() - self._seconds_before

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
