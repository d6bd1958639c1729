"""The parts of the host that a sandbox may read: programs and libraries, never their settings."""

from __future__ import annotations

import importlib.util
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from referee.bots.environment.installer import find_uv
from referee.errors import RefereeError

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_CODE_FOLDERS = ("bin", "lib", "lib32", "lib64", "libexec", "include")
_SYSTEM = (
    *(f"{prefix}/{name}" for prefix in ("", "/usr", "/usr/local") for name in _CODE_FOLDERS),
    "/usr/share",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/maven/m2.conf",
    "/etc/maven/logging",
)
_RUNTIMES = ("node", "java")
_BUILD_TOOLS = ("go", "mvn", "cargo")
# These may hold a registry's address and password.
_SETTINGS = {"etc", "go.env", "settings.xml", "npmrc", "pip.conf"}
_ASK_SECONDS = 60


@dataclass(frozen=True)
class Toolchains:
    readable: tuple[Path, ...]
    path: tuple[str, ...]
    python_path: tuple[str, ...]


@cache
def find_toolchains(is_seat: bool) -> Toolchains:
    """The system's programs, this Python, and the toolchains that are on the referee's PATH."""
    readable = [*map(Path, _SYSTEM), *Path("/etc").glob("java*")]
    for prefix in (sys.base_prefix, sys.prefix):
        readable += [Path(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    readable += _link_chain(Path(sys.executable))
    path = [str(Path(sys.executable).parent)]
    python_path = []
    # An editable install keeps the two packages in the checkout, of which nothing else may show.
    for name, with_neighbours in (("spades_sdk", False), ("spades_bots", False), ("grpc", True)):
        found = importlib.util.find_spec(name)
        if found and found.origin:
            package = Path(found.origin).parent
            readable.append(package.parent if with_neighbours else package)
            if str(package.parent) not in site.getsitepackages():
                python_path.append(str(package.parent))
    if not is_seat:
        with suppress(RefereeError):
            readable.append(Path(find_uv()))
    for name in _RUNTIMES if is_seat else (*_RUNTIMES, *_BUILD_TOOLS):
        program = _real_program(name)
        if program and not any(program.is_relative_to(folder) for folder in _SYSTEM):
            readable += _installation(program)
            path.append(str(program.parent))
    return Toolchains(
        tuple(dict.fromkeys(item for item in readable if item.exists())),
        tuple(dict.fromkeys([*path, *SYSTEM_PATH])),
        tuple(dict.fromkeys(python_path)),
    )


def _link_chain(program: Path) -> Iterator[Path]:
    """Each link on the way to a program, as any of them may lie outside the readable folders."""
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent / program.readlink()))
        yield program


def _real_program(name: str) -> Path | None:
    found = shutil.which(name)
    if found is None:
        return None
    rustup = Path(found).with_name("rustup")
    if name == "cargo" and rustup.exists():
        # This cargo only stands in for the real one, and needs its owner's home to find it.
        try:
            found = subprocess.check_output(
                [rustup, "which", name],
                cwd="/",
                text=True,
                stderr=subprocess.DEVNULL,
                timeout=_ASK_SECONDS,
            ).strip()
        except (OSError, subprocess.SubprocessError):
            return None
    return Path(found).resolve()


def _installation(program: Path) -> Iterator[Path]:
    """What lies beside a program's `bin`, unless that is more than a toolchain."""
    prefix, home = program.parent.parent, Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111
    if program.parent.name != "bin" or home.is_relative_to(prefix) or _is_dot_folder(prefix, home):
        yield program
        return
    for part in sorted(prefix.iterdir()):
        for item in sorted(part.iterdir()) if part.name == "conf" else [part]:
            if item.name not in _SETTINGS and not item.name.startswith("."):
                yield item


def _is_dot_folder(folder: Path, home: Path) -> bool:
    return folder.parent == home and folder.name.startswith(".")
