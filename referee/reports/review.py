"""A review's summary, for people."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from referee.analysis.review.judgements import DECLINED
from referee.reports.positions import position_lines, spelled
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
    console.print(
        printable(f"\n{bot['name']} loses {loss:z,.1f} points a hand", keep_lines=True),
        style="bold",
    )
    rows = [["", "Decisions", "Mistakes", "Loss a hand", "95% interval"]]
    for label, row in (*((_KINDS[kind], row) for kind, row in bot["kinds"].items()), ("All", bot)):
        value, low, high = row["loss_per_hand"].values()
        counts = f"{row['decisions']:,}", f"{row['mistakes']:,}"
        rows.append([label, *counts, f"{value:z,.1f}", interval_text(low, high, "z,.1f")])
    for line in columns(rows, {0}).splitlines():
        console.print(f"  {line}", soft_wrap=True)


def _show_mistake(console: Console, record: str, mistake: Json) -> None:
    decision, is_card = mistake["decision"], mistake["decision"] >= 4
    trick = f" (trick {decision // 4})" if is_card else ""
    place = f"game {mistake['game']}, hand {mistake['hand']}, decision {decision}{trick}"
    title = f"  {mistake['loss']:,.0f} points", "bold red"
    console.print()
    console.print(Text.assemble(title, printable(f"  {mistake['bot']} in {place}")))
    lines = position_lines(mistake["seat"], mistake["position"], is_card)
    values = {each["choice"]: each for each in mistake["values"]}
    rows = [
        [label, spelled(choice), *_figures(values[choice])]
        for label, choice in (("Chose", mistake["choice"]), ("Better", mistake["best"]))
    ]
    for line in (*lines, *columns(rows, {0, 1}).splitlines()):
        console.print(Padding(line, (0, 0, 0, 4), expand=False))
    # Never broken into lines, so that they can be copied.
    for line in (*filter(None, [mistake.get("command")]), *code_for(record, mistake)):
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
