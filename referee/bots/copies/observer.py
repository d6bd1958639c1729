"""The `sitecustomize` of a bot's Python: notes the files that it opens, and changes nothing.

It runs in whichever Python the bot uses, so it needs only modules that every start-up loads.
"""

# ruff: noqa: PTH100, PTH113, PTH116, PTH118, PTH120, PTH206
from __future__ import annotations

import _io
import builtins
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JOURNAL = "opened"
READ, IMPORTED, WRITTEN = "r", "i", "w"

_HOME = os.path.dirname(__file__)
_SYSTEM = (
    os.path.dirname(os.__file__) + os.sep,
    "/dev/",
    "/etc/",
    "/proc/",
    "/sys/",
    "/usr/share/",
)
_INSTALLED = {"site-packages", "dist-packages", "spades_sdk", "spades_bots"}
# The search library's compiled code is no data of the bot's.
_CACHE = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
_SEARCH = os.environ.get("SPADES_SEARCH_CACHE") or os.path.join(_CACHE, "spades-referee", "search")
_IGNORED = (*_SYSTEM, *(os.path.abspath(each) + os.sep for each in _SEARCH.split(os.pathsep)))
_noted: set[tuple[str, str]] = set()


def signature(path: str) -> str:
    """Text that changes when the file does. It is empty if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def _note(file: Any, use: str) -> None:
    try:
        path = os.path.abspath(os.fsdecode(file))
        if path.startswith(_IGNORED) or not _INSTALLED.isdisjoint(path.split(os.sep)):
            return
        folder, name = os.path.split(path)
        if folder.endswith("__pycache__"):
            if use == WRITTEN or not name.endswith(".pyc"):
                return
            path = os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
        use = IMPORTED if use == READ and path.endswith(".py") else use
        if (path, use) not in _noted and (use == WRITTEN or os.path.isfile(path)):
            _noted.add((path, use))
            mirror, label = os.path.split(_HOME)
            entry = f"{label} {use} {signature(path)} {os.path.realpath(path)}\0"
            with io.FileIO(os.path.join(mirror, JOURNAL), "a") as journal:
                journal.write(os.fsencode(entry))
    except (OSError, TypeError, ValueError):
        pass  # A descriptor, or a path that the bot's own call is about to refuse.


def _on_open(file: Any = None, mode: object = "r", *_: object, **__: object) -> None:
    _note(file, WRITTEN if str(mode).strip("rbt") else READ)


def _on_create(path: Any = None, flags: Any = 0, *_: object, **__: object) -> None:
    if flags & (os.O_WRONLY | os.O_RDWR):
        _note(path, WRITTEN)


def _on_rename(src: Any = None, dst: Any = None, **_: object) -> None:
    _note(dst, WRITTEN)


class _Observed:
    """No plain function, which would become a method where a class keeps it."""

    def __init__(self, function: Any, observe: Any) -> None:
        self.__wrapped__, self.__name__, self._observe = function, function.__name__, observe
        if function in os.supports_dir_fd:
            os.supports_dir_fd.add(self)

    def __call__(self, *given: Any, **named: Any) -> Any:
        self._observe(*given, **named)
        return self.__wrapped__(*given, **named)


if __name__ == "sitecustomize":
    # Imports go through `_io.open`. An audit hook would see more, but slows every call of `id`.
    builtins.open = io.open = _io.open = _Observed(open, _on_open)
    os.open = _Observed(os.open, _on_create)
    os.rename, os.replace = _Observed(os.rename, _on_rename), _Observed(os.replace, _on_rename)
    sys.path.remove(_HOME)
    # This module hides any that the system or the user has.
    _ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError:
        sys.modules[__name__] = _ours
