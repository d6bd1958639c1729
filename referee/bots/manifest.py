"""Reading a folder's `bot.toml`."""

from __future__ import annotations

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from referee.bots.spec import MAX_NAME_LENGTH, PYTHON, check_name, check_options, quoted
from referee.errors import InputError
from referee.text import printable, read_toml, suggestion

MANIFEST = "bot.toml"
MAX_IGNORE_PATTERNS = 100

_KEYS = ("name", "run", "build", "bundle", "options", "ignore")
_REQUIRED = {"name": 'name = "my-bot"', "run": 'run = "python bot.py"'}
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"})


@dataclass(frozen=True)
class Manifest:
    name: str
    run: tuple[str, ...]
    build: tuple[str, ...] | None
    options: dict[str, str]
    ignore: tuple[str, ...]
    bundle: tuple[str, ...] | None = None
    """Fetches what `build` needs offline. Only `referee submit` runs it, in a copy."""


def read_manifest(path: Path) -> Manifest:
    table = read_toml(path)
    where = printable(str(path))
    for key in table:
        if key not in _KEYS:
            raise InputError(f"{where}: unknown key {quoted(key)}; {suggestion(key, _KEYS)}")
    for key, example in _REQUIRED.items():
        if key not in table:
            raise InputError(f"{where}: {key} is missing; add a line like {example} at the top")
    if not isinstance(table["name"], str):
        raise InputError(f"{where}: name must be a string, like {_REQUIRED['name']}")
    return Manifest(
        name=check_name(table["name"], where),
        run=_command(table["run"], f"{where}: run"),
        build=_command(table["build"], f"{where}: build") if "build" in table else None,
        options=_options(table.get("options", {}), where),
        ignore=_patterns(table.get("ignore", []), where),
        bundle=_command(table["bundle"], f"{where}: bundle") if "bundle" in table else None,
    )


def script_manifest(script: str) -> str:
    """The text of a manifest for the Python file of this name."""
    name = printable(Path(script).stem).strip()[:MAX_NAME_LENGTH] or "bot"
    values = {"name": name, "run": ["python", f"./{script}"]}
    return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items())


def split_command(text: str, what: str) -> list[str]:
    """A command's words, split as a shell would, though no shell will run them."""
    try:
        words = shlex.split(text)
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


def _command(value: object, what: str) -> tuple[str, ...]:
    words = split_command(value, what) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise InputError(f"{what} must be a string or a list of strings")
    if not words or not words[0].strip():
        raise InputError(f"{what} is empty; give a command")
    if any("\0" in word for word in words):
        raise InputError(f"{what} holds a NUL character; remove it")
    return (PYTHON if words[0] in ("python", "python3") else words[0], *words[1:])


def _options(table: object, where: str) -> dict[str, str]:
    if not isinstance(table, dict):
        raise InputError(f"{where}: options must be a table: [options], then key = value lines")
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


def _patterns(value: object, where: str) -> tuple[str, ...]:
    patterns = [value] if isinstance(value, str) else value
    if not isinstance(patterns, list) or not all(isinstance(p, str) and p for p in patterns):
        raise InputError(f'{where}: ignore must be a list of patterns, like ["data/", "*.tmp"]')
    if len(patterns) > MAX_IGNORE_PATTERNS:
        raise InputError(f"{where}: ignore has at most {MAX_IGNORE_PATTERNS} patterns")
    return tuple(patterns)
