"""Running a bot's `build` command when its sources have changed."""

from __future__ import annotations

import asyncio
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from referee.bots.environment.paths import activated
from referee.bots.sources import digest_file, exists, is_file, walk
from referee.bots.spec import BotSpec, local_argv, quoted
from referee.bots.stamp import LOCK, STATE_FOLDER, Stamp, read_stamp, write_stamp
from referee.errors import BuildError, RefereeError
from referee.processes.loop import wait_for_any
from referee.processes.process import BotProcess, Reaper
from referee.text import printable

BUILD_SECONDS = 15 * 60

# Too large to list file by file, and never sources: only their presence is checked.
_OUTPUT_FOLDERS = ("target", "node_modules", ".venv")
_POLL_SECONDS = 0.05


async def ensure_built(spec: BotSpec, say: Callable[[str], None], *, rebuild: bool = False) -> None:
    """Build the bot, unless these very sources were built and the result is still there."""
    folder = spec.cwd
    if spec.build is None or folder is None:
        return
    if not rebuild and await asyncio.to_thread(_is_built, spec, folder):
        say(f"Kept the build of {spec.name}, whose sources are unchanged; --rebuild builds again.")
        return
    try:
        (folder / STATE_FOLDER).mkdir(exist_ok=True)
        (folder / STATE_FOLDER / ".gitignore").write_text("*\n", encoding="utf-8")
        with (folder / LOCK).open("ab") as lock:
            await take_lock(lock, lambda: say(f"Waiting for another build of {spec.name}"))
            if rebuild or not await asyncio.to_thread(_is_built, spec, folder):
                argv = local_argv(spec.build, spec.environment)
                say(f"Building {spec.name}: {printable(shlex.join(argv))}")
                await _build(spec, folder, argv)
    except OSError as error:
        raise RefereeError(
            f"cannot build {spec.name} in {quoted(str(folder))}: {error.strerror}"
        ) from None


async def take_lock(file: BinaryIO, on_wait: Callable[[], None]) -> None:
    """Lock the file until it is closed."""
    from filelock import lock_descriptor

    if not lock_descriptor(file.fileno(), blocking=False):
        on_wait()
        while not lock_descriptor(file.fileno(), blocking=False):
            await asyncio.sleep(_POLL_SECONDS)


async def run_build(
    what: str,
    argv: list[str],
    folder: Path,
    *,
    key: str = "build",
    env: Mapping[str, str] = os.environ,
    on_output: Callable[[bytes], None] = lambda _: None,
) -> None:
    """Run the command that `key` gives in a `bot.toml`. Nothing that it starts outlives it."""
    reaper = Reaper()
    try:
        try:
            process = BotProcess(argv, folder, env, on_output, reaper)
        except OSError as error:
            raise BuildError(
                f"{what} cannot run {quoted(argv[0])}: {error.strerror}; "
                f"install it, or change {key} in bot.toml"
            ) from None
        try:
            await await_success(what, process, BUILD_SECONDS)
        finally:
            process.end()
    finally:
        await asyncio.to_thread(reaper.close)


async def await_success(what: str, process: BotProcess, seconds: float) -> None:
    """Raises `BuildError`, with the end of the output, unless the process succeeds in time."""
    await wait_for_any([process.exited], seconds)
    if not process.exited.done():
        limit = f"{seconds / 60:g} minutes" if seconds >= 120 else f"{seconds:g} s"
        problem = f"was stopped at the limit of {limit}"
    elif process.exited.result():
        problem = process.describe_exit()
    else:
        return
    output = process.log_tail().strip()
    ending = f"; its output ended:\n{output}" if output else " and printed nothing"
    raise BuildError(printable(f"{what} {problem}{ending}", keep_lines=True))


def _is_built(spec: BotSpec, folder: Path) -> bool:
    stamp = read_stamp(folder)
    return stamp.hash == spec.hash and all(exists(folder / name) for name in stamp.needed)


async def _build(spec: BotSpec, folder: Path, argv: list[str]) -> None:
    """Run the build, and note what it did to the folder however it ends."""
    last = read_stamp(folder)
    not_made = await asyncio.to_thread(lambda: set(walk(folder))) - set(last.made)
    originals = await asyncio.to_thread(_digests, folder, spec.files)
    for name, (before, after) in last.rewritten.items():
        if originals.get(name) == after:
            originals[name] = before
    write_stamp(folder, replace(last, hash="", building=originals))
    built = ""
    try:
        env = activated(spec.environment, os.environ)
        await run_build(f"the build of {spec.name}", argv, folder, env=env)
        built = spec.hash
    finally:
        made = await asyncio.to_thread(lambda: sorted(set(walk(folder)) - not_made))
        digests = await asyncio.to_thread(_digests, folder, tuple(originals))
        outputs = [name for name in (*_OUTPUT_FOLDERS, *spec.command) if exists(folder / name)]
        rewritten = {
            name: [originals[name], digest]
            for name, digest in digests.items()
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
