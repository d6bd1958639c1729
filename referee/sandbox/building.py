"""Builds a copy of a bot, so that its sources stay as they were sent."""

from __future__ import annotations

import asyncio
import errno
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path

from filelock import lock_descriptor

from referee.bots.build import await_success, run_build
from referee.bots.spec import BotSpec, local_argv, quoted
from referee.errors import BuildError
from referee.processes.logs import CappedLog
from referee.processes.process import Reaper
from referee.sandbox.box import Sandbox, command_problem
from referee.sandbox.copying import copy_results, copy_sources
from referee.sandbox.layout import BOT_FOLDER, moved
from referee.sandbox.limits import Limits, SandboxError, claim_cpu
from referee.sandbox.usage import find_disk_excess

_LOCK_POLL_SECONDS = 0.1


async def build_copy(
    spec: BotSpec, target: Path, limits: Limits | None, on_output: Callable[[bytes], None]
) -> BotSpec:
    """The bot as it runs from `target`, which appears whole or not at all.

    Without `limits` the build is trusted, and runs outside a sandbox.
    """
    target = target.absolute()
    try:
        if not target.is_dir():
            async with _sole_builder(target):
                if not target.is_dir():
                    with closing(CappedLog(on_output)) as log:
                        await _make(spec, target, limits, log.write)
    except OSError as error:
        where = quoted(str(error.filename or target))
        raise SandboxError(f"cannot build {spec.name}: {where}: {error.strerror}") from None
    command = moved(spec.command, spec.root, target)
    return replace(spec, command=command, cwd=target, root=target, build=None)


@asynccontextmanager
async def _sole_builder(target: Path) -> AsyncIterator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    path = target.with_name(f".{target.name}.lock")
    while True:
        with path.open("ab") as lock:
            # A file without links is one that its last holder has just removed.
            if lock_descriptor(lock.fileno(), blocking=False) and os.fstat(lock.fileno()).st_nlink:
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return
        await asyncio.sleep(_LOCK_POLL_SECONDS)


async def _make(
    spec: BotSpec, target: Path, limits: Limits | None, log: Callable[[bytes], None]
) -> None:
    draft = target.with_name(f".{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # A referee that was killed may have left one.
    draft.mkdir()
    try:
        draft.chmod(0o755)
        if spec.build and limits:
            await _build_sandboxed(spec, local_argv(spec.build), draft, limits, log)
        else:
            await copy_sources(spec, draft)
            if spec.build:
                what = f"the build of {spec.name}"
                await run_build(what, local_argv(spec.build), draft, on_output=log)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


async def _build_sandboxed(
    spec: BotSpec, argv: list[str], draft: Path, limits: Limits, log: Callable[[bytes], None]
) -> None:
    if problem := command_problem(argv):
        raise BuildError(f"the build of {spec.name} {problem}")
    with ExitStack() as stack:
        cpu = stack.enter_context(claim_cpu())
        reaper = stack.enter_context(closing(Reaper()))
        sandbox = Sandbox(argv, limits, is_seat=False, cpu=cpu, on_output=log, cleaner=reaper)
        stack.callback(sandbox.close_folders)
        stack.callback(sandbox.end)
        await sandbox.ready()
        folder = sandbox.outside(BOT_FOLDER)
        try:
            await copy_sources(spec, folder, sandbox.user)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            limit = f"{limits.build_disk_mb:,} MB"
            raise BuildError(f"the files of {spec.name} take more than {limit}") from None
        sandbox.release()
        await await_success(f"the build of {spec.name}", sandbox, limits.build_seconds)
        sandbox.end()
        await sandbox.until_empty()
        if excess := find_disk_excess(sandbox.disks, sandbox.allowed):
            raise BuildError(f"the build of {spec.name} used {excess}")
        await copy_results(
            spec.name, folder, draft, sandbox.allowed, lambda line: log(f"{line}\n".encode())
        )
