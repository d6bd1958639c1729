"""What every environment has besides the bot's packages: the referee's Python, and the SDK."""

from __future__ import annotations

import hashlib
import importlib.util
import json
import os
import sys
import sysconfig
import venv
from functools import cache
from pathlib import Path

from referee.bots.environment import lender

# The SDK's own requirements, as in pyproject.toml. A bot's versions must meet them.
SDK_FLOORS = ("grpcio>=1.66.2", "protobuf>=5.26.1")

_LENT = ("spades_sdk", "spades_bots", "grpc", "google.protobuf", "numpy", "typing_extensions")


def create_base(environment: Path) -> None:
    venv.create(environment, symlinks=os.name != "nt")


def lend_sdk(environment: Path) -> None:
    """Call this after the bot's packages are installed."""
    places = {"base": str(environment), "platbase": str(environment)}
    packages = Path(sysconfig.get_path("purelib", "venv", places))
    folders = dict(_lent_folders())
    # Protobuf's compiled half lies beside it, and fits no other version.
    if not (packages / "google/protobuf").exists():
        google = folders["google.protobuf"]
        folders |= {"google._upb": google, "google": str(Path(google).parent)}
    (packages / "_spades_lender.py").write_bytes(Path(lender.__file__).read_bytes())
    line = f"import _spades_lender; _spades_lender.lend({folders!a})\n"
    (packages / "_spades_lender.pth").write_text(line, encoding="ascii")


def environment_key(*contents: object) -> str:
    """A name for an environment with these contents, which changes with the referee's Python."""
    parts = [sys.version, sys.base_prefix, _lent_folders(), SDK_FLOORS, *contents]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@cache
def _lent_folders() -> dict[str, str]:
    folders = {}
    for name in _LENT:
        if (found := importlib.util.find_spec(name)) and found.origin:
            is_package = found.submodule_search_locations is not None
            folders[name] = str(Path(found.origin).parents[is_package])
    return folders
