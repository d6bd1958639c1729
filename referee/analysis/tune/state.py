"""The one file that a tuning leaves: enough to go on with it."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, NotRequired

import numpy as np
from typing_extensions import TypedDict

from referee.analysis.tune.model import Options, Round
from referee.errors import InputError, RefereeError
from referee.files import FULL_DISK, is_file, write_new, written_whole
from referee.matches.settings import MAX_SECONDS, Settings
from referee.records.header import Header
from referee.stats.intervals import Interval
from referee.stats.summary import Summary
from referee.text import read_text
from referee.validation import Count, ShapeError, checked, keyed, length, one_of, then, within

FORMAT = "spades-tuning-1"
MAX_TRIALS = 500
MAX_BYTES = 8 * 1024**2


class Failure(TypedDict):
    options: Options
    reason: str


class Result(TypedDict):
    """What the search found and the test measured, as the summary has it."""

    options: dict[str, int | float]
    mattered: list[str]
    elo: Annotated[dict[str, float | None], keyed(Interval._fields)]
    gained: bool
    games: Count
    too_few: Annotated[str | None, one_of("trials", "games", None)]


@dataclass
class State:
    header: Header
    time: float
    """Seconds for the search and the test together."""
    searched: float = 0.0
    draws: int = 0
    """How many sets of deals have been used, so that none comes again."""
    rounds: list[Round] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    result: Result | None = None
    """Kept so that resuming cannot repeat the test until luck shows a gain."""

    @property
    def trials(self) -> int:
        return sum(len(one.gains) for one in self.rounds) + len(self.failures)

    def fresh_seed(self) -> str:
        self.draws += 1
        return f"{self.header.seed}/{self.draws}"

    def create(self, settings: Settings, name: str) -> Path | None:
        """Save it under a name that is free, unless no file is wanted."""
        if not (settings.out or settings.records_folder):
            return None
        stem = f"{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + "-" + re.sub(r"[^\w+-]+", "-", name)[:48]
        path = settings.out or Path(settings.records_folder or "", f"{stem}.tune.jsonl")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_new(path, self._encoded())
        except OSError as error:
            kind = RefereeError if error.errno in FULL_DISK else InputError
            raise kind(f"cannot create {path}: {error.strerror}; give another --out") from None
        return path

    def summary(self, start: Options, path: Path | None, seconds: float) -> Summary:
        """What `--json` prints, once there is a result."""
        assert self.result
        bot, *others = (entry.name for entry in self.header.bots)
        return {
            "bot": bot,
            "start": start,
            **self.result,
            "against": [name for name in others if name != self.header.partner],
            "partner": self.header.partner,
            "trials": self.trials,
            "failures": self.failures,
            "seconds": round(seconds, 3),
            "seed": self.header.seed,
            "record": path and str(path),
            "warnings": [],
            "written": False,
        }

    def save(self, path: Path) -> None:
        try:
            with written_whole(path) as file:
                file.write(self._encoded())
        except OSError as error:
            raise RefereeError(f"cannot write {path}: {error.strerror}") from None

    def _encoded(self) -> bytes:
        table = {"format": FORMAT, **vars(self), "header": self.header.to_json()}
        return f"{json.dumps(table, default=asdict)}\n".encode()

    @classmethod
    def load(cls, path: Path) -> State:
        text = read_text(path, MAX_BYTES)
        try:
            table: dict[str, Any] = dict(checked(_File, json.loads(text, parse_constant=str)))
            del table["format"]
            return cls(Header.from_json(table.pop("header")), **table)
        except (ValueError, RecursionError) as error:
            why = f" ({error})" if isinstance(error, ShapeError) else ""
            raise InputError(
                f"{path} is not a tuning's file{why}; give the one that referee tune named"
            ) from None


def is_tuning(path: Path) -> bool:
    if not is_file(path):  # A pipe can be read only once.
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(100).startswith(f'{{"format": "{FORMAT}"'.encode())
    return False


def saved_summary(path: Path) -> Summary:
    """A finished tuning's summary. Its `seconds` are the search's, without the test."""
    state = State.load(path)
    if not state.result:
        raise InputError(
            f"{path} holds a tuning without a result; finish it with referee tune --resume"
        )
    try:
        texts, found = state.header.bots[0].options, state.result["options"]
        start: Options = {key: type(value)(float(texts[key])) for key, value in found.items()}
    except (LookupError, ValueError, OverflowError):
        raise InputError(f"{path} lacks the starting options of its bot") from None
    return state.summary(start, path, state.searched)


_Number = Annotated[float, within(-(10**15), 10**15)]


class _Round(TypedDict):
    options: Annotated[list[dict[str, _Number]], length(1, MAX_TRIALS)]
    gains: list[_Number]
    covariance: list[list[_Number]]


def _read_round(table: _Round) -> Round:
    size, covariance = len(table["options"]), table["covariance"]
    if {len(table["gains"]), len(covariance), *map(len, covariance)} != {size}:
        raise ValueError("has lists of different lengths")
    if np.linalg.eigvalsh(covariance).min() < -0.5:
        raise ValueError("has an impossible covariance")
    return Round(**table)


class _File(TypedDict):
    format: Annotated[str, one_of(FORMAT)]
    header: dict[str, Any]
    time: Annotated[float, within(0, MAX_SECONDS)]
    searched: Annotated[float, within(0)]
    draws: Count
    rounds: Annotated[list[Annotated[_Round, then(_read_round)]], length(0, MAX_TRIALS)]
    failures: Annotated[list[Failure], length(0, MAX_TRIALS)]
    result: NotRequired[Result | None]
