"""A game as the page draws it. Everything that takes the rules is worked out here.

`web/types.d.ts` describes the same shapes for the script.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from string import ascii_letters
from typing import Any

from referee.analysis.review.judgements import DECLINED, Judgement
from referee.game.schedule import team_names
from referee.records.header import Header
from referee.records.lines import FaultLine, GameLine, TableLine, estimates_at
from referee.records.rerun import Rerun, SecondRerun
from referee.reports.wording import ENDINGS
from referee.text import printable, shorten
from referee.viewer.explaining import cards_sent_at, score_parts, why_covered
from referee.viewer.names import display_name, stem_of
from referee.viewer.opinions import Names, coached, reported
from spades_sdk import DECK, GameEnd
from spades_sdk.hand import Hand
from spades_sdk.position import trick_winner
from spades_sdk.scoring import contract_tricks
from spades_sdk.spelling import SEATS, TEAMS, bid_name

Json = dict[str, Any]

MAX_NOTE = 2_000
MAX_TRACE = 8_000

_LETTERS = dict(zip(map(int, sorted(DECK)), ascii_letters, strict=True))
_CARDS = {letter: str(card) for card, letter in zip(sorted(DECK), ascii_letters, strict=True)}
OFFER: Names = {"blind_nil": "blind nil", DECLINED: "no blind nil"}
BIDS: Names = {"nil": "nil", **{bid: str(bid) for bid in range(1, 14)}}


def game_frames(
    line: GameLine,
    header: Header,
    private_of: Collection[str] | None,
    judgements: Sequence[Judgement] | None = None,
) -> Json:
    """Raises `GameError` if the game breaks the rules. See `render_page` for `private_of`."""
    rerun = Rerun(line, header)
    game: Json = _table_frames(rerun, private_of) | {
        "winner": None if line["winner"] is None else TEAMS.index(line["winner"]),
        "ending": ENDINGS[GameEnd(line["end"])],
    }
    _add_times(game["hands"], line)
    if judgements is not None:
        _add_review(game, judgements)
    if "second_table" in line:
        game["second"] = _table_frames(SecondRerun(line, rerun.game), private_of)
    return game


def _table_frames(rerun: Rerun, private_of: Collection[str] | None) -> Json:
    line = rerun.table
    hands: list[Json] = []
    for step in rerun:
        if step.hand == len(hands):
            hands.append({"turns": [], "legal": [], "notes": {}, "broken": None, "micros": []})
        hand, position = hands[-1], rerun.game.hand.position
        hand["turns"].append(step.seat)
        hand["legal"].append(letters(position.legal) if step.decision >= 4 else "")
        if position.spades_broken and hand["broken"] is None:
            hand["broken"] = step.decision

    bots = [line["seats"][seat] for seat in SEATS]
    shown = [private_of is None or bot in private_of for bot in bots]
    _add_notes(hands, line, shown)
    faults = {fault["hand"]: fault for fault in line["faults"]}
    for hand, played in zip(hands, rerun.hands, strict=True):
        fault = faults.get(played.number)
        hand.update(play_frames(played, hand["turns"]), **score_frames(played))
        hand["sent"] = cards_sent_at(played, hand["turns"], fault)
        if fault:
            hand["fault"] = _fault(fault, shown) | {"covered": why_covered(played, fault)}
    _add_estimates(hands, line, shown)
    names = tuple(map(display_name, bots))
    return {
        "number": rerun.line["game"],
        "bots": names,
        "stems": [stem_of(name, names) for name in names],
        "teams": team_names(names),
        "hands": hands,
        "score": rerun.game.totals.score,
        "winner": None,
        "ending": None,
        "fault": hands[-1].get("fault"),
        "other": None,
        "swings": [],
        "reviewed": None,
    }


def letters(cards: Iterable[int]) -> str:
    """A letter for each card: `a` is the two of clubs and `Z` the ace of spades."""
    return "".join([_LETTERS[card] for card in cards])


def play_frames(hand: Hand, turns: list[int]) -> Json:
    played, bids = hand.position.played, [bid or 0 for bid in hand.bids]
    winners, taken = [], [0, 0, 0, 0]
    counted = [[0, 0]]
    for start in range(0, len(played) - 3, 4):
        winners.append(trick_winner(played[start : start + 4], turns[4 + start]))
        taken[winners[-1]] += 1
        counted.append([contract_tricks(hand.rules, team, bids, taken) for team in (0, 1)])
    return {
        "dealer": hand.dealer,
        "deal": [letters(sorted(cards)) for cards in hand.deal],
        "bids": [
            "" if bid is None else bid_name(bid, blind)
            for bid, blind in zip(hand.bids, hand.blind_nils, strict=True)
        ],
        "contracts": [bids[0] + bids[2], bids[1] + bids[3]],
        "plays": letters(played),
        "winners": winners,
        "counted": counted,
    }


def score_frames(hand: Hand) -> Json:
    before, after = hand.before, hand.totals
    return {
        "before": before._asdict(),
        "after": after and after._asdict(),
        "change": after and [after.score[team] - before.score[team] for team in (0, 1)],
        "parts": after and [score_parts(hand, team) for team in (0, 1)],
    }


def _add_times(hands: list[Json], line: GameLine) -> None:
    recorded = line.get("think_us", {})
    times = [iter(recorded.get(seat, ())) for seat in SEATS]
    for hand in hands:
        hand["micros"] = [next(times[seat], None) for seat in hand["turns"]] if recorded else []


def _add_notes(hands: list[Json], line: TableLine, shown: list[bool]) -> None:
    for note in line.get("notes", ()):
        index, decision = note["hand"], note["decision"]
        turns = hands[index]["turns"] if index < len(hands) else []
        if decision < len(turns) and shown[turns[decision]]:
            notes = hands[index]["notes"]
            text = f"{notes[decision]}\n{note['text']}" if decision in notes else note["text"]
            notes[decision] = note_text(text)


def note_text(text: str) -> str:
    return printable(shorten(text, MAX_NOTE), keep_lines=True)


def _add_estimates(hands: list[Json], line: TableLine, shown: list[bool]) -> None:
    for hand in hands:
        hand["opinions"] = {}
    for (index, decision), estimates in estimates_at(line).items():
        if index < len(hands) and (names := _choices(hand := hands[index], decision)):
            opinion = reported(estimates, names)
            if opinion and shown[hand["turns"][decision]]:
                hand["opinions"][decision] = opinion


def _add_review(game: Json, judgements: Sequence[Judgement]) -> None:
    """A coach's opinion takes the place of the bot's own."""
    game["reviewed"] = sorted({judgement.seat for judgement in judgements})
    for judgement in judgements:
        hand, is_declined = game["hands"][judgement.hand], judgement.choice == DECLINED
        names = OFFER if is_declined else _choices(hand, judgement.decision)
        opinion = coached(judgement, names)
        hand.setdefault("offers" if is_declined else "opinions", {})[judgement.decision] = opinion


def _choices(hand: Json, decision: int) -> Names:
    """The choices whose values may be shown. A decision that was never made has none."""
    if decision >= len(hand["turns"]) - ("fault" in hand):
        return {}
    if decision >= 4:
        return {_CARDS[letter]: letter for letter in hand["legal"][decision]}
    # What each bid is worth would tell a seat of the cards that it has not looked at.
    return BIDS if hand["sent"][hand["turns"][decision]] == decision else OFFER


def _fault(fault: FaultLine, shown: list[bool]) -> Json:
    seat = SEATS.index(fault["seat"])
    detail, trace = (fault["detail"], fault.get("trace", "")) if shown[seat] else ("", "")
    return {
        "seat": seat,
        "kind": fault["kind"],
        "detail": printable(shorten(detail, MAX_NOTE), keep_lines=True),
        "trace": printable(trace[-MAX_TRACE:].rstrip(), keep_lines=True),
    }
