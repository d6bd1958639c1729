"""Commands for the user to paste."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from referee.analysis.diff.summary import AskCommand
from referee.bots.naming import BotLike, pinned, resolve_bots
from referee.bots.spec import BotSpec
from referee.matches.settings import Settings
from referee.processes.system import find_program, shell_line
from referee.records.header import Header


def resume_flags(settings: Settings, header: Header) -> list[str]:
    """The flags that a resume must be given again, as the record does not hold them."""
    words = ["--gauntlet"] * settings.gauntlet + ["--mixed"] * settings.mixed
    commits = {bot.name: bot.commit for bot in header.bots}
    for flag, typed, bot in (
        ("--against", settings.against, header.against),
        ("--partner", settings.partner, header.partner),
    ):
        if bot:
            words += [flag, pinned(str(typed), bot, commits[bot])]
    if settings.startup_time not in (None, header.startup_time):
        words += ["--startup-time", f"{settings.startup_time:g}"]
    if settings.strict not in (None, header.strict):
        words.append("--strict" if settings.strict else "--no-strict")
    for name in ("csv", "concurrency", "tables", "cluster"):
        if value := getattr(settings, name):
            words += [f"--{name}", str(value)]
    return words


def pinned_bots(typed_bots: Sequence[str], header: Header) -> list[str]:
    """The bots of a match or a tournament as typed, but with a commit for each revision."""
    assert header.schedule
    commits = {bot.name: bot.commit for bot in header.bots}
    names = list(commits) if header.tournament else header.schedule.compared()
    return [
        pinned(text, name, commits[name]) for text, name in zip(typed_bots, names, strict=False)
    ]


def ask_commands(
    typed_bots: Sequence[BotLike], bots: Sequence[BotSpec], record: Path | None
) -> AskCommand:
    naming = {}
    for given, bot in zip(typed_bots, bots, strict=True):
        if record is None or isinstance(given, type):
            continue
        typed = given if isinstance(given, str) else str(Path(given).absolute())
        (alone,) = resolve_bots([typed])
        # Keep a name like mason-2, or `ask` would take the bot for its namesake in the record.
        text = typed if alone.name == bot.name else f"{bot.name}={typed}"
        if bot.revision:
            text = pinned(typed, bot.name, bot.revision.commit)
        options = [
            word
            for key, value in bot.options.items()
            if alone.options.get(key) != value
            for word in ("--option", f"{bot.name}.{key}={value}")
        ]
        naming[bot.name] = [text, str(record)], options

    def command(name: str, game: int, hand: int, decision: int) -> str | None:
        if name not in naming:
            return None
        arguments, options = naming[name]
        flags = ["--game", str(game), "--hand", str(hand), "--decision", str(decision), *options]
        return command_to_paste("ask", arguments, flags)

    return command


def command_to_paste(command: str, arguments: Sequence[str], flags: Sequence[str]) -> str:
    dashed = any(argument.startswith("-") for argument in arguments)
    words = [*flags, "--", *arguments] if dashed else [*arguments, *flags]
    return shell_line([*_program_words(), command, *words])


def _program_words() -> list[str]:
    """The referee as it was started, since it need not be on PATH."""
    script = Path(sys.argv[0])
    if script.stem != "referee":  # As a module, or as a library.
        return [sys.executable, "-m", "referee"]
    on_path, started = find_program(script.name), find_program(str(script.absolute()))
    return [script.name if on_path and started and Path(started).samefile(on_path) else sys.argv[0]]
