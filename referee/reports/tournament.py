"""A tournament's summary, for people and for scripts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console

from referee.game.mixed import FEWEST_BOTS
from referee.reports.ledger import LEDGER_TITLE, ledger_cells
from referee.reports.wording import columns
from referee.stats.summary import Summary
from referee.text import count_of, printable

OWN_GAIN = "Gain beside itself (95%)"
MIXED_SCALE = (
    "A rating comes from a bot's games beside the others, and the field's mean is 0.",
    "A team's Elo is the mean of its two members' ratings, plus what they gain together.",
)


def show_tournament(console: Console, summary: Summary) -> None:
    bots, games, scheduled = summary["bots"], summary["games"], summary["scheduled_games"]
    lines = []
    if games and summary["tournament"] == "mixed":
        lines = _mixed(bots, summary["partnerships"])
    elif games:
        lines = [_ranking(bots), _cross_table(bots), _ledgers(bots), _conclusion(bots)]
        if partner := summary["partner"]:
            lines[-1] = f"Each played beside {partner['name']}. {lines[-1]}"
            if void := partner["games_left_out"]:
                where = f"on deals where {partner['name']} forfeited"
                lines.append(f"Left out: {count_of(void, 'game')} {where}.")
    for bot in summary["withdrawn"]:
        reason = bot["reason"].partition("\n")[0]
        lines.append(f"Withdrawn, and none of its games count: {bot['name']}. {reason}")
    played = count_of(games, "game") if games == scheduled else f"{games:,} of {scheduled:,} games"
    lines.append(f"{played}, {count_of(summary['hands'], 'hand')} in {summary['seconds']:.1f} s")
    lines += [f"Record: {summary['record']}"] if summary["record"] else []
    lines += [f"Log of {name}: {path}" for name, path in summary["logs"].items()]
    console.print(printable("\n".join(lines), keep_lines=True), soft_wrap=True)


def _mixed(bots: Sequence[Summary], partnerships: Sequence[Summary]) -> list[str]:
    if not all(bot["connected"] for bot in bots):
        if len(bots) < FEWEST_BOTS:
            return ["Too few bots are left to rate each alone."]
        return ["Too few games have been played to rate each bot alone."]
    gains = own_gains(partnerships)
    rows = [["#", "Bot", "Elo alone (95%)", "Lead over next (95%)", OWN_GAIN, "Games", "Faults"]]
    for row, bot in zip(_rows(bots), bots, strict=True):
        gain = gains[bot["name"]]
        rows.append([*row[:4], _elo(gain) if gain else "unknown", *row[5:]])
    table = columns(rows, flush_left={1})
    return [table, *MIXED_SCALE, "", *findings(partnerships), _conclusion(bots)]


def own_gains(partnerships: Iterable[Summary]) -> dict[str, Summary | None]:
    """What each bot gains beside itself."""
    return {each["bots"][0]: each["gain"] for each in partnerships if len({*each["bots"]}) == 1}


def findings(partnerships: Sequence[Summary]) -> list[str]:
    """A sentence for each partnership that is clearly better or worse than its members."""
    bots = len(own_gains(partnerships))
    if not any(each["gain"] for each in partnerships):
        return ["It takes four bots to tell what a partnership gains."]
    sentences = []
    named = [each for each in partnerships if each["verdict"]]
    for each in named:
        (first, second), gain = each["bots"], f"{_elo(each['gain'])} Elo"
        if first == second:
            who = f"{first} does {each['verdict']} beside itself than its rating says"
        else:
            who = f"{first} and {second} do {each['verdict']} together than their ratings say"
        sentences.append(f"{who}: {gain}.")
    if bots == 4 and any(len({*each["bots"]}) == 2 for each in named):
        sentences.append(
            "Of four bots, any two show the same gain as the other two. Add a fifth to see whose "
            "it is."
        )
    return sentences or [
        f"No partnership's gain is clear, with {len(partnerships)} teams to judge."
    ]


def _ranking(bots: Sequence[Summary]) -> str:
    rows = [["#", "Bot", "Elo (95%)", "Lead over next (95%)", "Score", "Games", "Faults"]]
    return columns(rows + _rows(bots), flush_left={1})


def _rows(bots: Sequence[Summary]) -> list[list[str]]:
    return [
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
