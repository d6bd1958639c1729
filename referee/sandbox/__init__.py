"""Building and running bots that nobody has vouched for, with bubblewrap."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from referee.errors import BuildError
from referee.sandbox.limits import Limits, SandboxError

if TYPE_CHECKING:
    from referee.sandbox.building import build_copy
    from referee.sandbox.launcher import SandboxLauncher
    from referee.sandbox.probing import Protection, probe

__all__ = [
    "BuildError",
    "Limits",
    "Protection",
    "SandboxError",
    "SandboxLauncher",
    "build_copy",
    "probe",
]

# Loaded on first use, so that a process which only passes shards on never loads gRPC.
_MODULES = {
    "build_copy": "building",
    "SandboxLauncher": "launcher",
    "Protection": "probing",
    "probe": "probing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(name)
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
