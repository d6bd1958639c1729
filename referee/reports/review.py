"""A review's summary, for people."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from referee.analysis.review.judgements import DECLINED
from referee.analysis.review.run import Review
from referee.bots.manifest import MANIFEST
from referee.bots.naming import BotLike, resolve_bots
from referee.bots.spec import BUILT_INS
from referee.errors import RefereeError
from referee.files import is_file
from referee.reports.commands import ask_commands, command_to_paste
from referee.reports.habits import habit_lines
from referee.reports.positions import position_lines, score_line, spelled
from referee.reports.wording import columns, interval_text
from referee.text import count_of, printable

Json = Mapping[str, Any]

_SHOWN = 5
_KINDS = {
    "bidding": "Bidding",
    "leading": "Leading",
    "following": "Following suit",
    "void": "Out of the suit",
}


def with_commands(review: Review, typed_coach: BotLike) -> dict[str, Any]:
    """The summary. Each mistake's `command` asks its bot if that is at hand, or else the coach."""
    summary, record = review.summary(), review.record
    ask_coach = ask_commands([typed_coach], [review.coach], record)
    bots = {bot["name"]: _bot_at_hand(bot["name"]) for bot in summary["bots"]}

    def command(mistake: Json) -> str | None:
        place = {f"--{key}": mistake[key] for key in ("game", "hand", "decision")}
        if bot := bots[mistake["bot"]]:
            flags = [str(word) for flag in place.items() for word in flag]
            return command_to_paste("ask", [bot, str(record)], flags)
        return ask_coach(review.coach.name, *place.values())

    return summary | {"mistakes": [m | {"command": command(m)} for m in summary["mistakes"]]}


def _bot_at_hand(name: str) -> str | None:
    """A record may be a stranger's, so a name is looked for only here, and is never a command."""
    if name in BUILT_INS:
        return name
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        return None
    for folder in (name, "."):
        with suppress(RefereeError):
            if is_file(Path(folder, MANIFEST)) and resolve_bots([folder])[0].name == name:
                return folder
    return f"{name}.py" if is_file(f"{name}.py") else None


def show_review(console: Console, summary: Json) -> None:
    coach = printable(summary["coach"])
    console.print(printable(f"{coach}'s review of {summary['record']}"), style="bold")
    counts = ", ".join(count_of(summary[f"{noun}s"], noun) for noun in ("game", "hand"))
    console.print(f"{counts}, {summary['seconds']:,.1f} s", style="dim")
    for bot in summary["bots"]:
        _show_bot(console, bot)
    if summary["mistakes"]:
        console.print("\nWorst mistakes", style="bold")
    for mistake in summary["mistakes"][:_SHOWN]:
        _show_mistake(console, summary["record"], mistake)
    console.print(
        f"\nThis is {coach}'s opinion, from what each seat knew. A better player than {coach} "
        "is told that it errs, so prove a change with a match. A loss is a chance of winning, "
        "put in points at that score.",
        style="dim",
    )


def _show_bot(console: Console, bot: Json) -> None:
    if (loss := bot["loss_per_hand"]["value"]) is None:
        return
    console.print(f"\n{printable(bot['name'])} loses {loss:z,.1f} points a hand", style="bold")
    rows = [["", "Decisions", "Mistakes", "Loss a hand", "95% interval"]]
    for label, row in (*((_KINDS[kind], row) for kind, row in bot["kinds"].items()), ("All", bot)):
        value, low, high = row["loss_per_hand"].values()
        counts = f"{row['decisions']:,}", f"{row['mistakes']:,}"
        figures = f"{value:z,.1f}", interval_text(low, high, "z,.1f")
        rows.append([label, *counts, *(figures if row["decisions"] else ("", ""))])
    for line in columns(rows, {0}).splitlines():
        console.print(f"  {line}", soft_wrap=True)
    if lines := habit_lines(bot["habits"]):
        console.print()
    for line in lines:
        indent = 2 + len(line) - len(line.lstrip())
        console.print(Padding(line.lstrip(), (0, 0, 0, indent), expand=False))


def _show_mistake(console: Console, record: str, mistake: Json) -> None:
    decision, is_card = mistake["decision"], mistake["decision"] >= 4
    trick = f" (trick {decision // 4})" if is_card else ""
    place = f"game {mistake['game']}, hand {mistake['hand']}, decision {decision}{trick}"
    title = f"  {mistake['loss']:,.0f} points", "bold red"
    console.print()
    console.print(Text.assemble(title, printable(f"  {mistake['bot']} in {place}")))
    lines = position_lines(mistake["seat"], mistake["position"], is_card)
    lines += [score_line(mistake["position"])] * is_card
    values = {each["choice"]: each for each in mistake["values"]}
    rows = [
        [label, spelled(choice), *_figures(values[choice])]
        for label, choice in (("Chose", mistake["choice"]), ("Better", mistake["best"]))
    ]
    for line in (*lines, *columns(rows, {0, 1}).splitlines()):
        console.print(Padding(line, (0, 0, 0, 4), expand=False))
    # Never broken into lines, so that they can be copied.
    for line in (*filter(None, [mistake["command"]]), *code_for(record, mistake)):
        console.print(f"    {printable(line)}", style="dim", soft_wrap=True)


def _figures(value: Json) -> tuple[str, str]:
    points, win = value["points"], value["win"]
    return (
        "" if points is None else f"nets {points:+z,.0f}",
        "" if win is None else f"{win:.1%} to win",
    )


def code_for(record: str, mistake: Json) -> list[str]:
    """The body of a test, which passes once `bot` makes a choice near the best."""
    good = [each["choice"] for each in mistake["values"] if each["loss"] <= mistake["loss"] / 3]
    place = ", ".join(f"{key}={mistake[key]}" for key in ("game", "hand", "decision"))
    if DECLINED in (mistake["choice"], mistake["best"]):
        place += ", unseen=True"
        check = "not " * (mistake["best"] == DECLINED) + "bot.blind_nil(view)"
    elif mistake["decision"] < 4:
        check = f"bot.bid(view) in {sorted(0 if bid == 'nil' else bid for bid in good)}"
    else:
        check = f"str(bot.play(view)) in {good}"
    return [f"view = View.from_record({record!r}, {place})", f"assert {check}"]
