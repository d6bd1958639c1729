"""The program of a review job. The server never imports it."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from referee.analysis.review.run import DEFAULT_COACH, Review
from referee.files import written_whole
from referee.ladder.engine import job_process
from referee.ladder.store.judgements import write_judged
from referee.matches.settings import Settings
from referee.matches.shard import Shard
from referee.records.reader import RecordReader
from referee.seats.listener import Listener

_MOST_MISTAKES = 10
_OF_A_MISTAKE = ("game", "hand", "decision", "seat", "choice", "best", "loss", "chance_lost")


@dataclass
class _Progress(Listener):
    tell: Callable[[float], None]
    total: int = 1

    def playing(
        self, title: str, done: int, total: int, standing: Callable[[], str], unit: str = "games"
    ) -> AbstractContextManager[object]:
        self.total = total
        return nullcontext()

    def advanced(self, games: int) -> None:
        self.tell(games / self.total)


class _ResumingReview(Review):
    """Keeps each game as it ends. On a busy ladder, a review that began anew might never end."""

    folder: Path

    def shard(self, games: range, concurrency: int, **other_fields: Any) -> Shard:
        kept = frozenset(int(file.stem) for file in self.folder.glob("*.game"))
        return super().shard(games, concurrency, already_played=kept, **other_fields)

    def listener(self, on_game: Callable[[Any], None] = lambda _: None) -> Listener:
        def keep(reviewed: Any) -> None:
            with written_whole(self.folder / f"{reviewed['game']}.game") as file:
                pickle.dump(reviewed, file)
            on_game(reviewed)

        for file in self.folder.glob("*.game"):
            on_game(pickle.loads(file.read_bytes()))
        return super().listener(keep)


def review(record: Path, side: int, folder: Path, tell: Callable[[float], None]) -> dict[str, Any]:
    with RecordReader(record) as reader:
        bot = reader.header.bots[side].name
    run = _ResumingReview(record, DEFAULT_COACH, [bot], Settings(concurrency=1), _Progress(tell))
    run.folder = folder
    run.play()
    write_judged(folder / job_process.DETAILS, run.judged())
    summary = run.summary()
    (figures,) = summary["bots"]
    worst = summary["mistakes"][:_MOST_MISTAKES]
    # No name is kept, as the host may change it.
    return {
        **{key: summary[key] for key in ("coach", "games")},
        **{key: figures[key] for key in ("hands", "decisions", "loss_per_hand", "kinds")},
        "habits": figures.get("habits", []),
        "mistakes": [{key: mistake[key] for key in _OF_A_MISTAKE} for mistake in worst],
    }


if __name__ == "__main__":
    job_process.main(review)
