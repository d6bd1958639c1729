"""Runs a review: shares a record's games out among coaches, and adds them up in order."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from referee.analysis.review.coach import GameReview, as_coach, judge_game
from referee.analysis.review.judgements import Judged, Judgement
from referee.analysis.review.sample import Lesson, in_parts, read_sample
from referee.analysis.review.tally import ReviewTally
from referee.bots.naming import BotLike, resolve_bots
from referee.bots.spec import SpecKind
from referee.errors import InputError
from referee.game.schedule import Schedule
from referee.matches.context import RunContext
from referee.matches.executors import Executor, share_out
from referee.matches.settings import Settings
from referee.matches.shard import GameWork, Shard
from referee.records.header import Header
from referee.seats import sizing
from referee.seats.listener import Listener
from referee.seats.room import Room
from referee.text import count_of
from spades_sdk.spelling import SEATS

DEFAULT_COACH = "ace"
MOST_KEPT = 200
"""The games whose every judgement is kept for a page. The figures cover all."""
# Enough that starting the coaches hardly counts.
_MOST_IN_A_SHARD = 64


class _Reviewed(TypedDict):
    game: int
    """Its place among the review's games, and not its number in the record."""
    review: GameReview


class Review(RunContext):
    """Making one checks the input and reads the games. Then `play` it, once.

    With no `bots`, all of the record's are reviewed, apart from a given partner.
    """

    def __init__(
        self,
        record: Path,
        coach: BotLike,
        bots: Collection[str],
        settings: Settings,
        display: Listener,
    ) -> None:
        (self.coach,) = resolve_bots([coach], settings.options)
        if self.coach.kind is SpecKind.MANUAL:
            raise InputError("review starts its coach itself; name a bot with --coach")
        self.record = record
        recorded, self._lessons = read_sample(record, bots, settings.games, display.say)
        # The coach's own header: no clock, and none of the record's secrets.
        schedule = Schedule(((self.coach.name,) * 4,), len(self._lessons))
        header = Header(seed="", rules=recorded.rules, schedule=schedule)
        super().__init__([as_coach(self.coach)], settings, display, header=header)
        self.tally, self.seconds = ReviewTally(recorded), 0.0
        self._early: dict[int, GameReview] = {}
        self._kept: dict[int, Sequence[Judgement]] = {}
        self._unvalued = 0

    def play(self) -> None:
        """However it ends, every game that was finished is counted, and no coach is left."""
        try:
            self.run(self._play)
        finally:
            self.seconds = self.recording.seconds
            for place in sorted(self._early):
                self._add(place)
            if self._unvalued:
                self.warn(
                    f"{self.coach.name} did not value {count_of(self._unvalued, 'decision')}, "
                    "so the losses leave them out"
                )

    async def judge(self) -> None:
        """In place of `play`, for a caller on the event loop that wants only `judged`."""
        await self.with_bots(self._play)

    def judged(self) -> Judged:
        return Judged(self.coach.name, self._kept)

    def summary(self) -> dict[str, Any]:
        return {
            "record": str(self.record),
            "coach": self.coach.name,
            "games": self.tally.games,
            "hands": self.tally.hands,
            "seconds": self.seconds,
            "warnings": self.warnings,
            "bots": self.tally.bots(),
            "mistakes": self.tally.mistakes,
        }

    async def _play(self) -> None:
        async with self.open_executor() as executor:
            size = 2 * math.ceil(len(self._lessons) / len(executor.lanes) / 2)
            parts = in_parts(self._lessons, min(size, _MOST_IN_A_SHARD))
            self._lessons, jobs = [], []
            for part in parts:
                lessons = dict(enumerate(part, len(self._lessons)))
                jobs.append(partial(self._play_part, executor, lessons))
                self._lessons += part
            with self.display.playing("review", 0, len(self._lessons), str):
                await share_out(executor, jobs)

    async def _play_part(
        self, executor: Executor, lessons: dict[int, Lesson], concurrency: int
    ) -> None:
        places, work = range(min(lessons), max(lessons) + 1), partial(_seat_coaches, lessons)
        tables = sizing.Tables(fixed=2 * _sets_of_coaches(lessons, concurrency))
        shard = self.shard(places, concurrency, work=work, tables=tables)
        await executor.play(shard, self.listener(self._count), None)

    def _count(self, reviewed: _Reviewed) -> None:
        """In order, so that the figures are the same however the work was shared."""
        review = reviewed["review"]
        if review.unvalued and not review.judgements:
            raise InputError(
                f"{self.coach.name} cannot coach, as it does not say what its choices are worth; "
                "call view.report for each of them, or leave out --coach"
            )
        if reviewed["game"] >= self.tally.games:  # A shard may run twice.
            self._early[reviewed["game"]] = review
        while self.tally.games in self._early:
            self._add(self.tally.games)
        self.display.advanced(self.tally.games + len(self._early))

    def _add(self, place: int) -> None:
        lesson, review = self._lessons[place], self._early.pop(place)
        self.tally.add(lesson, review.judgements)
        self._unvalued += review.unvalued
        if len(self._kept) < MOST_KEPT:
            self._kept[lesson.line["game"]] = review.judgements


def _sets_of_coaches(lessons: dict[int, Lesson], concurrency: int) -> int:
    """One run of deals has a process for each of its seats, which may be too few for the cores."""
    first = lessons[min(lessons)].deals
    seats = sum(len(lesson.seats) for lesson in lessons.values() if lesson.deals == first)
    return math.ceil(concurrency / seats)


def _seat_coaches(lessons: dict[int, Lesson], shard: Shard, room: Room) -> GameWork:
    """As in a match, no process sees two hands of a deal, nor one deal in two games."""
    (coach,), seen, seated = shard.bots.values(), Counter[int](), {}
    sets = _sets_of_coaches(lessons, shard.concurrency)
    for place in shard.games:
        _, seats, deals = lessons[place]
        seen[deals] += 1
        number = seen[deals] + 2 * (deals % sets)
        seated[place] = {seat: room.seat(coach, f"{SEATS[seat]}{number}") for seat in seats}

    async def review(place: int) -> _Reviewed:
        found = await judge_game(lessons[place].line, shard.header, seated[place])
        return {"game": place, "review": found}

    return review
