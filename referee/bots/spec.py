"""What the referee knows about a bot before it runs one."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from referee.bots.environment.paths import python_in
from referee.errors import InputError, RefereeError
from referee.text import quoted
from spades_sdk import Bot

if TYPE_CHECKING:
    from referee.bots.copies.guard import Copy

# Stands for the referee's own interpreter, so that a spec means the same on another machine.
PYTHON = "{python}"

BUILT_INS = {
    "random": "spades_bots.random",
    "novice": "spades_bots.novice",
    "mason": "spades_bots.mason",
    "charlie": "spades_bots.charlie",
    "ace": "spades_bots.ace",
}
SEARCH_EXTRA = "pip install 'spades-referee[search]'"

MAX_NAME_LENGTH = 64
MAX_OPTIONS = 100
MAX_OPTION_KEY_LENGTH = 64
MAX_OPTION_VALUE_LENGTH = 4096


@dataclass(frozen=True)
class Revision:
    """The commit that a bot was taken from."""

    commit: str
    repository: Path
    checkout: Path

    def counterpart(self, path: Path) -> Path:
        """Where the checkout has, or would have, a path of the repository."""
        if path.is_relative_to(self.checkout) or not path.is_relative_to(self.repository):
            return path
        return self.checkout / path.relative_to(self.repository)


@dataclass(frozen=True)
class Stdio:
    """The settings of a bot on standard input and output."""

    blind_nil: bool
    ids: bool


class SpecKind(Enum):
    PROGRAM = auto()
    """The referee starts its `command`, once for each role."""
    CLASS = auto()
    """Its `bot_class` plays in this process."""
    MANUAL = auto()
    """Its author starts it, as one process for all its seats."""
    REMOTE = auto()
    """It dials a ladder from elsewhere."""
    PERSON = auto()
    """No bot, but somebody at a terminal or in a browser."""


@dataclass(frozen=True, kw_only=True)
class BotSpec:
    """How to build and run a bot. `files` are its sources, relative to `root` and sorted."""

    name: str
    kind: SpecKind = SpecKind.PROGRAM
    command: tuple[str, ...] = ()
    bot_class: type[Bot] | None = None
    cwd: Path | None = None
    options: dict[str, str] = field(default_factory=dict, hash=False)
    build: tuple[str, ...] | None = None
    root: Path | None = None
    files: tuple[str, ...] = ()
    hash: str = ""
    digests: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The SHA-256 of each of `files`, as it was hashed."""
    data: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """A short digest of each other file that it names, by its path from `home`."""
    copy: Copy | None = field(default=None, compare=False, repr=False)
    """Set for the length of a run on this machine."""
    stdio: Stdio | None = None
    revision: Revision | None = None
    committed_name: str = ""
    """Its name without the revision's label."""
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
        switches = ["yes" if is_on else "no" for is_on in (self.stdio.blind_nil, self.stdio.ids)]
        return [sys.executable, "-P", "-m", "spades_sdk.stdio", *switches, *argv]

    @property
    def is_program(self) -> bool:
        return self.kind is SpecKind.PROGRAM

    @property
    def is_editable(self) -> bool:
        return self.is_program and self.command[-1] not in BUILT_INS.values()

    @property
    def version(self) -> str:
        """One hash of its sources and its data."""
        both = json.dumps([self.hash, self.data]).encode()
        return hashlib.sha256(both).hexdigest() if self.data else self.hash

    @property
    def working_folder(self) -> Path:
        return self.cwd or (self.revision.counterpart(Path.cwd()) if self.revision else Path.cwd())

    @property
    def home(self) -> Path:
        return self.root or self.working_folder

    def lies_in(self, folder: Path) -> bool:
        return self.home.is_relative_to(folder) or self.working_folder.is_relative_to(folder)

    def name_of(self, file: Path) -> str:
        is_near = file.drive == self.home.drive
        return Path(os.path.relpath(file, self.home) if is_near else file).as_posix()

    def at_revision(self, path: Path) -> Path:
        """Its commit's own version of a path, if there is one."""
        own = self.revision.counterpart(path) if self.revision else path
        return own if os.path.exists(own) else path  # noqa: PTH110

    def argv(self) -> list[str]:
        """The command as this machine runs it."""
        command = list(map(self.copy.placed, self.command)) if self.copy else self.command
        return local_argv(command, self.environment)

    def played_options(self) -> dict[str, str]:
        """The options as the bot gets them."""
        return {k: self.copy.placed(v) if self.copy else v for k, v in self.options.items()}


def local_argv(command: Sequence[str], environment: Path | None = None) -> list[str]:
    python = str(python_in(environment)) if environment else sys.executable
    return [python if word == PYTHON else word for word in command]


def changed_at_start(bot: BotSpec, name: str) -> RefereeError:
    return RefereeError(f"{quoted(name)} of {bot.name} changed as the run began; run it again")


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
