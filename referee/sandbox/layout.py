"""What a sandbox looks like from within: its files and its environment."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from referee.bots.environment.paths import activated
from referee.bots.spec import BotSpec, local_argv
from referee.sandbox.limits import Limits, SandboxError
from referee.sandbox.toolchains import find_toolchains
from referee.text import quoted

BOT_FOLDER = Path("/bot")
"""A bot is built and run at the same path, as some builds record it."""
SCRATCH = Path("/tmp")
ENVIRONMENT = Path("/environment")
SEARCH_CACHE = ".search-cache"

_DEVICES = {
    "null": "null",
    "full": "full",
    "random": "random",
    "urandom": "urandom",
    # It reads the same but cannot be mapped, which would give memory that nobody is charged for.
    "zero": "full",
}
_DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "shm": str(SCRATCH),
}


def system_mounts(limits: Limits, is_seat: bool) -> Iterator[str]:
    """Arguments for bubblewrap. They follow the scratch space, under which Python may lie."""
    for path in limits.extra_paths:
        if not (Path(path).is_absolute() and Path(path).exists()):
            raise SandboxError(f"extra_paths: {quoted(path)} must be a full path that exists")
    wanted = {*find_toolchains(is_seat).readable, *map(Path, limits.extra_paths)}
    for folder in sorted(path for path in wanted if wanted.isdisjoint(path.parents)):
        yield from read_only(folder, folder)
        for hidden in map(Path, map(os.path.realpath, limits.hidden)):
            if hidden.is_relative_to(folder.resolve()) and hidden.is_dir():
                cover = str(folder / hidden.relative_to(folder.resolve()))
                yield from ("--size", "4096", "--tmpfs", cover, "--remount-ro", cover)
    yield from ("--proc", "/proc", "--remount-ro", "/proc", "--dir", "/dev")
    for name, source in _DEVICES.items():
        yield from ("--dev-bind", f"/dev/{source}", f"/dev/{name}")
    for name, target in _DEVICE_LINKS.items():
        yield from ("--symlink", target, f"/dev/{name}")


def read_only(source: Path, place: Path) -> tuple[str, ...]:
    # Left to itself, bubblewrap makes the folders on the way private to their owner.
    return ("--dir", str(place.parent), "--ro-bind", str(source), str(place))


def bot_mounts(spec: BotSpec) -> Iterator[str]:
    """A bot's folder; or, for a bot without one, its files and none of their neighbours."""
    yield from environment_mounts(spec)
    if spec.cwd:
        yield from read_only(spec.cwd, BOT_FOLDER)
    elif spec.root:
        for name in spec.files:
            yield from read_only(spec.root / name, BOT_FOLDER / name)


def environment_mounts(spec: BotSpec) -> tuple[str, ...]:
    return read_only(spec.environment, ENVIRONMENT) if spec.environment else ()


def argv_inside(spec: BotSpec, command: Sequence[str]) -> list[str]:
    return local_argv(moved(command, spec.root, BOT_FOLDER), spec.environment and ENVIRONMENT)


def bot_variables(spec: BotSpec, limits: Limits, is_seat: bool) -> dict[str, str]:
    if spec.environment is None:
        return {}
    # The referee's packages would come before the bot's own.
    return {**activated(ENVIRONMENT, environment(limits, is_seat)), "PYTHONPATH": ""}


def moved(command: Sequence[str], old: Path | None, new: Path) -> tuple[str, ...]:
    """The command for a bot whose files have moved. A word may be a path, or FLAG=PATH."""

    def move(word: str) -> str:
        for path in (word, word.partition("=")[2]):
            if old and Path(path).is_relative_to(old):
                return f"{word.removesuffix(path)}{new / Path(path).relative_to(old)}"
        return word

    return tuple(map(move, command))


def environment(limits: Limits, is_seat: bool) -> dict[str, str]:
    tools = find_toolchains(is_seat)
    extra = [f"{path}/bin" for path in limits.extra_paths if Path(path, "bin").is_dir()]
    memory_mb = limits.memory_mb if is_seat else limits.build_memory_mb
    variables = {
        "PATH": ":".join([*extra, *tools.path]),
        "HOME": str(SCRATCH),
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        # These runtimes would size their heaps by the host's memory.
        "JAVA_TOOL_OPTIONS": f"-Xmx{max(8, memory_mb * 3 // 5)}m",
        "GOMEMLIMIT": f"{max(1, memory_mb * 3 // 4)}MiB",
        "GOTOOLCHAIN": "local",
        "SPADES_SEARCH_CACHE": f"{SCRATCH / SEARCH_CACHE}:{BOT_FOLDER / SEARCH_CACHE}",
    }
    if tools.python_path:
        variables["PYTHONPATH"] = ":".join(tools.python_path)
    return variables
