"""Compiling a function once for all processes, and never running stale code.

Numba's own cache goes by a file's path and time. It would compile again for each copy of a bot,
and miss an edit to a function in another file. This one goes by all that the function is made of.
"""

from __future__ import annotations

import hashlib
import marshal
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import binding
from numba.extending import register_jitable

from spades_sdk.launch import COMPILED, COMPILING

F = TypeVar("F", bound=Callable[..., Any])

CACHE_VARIABLE = "SPADES_SEARCH_CACHE"
"""Folders, as in PATH. All are read, and the first that can be is written."""
KEPT_DAYS = 30

_SDK = Path(__file__).parent.parent
_RULES = ("chances.py", "masks.py", "outcome.py", "rules.py", "scoring.py")
_LIBRARIES = ("spades_sdk", "numba", "numpy", "math", "builtins")
_READY = "ready"


def inlined(function: F) -> F:
    """The same plain function, which compiled code may now call at no cost."""
    register_jitable(forceinline=True, error_model="numpy")(function)
    return function


def compiled(function: Callable[..., Any], signature: Any) -> Any:
    """Numba's dispatcher, with this one signature loaded or compiled."""
    key = _key(function)
    for folder in _folders():
        if os.path.exists(folder / key / _READY):  # noqa: PTH110
            with suppress(OSError):
                os.utime(folder / key)
            return _dispatcher(function, signature, folder / key)
    from filelock import FileLock

    print(f"{COMPILING} {function.__name__}, which happens only once", file=sys.stderr, flush=True)
    try:
        for folder in _folders():
            with suppress(OSError):
                (folder / key).mkdir(parents=True, exist_ok=True)
                with FileLock(folder / key / "lock"):
                    dispatcher = _dispatcher(function, signature, folder / key)
                    (folder / key / _READY).write_bytes(b"")  # In a sandbox, touch does nothing.
                _remove_unused(folder)
                return dispatcher
        return numba.njit(signature, error_model="numpy")(function)
    finally:
        print(COMPILED, file=sys.stderr, flush=True)


def entry_point(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """The compiled function, without Numba's slow look at each argument's type."""
    entry: Callable[..., Any] = compiled(function, arguments).get_overload(arguments)
    return entry


class Locator:
    """Tells Numba where the function that is being compiled is cached."""

    place = Path()

    def __init__(self) -> None:
        self._place = str(self.place)

    @classmethod
    def from_function(cls, *_: object) -> Locator:
        return cls()

    def get_cache_path(self) -> str:
        return self._place

    def get_source_stamp(self) -> str:
        return ""

    get_disambiguator = ensure_cache_path = get_source_stamp


def _dispatcher(function: Callable[..., Any], signature: Any, place: Path) -> Any:
    config: Any = numba.config
    Locator.place, usual = place, config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        dispatcher: Any = numba.njit(cache=True, error_model="numpy")(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = usual
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


def _folders() -> list[Path]:
    if given := os.environ.get(CACHE_VARIABLE):
        return [Path(each) for each in given.split(os.pathsep)]
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return [Path(usual, "spades-referee", "search")]


def _remove_unused(folder: Path) -> None:
    for lock in folder.glob("*/lock"):
        if lock.parent.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
            shutil.rmtree(lock.parent, ignore_errors=True)


def _key(function: Callable[..., Any]) -> str:
    digest = hashlib.sha256(_library_digest())
    name = (
        f"{function.__module__} {Path(function.__code__.co_filename).name} {function.__qualname__}"
    )
    for part in (name.encode(), *_parts(function, (), set())):
        digest.update(part)
    return digest.hexdigest()[:32]


@cache
def _library_digest() -> bytes:
    versions = sys.version, numba.__version__, np.__version__
    machine = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    settings = sorted(each for each in os.environ.items() if each[0].startswith("NUMBA_CPU"))
    own = [file for file in sorted((_SDK / "search").iterdir()) if file.suffix in (".py", ".npz")]
    digest = hashlib.sha256(repr((versions, machine, settings)).encode())
    for file in (*own, *(_SDK / name for name in _RULES)):
        digest.update(file.read_bytes())
    return digest.digest()


def _parts(value: Any, names: tuple[str, ...], seen: set[int]) -> Iterator[bytes]:
    """All that Numba would freeze of this value. `names` are those that its user mentions."""
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        yield from (repr((value.dtype, value.shape)).encode(), value.tobytes())
    elif isinstance(value, tuple):
        yield from (part for each in value for part in _parts(each, names, seen))
    elif isinstance(value, ModuleType | FunctionType | type):
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        yield f"{home}.{value.__name__} {getattr(value, '_fields', '')}".encode()
        is_new = id(value) not in seen and home.partition(".")[0] not in _LIBRARIES
        if is_new and isinstance(value, FunctionType):
            seen.add(id(value))
            yield from _function_parts(value, seen)
        elif is_new:
            used = tuple(vars(value)[name] for name in names if name in vars(value))
            yield from _parts(used, names, seen | {id(value)})
    elif hasattr(value, "_defn"):  # An intrinsic.
        yield from _parts(value._defn, names, seen)
    else:
        yield repr(value).encode()


def _plain(constant: object) -> object:
    """From Python 3.14 a slice can be a constant, which marshal's steady format cannot hold."""
    if isinstance(constant, tuple):
        return tuple(map(_plain, constant))
    return [repr(constant)] if isinstance(constant, slice) else constant


def _function_parts(function: FunctionType, seen: set[int]) -> Iterator[bytes]:
    codes = [function.__code__]
    for code in codes:
        codes += (each for each in code.co_consts if isinstance(each, CodeType))
        constants = [_plain(each) for each in code.co_consts if not isinstance(each, CodeType)]
        yield marshal.dumps((code.co_code, code.co_names, constants), 2)
    names = tuple(name for code in codes for name in code.co_names)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    used += (cell.cell_contents for cell in function.__closure__ or ())
    yield from _parts((*used, function.__defaults__), names, seen)
