"""Which kinds and situations clearly gain or lose, and the words that name them.

Luck has as many chances as there are sums, so they share one small chance of a false verdict.
"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist

from referee.analysis.diff.differences import DiffTally, Kind, Situation
from referee.stats.intervals import Z95, Interval

# Under the 5% that is promised, since a few pairs have heavier tails than a normal curve.
_FALSE_VERDICTS = 0.03
# A kind belongs to the situations that hold at least this share of its differences. That says
# nothing if the bot was seldom anywhere else.
_HOME_SHARE, _ELSEWHERE_SHARE = 0.1, 0.15
_WHEN = {
    Situation.BIDDING: "bidding",
    Situation.PLAYING_NIL: "playing nil",
    Situation.COVERING_NIL: "covering nil",
    Situation.ATTACKING_NIL: "attacking nil",
    Situation.CONTRACT_OPEN: "its contract is open",
    Situation.CONTRACT_MADE: "its contract is made",
}
_USUAL = {Situation.BIDDING, Situation.CONTRACT_OPEN}
"""Where most decisions are made, so that naming them seldom narrows the search."""


def widening_for(chances: int) -> float:
    """How much wider a 95% interval must be when luck has this many chances to clear 0."""
    return NormalDist().inv_cdf(1 - _FALSE_VERDICTS / 2 / (chances or 1)) / Z95


def direction(interval: Interval, widening: float = 1.0) -> str | None:
    """`better` or `worse`, if the interval is clear of 0 even when it is widened."""
    value, low, high = interval
    if value is None or low is None or high is None:
        return None
    if value > widening * (value - low):
        return "better"
    return "worse" if -value > widening * (high - value) else None


class Verdicts:
    def __init__(self, tally: DiffTally) -> None:
        self._tally, gain = tally, tally.gain
        # A kind and a situation that hold the same swings are one chance.
        rows = (*gain.kinds.values(), *gain.situations.values())
        chances = len({(r.better, r.worse, r.points.points) for r in rows if r.better or r.worse})
        widening = widening_for(chances)
        # So far out in the tails, only the pairs tell how large swings get, not the hands in them.
        self.kinds = {
            kind: direction(totals.points.interval(), widening)
            for kind, totals in gain.kinds.items()
        }
        self.situations = {
            situation: direction(totals.points.interval(), widening)
            for situation, totals in gain.situations.items()
        }
        self.mixed = [
            kind
            for kind, totals in gain.kinds.items()
            if kind is not Kind.NIL
            and self.kinds[kind]
            and totals.points.points * tally.old_plays_on.kinds[kind].points.points < 0
        ]
        """Those whose clear result turns round if OLD plays on. Each plays out its own nils."""
        self.kinds |= dict.fromkeys(self.mixed)

    def sentences(self) -> str:
        """What is clear, with a space before each sentence."""
        claims = [
            f"{verb} {', and '.join(places)}"
            for verb, verdict in (("gains", "better"), ("loses", "worse"))
            if (places := self._places(verdict))
        ]
        joint = ". It " if any(" and " in claim for claim in claims) else " and "
        text = f" It {joint.join(claims)}." if claims else ""
        if self.mixed:
            text += f" On {_kinds(self.mixed)}, the result may depend on which bot plays on."
        return text

    def only_situation(self) -> str:
        """Words for the one unusual situation that holds every difference, if there is one."""
        seen = [each for each, totals in self._tally.gain.situations.items() if totals.differences]
        return f", all {_situations(seen)}" if len(seen) == 1 and seen[0] not in _USUAL else ""

    def _places(self, verdict: str) -> list[str]:
        """A change to one situation shows in its kinds too, but only the situation describes it."""
        clear = [each for each in Situation if self.situations[each] == verdict]
        told: set[Situation] = set()
        kinds_by_home: dict[tuple[Situation, ...], list[Kind]] = {}
        for kind in Kind:
            homes = self._homes(kind)
            if kind in self.mixed:
                told.update(_USUAL.intersection(homes))
            elif self.kinds[kind] != verdict:
                continue
            elif not self._is_narrow(homes):
                kinds_by_home.setdefault((), []).append(kind)
                told.update(_USUAL.intersection(homes))
            elif not set(homes) <= set(clear) - _USUAL:
                kinds_by_home.setdefault(homes, []).append(kind)
                told.update(homes)
        places = [
            f"on {_kinds(kinds)}" + (f" {_situations(homes)}" if homes else "")
            for homes, kinds in kinds_by_home.items()
        ]
        untold = [each for each in clear if each not in told]
        return [*places, _situations(untold)] if untold else places

    def _homes(self, kind: Kind) -> tuple[Situation, ...]:
        gain = self._tally.gain
        least = _HOME_SHARE * gain.kinds[kind].differences
        return tuple(each for each in Situation if gain.counts[kind, each] >= least)

    def _is_narrow(self, homes: tuple[Situation, ...]) -> bool:
        """Whether a kind of card play differs only in some of the situations that came up."""
        if homes != (Situation.CONTRACT_OPEN,) and _USUAL.intersection(homes):
            return False
        plays = {each: n for each, n in self._tally.situations.items() if each != Situation.BIDDING}
        elsewhere = sum(count for each, count in plays.items() if each not in homes)
        return elsewhere >= _ELSEWHERE_SHARE * sum(plays.values())


def _kinds(kinds: Sequence[Kind]) -> str:
    return _listed([f"{kind}s" for kind in kinds], "and")


def _situations(situations: Sequence[Situation]) -> str:
    return _listed([f"when {_WHEN[each]}" for each in situations], "or")


def _listed(words: Sequence[str], joint: str) -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if words[1:] else words[0]
