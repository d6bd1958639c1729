"""Counting a match's games as they come, in any order."""

from __future__ import annotations

from collections.abc import Callable

from referee.game.schedule import Lineup
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import GameNumbers, RecordError
from referee.stats.estimate import update_sprt
from referee.stats.hand_pairs import hand_pairs_of
from referee.stats.ledger import GamePoints
from referee.stats.sprt import Sprt
from referee.stats.totals import Digest, MatchTotals, Sample
from spades_sdk.spelling import SEATS


class MatchTally:
    """Totals over the unbroken run of samples from the start, up to the SPRT's verdict.

    Short games finish first, so those after a gap would bias the result. With `past_gaps` every
    whole sample counts all the same, and there is no SPRT.
    """

    def __init__(self, header: Header, *, past_gaps: bool = False) -> None:
        self.header = header
        self.lineup: Lineup = header.schedule.compared() if header.schedule else ()
        """The bots by seat. Without a schedule, it is empty until the first game."""
        self.totals = self.new_totals(not header.schedule or header.schedule.duplicate)
        self.sprt = Sprt(header.sprt) if header.sprt and not past_gaps else None
        self.seconds = 0.0
        self.games_seen = 0
        self.on_sample: Callable[[int, Sample], None] | None = None
        """Told of each sample that is counted, and of its number."""
        self._past_gaps = past_gaps
        self._next = 0
        self._counted = GameNumbers()
        self._waiting: dict[int, list[tuple[Digest, bool]]] = {}

    @property
    def games(self) -> int:
        """How many it has got through. A given partner's forfeit makes some of them void."""
        return self.totals.games + self.totals.void_games

    @property
    def is_decided(self) -> bool:
        return self.sprt is not None and self.sprt.verdict is not None

    @property
    def has_whole_samples_waiting(self) -> bool:
        return any(map(self._is_whole, self._waiting))

    def new_totals(self, duplicate: bool) -> MatchTotals:
        """Empty totals for this kind of match."""
        header = self.header
        return MatchTotals(
            header.rules,
            duplicate,
            hand_pairs=header.hand_pairs,
            against=header.against,
            partner=header.partner,
            given_deals=bool(header.deals),
        )

    def standing(self) -> str:
        """A few words for a progress line."""
        if self.sprt:
            return f"LLR {self.sprt.llr:+z.2f} ({self.sprt.lower:+.2f}, {self.sprt.upper:+.2f})"
        return "{:,} - {:,}".format(*self.totals.wins) if self.games else ""

    def learn_lineup(self, line: GameLine) -> None:
        """Without a schedule, the first team is the one that sits North in even-numbered games."""
        if not self.lineup:
            seats = tuple(line["seats"][seat] for seat in SEATS)
            self.lineup = (*seats[1:], seats[0]) if line["game"] % 2 else seats
            self.totals = self.new_totals(duplicate=line["pair"] is not None)

    def add(self, line: GameLine) -> None:
        self.games_seen += 1
        self.seconds = max(self.seconds, line.get("elapsed", 0))
        if self.is_decided:
            return
        game = self._digest(line)
        if (schedule := self.header.schedule) and schedule.other_lineup:
            # The third bot stands in for the team that is absent.
            fixture = schedule.fixture(line["game"])
            game = game._replace(outsider=fixture.second_team)
            number, swapped = fixture.sequence, fixture.swapped != fixture.side
        else:
            number, swapped = self._place(line)
        sample = self._waiting.setdefault(number, [])
        if number in self._counted or any(
            (other.outsider, side) == (game.outsider, swapped) for other, side in sample
        ):
            raise RecordError(
                f"game {line['game']}: pair {number} already has a game with the teams "
                "in these seats, so it is no duplicate pair"
            )
        sample.append((game, swapped))
        if self._past_gaps:
            self._next = number
        self._count_run()

    def finish(self) -> None:
        """Call at the end of a record. One without a schedule may be numbered from anywhere."""
        if not self.header.schedule and not self.games:
            self._next = min(filter(self._is_whole, self._waiting), default=0)
            self._count_run()

    def _is_whole(self, number: int) -> bool:
        return len(self._waiting.get(number, ())) >= self.totals.sample_size

    def _count_run(self) -> None:
        while self._is_whole(self._next) and not self.is_decided:
            # In one order, so that sums round alike whichever game finished first.
            sample = sorted(
                self._waiting.pop(self._next), key=lambda game: (game[1], game[0].outsider)
            )
            if any(game.is_void for game, _ in sample):
                # So that whoever scores each sample in turn finds this one level.
                sample = [(game._replace(winner=None), side) for game, side in sample]
            self.totals.add(sample)
            self._counted.add(self._next)
            if self.sprt:
                update_sprt(self.sprt, self.totals)
            if self.on_sample:
                self.on_sample(self._next, sample)
            self._next += 1

    def _digest(self, line: GameLine) -> Digest:
        game = Digest.of(line, self.header.rules)
        if any(seat.faults and seat.bot == self.header.partner for seat in game.seats):
            game = game._replace(is_void=True)
        if self.header.hand_pairs:
            pairs = hand_pairs_of(line, self.header.rules)
            cut = sum(isinstance(pair.second, int) for pair in pairs)
            second = GamePoints.of(line, self.header.rules, second_table=True)
            game = game._replace(hand_pairs=pairs, second_faults=cut, second_sources=second)
        return game

    def _place(self, line: GameLine) -> tuple[int, bool]:
        """The number of the game's sample, and whether the first team sat East and West.

        It goes by the names, since a record from another program need not have a schedule.
        """
        game, pair = line["game"], line["pair"]
        seats = tuple(line["seats"][seat] for seat in SEATS)
        is_odd = game % 2 == 1
        self.learn_lineup(line)
        if (pair is not None) != self.totals.duplicate:
            raise RecordError(f"game {game}: either every game has a pair, or none has")
        teams, seated = teams_of(self.lineup), teams_of(seats)
        if seated not in (teams, teams[::-1]):
            raise RecordError(f"game {game} is between other teams than the rest of the match")
        return game if pair is None else pair, is_odd if teams[0] == teams[1] else seated != teams


def teams_of(lineup: Lineup) -> tuple[list[str], list[str]]:
    """The bots of each team, whichever of its seats they have."""
    return sorted(lineup[::2]), sorted(lineup[1::2])
