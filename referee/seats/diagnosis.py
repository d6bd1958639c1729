"""Why a bot did not start, from the end of its log and from its files."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from referee.bots.spec import PYTHON, SEARCH_EXTRA, BotSpec
from referee.files import exists, is_file
from referee.text import printable, quoted, shorten

MEND = "Mend what its log shows."

_FRAME = re.compile(r'^ *File "([^"<]+)", line (\d+)', re.MULTILINE)
_ERROR = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)
_NODE_PLACE = re.compile(r"^(?:file://)?(.+\.[cm]?[jt]s):(\d+)$", re.MULTILINE)
_PERL_OR_SHELL_SYNTAX = re.compile(
    r"^(?:syntax error at .+ line \d+|.+: (?:line )?\d+: [Ss]yntax error).*", re.MULTILINE
)
_OTHER_PACKAGE = re.compile(r"Cannot find (?:module|package) '([^'./][^']*)'|Can't locate (\S+) in")
_MISSING_FILE = re.compile(r"no such file or directory(?::|, open) '([^']+)'", re.IGNORECASE)
_SDK_MODULES = ("spades_sdk", "grpc", "google")
_PACKAGES = {"sklearn": "scikit-learn", "cv2": "opencv-python", "yaml": "PyYAML", "PIL": "pillow"}


class Diagnosis(NamedTuple):
    cause: str
    fix: str


def diagnose(bot: BotSpec, log: str) -> Diagnosis | None:
    """The likeliest cause, if there is a sign of one. It is safe to print."""
    log = log.replace("\r\n", "\n")
    for rule in (_script, _program, _hidden_module, _package, _missing_file, _error_in_code):
        if found := rule(bot, log):
            return Diagnosis(printable(shorten(found.cause, 400)), printable(found.fix))
    return None


def _script(bot: BotSpec, log: str) -> Diagnosis | None:
    """What an editor on Windows does to a script, and first lines that start nothing."""
    for place, word in enumerate(bot.command):
        is_program = place == 0 and "/" in word
        if not (is_program or word.endswith((".sh", ".bash"))):
            continue
        start, name = _start_of(bot, word), quoted(word)
        line = start.partition(b"\n")[0]
        if line.startswith(codecs.BOM_UTF8 + b"#!"):
            return Diagnosis(f"{name} begins with a byte order mark", "Save it without one.")
        if line.endswith(b"\r") and (line.startswith(b"#!") or not is_program):
            return Diagnosis(f"{name} has Windows line ends (CRLF)", "Save it with LF line ends.")
        if not (is_program and "could not be started" in log):
            continue
        if start and not os.access(Path(bot.cwd or "", word), os.X_OK):
            return Diagnosis(f"{name} is not executable", f"Run chmod +x {name}.")
        if line.startswith(b"#!") and "No such file" in log:
            return Diagnosis(
                f"the first line of {name} names a program that is not there",
                f"Install it, or change {quoted(line.decode(errors='replace'))}.",
            )
        if start and "format error" in log:
            return Diagnosis(
                f"{name} is no program for this machine",
                "Begin a script with a line like #!/bin/sh; make a binary with build in bot.toml.",
            )
    return None


def _start_of(bot: BotSpec, word: str) -> bytes:
    """Only the bot's own files are read, since its author sees the diagnosis."""
    path = Path(os.path.realpath(Path(bot.cwd or "", word)))
    if not (bot.root and path.is_relative_to(os.path.realpath(bot.root)) and is_file(path)):
        return b""
    try:
        with path.open("rb") as file:
            return file.read(256)
    except OSError:
        return b""


def _program(bot: BotSpec, log: str) -> Diagnosis | None:
    program = bot.command[0]
    if not re.search(rf"{re.escape(Path(program).name)}: (No such file|not found)", log):
        return None
    if "/" in program:
        fix = "Check run in bot.toml, and that build makes this file."
        return Diagnosis(f"there is no file {quoted(program)}", fix)
    if bot.cwd and is_file(bot.cwd / program) and not shutil.which(program):
        return Diagnosis(f"{quoted(program)} is not on PATH", f"Write ./{program} in run.")
    return Diagnosis(f"there is no program {quoted(program)} on PATH", "Install it, or mend run.")


def _hidden_module(bot: BotSpec, log: str) -> Diagnosis | None:
    """A file of the bot that was imported in place of a library's module."""
    if not bot.root:
        return None
    files = [Path(file) for file, _ in _FRAME.findall(log)]
    error = _last_error(log)
    named = re.findall(r"(?:module|from) '(\w+)'(?! has been)|'(\w+)' is not a package", error)
    suspects = [first or second for first, second in named]
    suspects += [
        file.stem
        for caller, file in pairwise(files)
        if _own_name(bot, file) and not _own_name(bot, caller) and "runpy" not in caller.name
    ]
    scripts = (Path(bot.cwd or "", word) for word in bot.command if word.endswith(".py"))
    folder = next(scripts, bot.root / "bot.py").parent
    for name in suspects:
        is_taken = name in sys.stdlib_module_names or name in (*_SDK_MODULES, "numpy")
        if is_taken and is_file(folder / f"{name}.py"):
            return Diagnosis(
                f"the file '{name}.py' beside the bot hides Python's module {name}",
                f"Rename {name}.py, or move the bot to a folder of its own.",
            )
    return None


def _package(bot: BotSpec, log: str) -> Diagnosis | None:
    if "spades_sdk.search needs Numba" in _last_error(log):
        return Diagnosis(
            "it imports spades_sdk.search, but Numba is not installed where it runs",
            "List numba in the bot's requirements."
            if bot.requirements
            else f"Install the extra: {SEARCH_EXTRA}. On a ladder, ask the host to.",
        )
    if found := re.search(r"No module named '?(\w+)'?(\. Did you mean.*)?$", log.rstrip()):
        module = found[1]
        if module in _SDK_MODULES and bot.command[0] != PYTHON:
            return Diagnosis(
                f"its Python lacks {module}, which the SDK needs",
                'Begin run in bot.toml with plain "python", and list your packages in '
                'requirements = "requirements.txt".',
            )
        package = _PACKAGES.get(module, module)
        return Diagnosis(
            f"it imports {module}, which is not installed",
            f'List {package} in a requirements.txt, and put requirements = "requirements.txt" in '
            "its bot.toml. If the module is your own, put it beside the bot.",
        )
    if found := _OTHER_PACKAGE.search(log):
        return Diagnosis(
            f"it needs {quoted(found[1] or found[2])}, which is not installed",
            "Install it into the bot's folder, with a build command in bot.toml.",
        )
    return None


def _missing_file(bot: BotSpec, log: str) -> Diagnosis | None:
    error = _last_error(log)
    if re.search("read-only file system", error, re.IGNORECASE):
        return Diagnosis(error, "In a sandbox a bot may write only under /tmp.")
    if not (found := _MISSING_FILE.search(error)):
        return None
    path, name = Path(found[1]), quoted(found[1])
    scripts = [Path(bot.cwd or "", word) for word in bot.command if word.endswith((".py", ".js"))]
    is_below = not path.is_absolute() and ".." not in path.parts
    if is_below and any(exists(script.parent / path) for script in scripts):
        return Diagnosis(
            f"it opens {name}, which is beside its code but not in the working folder",
            "Open it by the code's own path (in Python, Path(__file__).parent / NAME), or put "
            "both at the top of a folder with a bot.toml, which is then the working folder.",
        )
    return Diagnosis(
        f"it opens {name}, which is not there",
        "Keep the file in a folder with a bot.toml that does not ignore it, and open it by a "
        "path within that folder.",
    )


def _error_in_code(bot: BotSpec, log: str) -> Diagnosis | None:
    if found := _PERL_OR_SHELL_SYNTAX.search(log):
        return Diagnosis(re.sub(r"(?<!\S)/\S*/", "", found[0]), "Mend that line.")
    if not (error := _last_error(log)):
        return None
    for file, line in reversed(_FRAME.findall(log) or _NODE_PLACE.findall(log)):
        if name := _own_name(bot, Path(file)):
            return Diagnosis(f"{name}, line {line}: {error}", "Mend that line.")
    return Diagnosis(error, MEND)


def _last_error(log: str) -> str:
    errors: list[str] = _ERROR.findall(log)
    return errors[-1] if errors else ""


def _own_name(bot: BotSpec, path: Path) -> str:
    """The bot's name for a file, wherever it ran: in its folder, a copy or a sandbox."""
    if {"site-packages", "node_modules", "spades_sdk"}.intersection(path.parts):
        return ""
    if path.is_relative_to(Path(os.__file__).parent):
        return ""
    names = [name for name in bot.files if f"/{path.as_posix()}".endswith(f"/{name}")]
    if not names and path.parent == bot.root:
        return path.name
    return max(names, key=len, default="")
