import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import InputError
from referee.records.header import BotEntry, Header
from referee.records.reader import GameNumbers, RecordError
from referee.seats.clock import TimeControl
from spades_sdk import Rules
from spades_sdk.deals import Dealer
from spades_sdk.record_file import MAX_LINE_BYTES, RecordFile
from tests.records.games import make_header, play_game, read, save

HEADER = make_header(
    bots=(BotEntry("mine", ["python", "my bot.py"], {"depth": "2"}, "abc"),),
    clock=TimeControl(0.25, 2),
    deals=(Dealer("given").deal(0, 0),),
    shared_process=True,
)
GAMES = [play_game(HEADER, 2), play_game(HEADER, 0, (1, 9))]
MINIMAL = {"format": "spades-record", "version": 1, "seed": "42", "rules": {"target": 300}}


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data,
        gzip.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n") + b"  ",
        lambda data: data.rstrip(),
        lambda data: data + b'{"comment": "no game"}\n',
        lambda data: data.replace(b'"seats": {', b'"seats": {"kibitzer": 1, '),
    ],
)
def test_a_record_reads_the_same_however_it_was_saved(resave):
    path = save(HEADER, *GAMES)
    data = resave(path.read_bytes())
    path.write_bytes(data)
    reader, games = read(path)
    assert (reader.header, games, reader.torn_line) == (HEADER, GAMES, None)
    assert resave is gzip.compress or reader.file.intact_bytes == len(data)


def test_a_minimal_header_with_unknown_keys():
    header = {**MINIMAL, "rules": {"max_hands": 3}, "venue": []}
    reader, games = read(save(header, {**GAMES[0], "weather": None}))
    assert (reader.header.rules, reader.header.schedule) == (Rules(max_hands=3), None)
    assert games[0]["hands"] == GAMES[0]["hands"]


@pytest.mark.parametrize("rules", [{"jokers": 2}, {"failed_nil_tricks": "double"}])
def test_every_reader_refuses_an_unknown_rule(rules):
    header, (key,) = {**MINIMAL, "rules": rules}, rules
    path = save(header, GAMES[0])
    with pytest.raises(InputError, match=f"under the rule '{key} = .*does not know"):
        read(path)
    with pytest.raises(ValueError, match=f"under the rule '{key} = "):
        RecordFile(path)
    with pytest.raises(ValueError, match=key):
        Header.from_json(header)


@given(st.integers(1, len(json.dumps(GAMES[1])) - 1))
def test_a_last_line_torn_anywhere_is_left_out(kept):
    path = save(HEADER, GAMES[0])
    intact = path.read_bytes()
    path.write_bytes(intact + json.dumps(GAMES[1]).encode()[:kept])
    reader, games = read(path)
    assert (games, reader.torn_line, reader.file.intact_bytes) == (GAMES[:1], 3, len(intact))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"game,winner\n", "not a record"),
        (b"[1]\n", "not a record"),
        (b'{"format": "other"}\n', "not a record"),
        (json.dumps(MINIMAL).encode("utf-16"), "UTF-16"),
        (b'{"format": "spades-record", "version": 2}\n', "version 2"),
    ],
)
def test_what_is_no_readable_record_is_bad_input(data, message):
    Path("m").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read(Path("m"))


@pytest.mark.parametrize("name", ["absent", "."])
def test_a_path_that_cannot_be_read_is_bad_input(name):
    with pytest.raises(InputError, match="cannot read"):
        read(Path(name))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"game": 1', "not one whole JSON value"),
        (b"\xff", "not UTF-8"),
        (b"{}\r{}", "bare CR"),
        (b"7", "must be a JSON object"),
        (b"[" * 100_000, "nesting"),
        (b"9" * 5000, "too long"),
        (MINIMAL, "second header"),
        (GAMES[0], "game 2 is there twice"),
        ({**GAMES[1], "game": True}, "game must be a whole number, not true"),
        ({**GAMES[1], "hands": [{}]}, r"game 0: hands\[0\].dealer is missing"),
        ({**GAMES[1], "elapsed": float("nan")}, "elapsed must be a number"),
        ({**GAMES[1], "think_us": {"E": [1, -1]}}, r"think_us.E\[1\] must be at least 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_line_is_named(line, message):
    path = save(HEADER, GAMES[0])
    data = line if isinstance(line, bytes) else json.dumps(line).encode()
    path.write_bytes(path.read_bytes() + data + b"\n")
    with pytest.raises(RecordError, match=f"line 3: .*{message}"):
        read(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": {"bag_limit": 0}}, "rules: bag_limit"),
        ({"seed": "\ud800"}, "seed"),
        ({"deals": ["N:"]}, r"deals\[0\]"),
        ({"schedule": {"lineups": [["a"]], "games": 2, "duplicate": True}}, "schedule.lineups"),
    ],
)
def test_a_damaged_header_is_named(change, message):
    with pytest.raises(RecordError, match=f"line 1: the header's {message}"):
        read(save({**MINIMAL, **change}))


def test_a_line_past_the_limit_is_refused_not_taken_for_torn():
    path = save(HEADER)
    path.write_bytes(gzip.compress(path.read_bytes() + b" " * (MAX_LINE_BYTES + 1), 1))
    with pytest.raises(RecordError, match="line 2: longer than the limit of 32 MiB"):
        read(path)


@pytest.mark.slow
@pytest.mark.parametrize("filler", [b"\n", b"{}\n", b" " * 2**20 + b"\n"], ids=len)
def test_endless_lines_without_a_game_are_refused(filler):
    path = save(HEADER)
    path.write_bytes(gzip.compress(path.read_bytes() + filler * (70 * 2**20 // len(filler)), 1))
    with pytest.raises(RecordError, match="in a row hold no game"):
        read(path)


@given(st.data())
def test_a_gzip_cut_anywhere_is_damaged(data):
    path = save(HEADER, *GAMES)
    packed = gzip.compress(path.read_bytes())
    path.write_bytes(packed[: data.draw(st.integers(2, len(packed) - 1))])
    with pytest.raises(RecordError, match="gzip data is cut short"):
        read(path)


@given(st.sets(st.integers(0, 9000) | st.integers(0, 10**12)))
def test_game_numbers_are_a_set(numbers):
    seen = GameNumbers()
    for number in numbers:
        assert number not in seen
        seen.add(number)
    assert len(seen) == len(numbers) and all(number in seen for number in numbers)
