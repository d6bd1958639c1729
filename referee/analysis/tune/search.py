"""The search and the final test, each sized to fit its time.

A round has the starting options and about seven trials, picked by Thompson sampling. All play the
same single hands, each trial in new processes, so that no process sees a deal twice. Single hands
can be played all at once, and one table of the starting options serves the whole round.
"""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from referee.analysis.tune.model import Array, Model, Options, Round
from referee.analysis.tune.scores import Scores
from referee.analysis.tune.state import MAX_TRIALS, State
from referee.analysis.tune.trials import Trial, TrialRunner
from referee.bots.ranges import Range
from referee.game.schedule import Start
from referee.processes.system import monotonic
from referee.stats.tally import MatchTally
from referee.text import shorten
from spades_sdk.scoring import Totals

_FEWEST_HANDS, _MOST_HANDS = 16, 20_000
_SMALLEST_ROUND, _LARGEST_ROUND = 8, 32
_TRIALS_PER_OPTION = 14
# Trials that agree on every hand may still differ on one that was not dealt.
_UNSEEN_ELO = 1000.0


class Search:
    """Call `warm_up`, then `run`, then `test`. Each round adds to the state, even if cut short."""

    def __init__(
        self,
        runner: TrialRunner,
        state: State,
        ranges: Mapping[str, Range],
        start: Options,
        on_change: Callable[[], None],
    ) -> None:
        self._runner, self._state, self._ranges, self._start = runner, state, ranges, start
        self._on_change = on_change
        self._scores = [Scores(state.header.rules) for _ in runner.opponents]
        self._overhead = self._per_hand = 0.0
        """The seconds that a lane needs to start a trial's bots, and for each of its hands."""

    def model(self) -> Model:
        failed = [failure["options"] for failure in self._state.failures]
        return Model(self._ranges, self._start, self._state.rounds, failed)

    async def warm_up(self) -> None:
        """Play the starting options, to learn how they score and how fast."""
        count, state = _FEWEST_HANDS, self._state
        for is_first in (True, False):
            starts = [Start(0, Totals())] * count * len(self._scores)
            base, began = Trial(None), monotonic()
            await self._runner.play_trials([base], state.fresh_seed(), starts)
            self._learn(starts, base)
            seconds = monotonic() - began
            if is_first:
                self._overhead, self._per_hand = seconds, seconds / len(starts)
                # As many as fit even if none of that time was the start of the bots.
                count = min(256, int(state.time / 6 / seconds * count))
                if count < 2 * _FEWEST_HANDS:
                    self._overhead /= 2
                    return
            else:
                parts = max(1, self._runner.lanes / len(self._scores))
                self._per_hand = parts * max(seconds - self._overhead, seconds / 4) / len(starts)

    async def run(self, seconds: float) -> None:
        state, lanes = self._state, self._runner.lanes
        end = monotonic() + seconds
        size = min(_LARGEST_ROUND, lanes * math.ceil(_SMALLEST_ROUND / lanes))
        wanted = max(2 * size, _TRIALS_PER_OPTION * (len(self._ranges) + 1))
        trial_seconds = max(2 * self._overhead, seconds * lanes / wanted)
        while (left := end - monotonic()) > self._overhead and state.trials + size <= MAX_TRIALS:
            # The starting options are one trial of every round.
            count = min(size, max(2, int(left * lanes / trial_seconds)))
            playing = min(trial_seconds, left * lanes / count) - self._overhead
            if playing < self._overhead / 4:
                break
            hands = min(_MOST_HANDS, max(_FEWEST_HANDS, int(playing / self._per_hand)))
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._play_round(count - 1, hands)

    async def test(self, options: Options, seconds: float) -> list[MatchTally]:
        """Whole games on fresh deals: a match for each opponent, in as few batches as fit."""
        runner, end = self._runner, monotonic() + seconds
        tests = [runner.new_test(each, self._state.fresh_seed()) for each in runner.opponents]
        self._on_change()
        hands = 2 * sum(scores.hands_per_game for scores in self._scores)
        per_game, overhead = hands * self._per_hand / runner.lanes, 2 * self._overhead
        # A batch that is cut short counts for little, so each leaves some of the time unused.
        share = 0.5
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while (left := end - monotonic()) > 2 * overhead or not tests[0].games:
                    games, began = max(1, int(share * (left - overhead) / per_game)), monotonic()
                    await runner.play_tests(options, tests, games)
                    per_game, share = (monotonic() - began) / games, 0.8
        return tests

    async def _play_round(self, count: int, hands: int) -> None:
        state = self._state
        seed = state.fresh_seed()
        random = np.random.default_rng(list(seed.encode()))
        trials = [Trial(options) for options in self.model().propose(count, random)]
        share = math.ceil(hands / len(self._scores))
        samples = [scores.sample(share, random) for scores in self._scores]
        starts = [start for some, _ in samples for start in some]
        weights = np.concatenate([each for _, each in samples])
        base, began = Trial(None), monotonic()
        try:
            await self._runner.play_trials([base, *trials], seed, starts)
        finally:
            state.failures += [
                {"options": trial.options, "reason": shorten(trial.failure, 300)}
                for trial in trials
                if trial.failure and trial.options
            ]
            done = [t for t in trials if len(t.endings) == len(starts) and not t.failure]
            if done and len(base.endings) == len(starts):
                state.rounds.append(self._score(done, base, starts, weights))
            self._on_change()
        self._learn(starts, base)
        spent = (monotonic() - began) * self._runner.lanes - self._overhead * (len(trials) + 1)
        measured = spent / (len(done) + 1) / len(starts)
        self._per_hand = max(measured, self._per_hand / 3)

    def _score(
        self, trials: Sequence[Trial], base: Trial, starts: Sequence[Start], weights: Array
    ) -> Round:
        def credits(trial: Trial) -> list[float]:
            return [
                self._scores_of(n, starts).credit(start, trial.endings[n], base.endings[n])
                for n, start in enumerate(starts)
            ]

        elos, hands = np.array([credits(trial) for trial in trials]) * weights, len(starts)
        covariance = np.atleast_2d(np.cov(elos)) / hands
        covariance += np.diag(0.05 * covariance.diagonal() + (_UNSEEN_ELO / hands) ** 2)
        options = [trial.options or {} for trial in trials]
        return Round(options, elos.mean(1).round(2).tolist(), covariance.round(2).tolist())

    def _learn(self, starts: Sequence[Start], base: Trial) -> None:
        for number, gained in sorted(base.gains.items()):
            self._scores_of(number, starts).learn(gained)

    def _scores_of(self, hand: int, starts: Sequence[Start]) -> Scores:
        return self._scores[hand * len(self._scores) // len(starts)]
