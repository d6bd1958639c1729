"""Writes a visitor's copy of a stored record, without other owners' notes and fault details.

The web site runs it as a module, with the arguments `page|download RECORD BACK_URL [OWN_BOT...]`.
"""

from __future__ import annotations

import gzip
import os
import sys
from collections.abc import Collection
from pathlib import Path

from referee.records.lines import tables_of
from referee.records.reader import RecordReader
from referee.records.writer import encode_line
from referee.viewer.frames import game_frames
from referee.viewer.page import render_page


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
            if "second_table" in line and line["seats"]["N"] not in private_of:
                line["second_table"].pop("notes", None)
            if (notes := line.pop("notes", None)) and private_of:
                # A note names no seat. The viewer works out whose it is.
                hands = game_frames({**line, "notes": notes}, reader.header, private_of)
                shown = {(at, n) for at, hand in enumerate(hands["hands"]) for n in hand["notes"]}
                line["notes"] = [n for n in notes if (n["hand"], n["decision"]) in shown]
            lines.append(encode_line(line))
    return gzip.compress(b"".join(lines), 6)


def page(record: Path, private_of: Collection[str], back: str) -> bytes:
    return render_page(record, private_of=private_of, back=("Back to the match", back)).encode()


if __name__ == "__main__":
    os.nice(5)  # Bots that are on the clock come first.
    form, path, back, *bots = sys.argv[1:]
    copy = page(Path(path), bots, back) if form == "page" else download(Path(path), bots)
    sys.stdout.buffer.write(copy)
