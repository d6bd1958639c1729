"""A diff's result as one JSON-ready object, and the sentence that closes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from referee.analysis.diff.differences import (
    BRANCH_STAGES,
    Branch,
    Difference,
    DiffTally,
    Kind,
    KindTotals,
    Stage,
)
from referee.analysis.diff.run import Diff
from referee.analysis.diff.verdicts import Verdicts, direction
from referee.analysis.positions import position_of
from referee.matches.forfeits import Forfeit
from referee.text import count_of
from spades_sdk import Card
from spades_sdk.spelling import SEATS

AskCommand = Callable[[str, int, int, int], str | None]
"""Given a bot's name, a game, a hand and a decision, the command that asks it again, if any can."""


def summarise_diff(diff: Diff, ask_command: AskCommand) -> dict[str, Any]:
    tally, gain = diff.tally, diff.tally.gain
    verdicts = Verdicts(tally)
    old, new, against, *_ = (bot.name for bot in diff.bots)
    return {
        "record": diff.recording.path and str(diff.recording.path),
        "logs": diff.recording.log_folder and str(diff.recording.log_folder),
        "old": old,
        "new": new,
        "against": against,
        "partner": diff.header.partner,
        "seed": diff.header.seed,
        "games": tally.games,
        "hands": tally.hands,
        "positions": tally.positions,
        "seconds": diff.seconds,
        "replayed_hands": tally.replayed_hands,
        "changed_answers": tally.changed_answers,
        "differences": gain.total.differences + gain.unscored,
        "unscored": gain.unscored,
        "kinds": {
            kind.value: _totals(totals, verdicts.kinds[kind]) for kind, totals in gain.kinds.items()
        },
        "situations": {
            situation.value: _totals(totals, verdicts.situations[situation])
            for situation, totals in gain.situations.items()
        },
        "total": _totals(gain.total, direction(gain.total.interval())),
        "old_plays_on": {
            kind.value: {
                "points_per_hand": totals.interval().value,
                "mixed": kind in verdicts.mixed,
            }
            for kind, totals in tally.old_plays_on.kinds.items()
            if kind is not Kind.NIL
        },
        "top": [_difference(each, old, new, ask_command) for each in gain.largest],
        **_faults(tally, (Stage.GAME, Stage.POSITION, Stage.BRANCH), ask_command),
        "takeover": {
            "unscored": tally.failed_takeovers,
            **_faults(tally, (Stage.TAKEOVER,), ask_command),
        },
        "warnings": diff.warnings,
        "conclusion": conclusion(tally, old, new),
    }


def conclusion(tally: DiffTally, old: str, new: str) -> str:
    """The overall result first, so that no kind is mistaken for it."""
    if not tally.positions:
        return "No hand was finished, so nothing was compared."
    failed = sum(count for (bot, _, _), count in tally.fault_counts.items() if bot == new)
    warning = f" It faulted {count_of(failed, 'time')}, which no swing counts." if failed else ""
    total = tally.gain.total
    differences = total.differences + tally.gain.unscored
    if not differences:
        where = "wherever it answered" if failed else f"at all {tally.positions:,} positions"
        return f"{new} decided as {old} did {where}.{warning}"
    opening = f"{new} differs in {count_of(differences, 'decision')}"
    if not total.differences - tally.failed_takeovers:
        return f"{opening}, but faults left none with a swing.{warning}"
    verdicts = Verdicts(tally)
    claims = verdicts.sentences()
    if overall := direction(total.interval()):
        points = abs(total.points.points) / tally.hands
        more = "more" if overall == "better" else "fewer"
        opening = f"{new} nets {points:,.1f} {more} points a hand than {old}"
        claims = claims or " No one kind or situation is clear."
    else:
        opening += verdicts.only_situation()
        opening += ", with no clear gain or loss overall; more --games may show one"
    return f"{opening}.{claims}{warning}"


def _totals(totals: KindTotals, verdict: str | None) -> dict[str, Any]:
    return {
        "differences": totals.differences,
        "better": totals.better,
        "worse": totals.worse,
        "points": round(totals.points.points, 6),
        "points_per_hand": totals.interval()._asdict(),
        "verdict": verdict,
    }


def _difference(found: Difference, old: str, new: str, ask_command: AskCommand) -> dict[str, Any]:
    before = found.before
    game, hand, decision = found.place
    return {
        "game": game,
        "hand": hand,
        "decision": decision,
        "seat": SEATS[before.turn],
        "kind": found.kind.value,
        "situation": found.situation.value,
        "swing": found.swing,
        "position": position_of(before.hand),
        "old": {**_branch(found.old), "command": ask_command(old, *found.place)},
        "new": {**_branch(found.new), "command": ask_command(new, *found.place)},
    }


def _branch(branch: Branch) -> dict[str, Any]:
    choice = branch.move
    return {
        "choice": str(choice) if isinstance(choice, Card) else choice,
        "note": branch.note,
        "points": branch.points,
        "tricks": dict(zip(SEATS, branch.tricks, strict=True)),
    }


def _faults(tally: DiffTally, stages: Sequence[Stage], ask_command: AskCommand) -> dict[str, Any]:
    return {
        "faults": [
            {"bot": bot, "stage": stage.value, "kind": kind, "count": count}
            for (bot, stage, kind), count in sorted(tally.fault_counts.items())
            if stage in stages
        ],
        "first_faults": [
            _fault(stage, fault, ask_command)
            for stage in stages
            for fault in tally.first_faults[stage]
        ],
    }


def _fault(stage: Stage, fault: Forfeit, ask_command: AskCommand) -> dict[str, Any]:
    place = fault.game, fault.hand, fault.decision
    # The positions of a branch are in no record.
    command = None if stage in BRANCH_STAGES else ask_command(fault.bot, *place)
    return {"stage": stage.value, **vars(fault), "command": command}
