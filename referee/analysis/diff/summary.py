"""A diff's result as one JSON-ready object, and the sentence that closes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from referee.analysis.diff.differences import Branch, Difference, DiffTally, Kind, KindTotals, Stage
from referee.analysis.diff.run import Diff
from referee.matches.forfeits import Forfeit
from referee.records.lines import hand_line
from referee.text import count_of
from spades_sdk import Card
from spades_sdk.spelling import SEATS, TEAMS

AskCommand = Callable[[str, int, int, int], str]
"""Given a bot's name, a game, a hand and a decision, the command that asks it again."""


def summarise_diff(diff: Diff, ask_command: AskCommand) -> dict[str, Any]:
    tally = diff.tally
    old, new, against = (bot.name for bot in diff.bots)
    return {
        "record": str(diff.recording.path),
        "logs": str(diff.recording.log_folder),
        "old": old,
        "new": new,
        "against": against,
        "seed": diff.header.seed,
        "games": tally.games,
        "hands": tally.hands,
        "positions": tally.positions,
        "seconds": diff.seconds,
        "differences": tally.total.differences + tally.unscored,
        "unscored": tally.unscored,
        "replayed_hands": tally.replayed_hands,
        "changed_answers": tally.changed_answers,
        "kinds": {kind.value: _totals(totals) for kind, totals in tally.kinds.items()},
        "total": _totals(tally.total),
        "top": [_difference(each, old, new, ask_command) for each in tally.largest],
        "faults": [
            {"bot": bot, "stage": stage.value, "kind": kind, "count": count}
            for (bot, stage, kind), count in sorted(tally.fault_counts.items())
        ],
        "first_faults": [
            _fault(stage, fault, ask_command)
            for stage, faults in tally.first_faults.items()
            for fault in faults
        ],
        "conclusion": conclusion(tally, old, new),
    }


def conclusion(tally: DiffTally, old: str, new: str) -> str:
    """Names a kind only if its interval is clear of zero."""
    if not tally.positions:
        return "No hand was finished, so nothing was compared."
    failed = sum(n for (_, stage, _), n in tally.fault_counts.items() if stage is Stage.POSITION)
    warning = f" It faulted {count_of(failed, 'time')}, which no swing counts." if failed else ""
    differences = tally.total.differences + tally.unscored
    if not differences:
        where = "wherever it answered" if failed else f"at all {tally.positions:,} positions"
        return f"{new} decided as {old} did {where}.{warning}"
    claims = [
        f"{verb} on {_listed([f'{kind}s' for kind in kinds])}"
        for verb, verdict in (("gains", "better"), ("loses", "worse"))
        if (kinds := _kinds_with(tally.kinds, verdict))
    ]
    if claims:
        joint = ", and " if any(" and " in claim for claim in claims) else " and "
        return f"{new} {joint.join(claims)}.{warning}"
    opening = f"{new} differs in {count_of(differences, 'decision')}"
    if not tally.total.differences:
        return f"{opening}, but faults left none with a swing.{warning}"
    if overall := _verdict(tally.total):
        verb = "gains" if overall == "better" else "loses"
        return f"{opening} and {verb} on them together, but no one kind is clear.{warning}"
    return f"{opening}, with no clear gain or loss; more --games may show one.{warning}"


def _kinds_with(kinds: Mapping[Kind, KindTotals], verdict: str) -> list[Kind]:
    return [kind for kind, totals in kinds.items() if _verdict(totals) == verdict]


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]


def _verdict(totals: KindTotals) -> str | None:
    _, low, high = totals.points.interval()
    if low is None or high is None:
        return None
    return "better" if low > 0 else "worse" if high < 0 else None


def _totals(totals: KindTotals) -> dict[str, Any]:
    return {
        "differences": totals.differences,
        "better": totals.better,
        "worse": totals.worse,
        "points": round(totals.points.points, 6),
        "points_per_hand": totals.points.interval()._asdict(),
        "verdict": _verdict(totals),
    }


def _difference(found: Difference, old: str, new: str, ask_command: AskCommand) -> dict[str, Any]:
    before = found.before
    position = before.hand.position
    game, hand, decision = found.place
    return {
        "game": game,
        "hand": hand,
        "decision": decision,
        "seat": SEATS[before.turn],
        "kind": found.kind.value,
        "swing": found.swing,
        "position": {
            "hand": [str(card) for card in position.hand(before.turn)],
            "bids": hand_line(before.hand)["bids"],
            "leader": SEATS[position.leader],
            "trick": [str(card) for card in position.trick],
            "tricks": dict(zip(SEATS, position.tricks, strict=True)),
            "score": dict(zip(TEAMS, before.totals.score, strict=True)),
            "bags": dict(zip(TEAMS, before.totals.bags, strict=True)),
        },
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


def _fault(stage: Stage, fault: Forfeit, ask_command: AskCommand) -> dict[str, Any]:
    place = fault.game, fault.hand, fault.decision
    # The positions of a branch are in no record.
    command = None if stage is Stage.BRANCH else ask_command(fault.bot, *place)
    return {"stage": stage.value, **vars(fault), "command": command}
