"""Taking a bot through the protocol, step by step."""

from __future__ import annotations

from collections.abc import Callable

from referee.analysis.check.results import Report, Status, StepResult
from referee.analysis.check.steps import check_bot
from referee.bots.naming import resolve_bots
from referee.bots.spec import SpecKind
from referee.errors import InputError
from referee.matches.context import RunContext
from referee.matches.settings import Settings
from referee.seats.launch import Launcher
from referee.seats.listener import Listener

__all__ = ["Report", "Status", "StepResult", "check_bot", "check_named_bot"]


def check_named_bot(
    bot: str, settings: Settings, display: Listener, on_step: Callable[[StepResult], None]
) -> tuple[str, Report]:
    """Build a bot and check it as a match with these settings would start it."""
    (spec,) = resolve_bots([bot], settings.options)
    if spec.kind is SpecKind.MANUAL:
        raise InputError("check starts its bot itself; to debug one decision, use referee ask")
    context = RunContext([spec], settings, display)
    rules, clock, launcher = (
        context.header.rules,
        context.header.clock,
        Launcher(context.startup_time),
    )
    assert clock
    return spec.name, context.run(
        lambda: check_bot(
            context.ready[spec.name],
            launcher,
            rules,
            clock,
            on_step=on_step,
            on_output=context.notice_compiling,
        )
    )
