"""Reading a folder's `bot.toml`."""

from __future__ import annotations

import json
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from referee.bots.ranges import Range, read_ranges
from referee.bots.spec import MAX_NAME_LENGTH, PYTHON, BotSpec, Stdio, check_name, check_options
from referee.errors import InputError
from referee.processes.system import SHELL_ESCAPE
from referee.text import printable, quoted, read_toml
from referee.validation import ShapeError, checked, length, refuse_unknown, wanted

MANIFEST = "bot.toml"
MAX_IGNORE_PATTERNS = 100

_EXAMPLES = {"name": 'name = "my-bot"', "run": 'run = "python bot.py"'}
_ONLY_FOR_STDIO = {"blind_nil": "asks for the offer in its code", "ids": "always has them"}
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"})

_Command = Annotated[str | list[str], wanted("a string or a list of strings")]
_Pattern = Annotated[str, length(1)]
_Patterns = Annotated[
    _Pattern | Annotated[list[_Pattern], length(0, MAX_IGNORE_PATTERNS)],
    wanted(f'a list of at most {MAX_IGNORE_PATTERNS} patterns, like ["data/", "*.tmp"]'),
]


class _ManifestTable(TypedDict):
    name: Annotated[str, wanted("a string")]
    run: _Command
    protocol: NotRequired[Annotated[Literal["grpc", "stdio"], wanted('"grpc" or "stdio"')]]
    blind_nil: NotRequired[Annotated[bool, wanted("true or false")]]
    ids: NotRequired[Annotated[bool, wanted("true or false")]]
    build: NotRequired[_Command]
    bundle: NotRequired[_Command]
    requirements: NotRequired[Annotated[str, wanted('a file\'s name, like "requirements.txt"')]]
    options: NotRequired[Annotated[dict[str, Any], wanted("a table: [options], then key = value")]]
    tune: NotRequired[Annotated[dict[str, Any], wanted("a table: [tune], then key = [low, high]")]]
    ignore: NotRequired[_Patterns]
    include: NotRequired[_Patterns]


class _IncludeTable(TypedDict):
    include: _Patterns


@dataclass(frozen=True)
class Manifest:
    name: str
    run: tuple[str, ...]
    build: tuple[str, ...] | None
    options: dict[str, str]
    ignore: tuple[str, ...]
    bundle: tuple[str, ...] | None = None
    """Fetches what `build` needs offline. Only `referee submit` runs it, in a copy."""
    stdio: Stdio | None = None
    ranges: dict[str, Range] = field(default_factory=dict)
    """What `referee tune` searches, by option."""
    requirements: str | None = None

    def spec(self, folder: Path, files: tuple[str, ...], content_hash: str) -> BotSpec:
        """How to build and run the bot that this manifest describes, from these files."""
        return BotSpec(
            name=self.name,
            command=self.run,
            stdio=self.stdio,
            cwd=folder,
            options=self.options,
            build=self.build,
            requirements=self.requirements,
            root=folder,
            files=files,
            hash=content_hash,
        )


def read_manifest(path: Path) -> Manifest:
    given, where = read_toml(path), printable(str(path))
    try:
        refuse_unknown(given, _ManifestTable.__annotations__)
        table = checked(_ManifestTable, given)
    except ShapeError as error:
        example = _EXAMPLES.get(str(error).removesuffix(" is missing"))
        fix = f"; add a line like {example} at the top" if example else ""
        raise InputError(f"{where}: {error}{fix}") from None
    is_stdio = table.get("protocol") == "stdio"
    for key, why in _ONLY_FOR_STDIO.items():
        if key in table and not is_stdio:
            raise InputError(
                f'{where}: {key} is only for protocol = "stdio"; add that line, or remove '
                f"{key}, since a gRPC bot {why}"
            )
    ignore = table.get("ignore", [])
    return Manifest(
        name=check_name(table["name"], where),
        run=_command(table["run"], f"{where}: run"),
        build=_command(table["build"], f"{where}: build") if "build" in table else None,
        stdio=Stdio(table.get("blind_nil", False), table.get("ids", False)) if is_stdio else None,
        options=_options(table.get("options", {}), where),
        ignore=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        bundle=_command(table["bundle"], f"{where}: bundle") if "bundle" in table else None,
        ranges=read_ranges(table.get("tune", {}), table.get("options", {}), where),
        requirements=_requirements(table.get("requirements"), path.parent, where),
    )


def read_include(path: Path) -> tuple[str, ...]:
    """Patterns of what `referee submit` sends although git ignores it. They change no game."""
    try:
        include = checked(_IncludeTable, {"include": read_toml(path).get("include", [])})["include"]
    except ShapeError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None
    patterns = [include] if isinstance(include, str) else include
    return tuple(pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns)


def script_manifest(script: str) -> str:
    """The text of a manifest for the Python file of this name."""
    name = printable(Path(script).stem).strip()[:MAX_NAME_LENGTH] or "bot"
    values = {"name": name, "run": ["python", f"./{script}"]}
    return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items())


def split_command(text: str, what: str) -> list[str]:
    """A command's words, split as a shell would, though no shell will run them."""
    splitter = shlex.shlex(text, posix=True)
    splitter.whitespace_split, splitter.commenters, splitter.escape = True, "", SHELL_ESCAPE
    try:
        words = list(splitter)
    except ValueError:
        raise InputError(
            f"{what} has an unbalanced quote or ends in a backslash; close or remove it"
        ) from None
    # Split again with the quotes kept, since a quoted operator is a plain argument.
    lexer = shlex.shlex(text, posix=False)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        operators = _SHELL_OPERATORS.intersection(words).intersection(lexer)
    except ValueError:
        operators = frozenset()
    if operators:
        raise InputError(
            f"{what} runs without a shell, so {min(operators)} has no effect; "
            "use a script, or sh -c '...'"
        )
    return words


def _command(value: str | list[str], what: str) -> tuple[str, ...]:
    words = split_command(value, what) if isinstance(value, str) else value
    if not words or not words[0].strip():
        raise InputError(f"{what} is empty; give a command")
    if any("\0" in word for word in words):
        raise InputError(f"{what} holds a NUL character; remove it")
    return (PYTHON if words[0] in ("python", "python3") else words[0], *words[1:])


def _requirements(name: str | None, folder: Path, where: str) -> str | None:
    if name is None:
        return None
    path = PureWindowsPath(name)  # It reads both kinds of slash.
    is_inside = not (path.anchor or ".." in path.parts or name.startswith("-"))
    if not (is_inside and os.path.isfile(folder / path.as_posix())):  # noqa: PTH113
        raise InputError(
            f"{where}: requirements names {quoted(name)}, which is no file in the bot's folder; "
            "list the packages there in a file like requirements.txt, one a line"
        )
    return path.as_posix()


def _options(table: dict[str, Any], where: str) -> dict[str, str]:
    options = {}
    for key, value in table.items():
        if isinstance(value, list | dict):
            raise InputError(
                f"{where}: the option {quoted(key)} must be a string, a number, true or false"
            )
        try:
            options[key] = str(value).lower() if isinstance(value, bool) else str(value)
        except ValueError:
            raise InputError(f"{where}: the option {quoted(key)} has too many digits") from None
    return check_options(options, where)
