"""Builds a copy of a bot, so that its sources stay as they were sent."""

from __future__ import annotations

import asyncio
import errno
import fcntl
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path

from referee.bots.build import BUILD_SECONDS
from referee.bots.spec import BotSpec, local_argv, quoted
from referee.processes.logs import CappedLog
from referee.processes.process import BotProcess, Reaper
from referee.sandbox.box import Sandbox, command_problem
from referee.sandbox.copying import copy_results, copy_sources
from referee.sandbox.cpus import claim_cpu
from referee.sandbox.layout import BOT_FOLDER, moved
from referee.sandbox.limits import BuildError, Limits, SandboxError
from referee.sandbox.usage import find_disk_excess
from referee.seats.clock import format_seconds
from referee.seats.launch import quote_log
from referee.text import printable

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
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                pass
            else:
                if os.fstat(lock.fileno()).st_nlink:  # Else its last holder has just removed it.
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
                await _build_trusted(spec.name, local_argv(spec.build), draft, log)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


async def _build_trusted(
    name: str, argv: list[str], folder: Path, log: Callable[[bytes], None]
) -> None:
    with closing(Reaper()) as reaper:
        try:
            process = BotProcess(argv, folder, os.environ, log, reaper)
        except OSError as error:
            problem = f"cannot run {quoted(argv[0])}: {error.strerror}"
            raise BuildError(f"the build of {name} {problem}") from None
        try:
            await _await_success(name, process, BUILD_SECONDS)
        finally:
            process.end()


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
        await _await_success(spec.name, sandbox, limits.build_seconds)
        sandbox.end()
        await sandbox.until_empty()
        if excess := find_disk_excess(sandbox.disks, sandbox.allowed):
            raise BuildError(f"the build of {spec.name} used {excess}")
        await copy_results(
            spec.name, folder, draft, sandbox.allowed, lambda line: log(f"{line}\n".encode())
        )


async def _await_success(name: str, process: BotProcess, seconds: float) -> None:
    await asyncio.wait([process.exited], timeout=seconds)
    if not process.exited.done():
        problem = f"was stopped at the limit of {format_seconds(seconds)}"
    elif process.exited.result():
        problem = process.describe_exit()
    else:
        return
    message = f"the build of {name} {problem}{quote_log(process.log_tail())}"
    raise BuildError(printable(message, keep_lines=True))
