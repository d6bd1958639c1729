"""A match's summary, for people and for scripts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from referee.reports.ledger import LEDGER_TITLE, ledger_rows
from referee.reports.wording import interval_text
from referee.stats.summary import Summary, estimate_note, points_coverage
from referee.text import count_of, printable, shorten

_HALF_BAR = 10
_NOTHING = "-"


def show_match(console: Console, summary: Summary) -> None:
    console.print(_headline(summary))
    console.print(_extent(summary), style="dim")
    if summary["games"]:
        for table in (
            _estimates(summary, console.options.ascii_only),
            _evidence(summary),
            _scouting(summary["scouting"]),
        ):
            console.print()
            console.print(Padding(table, (0, 0, 0, 2), expand=False))
        _show_ledger(console, summary)
        tables = summary["hand_pairs"] and "The scouting and the ledger count both tables."
        notes = tables, estimate_note(summary), points_coverage(summary), _partner_hint(summary)
        for note in filter(None, notes):
            console.print()
            console.print(printable(note), style="dim")
    console.print()
    files = [f"Record: {record}" for record in summary["records"]]
    files += [f"Log of {name}: {path}" for name, path in summary["logs"].items()]
    for file in files:
        console.print(printable(file), style="dim", soft_wrap=True)
    console.print()
    verdict = (summary["sprt"] or summary)["verdict"]
    colour = "yellow" if verdict is None else "green" if verdict in ("better", "H1") else "red"
    console.print(printable(summary["conclusion"]), style=f"bold {colour}")


def _partner_hint(summary: Summary) -> str | None:
    """After a win beside itself, since a gain may need a partner who plays the same way."""
    has_won = (summary["sprt"] or summary)["verdict"] in ("better", "H1")
    if not has_won or summary["score"]["value"] <= 0.5 or "bots" in summary["ledger"][0]:
        return None
    name = summary["teams"][0]["name"]
    return f"{name} partnered itself. To see if it also wins beside a stranger: --partner novice"


def _headline(summary: Summary) -> Text:
    first, second = summary["teams"]
    headline = Text(style="bold")
    headline.append(printable(f"{first['name']} {first['wins']:,}"))
    headline.append(printable(f" - {second['wins']:,} {second['name']}"))
    if against := summary["against"]:
        headline.append(printable(f", in wins over {against['name']}"), "not bold")
    # In a diff's record, only the first team has the partner.
    if summary["partner"] and (against or "bots" in summary["ledger"][1]):
        headline.append(printable(f", each beside {summary['partner']['name']}"), "not bold")
    if summary["draws"]:
        headline.append(f", {count_of(summary['draws'], 'draw')}", "not bold")
    return headline


def _extent(summary: Summary) -> str:
    pairs = summary["pair_counts"]
    dealt = "on fresh deals" if pairs is None else f"in {count_of(sum(pairs), 'duplicate pair')}"
    if summary["hand_pairs"]:
        dealt = "with each hand played again at a second table"
    elif summary["against"]:
        dealt = "in sets of four on the same deals"
    extent = f"{count_of(summary['games'], 'game')} {dealt}, {count_of(summary['hands'], 'hand')}"
    return extent + (f", {summary['seconds']:,.1f} s" if summary["seconds"] else "")


def _table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column(headers[0], no_wrap=True, min_width=22)
    for header in headers[1:]:
        table.add_column(Text(printable(header)), justify="right", overflow="fold")
    return table


def _estimates(summary: Summary, ascii_only: bool) -> Table:
    table = _table("Result", shorten(summary["teams"][0]["name"], 12), "95% interval", "")
    table.columns[-1].header = "worse".ljust(_HALF_BAR) + "better".rjust(_HALF_BAR + 1)
    for label, key, form, even in (
        ("Win rate", "score", ".1%", 0.5),
        ("Elo", "elo", "+z,.0f", 0),
        ("Points per hand", "points_per_hand", "+z,.1f", 0),
    ):
        value, low, high = summary[key].values()
        # Elo would only repeat the bar of the win rate.
        drawn = key != "elo" and low is not None
        bar = _bar(value - even, low - even, high - even, ascii_only) if drawn else ""
        table.add_row(
            label, Text(_number(value, form), "bold"), interval_text(low, high, form), bar
        )
    return table


def _bar(value: float, low: float, high: float, ascii_only: bool) -> Text:
    """The interval around a mark for no difference, which it covers only if it holds zero."""
    line, mark, crossed, dot = "-|+o" if ascii_only else "─│┼●"
    scale = _HALF_BAR / max(-low, high)

    def cell(number: float) -> int:
        cells = round(number * scale)
        return _HALF_BAR + (max(1, cells) if low > 0 else min(-1, cells) if high < 0 else cells)

    cells = [line if cell(low) <= i <= cell(high) else " " for i in range(2 * _HALF_BAR + 1)]
    cells[_HALF_BAR] = crossed if low <= 0 <= high else mark
    cells[cell(value)] = dot
    colour = "green" if low > 0 else "red" if high < 0 else "yellow"
    return Text("".join(cells), colour, justify="left", no_wrap=True)


def _evidence(summary: Summary) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True, min_width=22)
    chance = summary["chance_better"]
    odds = "over 99.9%" if chance > 0.999 else "under 0.1%" if chance < 0.001 else f"{chance:.1%}"
    table.add_row("Chance of being better", odds)
    if pairs := summary["pair_counts"]:
        table.add_row(
            "Pairs", f"{sum(pairs[3:]):,} won, {pairs[2]:,} tied, {sum(pairs[:2]):,} lost"
        )
    if paired := summary["hand_pairs"]:
        table.add_row(
            "Hands that differed", f"{paired['differing_hands']:,} of {summary['hands']:,}"
        )
        for label, key, form in (("win rate", "real_score", ".1%"), ("Elo", "real_elo", "+z,.0f")):
            value, low, high = paired[key].values()
            bounds = interval_text(low, high, form)
            table.add_row(f"Real games' {label}", f"{_number(value, form)} ({bounds})")
    if against := summary["against"]:
        rates = (
            f"{team['name']} {_number(score, '.1%')}"
            for team, score in zip(summary["teams"], against["scores"], strict=True)
        )
        label = f"Against {shorten(against['name'], 14)}"
        table.add_row(Text(printable(label)), Text(printable(", ".join(rates))))
    luck = [f"{x:.0%} in {key}" for key, x in summary["luck_removed"].items() if x is not None]
    if luck:
        table.add_row("Luck removed by pairs", ", ".join(luck))
    if sprt := summary["sprt"]:
        table.add_row(
            f"SPRT, Elo {sprt['elo0']:g} or {sprt['elo1']:g}",
            f"LLR {sprt['llr']:+z.2f} (H0 at {sprt['lower']:+.2f}, H1 at {sprt['upper']:+.2f})",
        )
    return table


def _show_ledger(console: Console, summary: Summary) -> None:
    if gap := summary["largest_gap"]:
        table = _table(LEDGER_TITLE, *(team["name"] for team in summary["ledger"]), "Gap")
        for row in ledger_rows(summary["ledger"]):
            table.add_row(*map(Text, row))
        for part in (table, Text(printable(gap["sentence"]))):
            console.print(Padding(part, (1, 0, 0, 2), expand=False))


def _scouting(bots: list[dict[str, Any]]) -> Table:
    table = _table("Scouting", *(bot["name"] for bot in bots))
    for column in table.columns[1:]:
        column.min_width = 11
    rows: dict[str, Callable[[dict[str, Any]], str]] = {
        "Set rate": lambda bot: _number(bot["set_rate"], ".1%"),
        "Bid error, tricks": lambda bot: _number(bot["bid_error"], ".2f"),
        "Tricks taken less bid": lambda bot: _number(bot["bid_bias"], "+z.2f"),
        "Bags per hand": lambda bot: _number(bot["bags_per_hand"], ".2f"),
        "Nils made": lambda bot: _share(*bot["nil"].values()),
        "Blind nils made": lambda bot: _share(*bot["blind_nil"].values()),
        "Opposing nils broken": lambda bot: _share(*bot["opposing_nils"].values()),
        "Think time, median": lambda bot: _duration(bot["think_seconds"]["median"]),
        "Think time, p99": lambda bot: _duration(bot["think_seconds"]["p99"]),
        "Think time, longest": lambda bot: _duration(bot["think_seconds"]["longest"]),
        "CPU time, mean": lambda bot: _duration(bot["think_seconds"]["cpu"]),
        "Faults": lambda bot: _faults(bot["faults"]),
    }
    for label, cell in rows.items():
        table.add_row(label, *map(cell, bots))
    return table


def _number(number: float | None, form: str) -> str:
    if number is None:
        return _NOTHING
    return format(number, form if number else form.removeprefix("+"))


def _share(whole: int, part: int) -> str:
    return f"{part:,} of {whole:,}" if whole else _NOTHING


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    return (
        f"{seconds:,.2f} s"
        if seconds >= 1
        else f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
    )


def _faults(faults: dict[str, int]) -> str:
    return "\n".join(f"{count:,} {kind}" for kind, count in faults.items() if count) or "0"
