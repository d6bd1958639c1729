"""What the referee knows about a bot before it runs one."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from referee.bots.environment.paths import python_in
from referee.bots.snapshot.guard import Snapshot
from referee.errors import InputError
from referee.text import printable, shorten
from spades_sdk import Bot

# Stands for the referee's own interpreter, so that a spec means the same on another machine.
PYTHON = "{python}"

MAX_NAME_LENGTH = 64
MAX_OPTIONS = 100
MAX_OPTION_KEY_LENGTH = 64
MAX_OPTION_VALUE_LENGTH = 4096


@dataclass(frozen=True)
class Revision:
    """The commit that a bot was taken from, and the name that it has there."""

    commit: str
    name: str


@dataclass(frozen=True)
class Stdio:
    """The settings of a bot on standard input and output."""

    blind_nil: bool


@dataclass(frozen=True)
class BotSpec:
    """How to build and run a bot. `files` are its sources, relative to `root` and sorted."""

    name: str
    command: tuple[str, ...]
    cwd: Path | None
    options: dict[str, str] = field(hash=False)
    build: tuple[str, ...] | None
    root: Path | None
    files: tuple[str, ...]
    hash: str
    bot_class: type[Bot] | None = None
    """Set, in place of a command, for a bot that plays in this process."""
    digests: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The SHA-256 of each of `files`, as it was hashed."""
    snapshot: Snapshot | None = field(default=None, compare=False, repr=False)
    """Set for the length of a run on this machine."""
    stdio: Stdio | None = None
    revision: Revision | None = None
    warnings: tuple[str, ...] = ()
    build_id: str = ""
    """A cluster's workers keep a build for each of these, so a new one makes them build again."""
    requirements: str | None = None
    """The one of `files` that lists its Python packages."""
    environment: Path | None = field(default=None, compare=False, repr=False)
    """The virtual environment with those packages, once it is made on this machine."""

    def adapted(self, argv: list[str]) -> list[str]:
        """A command of this bot, behind the adapter if it does not speak gRPC itself."""
        if not self.stdio:
            return argv
        offers = "yes" if self.stdio.blind_nil else "no"
        return [sys.executable, "-P", "-m", "spades_sdk.stdio", offers, *argv]

    @property
    def is_manual(self) -> bool:
        """Whether somebody else starts it, as one process for all its seats."""
        return not (self.command or self.bot_class)

    def argv(self) -> list[str]:
        """The command as this machine runs it."""
        return local_argv(
            self.snapshot.command if self.snapshot else self.command, self.environment
        )


def local_argv(command: Sequence[str], environment: Path | None = None) -> list[str]:
    python = str(python_in(environment)) if environment else sys.executable
    return [python if word == PYTHON else word for word in command]


def quoted(text: str) -> str:
    """The user's text, fit to stand in a one-line message."""
    return f"'{printable(shorten(text, 200))}'"


def check_name(name: str, where: str) -> str:
    """The name without the spaces around it, if a bot may have it."""
    name = name.replace("\N{NO-BREAK SPACE}", " ").strip()
    if not name:
        raise InputError(f"{where}: the bot's name is empty; give it one")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{where}: a bot's name has at most {MAX_NAME_LENGTH} characters")
    if not name.isprintable():
        raise InputError(f"{where}: remove the unprintable characters from the name {quoted(name)}")
    return name


def check_options(options: dict[str, str], where: str) -> dict[str, str]:
    if len(options) > MAX_OPTIONS:
        raise InputError(f"{where}: a bot has at most {MAX_OPTIONS} options")
    for key, value in options.items():
        if not (key.isprintable() and 0 < len(key) <= MAX_OPTION_KEY_LENGTH):
            raise InputError(
                f"{where}: the option name {quoted(key)} must have "
                f"1 to {MAX_OPTION_KEY_LENGTH} printable characters"
            )
        if len(value) > MAX_OPTION_VALUE_LENGTH:
            raise InputError(
                f"{where}: the option {quoted(key)} is longer than {MAX_OPTION_VALUE_LENGTH:,} "
                "characters; put the data in a file and pass its path"
            )
        if value.encode(errors="replace").decode() != value:
            raise InputError(f"{where}: the option {quoted(key)} is not valid UTF-8 text")
    return options
