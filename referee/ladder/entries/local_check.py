"""`referee check --as-ladder`: an upload's whole way, on its author's machine.

It needs none of the `ladder` extra.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace

from referee.analysis.check import Report, StepResult, check_bot
from referee.bots.naming import resolve_bots
from referee.ladder.entries.source import prepare_source, spec_in
from referee.ladder.settings import TEMPLATE, load_settings
from referee.matches.context import RunContext
from referee.matches.runner import new_launcher
from referee.matches.settings import Settings
from referee.processes.loop import run_blocking
from referee.processes.work_folder import work_folder
from referee.sandbox.building import build_copy
from referee.sandbox.limits import Limits
from referee.seats.listener import Listener
from referee.submit.bundle import make_bundle, resolve_entry
from referee.submit.client import UploadLimits
from referee.submit.wheels import this_python
from referee.text import say


def check_as_ladder(
    bot: str, settings: Settings, display: Listener, on_step: Callable[[StepResult], None]
) -> tuple[str, Report]:
    """Bundle, unpack, build and check a bot as a ladder with the default limits would."""
    entry = resolve_entry(bot)
    options = resolve_bots([bot], settings.options)[0].options if settings.options else None
    header = RunContext([], settings, display).header
    ladder = load_settings(TEMPLATE)
    uploads, limits = ladder.uploads, _if_it_works(ladder.sandbox.limits())
    allowed = UploadLimits(
        uploads.max_mb, uploads.max_unpacked_mb, uploads.max_files, this_python()
    )
    with work_folder("referee-check-") as work:
        archive = make_bundle(entry, work, allowed, "", say)
        source = prepare_source(archive, archive.name, work / "source", uploads)
        spec = spec_in(work / "source", entry.name, source.hash)

        async def check() -> Report:
            assert header.clock
            built = await build_copy(spec, work / "built", limits, lambda _: None)
            built = replace(built, options=options or built.options)
            launcher = new_launcher(header.startup_time, limits)
            return await check_bot(built, launcher, header.rules, header.clock, on_step=on_step)

        return entry.name, run_blocking(check())


def _if_it_works(limits: Limits) -> Limits | None:
    """The limits, if this machine has a sandbox. Either way the author is told."""
    problems = ["it needs Linux"]
    if sys.platform == "linux":
        from referee.sandbox.probing import probe

        problems = [p.detail for p in probe(limits) if p.essential and not p.works]
    if problems:
        say(
            f"warning: there is no sandbox here ({problems[0]}). The bundle is built and checked "
            "without one, so a bot that needs the network, other files or more than "
            f"{limits.memory_mb:,} MB may pass here and fail on a ladder"
        )
        return None
    say(f"Checking in the sandbox: no network, and {limits.memory_mb:,} MB for each seat")
    return limits
