"""What a match has produced so far: its public games and each version's private log."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from time import monotonic

from referee.matches.forfeits import Forfeit
from referee.processes.logs import CappedLog, LastLines
from referee.records.header import Header
from referee.records.lines import GameLine


class Transcript:
    """A shard's listener. `private` is a folder that no public text may name."""

    def __init__(self, header: Header, private: Path, on_game: Callable[[int], None]) -> None:
        self.header = header
        self.games: dict[int, GameLine] = {}
        self.logs = {bot.name: bytearray() for bot in header.bots}
        self.tails = {name: LastLines() for name in self.logs}
        self._writers = {name: CappedLog(log.extend) for name, log in self.logs.items()}
        self._private, self._on_game = str(private), on_game
        self._started = monotonic()

    def game_ended(self, line: GameLine) -> None:
        if line["game"] in self.games:
            return
        if forfeit := Forfeit.of(line):
            self._writers[forfeit.bot].write(f"{forfeit}\n".encode(errors="replace"))
        for fault in line["faults"]:
            fault.pop("trace", None)
            fault["detail"] = fault["detail"].replace(self._private, "...")
        line["elapsed"] = round(monotonic() - self._started, 3)
        self.games[line["game"]] = line
        self._on_game(len(self.games))

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._writers[bot].write(data)
        self.tails[bot].write(data)

    def waiting_for(self, bots: list[str]) -> None:
        pass

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()
