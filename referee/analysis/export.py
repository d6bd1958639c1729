"""`referee export`: records as arrays of decisions to learn from, or as a table of hands."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from referee.analysis.hand_rows import HandRow, hand_rows
from referee.analysis.npz import growing_npz
from referee.errors import InputError, RefereeError
from referee.records.games import RecordedGame, games_in
from referee.records.lines import totals_after
from referee.records.reader import RecordReader
from referee.records.rerun import GameError
from referee.spreadsheets import as_text, save_rows
from referee.text import describe, some_of
from spades_sdk import GameEnd, Rules, Totals
from spades_sdk.learn import ACTIONS, OBSERVATION_SIZE, VERSION, action_mask, action_of, encode
from spades_sdk.learn.rewards import game_reward, hand_reward

_ROW = np.dtype(
    [
        ("observations", np.float32, (OBSERVATION_SIZE,)),
        ("masks", np.bool_, (ACTIONS,)),
        ("choices", np.int64),
        ("outcomes", np.float32),
        ("hand_outcomes", np.float32),
        ("record", np.int32),
        ("game", np.int64),
        ("hand", np.int32),
        ("decision", np.int8),
        ("seat", np.int8),
        ("bot", np.int32),
    ]
)
_VERSION_KEY = "encoding_version"
_HAND_COLUMNS = (*HandRow.__annotations__, "record")


@dataclass
class Exported:
    """What an export holds, and what it left out."""

    noun: str
    """What a row is of."""
    rows: int = 0
    games: int = 0
    forfeits: int = 0
    second_tables: int = 0
    torn: list[Path] = field(default_factory=list)


def export_records(records: Sequence[Path], out: Path, bot: str | None = None) -> Exported:
    """Write the rows of `bot`, or of every bot, in the form that the ending of `out` names."""
    try:
        is_csv = _check_out(out) == ".csv"
        _check_records(records, bot, same_rules=not is_csv)
        return (_export_hands if is_csv else _export_decisions)(records, out, bot)
    except OSError as error:
        raise RefereeError(
            f"cannot write {out}: {error.strerror}; make room or choose another --out"
        ) from None


def _export_hands(records: Sequence[Path], out: Path, bot: str | None) -> Exported:
    done = Exported("row")
    bots: set[str] = set()

    def rows() -> Iterator[Sequence[object]]:
        yield _HAND_COLUMNS
        for reader in _readers(records, same_rules=False):
            for line in reader:
                bots.update(line["seats"].values())
                own = [row for row in hand_rows(line, reader.path) if bot in (None, row["bot"])]
                done.rows, done.games = done.rows + len(own), done.games + bool(own)
                for cells in ((*row.values(), str(reader.path)) for row in own):
                    yield [as_text(cell) if isinstance(cell, str) else cell for cell in cells]
            if reader.torn_line:
                done.torn.append(reader.path)
        if not done.rows:
            _check_bot(bot, sorted(bots))
            raise InputError("there is nothing to export: no hand was finished")

    save_rows(out, rows())
    return done


def _export_decisions(records: Sequence[Path], out: Path, bot: str | None) -> Exported:
    done = Exported("decision")
    bots: dict[str, int] = {}
    with growing_npz(out, _ROW) as npz:
        for index, reader in enumerate(_readers(records, same_rules=True)):
            rules = reader.header.rules
            for game in games_in(reader):
                for name in game.seats:
                    bots.setdefault(name, len(bots))
                if bot is not None and bot not in game.seats:
                    continue
                done.second_tables += "second_table" in game.line
                if game.end == GameEnd.FORFEIT:
                    done.forfeits += 1
                    continue
                try:
                    npz.append(np.fromiter(_rows(game, rules, index, bots, bot), _ROW))
                except GameError as error:
                    raise RefereeError(f"{reader.path}: {error}") from None
                done.games += 1
            if reader.torn_line:
                done.torn.append(reader.path)
        if not done.games:
            _check_bot(bot, list(bots))
            why = "every game was forfeited" if done.forfeits else "no game was finished"
            raise InputError(f"there are no decisions to export: {why}")
        done.rows = npz.rows
        npz.constants = {
            _VERSION_KEY: VERSION,
            "rules": json.dumps(asdict(rules)),
            "records": [str(path) for path in records],
            "bots": list(bots),
        }
    return done


def _rows(
    game: RecordedGame, rules: Rules, record: int, bots: dict[str, int], wanted: str | None
) -> Iterator[tuple[Any, ...]]:
    totals = [Totals()]
    for view, choice, bot, hand, number, *_ in game.decisions():
        if hand + 1 == len(totals):
            totals.append(totals_after(game.line["hands"][hand]))
        if wanted in (None, bot):
            yield (
                encode(view),
                action_mask(view),
                action_of(view, choice),
                game_reward(game.winner, view.team),
                hand_reward(rules, totals[hand], totals[hand + 1], view.team),
                record,
                game.number,
                hand,
                number,
                view.seat,
                bots[bot],
            )


def _readers(records: Sequence[Path], *, same_rules: bool) -> Iterator[RecordReader]:
    """Each record in turn, open."""
    first: dict[str, object] = {}
    for path in records:
        with RecordReader(path) as reader:
            rules = asdict(reader.header.rules)
            first = first or rules
            for key, value in rules.items():
                if same_rules and value != first[key]:
                    raise InputError(
                        f"{path} has {key} = {describe(value)}, but {records[0]} has "
                        f"{describe(first[key])}; an observation does not hold the rules, "
                        "so export them separately"
                    )
            yield reader


def _check_records(records: Sequence[Path], bot: str | None, *, same_rules: bool) -> None:
    """Refuse what the headers give away, before the long pass. A pipe can be read only once."""
    files = [path for path in records if not path.is_fifo()]
    seen: set[Path] = set()
    names = []
    for reader in _readers(files, same_rules=same_rules):
        if (path := reader.path.resolve()) in seen:
            raise InputError(f"{reader.path} is given twice; name each record once")
        seen.add(path)
        names.append([entry.name for entry in reader.header.bots])
    if len(files) == len(records) and all(names):
        _check_bot(bot, sorted({name for listed in names for name in listed}))


def _check_bot(bot: str | None, names: Sequence[str]) -> None:
    if bot is not None and names and bot not in names:
        raise InputError(f"no bot is named {some_of([bot])}; --bot takes {some_of(names, 20)}")


def _check_out(out: Path) -> str:
    """Its ending. An earlier export is replaced, but no other file is."""
    try:
        if out.exists() and not out.is_file():
            raise InputError(f"--out {out} is a folder or a device; name a file")
        if out.exists() and out.stat().st_size and not _is_export(out):
            raise InputError(f"--out {out} exists and is not an export; choose another name")
        if (ending := out.suffix.lower()) not in (".csv", ".npz"):
            raise InputError(
                f"--out {out} must end in .csv, for a table of hands, or in .npz, for decisions"
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        return ending
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}; choose another --out") from None


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        if file.readline(1000).rstrip() == ",".join(_HAND_COLUMNS).encode():
            return True
    try:
        with ZipFile(path) as archive:
            return f"{_VERSION_KEY}.npy" in archive.namelist()
    except BadZipFile:
        return False
