"""Commands for uv, which finds packages where the user's pip does."""

from __future__ import annotations

import ast
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from referee.bots.environment.base import SDK_FLOORS
from referee.bots.environment.requirements import WHEELS
from referee.bots.sources import exists
from referee.errors import RefereeError

PIP = (sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input")

# Each setting of pip, and the variable that says the same to uv.
_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
_ASK_SECONDS = 60


def find_uv() -> str:
    try:
        from uv import find_uv_bin

        return find_uv_bin()
    except (ImportError, FileNotFoundError):
        raise RefereeError("a bot's requirements need uv; reinstall the referee") from None


def offline_arguments(requirements: str) -> list[str]:
    """What `uv pip install` needs in an upload's folder. It runs none of the packages' code."""
    alone = ["--offline", "--no-index", "--no-config", "--no-build"]
    return [*alone, "--find-links", WHEELS, "--requirements", requirements]


def floors_arguments(scratch: Path) -> list[str]:
    """Arguments that keep uv from choosing a protobuf or a grpcio that the SDK cannot use."""
    file = scratch / "spades-sdk-floors.txt"
    file.write_text("\n".join(SDK_FLOORS), encoding="ascii")
    return ["--constraints", file.as_uri()]  # uv would split a path at its spaces.


def index_access(lines: Iterable[str] = ()) -> tuple[list[str], dict[str, str]]:
    """uv's arguments and variables for pip's indexes. An index among `lines` wins, as in pip."""
    settings = _pip_settings()
    if any(line.startswith(("-i", "--index-url")) for line in lines):
        settings.pop("index-url", None)
    # pip passes over a folder that is not there, and uv does not.
    links = settings.get("find-links", "").split()
    settings["find-links"] = ",".join(link for link in links if "://" in link or exists(link))
    variables = {
        variable: settings[key].strip().replace("\n", " ")
        for key, variable in _VARIABLES.items()
        if settings.get(key)
    }
    has_no_index = settings.get("no-index", "").lower() in ("1", "true", "yes", "on")
    return ["--no-index"] * has_no_index, {**variables, **os.environ, "NO_COLOR": "1"}


def _pip_settings() -> dict[str, str]:
    try:
        listing = subprocess.check_output(
            [*PIP, "config", "list"],
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "PYTHONIOENCODING": "utf-8", "PIP_QUIET": "0"},
            timeout=_ASK_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        raise RefereeError("cannot read pip's settings; see what pip config list says") from None
    given = dict(line.partition("=")[::2] for line in listing.splitlines())
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")
        for key, value in given.items()
        if key.startswith(section)
    }
