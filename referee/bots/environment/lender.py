"""Lends a bot the SDK and what that needs from the referee, where the bot has none of its own.

It is copied into each environment, and Python runs it at start-up. Nothing else of the referee's
can be imported, so a package that is missing from the requirements is missed on every machine.
"""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder


class _Lender:
    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        folder = self._folders.get(name)
        return PathFinder.find_spec(name, [folder]) if folder else None


def lend(folders: dict[str, str]) -> None:
    """`folders` says where each module lies. The last finder is asked only if the others fail."""
    sys.meta_path.append(_Lender(folders))
