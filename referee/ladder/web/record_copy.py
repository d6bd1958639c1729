"""Writes a visitor's copy of a stored record, without what is private to other owners.

The web site runs it as a module: `page|download RECORD BACK_URL REVIEW FIRST SECOND [OWN...]`.
"""

from __future__ import annotations

import gzip
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from referee.ladder.store.judgements import read_judged
from referee.processes.work_folder import work_folder
from referee.records.lines import tables_of
from referee.records.reader import RecordReader
from referee.records.rerun import Rerun
from referee.records.writer import encode_line
from referee.viewer.page import render_page
from spades_sdk.spelling import SEATS


def download(record: Path, private_of: Collection[str]) -> bytes:
    with RecordReader(record) as reader:
        lines = [encode_line(reader.header.to_json())]
        for line in reader:
            for table in tables_of(line):
                for fault in table["faults"]:
                    if table["seats"][fault["seat"]] not in private_of:
                        fault["detail"] = "only its owner may see the details"
                        fault.pop("trace", None)
            # Only a comparison has a second table, and one owner has all of its seats.
            if "second_table" in line and not set(line["seats"].values()) <= set(private_of):
                line["second_table"].pop("notes", None)
                line["second_table"].pop("estimates", None)
            notes, estimates = line.pop("notes", []), line.pop("estimates", [])
            if (notes or estimates) and private_of:
                # They name no seat, so the game is played through to see whose they are.
                steps = Rerun(line, reader.header)
                own = {x[:2] for x in steps if line["seats"][SEATS[x.seat]] in private_of}
                line["notes"] = [x for x in notes if (x["hand"], x["decision"]) in own]
                line["estimates"] = [x for x in estimates if (x["hand"], x["decision"]) in own]
            lines.append(encode_line(line))
    return gzip.compress(b"".join(lines), 6)


def page(record: Path, private_of: Collection[str], back: str, judged: str = "") -> bytes:
    review = read_judged(Path(judged)) if judged else None
    link = f"Back to the {'review' if review else 'match'}", back
    return render_page(record, private_of=private_of, back=link, review=review).encode()


@contextmanager
def with_names(record: Path, names: Sequence[str]) -> Iterator[Path]:
    """The record, or a copy in which its bots have these names, if the host has renamed one."""
    with RecordReader(record) as reader:
        header = reader.header
        now = {bot.name: bot.name for bot in header.bots}  # A given partner keeps its name.
        now.update(zip(list(now)[:2], names, strict=True))
        if list(now) == list(now.values()):
            yield record
            return
        assert header.schedule
        lineups = tuple(tuple(now[name] for name in seats) for seats in header.schedule.lineups)
        header = replace(
            header,
            bots=tuple(replace(bot, name=now[bot.name]) for bot in header.bots),
            schedule=replace(header.schedule, lineups=lineups),
        )
        with work_folder("referee-record-") as work, (work / "record.jsonl").open("wb") as file:
            file.write(encode_line(header.to_json()))
            for line in reader:
                for table in tables_of(line):
                    table["seats"] = {seat: now[name] for seat, name in table["seats"].items()}
                file.write(encode_line(line))
            file.flush()
            yield Path(file.name)


if __name__ == "__main__":
    os.nice(5)  # Bots that are on the clock come first.
    form, path, back, judged, first, second, *bots = sys.argv[1:]
    with RecordReader(Path(path)) as stored:
        bots += filter(None, [stored.header.partner])  # It is a sample bot, whose notes are public.
    with with_names(Path(path), (first, second)) as named:
        copy = page(named, bots, back, judged) if form == "page" else download(named, bots)
    sys.stdout.buffer.write(copy)
