"""Running a bot's `build` command when its sources have changed."""

from __future__ import annotations

import fcntl
import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from referee.bots.sources import digest_file, exists, is_file, walk
from referee.bots.spec import BotSpec, local_argv, quoted
from referee.bots.stamp import LOCK, STATE_FOLDER, Stamp, read_stamp, write_stamp
from referee.errors import RefereeError
from referee.text import printable

BUILD_SECONDS = 15 * 60
KEPT_OUTPUT_BYTES = 16 * 1024
SHOWN_OUTPUT_LINES = 40

# Too large to list file by file, and never sources: only their presence is checked.
_OUTPUT_FOLDERS = ("target", "node_modules", ".venv")
_POLL_SECONDS = 0.05


def ensure_built(spec: BotSpec, say: Callable[[str], None]) -> None:
    """Build the bot, unless these very sources were built and the result is still there."""
    folder = spec.cwd
    if spec.build is None or folder is None or _is_built(spec, folder):
        return
    try:
        with _build_lock(folder, lambda: say(f"Waiting for another build of {spec.name}")):
            if not _is_built(spec, folder):
                argv = local_argv(spec.build)
                say(f"Building {spec.name}: {printable(shlex.join(argv))}")
                _build(spec, folder, argv)
    except OSError as error:
        raise RefereeError(
            f"cannot build {spec.name} in {quoted(str(folder))}: {error.strerror}"
        ) from None


def _is_built(spec: BotSpec, folder: Path) -> bool:
    stamp = read_stamp(folder)
    return stamp.hash == spec.hash and all(exists(folder / name) for name in stamp.needed)


@contextmanager
def _build_lock(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    (folder / STATE_FOLDER).mkdir(exist_ok=True)
    (folder / STATE_FOLDER / ".gitignore").write_text("*\n", encoding="utf-8")
    with (folder / LOCK).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _build(spec: BotSpec, folder: Path, argv: list[str]) -> None:
    """Run the build, and note what it did to the folder however it ends."""
    last = read_stamp(folder)
    not_made = set(walk(folder)) - set(last.made)
    originals = _digests(folder, spec.files)
    for name, (before, after) in last.rewritten.items():
        if originals.get(name) == after:
            originals[name] = before
    write_stamp(folder, replace(last, hash="", building=originals))
    built = ""
    try:
        _run(spec.name, argv, folder)
        built = spec.hash
    finally:
        made = sorted(set(walk(folder)) - not_made)
        outputs = [name for name in (*_OUTPUT_FOLDERS, *spec.command) if exists(folder / name)]
        rewritten = {
            name: [originals[name], digest]
            for name, digest in _digests(folder, tuple(originals)).items()
            if digest != originals[name] and _is_generated(name, spec)
        }
        write_stamp(folder, Stamp(built, made, [*made, *outputs], rewritten))


def _is_generated(name: str, spec: BotSpec) -> bool:
    """Whether a source that changed during a build is the build's doing, not its author's."""
    path = Path(name)
    is_lock_file = path.suffix in (".lock", ".sum") or "-lock." in path.name
    return is_lock_file or any(Path(word) == path for word in spec.command[:1])


def _digests(folder: Path, names: tuple[str, ...]) -> dict[str, str]:
    return {name: digest_file(folder / name) for name in names if is_file(folder / name)}


@contextmanager
def _process_group() -> Iterator[int]:
    """A group whose leader kills it when its input closes, so also if the referee is killed."""
    leader = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
    with subprocess.Popen(leader, stdin=subprocess.PIPE, process_group=0) as process:
        try:
            yield process.pid
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _start(name: str, argv: list[str], folder: Path, group: int) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            argv,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=group,
        )
    except FileNotFoundError:
        raise RefereeError(
            f"cannot build {name}: the program {quoted(argv[0])} was not found; "
            "install it, or change build in bot.toml"
        ) from None
    except OSError as error:
        raise RefereeError(
            f"cannot build {name}: cannot run {quoted(argv[0])}: {error.strerror}"
        ) from None


def _run(name: str, argv: list[str], folder: Path) -> None:
    with _process_group() as group, _start(name, argv, folder, group) as process:
        try:
            status, output = _watch(process)
        finally:
            process.kill()
    if status == 0:
        return
    if status is None:
        what = f"was stopped at the limit of {BUILD_SECONDS / 60:g} minutes"
    elif status < 0:
        what = f"was killed by signal {-status}"
    else:
        what = f"failed with exit status {status}"
    lines = output.decode(errors="replace").strip().splitlines()[-SHOWN_OUTPUT_LINES:]
    ending = "; its output ended:\n" + "\n".join(lines) if lines else " and printed nothing"
    raise RefereeError(printable(f"the build of {name} {what}{ending}", keep_lines=True))


def _watch(process: subprocess.Popen[bytes]) -> tuple[int | None, bytes]:
    """The exit status (None when time ran out) and the end of the output."""
    assert process.stdout is not None
    pipe = process.stdout.fileno()
    poller = select.poll()
    poller.register(pipe, select.POLLIN)
    deadline = time.monotonic() + BUILD_SECONDS
    output = b""
    while time.monotonic() < deadline:
        # A child may hold the pipe open for ever, so the exit decides, not the end of the output.
        status = process.poll()
        if poller.poll(_POLL_SECONDS * 1000 if status is None else 0):
            chunk = os.read(pipe, 1024**2)
            output = (output + chunk)[-KEPT_OUTPUT_BYTES:]
            if not chunk:
                poller.unregister(pipe)
        if status is not None:
            return status, output
    return None, output
