"""A tournament's summary, for people and for scripts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rich.console import Console

from referee.reports.ledger import LEDGER_TITLE, ledger_cells
from referee.reports.wording import columns
from referee.stats.summary import Summary
from referee.text import count_of, printable


def show_tournament(console: Console, summary: Summary) -> None:
    bots, games, scheduled = summary["bots"], summary["games"], summary["scheduled_games"]
    lines = [_ranking(bots), _cross_table(bots), _ledgers(bots), _conclusion(bots)] if games else []
    for bot in summary["withdrawn"]:
        reason = bot["reason"].partition("\n")[0]
        lines.append(f"Withdrawn, and none of its games count: {bot['name']}. {reason}")
    played = count_of(games, "game") if games == scheduled else f"{games:,} of {scheduled:,} games"
    lines.append(f"{played}, {count_of(summary['hands'], 'hand')} in {summary['seconds']:.1f} s")
    lines += [f"Record: {summary['record']}"] if summary["record"] else []
    lines += [f"Log of {name}: {path}" for name, path in summary["logs"].items()]
    console.print(printable("\n".join(lines), keep_lines=True), soft_wrap=True)


def _ranking(bots: Sequence[Summary]) -> str:
    rows = [["#", "Bot", "Elo (95%)", "Lead over next (95%)", "Score", "Games", "Faults"]]
    rows += [
        [
            str(bot["rank"]),
            bot["name"],
            _elo(bot["rating"]) if bot["games"] else "-",
            _elo(bot["lead"]) if bot["lead"] else "",
            _percent(bot["score"]),
            f"{bot['games']:,}",
            f"{sum(bot['faults'].values()):,}",
        ]
        for bot in bots
    ]
    return columns(rows, flush_left={1})


def _cross_table(bots: Sequence[Summary]) -> str:
    rows = [["#", "Score against", *(f"#{bot['rank']}" for bot in bots)]]
    for bot in bots:
        scores = [bot["opponents"].get(other["name"], {}).get("score") for other in bots]
        rows.append([str(bot["rank"]), bot["name"], *map(_percent, scores)])
    return columns(rows, flush_left={1})


def _ledgers(bots: Sequence[Summary]) -> str:
    rows = [["#", LEDGER_TITLE, "Made", "Set", "Bags", "Nil", "Blind nil", "All"]]
    sentences = ""
    for bot in bots:
        if gap := bot["largest_gap"]:
            ours, theirs = map(ledger_cells, bot["ledger"])
            rows += [[str(bot["rank"]), bot["name"], *ours], ["", "  its opponents", *theirs]]
            sentences += f"#{bot['rank']}: {gap['sentence']}\n"
    return f"{columns(rows, flush_left={1})}\n{sentences}" if sentences else ""


def _conclusion(bots: Sequence[Summary]) -> str:
    first, second = bots[:2]
    if not all(bot["connected"] for bot in bots):
        return "Too few pairings have played to compare all the bots."
    if first["lead"]["low"] > 0:
        return f"{first['name']} comes first, clearly ahead of {second['name']}."
    return f"First place is too close to call between {first['name']} and {second['name']}."


def _elo(estimate: Mapping[str, float]) -> str:
    value, low, high = (round(estimate[key]) for key in ("value", "low", "high"))
    if low == high:
        return "{value:+.3f} ({low:+.3f} to {high:+.3f})".format_map(estimate)
    return f"{value:+} ({low:+} to {high:+})"


def _percent(score: float | None) -> str:
    return "-" if score is None else f"{score:.1%}"
