"""Taking a bot through the protocol, step by step."""

from __future__ import annotations

from collections.abc import Callable

from referee.analysis.check.results import Report, Status, StepResult
from referee.analysis.check.steps import check_bot
from referee.bots.doubts import say_doubts
from referee.bots.naming import resolve_bots
from referee.bots.ready import ready_bots
from referee.errors import InputError
from referee.matches.plan import new_header
from referee.matches.settings import Settings
from referee.processes.loop import run_blocking
from referee.seats.launch import Launcher
from referee.text import say

__all__ = ["Report", "Status", "StepResult", "check_bot", "check_named_bot"]


def check_named_bot(
    bot: str, settings: Settings, on_step: Callable[[StepResult], None]
) -> tuple[str, Report]:
    """Build a bot and check it as a match with these settings would start it."""
    (spec,) = resolve_bots([bot], settings.options)
    if spec.is_manual:
        raise InputError("check starts its bot itself; to debug one decision, use referee ask")
    say_doubts([spec], say)
    header = new_header(settings, [], (), say)

    async def check() -> Report:
        assert header.clock
        launcher = Launcher(header.startup_time)
        async with ready_bots([spec], say, rebuild=settings.rebuild) as bots:
            return await check_bot(
                bots[spec.name], launcher, header.rules, header.clock, on_step=on_step
            )

    return spec.name, run_blocking(check())
