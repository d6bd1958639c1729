"""A recorded game, drawn for a terminal. It reads as well without colour."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from referee.game.rules_file import house_rules_text
from referee.game.schedule import team_names
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun, SecondRerun, Step, decision_name
from referee.reports.wording import ENDINGS
from referee.text import count_of, printable
from referee.viewer.explaining import cards_sent_at, score_parts, why_covered
from referee.viewer.names import display_name, fitted_name
from spades_sdk import Card, GameEnd, Suit, Totals
from spades_sdk.hand import Hand
from spades_sdk.position import trick_winner
from spades_sdk.spelling import SEATS, TEAMS, bid_name

_WIDTH = 78
_NAME_WIDTH = 14
_SIDES = ("N/S", "E/W")
_SUIT_SYMBOLS = "♣♦♥♠"
_SUIT_STYLES = ("green", "yellow", "red", "bright_blue")


def print_replay(
    console: Console,
    line: GameLine,
    header: Header,
    seat: int | None = None,
    hand: int | None = None,
) -> None:
    """Print the whole game or one `hand`, or only what `seat` knew of it.

    Raises `GameError`, before printing anything, if the game breaks the rules.
    """
    rerun = Rerun(line, header)
    parts = list(_Replay(rerun, seat, console).parts(hand))
    if "second_table" in line:
        parts += _Replay(SecondRerun(line, rerun.game), seat, console).parts(hand)
    for part in parts:
        console.print(part, width=min(console.width, _WIDTH))


class _Replay:
    def __init__(self, rerun: Rerun, seat: int | None, console: Console) -> None:
        self._line, self._table = rerun.line, rerun.table
        self._is_second = rerun.table is not rerun.line
        self._seat = seat
        self._symbols = "CDHS" if console.options.ascii_only else _SUIT_SYMBOLS
        self._tricks_across = max(1, (console.width - 2) // 5)
        self._bots = tuple(display_name(self._table["seats"][name]) for name in SEATS)
        self._teams = team_names(self._bots)
        self._steps: defaultdict[int, list[Step]] = defaultdict(list)
        for step in rerun:
            self._steps[step.hand].append(step)
        self._game, self._hands = rerun.game, rerun.hands
        self._faults = {fault["hand"]: fault for fault in self._table["faults"]}
        self._notes: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for note in self._table.get("notes", ()):
            self._notes[note["hand"], note["decision"]].append(note["text"])

    def parts(self, only: int | None) -> Iterator[RenderableType]:
        yield from self._heading()
        for index, hand in enumerate(self._hands):
            if only not in (None, index):
                continue
            title = Text.assemble((f"Hand {index}", "bold"), f", dealt by {SEATS[hand.dealer]}")
            title.append(", at the second table" * self._is_second)
            yield Text()
            yield Rule(title, align="left", style="dim")
            yield self._deal(hand, self._steps[index])
            tricks = range((len(hand.position.played) + 3) // 4)
            for first in tricks[:: self._tricks_across]:
                yield Text()
                yield _tricks(hand, self._steps[index], tricks[first : first + self._tricks_across])
            if (notes := self._note_table(self._steps[index])).row_count:
                yield from (Text(), notes)
            yield Text()
            if hand.totals is None:
                yield from self._fault(hand, self._steps[index][-1])
            else:
                yield self._score(hand.before, hand.totals)
                yield _reasons(hand)
        is_to_come = self._seat is not None and only not in (None, len(self._hands) - 1)
        if not self._is_second and not is_to_come:
            yield from (Text(), self._result())

    def _may_see(self, seat: int) -> bool:
        return self._seat is None or self._seat == seat

    def _whose_view(self) -> str:
        assert self._seat is not None
        return f"As {SEATS[self._seat]} saw it ({self._bots[self._seat]})."

    def _heading(self) -> Iterator[Text]:
        line = self._line
        pair = "" if line["pair"] is None else f" (pair {line['pair']})"
        teams = f"{self._teams[0]} (N/S) against {self._teams[1]} (E/W)"
        if self._is_second:
            yield Text(f"\nSecond table: {teams}", "bold")
            yield Text("Each hand starts from the real game's score and bags.", "dim")
            if self._seat is not None:
                yield Text(f"{self._whose_view()} It saw nothing of the real game.", "dim")
            return
        yield Text(f"Game {line['game']}{pair}: {teams}", "bold")
        if house := house_rules_text(self._game.rules):
            yield Text(house)
        view = "" if self._seat is None else f"{self._whose_view()} "
        yield Text(f"{view}Each column of cards is a trick: > led it, * won it.", "dim")

    def _deal(self, hand: Hand, steps: list[Step]) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim")
        table.add_column(style="bold")
        table.add_column(max_width=_NAME_WIDTH, no_wrap=True, overflow="crop")
        for _ in Suit:
            table.add_column(overflow="fold")
        table.add_column("bid", justify="right", no_wrap=True)
        table.add_column("took", justify="right", no_wrap=True)
        sent = cards_sent_at(hand, [step.seat for step in steps], self._faults.get(hand.number))
        for seat in range(4):
            shown = self._seat is None or (self._seat == seat and sent[seat] is not None)
            suits = [
                self._holding(hand.deal[seat], suit) if shown else "" for suit in reversed(Suit)
            ]
            bid, took = hand.bids[seat], hand.position.tricks[seat]
            nil_style = "bold red" if took else "bold green"
            table.add_row(
                SEATS[seat],
                Text(fitted_name(self._bots[seat], self._bots, _NAME_WIDTH)),
                *suits,
                "" if bid is None else bid_name(bid, hand.blind_nils[seat]),
                Text(str(took), nil_style if bid == 0 else ""),
            )
        return table

    def _holding(self, cards: bytes, suit: Suit) -> Text:
        ranks = "".join(str(card)[1] for card in map(Card, cards[::-1]) if card.suit is suit)
        return Text.assemble((self._symbols[suit], _SUIT_STYLES[suit]), " ", ranks or "-")

    def _note_table(self, steps: list[Step]) -> Table:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="dim", no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(style="italic", overflow="fold")
        for step in steps:
            if self._may_see(step.seat):
                for note in self._notes.get((step.hand, step.decision), ()):
                    choice = str(step.move or "forfeits").replace("_", " ")
                    table.add_row(
                        f"{decision_name(step.decision)} (decision {step.decision})",
                        f"{SEATS[step.seat]} {choice}",
                        Text(printable(note)),
                    )
        return table

    def _fault(self, hand: Hand, step: Step) -> Iterator[RenderableType]:
        fault = self._faults[step.hand]
        yield Text.assemble(
            (f"Fault ({fault['kind']})", "bold red"),
            f" by {SEATS[step.seat]} ({self._bots[step.seat]}), "
            f"{decision_name(step.decision)} (decision {step.decision})",
        )
        # The details of a fault often list the seat's legal cards.
        if self._may_see(step.seat):
            yield Padding(Text(printable(fault["detail"])), (0, 2), expand=False)
            if trace := fault.get("trace", "").rstrip():
                yield Padding(Text(printable(trace, keep_lines=True), "dim"), (0, 2), expand=False)
        if self._seat == step.seat and (reason := why_covered(hand, fault)):
            yield Padding(Text(reason, "dim"), (0, 2), expand=False)
        if self._is_second:
            team = 1 - step.seat % 2
            yield Text(f"{self._teams[team]} ({_SIDES[team]}) wins this table's hand by forfeit.")

    def _score(self, before: Totals, after: Totals) -> Text:
        text = Text("Score", "dim")
        for team, name in enumerate(_SIDES):
            change = after.score[team] - before.score[team]
            text.append(f"   {name} ", "not dim")
            text.append(str(after.score[team]), "bold not dim")
            text.append(f" ({change:+}, {count_of(after.bags[team], 'bag')})")
        return text

    def _result(self) -> Text:
        line, score = self._line, self._game.totals.score
        how = ENDINGS[GameEnd(line["end"])]
        if line["winner"] is None:
            return Text(f"Drawn {how}, at {score[0]} each.", "bold")
        team = TEAMS.index(line["winner"])
        winner = f"{self._teams[team]} ({'/'.join(line['winner'])})"
        return Text(f"{winner} wins {how}, {score[team]} to {score[1 - team]}.", "bold")


def _reasons(hand: Hand) -> Padding:
    """Where each team's points came from."""
    lines = [
        f"{side}: " + ", ".join(f"{why} {points:+}" for why, points in score_parts(hand, team))
        for team, side in enumerate(_SIDES)
    ]
    return Padding(Text("\n".join(lines), "dim"), (0, 2), expand=False)


def _tricks(hand: Hand, steps: list[Step], tricks: range) -> Text:
    """A row for each seat and a column for each trick."""
    played = hand.position.played
    heading = Text("  ", "dim")
    rows = [Text.assemble((name, "bold"), " ") for name in SEATS]
    for number in tricks:
        start = 4 * number
        trick, leader = played[start : start + 4], steps[4 + start].seat
        winner = trick_winner(trick, leader) if len(trick) == 4 else None
        heading.append(f"{number + 1:>4} ")
        for seat, row in enumerate(rows):
            turn = (seat - leader) % 4
            if turn < len(trick):
                card = Card(trick[turn])
                row.append(" >" if turn == 0 else "  ", "dim")
                row.append(str(card), _SUIT_STYLES[card.suit] + " bold" * (seat == winner))
                row.append("*" if seat == winner else " ", "bold")
    return Text("\n").join([heading, *rows])
