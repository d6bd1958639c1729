"""A tuning's result, for people."""

from __future__ import annotations

from rich.console import Console

from referee.analysis.tune.model import fewest_trials
from referee.analysis.tune.run import describe_failure
from referee.reports.wording import columns, interval_text
from referee.stats.summary import Summary
from referee.text import count_of, printable

_FAILURES_SHOWN = 5
_GO_ON = "To go on, --resume this file with a longer --time."


def show_tuning(console: Console, summary: Summary) -> None:
    beside = f" beside {summary['partner']}" if summary["partner"] else ""
    lines = [f"{summary['bot']}{beside}: {count_of(summary['trials'], 'trial')}", ""]
    if summary["too_few"] != "trials":
        lines += [*_effects(summary).splitlines(), ""]
    if failures := summary["failures"]:
        lines.append(f"{count_of(len(failures), 'trial')} failed and had no score:")
        lines += [f"  {describe_failure(each)}" for each in failures[:_FAILURES_SHOWN]]
        lines += ["  and more, which --json lists"] * (len(failures) > _FAILURES_SHOWN) + [""]
    lines += _verdict(summary)
    if summary["too_few"]:
        lines.append(_GO_ON if summary["record"] else "Tune again with a longer time.")
    if summary["record"]:
        lines.append(f"File: {summary['record']}")
    console.print("\n".join(map(printable, lines)), soft_wrap=True)


def _effects(summary: Summary) -> str:
    rows = [["Option", "Start", "Found", "Effect"]]
    mattered = summary["mattered"]
    for key in dict.fromkeys([*mattered, *summary["options"]]):
        is_moved = summary["options"][key] != summary["start"][key]
        effect = "mattered" if key in mattered else "likely, but small" if is_moved else "none seen"
        rows.append([key, str(summary["start"][key]), str(summary["options"][key]), effect])
    return columns(rows, (0, 3))


def _verdict(summary: Summary) -> list[str]:
    if summary["too_few"] == "trials":
        scored, options = summary["trials"] - len(summary["failures"]), len(summary["start"])
        return [
            f"Too few trials to say: {scored} had a score, and it takes "
            f"{fewest_trials(options)} for {count_of(options, 'option')}."
        ]
    if summary["too_few"] == "games":
        games = count_of(summary["games"], "game")
        return [f"Too few games to say if these are better: the test finished {games}."]
    if summary["options"] == summary["start"]:
        return ["Nothing was gained: the trials showed nothing better than the starting options."]
    elo = summary["elo"]
    value = "" if elo["value"] is None else f"{elo['value']:+z.0f} "
    others = f", each against {', '.join(summary['against'])}" if summary["against"] else ""
    test = (
        f"Elo over the starting options{others}: "
        f"{value}({interval_text(elo['low'], elo['high'], '+z.0f')}), "
        f"in {count_of(summary['games'], 'game')} on fresh deals."
    )
    if summary["gained"]:
        return [test, "The options found are better."]
    return [test, "Nothing was gained that the test could show. A longer --time may find more."]
