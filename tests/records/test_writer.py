import gzip
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from referee.errors import InputError, RefereeError
from referee.records.writer import RecordWriter, encode_line
from tests.records.games import make_header, play_game, read, save

HEADER = make_header()
GAMES = [play_game(HEADER, number) for number in range(3)]


def test_each_game_can_be_read_as_soon_as_it_is_appended():
    path = Path("new folder/é/m.jsonl")
    with RecordWriter.create(path, HEADER) as writer:
        writer.append(GAMES[0])
        writer.append(encode_line(GAMES[1]))
        reader, games = read(path)
    assert (reader.header, games) == (HEADER, GAMES[:2])


@pytest.mark.parametrize(
    ("name", "message"),
    [("m.jsonl", "--resume"), ("m.GZ", "plain"), (".", "not a file"), ("m.jsonl/m", "directory")],
)
def test_create_refuses_and_changes_nothing(name, message):
    Path("m.jsonl").write_text("precious")
    with pytest.raises(InputError, match=message):
        RecordWriter.create(Path(name), HEADER)
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


def test_matches_that_start_together_get_their_own_files():
    def start(_):
        with RecordWriter.create_new(Path("records"), "a-v1.2", HEADER) as writer:
            return writer.path.name

    with ThreadPoolExecutor(4) as pool:
        names = set(pool.map(start, range(8)))
    assert names == {"a-v1.2.jsonl", *(f"a-v1.2-{number}.jsonl" for number in range(2, 9))}


@pytest.mark.parametrize(("cut", "kept"), [(0, 2), (1, 2), (50, 1)])
def test_reopening_mends_the_end(cut, kept):
    path = save(HEADER, *GAMES[:2])
    path.write_bytes(path.read_bytes()[: -cut or None])
    with RecordWriter.reopen(path, read(path)[0].file.intact_bytes) as writer:
        writer.append(GAMES[2])
    reader, games = read(path)
    assert (games, reader.torn_line) == ([*GAMES[:kept], GAMES[2]], None)


def test_a_second_writer_loses_nothing_of_the_first():
    path = Path("m.jsonl")
    with RecordWriter.create(path, HEADER) as first:
        stale = read(path)[0].file.intact_bytes
        first.append(GAMES[0])
        with pytest.raises(InputError, match="another referee is writing"):
            RecordWriter.reopen(path, stale)
    with pytest.raises(InputError, match="changed"):
        RecordWriter.reopen(path, stale)
    assert read(path)[1] == GAMES[:1]


def test_a_gzipped_record_is_not_reopened():
    path = save(HEADER, GAMES[0])
    path.write_bytes(gzip.compress(path.read_bytes()))
    with pytest.raises(InputError, match="unzip"):
        RecordWriter.reopen(path, read(path)[0].file.intact_bytes)
    assert read(path)[1] == GAMES[:1]


def with_room_for(size, write):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with pytest.raises(RefereeError, match=r"cannot write m\.jsonl: .* make room"):
            write()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_running_out_of_room_leaves_only_whole_lines():
    path = Path("m.jsonl")
    with_room_for(10, lambda: RecordWriter.create(path, HEADER))
    with RecordWriter.create(path, HEADER) as writer:
        writer.append(GAMES[0])
        with_room_for(path.stat().st_size + 100, lambda: writer.append(GAMES[1]))
        writer.append(GAMES[2])
    assert read(path)[1] == [GAMES[0], GAMES[2]]
