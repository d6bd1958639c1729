"""A diff's summary, for people and for scripts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from referee.analysis.diff.differences import BRANCH_STAGES, STAGE_WORDS
from referee.reports.positions import position_lines, spelled
from referee.text import count_of, printable, shorten

_VERDICTS = {"better": ("gains", "green"), "worse": ("loses", "red"), None: ("unclear", "yellow")}
_NOTE_CHARS = 160

Json = Mapping[str, Any]


def show_diff(console: Console, summary: Json) -> None:
    summary = {**summary, **{key: summary[key] + more for key, more in summary["takeover"].items()}}
    company = f"beside {summary['partner']} and " if summary["partner"] else ""
    console.print(
        f"{summary['new']} in the positions of {summary['old']}, "
        f"{company}against {summary['against']}",
        style="bold",
    )
    counts = (count_of(summary[f"{n}s"], n) for n in ("game", "hand", "position", "difference"))
    console.print(f"{', '.join(counts)}, {summary['seconds']:,.1f} s", style="dim")
    if summary["total"]["differences"]:
        console.print(f"\nSwings by kind, in points for {summary['new']}\n", style="bold")
        kinds = {**summary["kinds"], "all": summary["total"]}
        console.print(_indented(_sums("Kind", kinds, summary["old_plays_on"]), 2))
        console.print("\nThe same swings by situation\n", style="bold")
        console.print(_indented(_sums("Situation", summary["situations"], {}), 2))
        console.print(
            f"\nOld on: per hand if {summary['old']} plays on instead. A nil includes the play "
            "after it.\nA verdict needs more than its interval, since luck has many rows to try."
            "\nPoints are not wins: a match says which bot wins more.",
            style="dim",
        )
    if summary["top"]:
        console.print(
            "\nLargest single swings: examples, which luck may have turned round", style="bold"
        )
        console.print(
            "A choice nets its team's points in the hand less the other's, with bags counted."
            f"\n{summary['new']} plays on after either choice, but each plays out its own nils.",
            style="dim",
        )
    for row in summary["top"]:
        _show_difference(console, summary, row)
    if summary["faults"]:
        _show_faults(console, summary)
    for caveat in _caveats(summary):
        console.print(f"\n{caveat}", style="yellow")
    if summary["record"]:
        console.print()
        for label, key in (("Record", "record"), ("Logs", "logs")):
            console.print(printable(f"{label}: {summary[key]}"), style="dim", soft_wrap=True)
    console.print(f"\n{summary['conclusion']}", style="bold")


def _indented(content: Table | str, columns: int) -> Padding:
    return Padding(content, (0, 0, 0, columns), expand=False)


def _show_command(console: Console, command: str | None) -> None:
    if command:
        # Never broken into lines, so that it can be copied.
        console.print(f"    {printable(command)}", style="dim", soft_wrap=True)


def _show_difference(console: Console, summary: Json, row: Json) -> None:
    swing = row["swing"]
    trick = f" (trick {row['decision'] // 4})" if row["decision"] >= 4 else ""
    place = f"game {row['game']}, hand {row['hand']}, decision {row['decision']}{trick}"
    colour = "green" if swing > 0 else "red" if swing < 0 else "yellow"
    console.print()
    console.print(Text.assemble((f"  {swing:+z,.0f} {row['kind']}", f"bold {colour}"), "  ", place))
    for line in position_lines(row["seat"], row["position"], bool(trick)):
        console.print(_indented(line, 4))
    choices = Table.grid(padding=(0, 2, 0, 0))
    for _ in range(3):
        choices.add_column(no_wrap=True)
    choices.add_column(overflow="fold")
    for side in ("old", "new"):
        branch = row[side]
        choices.add_row(
            Text(shorten(summary[side], 16)),
            Text(f"{'plays' if trick else 'bids'} {spelled(branch['choice'])}", "bold"),
            f"nets {branch['points']:>+z4,.0f}",
            Text(printable(shorten(branch["note"], _NOTE_CHARS)), "italic"),
        )
    console.print(_indented(choices, 4))
    _show_command(console, row["new"]["command"])


def _sums(title: str, rows: Json, old_plays_on: Json) -> Table:
    table = Table(title, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    old_on = ["Old on"] if old_plays_on else []
    for header in ("Count", "Better", "Worse", "Per hand", "95% interval", *old_on, "Verdict"):
        table.add_column(header, justify="right", overflow="fold")
    for name, totals in rows.items():
        if not totals["differences"]:
            table.add_row(spelled(name), "0", style="dim")
            continue
        value, low, high = totals["points_per_hand"].values()
        second = old_plays_on.get(name)
        is_mixed = second and second["mixed"]
        table.add_row(
            spelled(name),
            *(f"{totals[key]:,}" for key in ("differences", "better", "worse")),
            Text(f"{value:+z,.1f}", "bold"),
            "too few games" if low is None else f"{low:+,.1f} to {high:+,.1f}",
            *(f"{second['points_per_hand']:+z,.1f}" if second else "" for _ in old_on),
            Text("mixed", "yellow") if is_mixed else Text(*_VERDICTS[totals["verdict"]]),
        )
    return table


def _show_faults(console: Console, summary: Json) -> None:
    console.print("\nFaults, which are never scored as swings\n", style="bold")
    for row in summary["faults"]:
        faults = count_of(row["count"], f"{row['kind']} fault")
        console.print(_indented(f"{row['bot']}: {faults} {STAGE_WORDS[row['stage']]}", 2))
    for fault in summary["first_faults"]:
        place = f"game {fault['game']}, hand {fault['hand']}, decision {fault['decision']}"
        where = "in a branch from" if fault["stage"] in BRANCH_STAGES else "in"
        detail = printable(shorten(fault["detail"], _NOTE_CHARS))
        console.print(f"\n  {fault['kind']} {where} {place}")
        console.print(_indented(f"{fault['bot']} ({fault['seat']}) {detail}", 4))
        _show_command(console, fault["command"])


def _caveats(summary: Json) -> list[str]:
    caveats = []
    if unscored := summary["unscored"]:
        caveats.append(f"Faults in branches left {count_of(unscored, 'difference')} unscored.")
    if hands := summary["replayed_hands"]:
        players = ", ".join(filter(None, (summary["old"], summary["partner"])))
        caveats.append(
            f"{players} or {summary['against']} is not deterministic: "
            f"{count_of(hands, 'hand')} went another way with the same seeds, so there both "
            "branches were played afresh. Single swings include that luck."
        )
    if changed := summary["changed_answers"]:
        caveats.append(
            f"{summary['new']} is not deterministic: asked again at each difference, it changed "
            f"{count_of(changed, 'answer')}. The ask commands may not reproduce them."
        )
    return caveats
