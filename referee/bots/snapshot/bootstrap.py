"""The `sitecustomize` of a bot's Python: runs the snapshot's code under its real paths.

It also notes which data files the bot reads and writes. It is copied into the snapshot and runs
in whichever Python the bot uses, so it needs only modules that every start-up loads anyway.
"""

# ruff: noqa: PTH100, PTH103, PTH112, PTH113, PTH114, PTH116, PTH118, PTH120, PTH123, PTH206
from __future__ import annotations

import _imp
import io
import os
import sys
from importlib import machinery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

# Names in a bot's snapshot.
COPIES, ROOTS, SERVED, READS = "python", "roots", "served", "reads"
# Beside the snapshots, since two bots of a run may share a file.
WRITES = "writes"

_HOME = os.path.dirname(os.path.dirname(__file__))
_LIBRARY = os.path.realpath(os.path.dirname(os.__file__)) + os.sep
_INSTALLED = {"site-packages", "dist-packages", "__pycache__", "spades_sdk"}
_get_code = machinery.SourceFileLoader.get_code
_open_code = io.open_code
_noted: set[tuple[str, bool]] = set()
_roots: list[str] = []
_is_copied: dict[str, bool] = {}


def inside(folder: str, path: str) -> str:
    """Where a tree of copies keeps the file with this absolute path."""
    drive, rest = os.path.splitdrive(path)
    return os.path.join(folder, drive.strip(":\\"), rest.lstrip(os.sep))


def signature(path: str) -> str:
    """Text that changes when the file does. It is empty if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def _is_authored(real: str) -> bool:
    is_ours = real.startswith((_LIBRARY, os.path.dirname(_HOME)))
    return not is_ours and _INSTALLED.isdisjoint(real.split(os.sep))


def _copy_of(path: str) -> str:
    return inside(os.path.join(_HOME, COPIES), os.path.realpath(path))


def _frozen(path: str) -> str:
    """The file to read for this module. One that nobody foresaw is frozen at its first use."""
    if path.startswith(_LIBRARY) or not _INSTALLED.isdisjoint(path.split(os.sep)):
        return _copy_of(path) if _may_have_copy(path) and _has_copy(path) else path
    copy = _copy_of(path)
    if not os.path.isfile(copy) and _is_authored(os.path.realpath(path)):
        draft = f"{copy}.{os.urandom(8).hex()}"
        try:
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            with _open_code(os.path.abspath(path)) as source, open(draft, "wb") as target:
                target.write(source.read())
            os.link(draft, copy)
        except OSError:
            pass  # Another process was first, or the import is about to fail by itself.
    return copy if os.path.isfile(copy) else path


def _has_copy(path: str) -> bool:
    return os.path.isfile(_copy_of(path))


def _may_have_copy(path: str) -> bool:
    """A quick no for the hundreds of library modules, whose real paths are slow to work out."""
    folder = os.path.dirname(path)
    if folder not in _is_copied:
        _is_copied[folder] = os.path.isdir(_copy_of(folder))
    return _is_copied[folder] or os.path.islink(path)


def _frozen_code(loader: machinery.SourceFileLoader, name: str) -> CodeType | None:
    copy = _frozen(loader.path)
    if copy == loader.path:
        return _get_code(loader, name)
    try:
        code = _get_code(machinery.SourceFileLoader(name, copy), name)
    except SyntaxError as error:
        error.filename = loader.path
        raise error.with_traceback(None) from None
    _imp._fix_co_filename(code, loader.path)  # type: ignore[attr-defined]
    return code


class _Finder(machinery.FileFinder):
    """Finds a folder's frozen modules, even those that have since been moved or deleted."""

    def find_spec(self, fullname: str, target: object = None) -> machinery.ModuleSpec | None:
        from importlib._bootstrap_external import spec_from_file_location

        stem = os.path.join(self.path, fullname.rpartition(".")[2])
        spec = super().find_spec(fullname)
        if spec and isinstance(spec.loader, machinery.ExtensionFileLoader):
            return spec
        for file in (os.path.join(stem, "__init__.py"), stem + ".py"):
            if _has_copy(file):
                return spec_from_file_location(fullname, file)
        if spec is None and os.path.isdir(_copy_of(stem)):
            spec = machinery.ModuleSpec(fullname, None)
            spec.submodule_search_locations = [stem]
        return spec


class _Script:
    """Python asks the path hooks about its script, in case it is an archive. This one says yes."""

    def find_spec(self, name: str, target: object = None) -> machinery.ModuleSpec | None:
        return machinery.ModuleSpec(name, self) if name == "__main__" else None  # type: ignore[arg-type]

    def get_code(self, name: str) -> CodeType:
        return compile("__loader__.run(globals())", "<snapshot>", "exec", dont_inherit=True)

    def run(self, names: dict[str, Any]) -> None:
        script = sys.path.pop(0)
        sys.path_importer_cache[script] = None
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
        loader = machinery.SourceFileLoader("__main__", script)
        names.update(__file__=script, __loader__=loader, __spec__=None, __package__=None)
        try:
            with io.open_code(script) as file:
                code = compile(file.read(), script, "exec", dont_inherit=True)
            exec(code, names)
        except Exception as error:
            trace = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(trace), trace)
            sys.exit(1)


def _path_hook(path: str) -> Any:
    is_script = not hasattr(sys.modules["__main__"], "__file__") and path.endswith(".py")
    if (
        is_script
        and os.path.abspath(path) == os.path.abspath(sys.argv[0])
        and _frozen(path) != path
    ):
        return _Script()
    if not os.path.isdir(_copy_of(path)):
        raise ImportError("not in the snapshot")
    return _Finder(
        path,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _note(arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
    elif event == "os.rename":
        _note(arguments[0], True)
        _note(arguments[1], True)
    elif event in {"os.remove", "sqlite3.connect"}:
        _note(arguments[0], True)


def _note(file: Any, is_write: bool) -> None:
    try:
        path = os.path.abspath(os.fsdecode(file))
        if (path, is_write) in _noted or path.endswith((".py", ".pyc")):
            return
        _noted.add((path, is_write))
        path = os.path.realpath(path)
        if not (path.startswith(tuple(_roots)) and _is_authored(path)):
            return
        if is_write:
            _append(os.path.join(os.path.dirname(_HOME), WRITES), path)
        elif os.path.isfile(path):
            _append(os.path.join(_HOME, READS), f"{signature(path)} {path}")
    except (OSError, TypeError, ValueError):
        pass  # A descriptor, or a path that the bot's own call is about to refuse.


def _append(journal: str, entry: str) -> None:
    with open(journal, "ab", buffering=0) as file:
        file.write(os.fsencode(entry) + b"\0")


def entries(journal: str) -> list[str]:
    try:
        with open(journal, "rb") as file:
            return os.fsdecode(file.read()).split("\0")[:-1]
    except FileNotFoundError:
        return []


def _install() -> None:
    _roots.extend(entries(os.path.join(_HOME, ROOTS)))
    machinery.SourceFileLoader.get_code = _frozen_code  # type: ignore[method-assign, assignment]
    # For runpy, with which multiprocessing runs the script again.
    io.open_code = lambda path: _open_code(_frozen(path) if path.endswith(".py") else path)
    sys.path.remove(os.path.dirname(__file__))
    sys.path_hooks.insert(0, _path_hook)
    for folder in [folder for folder in sys.path_importer_cache if _is_authored(folder + os.sep)]:
        del sys.path_importer_cache[folder]
    sys.addaudithook(_audit)
    open(os.path.join(_HOME, SERVED), "ab").close()
    # This module hides any that the system or the user has.
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError:
        sys.modules[__name__] = ours


# The adapter runs none of the bot's code, so it must not report that code as served.
if __name__ == "sitecustomize" and "spades_sdk.stdio" not in getattr(sys, "orig_argv", ())[:4]:
    _install()
