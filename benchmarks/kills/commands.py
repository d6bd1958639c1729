"""The scenarios of an author: a match, hand pairs, a mixed tournament, a tuning and a review."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, ClassVar

import referee
from benchmarks.kills.bot import Cheap
from benchmarks.kills.machine import BOT, REFEREE
from benchmarks.kills.moments import Command
from benchmarks.kills.trial import BOT_SOURCE, Trial, games_in, require
from referee.analysis.tune.state import State
from referee.records.lines import GameLine
from referee.records.verify import verify_record
from spades_sdk import Rules

_MANIFEST = 'name = "{}"\nrun = "python bot.py"\n[options]\nextra = 5\n[tune]\nextra = [0, 6]\n'
# No bot may lose on time because the host is busy.
_SETTINGS = ["--rules=rules.toml", "--move-time=5m", "--startup-time=5m", "--json"]
_TIMINGS = re.compile(r"seconds|cpu|_ms$|_us$|time")


class _Authors(Trial):
    summary: dict[str, Any]

    def prepare(self) -> None:
        (self.home / "rules.toml").write_text("max_hands = 2\n")
        for name in "abc":
            (self.home / name).mkdir()
            (self.home / name / "bot.py").write_text(BOT_SOURCE)
            (self.home / name / "bot.toml").write_text(_MANIFEST.format(name))

    def has_succeeded(self, command: Command, victim: str | None) -> bool:
        if command.status:
            require(victim, "it failed although nothing was broken")
            require(victim == REFEREE or "error: " in command.stderr, "it failed without an error")
            return False
        self.summary = _untimed(json.loads(command.stdout))
        return True


class Match(_Authors):
    """A game that was recorded stays as it is, unless its bot is withdrawn from a tournament."""

    command: ClassVar[str] = "match a b --games=24 --tables=8"

    def prepare(self) -> None:
        super().prepare()
        self.record = self.home / "m.jsonl"
        self.games: dict[int, GameLine] = {}

    def words(self) -> list[str]:
        flag = "--resume" if self.record.exists() else "--out"
        return [*self.command.split(), *_SETTINGS, f"--seed={self.seed}", flag, self.record.name]

    def is_done(self, command: Command, victim: str | None) -> bool:
        games = games_in(self.record) if self.record.exists() else {}
        returning = re.findall(r"(\w+) was withdrawn", command.stderr)
        for number, game in self.games.items():
            is_void = set(returning) & set(game["seats"].values())
            require(is_void or games.get(number) == game, f"game {number} was lost or changed")
        if claim := re.search(r"keeps (\d+) finished", command.stderr):
            require(int(claim[1]) == len(games), f"it {claim[0]}, but has {len(games)}")
        self.games = games
        return self.has_succeeded(command, victim)

    def check_work(self) -> None:
        verify_record(self.record)
        if not self.compare(games_in(self.record), self.unbroken.games):
            require(self.summary == self.unbroken.summary, "the summary differs")


class HandPairs(Match):
    command = "match a b --hand-pairs --games=12 --tables=4 --shared-process"


class Mixed(Match):
    command = "tournament a b c --mixed --games=2 --shared-process"


class Tune(_Authors):
    """Its trials are sized by the clock, so no two runs agree. What was saved must stay, once."""

    may_leave = r"home/t\.json"

    def prepare(self) -> None:
        super().prepare()
        self.file = self.home / "t.json"
        self.state: State | None = None
        self.seconds: float = getattr(self.unbroken, "first_seconds", 4)
        self.first_seconds, self._is_extended = self.seconds, False

    def words(self) -> list[str]:
        flags = [f"--time={self.seconds}", f"--seed={self.seed}", "--write", "--shared-process"]
        flag = "--resume" if self.file.exists() else "--out"
        return ["tune", "a", *_SETTINGS, *flags, "--concurrency=1", flag, self.file.name]

    def is_done(self, command: Command, victim: str | None) -> bool:
        old, new = self.state, State.load(self.file) if self.file.exists() else None
        if old and old.rounds:
            require(new and new.rounds[: len(old.rounds)] == old.rounds, "trials were lost")
            require(new and new.draws >= old.draws, "deals will be used again")
            require(new and old.result in (None, new.result), "the result changed")
        if claim := re.search(r"keeps (\d+) trial", command.stderr):
            require(new and int(claim[1]) == new.trials, f"it {claim[0]}, but has not")
        self.state = new
        if "raise --time" in command.stderr:
            self.seconds = self.first_seconds = 2 * self.seconds
            return False
        if new and new.rounds and not (new.result or self._is_extended):
            # Or the resumed search would seldom have time to add to what is there.
            self.seconds, self._is_extended = 1.5 * self.seconds, True
        return self.has_succeeded(command, victim)

    def check_work(self) -> None:
        state = State.load(self.file)
        rounds = [repr(each) for each in state.rounds]
        require(len(set(rounds)) == len(rounds), "a round is there twice")
        require(len(state.failures) <= self.hit.count(BOT), f"options failed: {state.failures}")
        require(state.trials == self.summary["trials"], "the summary counts other trials")
        extra = self.summary["options"]["extra"] if self.summary["gained"] else 5
        manifest = (self.home / "a" / "bot.toml").read_text()
        wanted = _MANIFEST.format("a").replace("5", str(extra))
        require(manifest == wanted, f"bot.toml is now {manifest!r}")


class Review(_Authors):
    """It has no resume. A page is whole or absent, and the next run gives the whole answer."""

    def prepare(self) -> None:
        super().prepare()
        self.page = self.home / "review.html"
        rules, record = Rules(max_hands=1), self.home / "m.jsonl"
        referee.match(Cheap, Cheap, games=6, seed=self.seed, rules=rules, out=record)

    def words(self) -> list[str]:
        flags = ["--bot=Cheap", "--coach=c", "--startup-time=5m", "--concurrency=1", "--json"]
        return ["review", "m.jsonl", *flags, "--html", self.page.name]

    def is_done(self, command: Command, victim: str | None) -> bool:
        require(not self.page.exists() or _is_whole(self.page), "the page is cut short")
        return self.has_succeeded(command, victim)

    def check_work(self) -> None:
        require(_is_whole(self.page), "the page is cut short")
        require(self.summary["mistakes"], "the coach found nothing to compare")
        require(self.summary == self.unbroken.summary, "the review differs")


def _is_whole(page: Path) -> bool:
    return page.read_text("utf-8").rstrip().endswith("</html>")


def _untimed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _untimed(each) for key, each in value.items() if not _TIMINGS.search(key)}
    return list(map(_untimed, value)) if isinstance(value, list) else value
