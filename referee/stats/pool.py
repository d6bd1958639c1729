"""Adding up the records of several matches between the same two teams."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict
from functools import partial

from referee.errors import InputError
from referee.game.schedule import team_names
from referee.records.header import BotEntry
from referee.records.reader import GameNumbers
from referee.stats.tally import MatchTally, teams_of
from referee.stats.totals import Sample
from spades_sdk.deals import Deal


class Pool:
    """Each match gives the samples that it would count alone, less those on deals already used."""

    def __init__(self, source: str, first: MatchTally) -> None:
        self.header, self.lineup = first.header, first.lineup
        self.totals = first.new_totals(first.totals.duplicate)
        self.repeated_games = 0
        self._source = source
        self._versions: dict[str, tuple[str, BotEntry]] = {}
        self._sequences: defaultdict[str, GameNumbers] = defaultdict(GameNumbers)
        self._given_deals: dict[Deal, MatchTally] = {}

    def follow(self, source: str, tally: MatchTally) -> None:
        """Take the samples that a tally counts from now on. Its lineup must be known."""
        self._check(source, tally)
        self.totals.given_deals |= tally.totals.given_deals
        tally.on_sample = partial(self._add, tally)

    def _check(self, source: str, tally: MatchTally) -> None:
        if tally.header.partner != self.header.partner:
            raise _refusal(self._source, source, "they differ in --partner")
        ours, theirs = teams_of(self.lineup), teams_of(tally.lineup)
        if theirs not in (ours, ours[::-1]):
            first, other = (" vs ".join(team_names(x)) for x in (self.lineup, tally.lineup))
            raise _refusal(self._source, source, f"one is {first} and the other {other}")
        rules = asdict(tally.header.rules)
        for key, value in asdict(self.header.rules).items():
            if value != rules[key]:
                problem = f"their rules differ in {key} ({value} and {rules[key]})"
                raise _refusal(self._source, source, problem)
        if tally.header.hand_pairs != self.header.hand_pairs:
            raise _refusal(self._source, source, "only one of them has hand pairs")
        if tally.header.against != self.header.against:
            raise _refusal(self._source, source, "they differ in --against")
        if tally.totals.duplicate != self.totals.duplicate:
            raise _refusal(self._source, source, "only one of them has duplicate pairs")
        for bot in tally.header.bots:
            if bot.hash:
                earlier, known = self._versions.setdefault(bot.name, (source, bot))
                if not bot.is_version_of(known):
                    raise _refusal(earlier, source, f"{bot.name} changed between them")
                if bot.options != known.options:
                    raise _refusal(earlier, source, f"{bot.name} has different options in them")

    def _add(self, tally: MatchTally, number: int, sample: Sample) -> None:
        if self._is_repeat(tally, number):
            self.repeated_games += len(sample)
        else:
            flipped = teams_of(tally.lineup) != teams_of(self.lineup)
            self.totals.add([(game, swapped ^ flipped) for game, swapped in sample])

    def _is_repeat(self, tally: MatchTally, number: int) -> bool:
        header = tally.header
        if number < len(header.deals):
            if self._given_deals.setdefault(header.deals[number], tally) is not tally:
                return True
            if header.rules.max_hands == 1:
                return False  # No deal comes from the seed.
        used = self._sequences[header.seed]
        is_repeat = number in used
        used.add(number)
        return is_repeat


def _refusal(first: str, other: str, problem: str) -> InputError:
    return InputError(f"cannot pool {first} and {other}: {problem}; summarise them one at a time")
