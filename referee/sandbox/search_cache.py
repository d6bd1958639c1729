"""Compiling a search bot when it is built, since a seat has no time for that and keeps nothing.

The cache is code that the bot wrote. It lies in the bot's own folder, where only that bot's
sandboxes are told to look.
"""

from __future__ import annotations

import importlib.util
import re
import shutil
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path

from referee.bots.environment.base import environment_key
from referee.bots.sources import MAX_PARSED_BYTES, SEARCH_LIBRARY, sdk_digests
from referee.bots.spec import BotSpec
from referee.errors import BuildError
from referee.processes.loop import wait_for_any
from referee.sandbox import layout
from referee.sandbox.copying import copy_results, make_folder
from referee.sandbox.limits import Limits

_IMPORT = re.compile(
    rb"spades_sdk\.search|spades_bots\.ace"
    rb"|from spades_(?:sdk|bots) import (?:\([^)]{0,500}|.{0,500})\b(?:search|ace)\b"
)


def needs_filling(bot: BotSpec, built: Path) -> bool:
    """Whether its sources use the search library, and its build has no cache for this host."""
    files = (bot.home / name for name in bot.files if name.endswith(".py"))
    own = (file for file in files if "spades_sdk" not in file.relative_to(bot.home).parts)
    texts = (f.read_bytes() for f in own if f.stat().st_size <= MAX_PARSED_BYTES)
    searches = "spades_bots.ace" in bot.command or any(map(_IMPORT.search, texts))
    return searches and not (built / layout.SEARCH_CACHE / _host_key()).exists()


async def fill(bot: BotSpec, limits: Limits) -> None:
    """Start it with no referee to dial, so that it imports, compiles and exits."""
    from referee.sandbox.box import command_problem, lone_sandbox  # It needs Linux.

    assert bot.root
    argv = layout.argv_inside(bot, bot.command)
    if problem := command_problem(argv):
        raise BuildError(f"{bot.name} {problem}")
    kept, draft = bot.root / layout.SEARCH_CACHE, bot.root / f"{layout.SEARCH_CACHE}.draft"
    _remove(kept)
    _remove(draft)
    limits = replace(limits, memory_mb=max(limits.memory_mb, limits.build_memory_mb))
    mounts, env = layout.bot_mounts(bot), layout.bot_variables(bot, limits, True)
    box = lone_sandbox(argv, limits, is_seat=True, on_output=lambda _: None, mounts=mounts, env=env)
    async with box as sandbox:
        sandbox.release()
        what = f"compiling the search library for {bot.name}"
        if not await wait_for_any([sandbox.exited], limits.build_seconds):
            raise BuildError(f"{what} took over {limits.build_seconds:g} s")
        # An error of its own is left for its first start, which explains it.
        if sandbox.excess or not 0 <= sandbox.exited.result() < 128:
            raise BuildError(f"{what} {sandbox.describe_exit()}")
        sandbox.end()
        await sandbox.until_empty()
        make_folder(draft)
        written = sandbox.outside(layout.SCRATCH) / layout.SEARCH_CACHE
        if not written.is_symlink() and written.is_dir():
            await copy_results(bot.name, written, draft, sandbox.allowed, lambda _: None)
    _remove(draft / _host_key())
    (draft / _host_key()).touch()
    draft.rename(kept)


def _remove(path: Path) -> None:
    """The bot may have left anything under this name."""
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


@cache
def _host_key() -> str:
    """It changes with whatever would make the library compile again."""
    packages = [metadata.version(x) for x in ("numba", "numpy") if importlib.util.find_spec(x)]
    cpu = re.findall(r"(?m)^(?:model|flags|Features|CPU part).*", Path("/proc/cpuinfo").read_text())
    library = sdk_digests(*SEARCH_LIBRARY, "*.py")
    return environment_key(packages, sorted(set(cpu)), library)
