"""Builds a copy of a bot, so that its sources stay as they were sent."""

from __future__ import annotations

import asyncio
import errno
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from referee.bots.environment.base import add_sdk_imports, create_base, environment_key
from referee.bots.environment.cache import with_environment
from referee.bots.environment.installer import find_uv, offline_arguments
from referee.bots.environment.paths import activated, python_in
from referee.bots.environment.requirements import WHEELS
from referee.bots.spec import BotSpec, local_argv
from referee.errors import BuildError
from referee.processes.builds import await_success, run_build, take_lock
from referee.processes.logs import CappedLog
from referee.sandbox import search_cache
from referee.sandbox.copying import copy_results, copy_sources, make_folder
from referee.sandbox.layout import (
    BOT_FOLDER,
    ENVIRONMENT,
    argv_inside,
    bot_variables,
    environment_mounts,
    moved,
)
from referee.sandbox.limits import Limits, SandboxError
from referee.sandbox.usage import find_disk_excess
from referee.text import quoted

_INSTALLED = ".installed"


async def build_copy(
    spec: BotSpec, target: Path, limits: Limits | None, on_output: Callable[[bytes], None]
) -> BotSpec:
    """The bot as it runs from `target`, which appears whole or not at all.

    Without `limits` the build is trusted, and runs outside a sandbox.
    """
    target = target.absolute()
    folder, environment, sign = _places(spec, target, limits)
    if not environment:
        spec = await with_environment(spec, lambda line: on_output(f"{line}\n".encode()))
    command, used = moved(spec.command, spec.root, folder), environment or spec.environment
    built = replace(spec, command=command, cwd=folder, root=folder, build=None, environment=used)
    lock = target.with_name(f".{target.name}.lock")
    try:
        if not sign.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with await take_lock(lock):
                if not sign.exists():
                    shutil.rmtree(target, ignore_errors=True)
                    with closing(CappedLog(on_output)) as log:
                        await _make(spec, target, environment, limits, log.write)
        if limits is not None and await asyncio.to_thread(search_cache.needs_filling, spec, folder):
            with await take_lock(lock):
                if await asyncio.to_thread(search_cache.needs_filling, spec, folder):
                    await search_cache.fill(built, limits)
    except OSError as error:
        where = quoted(str(error.filename or target))
        raise SandboxError(f"cannot build {spec.name}: {where}: {error.strerror}") from None
    return built


def is_built(spec: BotSpec, target: Path, limits: Limits) -> bool:
    """Whether `build_copy` would have nothing to do."""
    folder, _, sign = _places(spec, target, limits)
    return sign.exists() and not search_cache.needs_filling(spec, folder)


def _places(spec: BotSpec, target: Path, limits: Limits | None) -> tuple[Path, Path | None, Path]:
    """The bot's folder, any environment of its own, and what is there once it is built."""
    if spec.requirements and limits:
        # Its name changes with the referee's Python, and the bot is then built again.
        environment = target / f"environment-{environment_key()}"
        return target / "bot", environment, environment
    # A ladder may have been run with the sandbox and without it, which lay a bot out differently.
    return target, None, target / spec.requirements if spec.requirements else target


async def _make(
    spec: BotSpec,
    target: Path,
    environment: Path | None,
    limits: Limits | None,
    log: Callable[[bytes], None],
) -> None:
    draft = target.with_name(f".{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # A referee that was killed may have left one.
    draft.mkdir()
    try:
        draft.chmod(0o755)
        folder = draft
        if environment and limits:
            spec = replace(spec, environment=draft / environment.name)
            await _install(spec, limits, log)
            folder = draft / "bot"
            make_folder(folder)
        what = f"the build of {spec.name}"
        if spec.build and limits:
            await _run_sandboxed(what, spec, argv_inside(spec, spec.build), folder, limits, log)
        else:
            await copy_sources(spec, folder)
            if spec.build:
                argv = local_argv(spec.build, spec.environment)
                env = activated(spec.environment, os.environ)
                await run_build(what, argv, folder, env=env, on_output=log)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


async def _install(spec: BotSpec, limits: Limits, log: Callable[[bytes], None]) -> None:
    """Make the bot's environment from its bundled wheels, which only a sandbox opens."""
    assert spec.environment and spec.requirements
    empty = spec.environment.with_name("empty")
    create_base(empty)
    _let_all_read(empty)
    make_folder(spec.environment)
    argv = [find_uv(), "pip", "install", "--python", str(python_in(ENVIRONMENT)), "--no-cache"]
    argv += ["--prefix", str(BOT_FOLDER / _INSTALLED), "--link-mode=copy", "--compile-bytecode"]
    argv += offline_arguments(spec.requirements)
    wheels = [name for name in spec.files if name.startswith(f"{WHEELS}/")]
    what = f"installing the packages of {spec.name}"
    if wheels:
        needed = replace(spec, files=tuple({spec.requirements, *wheels}), environment=empty)
        await _run_sandboxed(what, needed, argv, spec.environment, limits, log, _INSTALLED)
    shutil.rmtree(empty)
    try:
        create_base(spec.environment)
        add_sdk_imports(spec.environment)
    except (IsADirectoryError, NotADirectoryError, FileExistsError, ValueError):
        raise BuildError(f"a wheel of {spec.name} replaces a part of Python; take it out") from None
    await asyncio.to_thread(_let_all_read, spec.environment)


def _let_all_read(top: Path) -> None:
    """A bot may run as another user, whatever the referee's umask."""
    for path in (top, *top.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


async def _run_sandboxed(
    what: str,
    spec: BotSpec,
    argv: list[str],
    draft: Path,
    limits: Limits,
    log: Callable[[bytes], None],
    kept: str = "",
) -> None:
    """Run a command among the bot's files, and copy what the folder `kept` then holds."""
    from referee.sandbox.box import command_problem, lone_sandbox  # It needs Linux.

    if problem := command_problem(argv):
        raise BuildError(f"{what} {problem}")
    mounts, env = environment_mounts(spec), bot_variables(spec, limits, False)
    box = lone_sandbox(argv, limits, is_seat=False, on_output=log, mounts=mounts, env=env)
    async with box as sandbox:
        folder = sandbox.outside(BOT_FOLDER)
        try:
            await copy_sources(spec, folder, sandbox.user)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            limit = f"{limits.build_disk_mb:,} MB"
            raise BuildError(f"the files of {spec.name} take more than {limit}") from None
        sandbox.release()
        await await_success(what, sandbox, limits.build_seconds)
        sandbox.end()
        await sandbox.until_empty()
        if excess := find_disk_excess(sandbox.disks, sandbox.allowed):
            raise BuildError(f"{what} used {excess}")
        if not (folder / kept).is_dir():
            return
        await copy_results(
            spec.name, folder / kept, draft, sandbox.allowed, lambda line: log(f"{line}\n".encode())
        )
