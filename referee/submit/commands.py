"""Commands in a `bot.toml` that work only on their author's machine."""

from __future__ import annotations

import re
from pathlib import PureWindowsPath

from referee.bots.manifest import MANIFEST, read_manifest
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.files import exists, is_file
from referee.text import quoted

_MANAGERS = ("uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "conda", "mamba", "pixi", "py")
_IN_ENVIRONMENT = re.compile(r"\.?venv[/\\]?(bin|Scripts)|(bin|Scripts)[/\\]python[\d.]*(\.exe)?$")


def check_commands(spec: BotSpec) -> None:
    """Raises if the folder's `run` or `build` needs something that a ladder is not sent."""
    assert spec.cwd
    bundle = read_manifest(spec.cwd / MANIFEST).bundle
    for word in (*spec.command, *(spec.build or ()), *(bundle or ())):
        if word.startswith(("../", "..\\")):
            raise InputError(
                f"{MANIFEST} names {quoted(word)}, which is outside the bot's folder and would "
                "not be sent; move it inside, as in a project from referee new"
            )
    # What `run` names may be the work of a build, which may even make an environment.
    makes_one = any("venv" in word for word in spec.build or ())
    for command in (spec.build or (), () if makes_one else spec.command):
        for word in command:
            is_manager = word == command[0] and word in _MANAGERS
            if is_manager or _is_own_python(word, spec):
                raise InputError(
                    f"{MANIFEST} names {quoted(word)}, which a ladder does not have; start the "
                    "command with python, list the bot's packages in requirements.txt, and add "
                    'requirements = "requirements.txt"'
                )


def _is_own_python(word: str, spec: BotSpec) -> bool:
    assert spec.cwd
    path = spec.cwd / word
    if word.startswith(("/usr/", "/bin/", "/opt/")) and "homebrew" not in word:
        return False  # The host may have it too.
    if PureWindowsPath(word).as_posix() in spec.files:
        return False
    is_program = exists(path) and path.parent.name in ("bin", "Scripts")
    return bool(_IN_ENVIRONMENT.search(word)) or (
        is_program and is_file(path.parent.parent / "pyvenv.cfg")
    )
