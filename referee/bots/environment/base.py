"""What every environment has besides the bot's packages: the referee's Python, and the SDK."""

import hashlib
import importlib.util
import json
import os
import sys
import sysconfig
import venv
from functools import cache
from pathlib import Path

# The SDK's own requirements, as in pyproject.toml. A bot's versions must meet them.
SDK_FLOORS = ("grpcio>=1.66.2", "protobuf>=5.26.1")

_SHARED = (
    "spades_sdk",
    "spades_bots",
    "grpc",
    "google.protobuf",
    "numpy",
    "typing_extensions",
    "filelock",
)
# Runs as each environment's Python starts. The last finder is asked only for what the bot lacks,
# and lends nothing else, so a package left out of the requirements is missed on every machine.
_SDK_IMPORTS = """import sys, importlib.machinery as machinery
class SdkImports:
    def find_spec(name, path=None, target=None):
        return machinery.PathFinder.find_spec(name, [lent[name]]) if name in lent else None
sys.meta_path.append(SdkImports)"""


def create_base(environment: Path) -> None:
    venv.create(environment, symlinks=os.name != "nt")


def add_sdk_imports(environment: Path) -> None:
    """Call this after the bot's packages are installed."""
    places = {"base": str(environment), "platbase": str(environment)}
    packages = Path(sysconfig.get_path("purelib", "venv", places))
    folders = dict(_sdk_folders())
    # Protobuf's compiled half lies beside it, and fits no other version.
    if not (packages / "google/protobuf").exists():
        google = folders["google.protobuf"]
        folders |= {"google._upb": google, "google": str(Path(google).parent)}
    line = f"import sys; exec({_SDK_IMPORTS!a}, dict(lent={folders!a}))\n"
    (packages / "_spades_lender.pth").write_text(line, encoding="ascii")


def environment_key(*contents: object) -> str:
    """A name for an environment with these contents, which changes with the referee's Python."""
    parts = [sys.version, sys.base_prefix, _sdk_folders(), SDK_FLOORS, *contents]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@cache
def _sdk_folders() -> dict[str, str]:
    folders = {}
    for name in _SHARED:
        if (found := importlib.util.find_spec(name)) and found.origin:
            is_package = found.submodule_search_locations is not None
            folders[name] = str(Path(found.origin).parents[is_package])
    return folders
