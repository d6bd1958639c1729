"""What every reader checks of a game: all that can be told without playing its cards again."""

from __future__ import annotations

from referee.game.schedule import Schedule
from referee.records.header import Header
from referee.records.lines import GameLine, HandLine, bids_and_tricks, moves_made, totals_after
from referee.records.rerun import GameError, Rerun, SecondRerun, check_second_deals
from referee.text import count_of, describe
from spades_sdk import GameEnd, Rules
from spades_sdk.outcome import game_outcome
from spades_sdk.scoring import Totals, score_hand
from spades_sdk.spelling import SEATS, TEAMS


def check_consistent(line: GameLine, header: Header) -> None:
    """Raises `GameError` if the game contradicts itself or its schedule."""
    if header.schedule:
        _check_fixture(line, header.schedule)
    if not _adds_up(line, header.rules):
        # The cards say which of the figures is the wrong one.
        Rerun(line, header).finish()
    if "second_table" in line:
        check_second_deals(line)
        if not _second_table_adds_up(line, header.rules):
            SecondRerun(line, Rerun(line, header).finish()).finish()


def _check_fixture(line: GameLine, schedule: Schedule) -> None:
    if line["game"] >= schedule.total_games:
        raise GameError.at(line, f"the schedule has only {count_of(schedule.total_games, 'game')}")
    fixture = schedule.fixture(line["game"])
    for name, recorded, scheduled in (
        ("match", line.get("match", fixture.match), fixture.match),
        ("pair", line["pair"], fixture.pair),
        *(
            (f"seat {seat}", line["seats"][seat], bot)
            for seat, bot in zip(SEATS, fixture.seats, strict=True)
        ),
    ):
        if recorded != scheduled:
            problem = f"{name} is {describe(recorded)}, but the schedule has {describe(scheduled)}"
            raise GameError.at(line, problem)
    if "second_table" in line:
        seats = tuple(line["second_table"]["seats"][seat] for seat in SEATS)
        if seats != fixture.second_seats:
            problem = "its seats are not the schedule's"
            problem = problem if schedule.hand_pairs else "the header has no hand pairs"
            raise GameError.at(line, problem, second_table=True)


def _adds_up(line: GameLine, rules: Rules) -> bool:
    """Whether bids and tricks give the scores, and the scores or the fault give the result."""
    totals, outcome = Totals(), None
    for number, hand in enumerate(line["hands"]):
        if outcome:
            return False
        if "score" not in hand:
            return _is_forfeit(line, number)
        if not _is_scored_rightly(hand, totals, rules):
            return False
        totals = totals_after(hand)
        outcome = game_outcome(rules, totals.score, number + 1)
    if outcome is None or line["faults"]:
        return False
    winner = None if outcome.winner is None else TEAMS[outcome.winner]
    return (line["end"], line["winner"]) == (outcome.end, winner)


def _is_forfeit(line: GameLine, number: int) -> bool:
    """Whether the game ends in this hand, with one fault, by the losers, where its moves stop."""
    if len(line["faults"]) != 1 or number != len(line["hands"]) - 1:
        return False
    fault, hand = line["faults"][0], line["hands"][number]
    return (
        line["end"] == GameEnd.FORFEIT
        and line["winner"] == TEAMS[1 - SEATS.index(fault["seat"]) % 2]
        and fault["hand"] == number
        and fault["decision"] == moves_made(hand)
    )


def _second_table_adds_up(line: GameLine, rules: Rules) -> bool:
    """Whether each hand is scored from the real game's totals, or stops at a fault of its own."""
    table = line["second_table"]
    before = [Totals(), *map(totals_after, line["hands"][:-1])]
    stops = []
    for number, (hand, totals) in enumerate(zip(table["hands"], before, strict=True)):
        if "score" not in hand:
            stops.append((number, moves_made(hand)))
        elif not _is_scored_rightly(hand, totals, rules):
            return False
    return stops == sorted((fault["hand"], fault["decision"]) for fault in table["faults"])


def _is_scored_rightly(hand: HandLine, before: Totals, rules: Rules) -> bool:
    bids, tricks, blind_nils = bids_and_tricks(hand)
    return sum(tricks) == 13 and totals_after(hand) == score_hand(
        rules, bids, tricks, blind_nils=blind_nils, score=before.score, bags=before.bags
    )
