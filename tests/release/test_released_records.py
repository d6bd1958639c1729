"""The release's records are played again move for move, and are verified, pooled and resumed."""

from pathlib import Path

import pytest

from tests.release import playing
from tests.release.pins import STORED, assert_kept, copy_inputs, pinned, unzipped, without
from tests.release.playing import RUNS, content, figures, play, run_json
from tests.support import read_record, run_inside

# The first test holds the sample bots' own processes to the release.
SAMPLES_INSIDE = pytest.mark.inside("mason", "random")


@pytest.fixture(autouse=True)
def inputs(in_scratch_folder):
    copy_inputs()


def stored(name, path="old.jsonl"):
    Path(path).write_bytes(unzipped(name))
    return path


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.slow
def test_a_seed_gives_the_same_games_hashes_and_summary(name):
    seen = playing.observe_run(name)
    assert_kept(content(stored(name)), content(f"{name}.jsonl"))
    assert_kept(pinned("runs")[name], seen)


@pytest.mark.parametrize("name", RUNS)
def test_a_record_verifies_and_gives_the_same_figures(name):
    run_inside("verify", STORED / "records" / f"{name}.jsonl.gz")
    summary = run_json("stats", stored(name, f"{name}.jsonl"))
    assert_kept(pinned("stats")[name], figures(summary))


@pytest.mark.parametrize("name", ["deals", "notes"])
@pytest.mark.slow
@SAMPLES_INSIDE
def test_a_record_pools_with_a_new_one(name):
    words = RUNS[name].replace("--deals deals.pbn", "--games 2")
    old, new = pinned("stats")[name]["values"], play(name, words, seed="another")
    pooled = run_json("stats", stored(name), f"{name}.jsonl")
    assert pooled["games"] == old["games"] + new["games"]
    assert pooled["teams"][0]["wins"] == old["teams"][0]["wins"] + new["teams"][0]["wins"]


@pytest.mark.slow
@SAMPLES_INSIDE
def test_a_torn_record_resumes_to_the_whole_one():
    assert not unzipped("cut").endswith(b"\n")
    run_inside("match", "mason", "random", "--resume", stored("cut", "cut.jsonl"))
    assert_kept(content(stored("duplicate")), content("cut.jsonl"))


@pytest.mark.parametrize(
    ("name", "bot", "source"),
    [("notes", "noter.py", "habits.py"), ("folder", "folder", "folder/notes.txt")],
)
@pytest.mark.slow
@SAMPLES_INSIDE
def test_a_users_bot_resumes_until_a_source_changes(name, bot, source):
    start = b"".join(unzipped(name).splitlines(keepends=True)[:2])
    for path in ("same.jsonl", "changed.jsonl"):
        Path(path).write_bytes(start)
    run_inside("match", bot, "mason", "--resume", "same.jsonl")
    assert_kept(content(stored(name)), content("same.jsonl"))
    with Path(source).open("a") as file:
        file.write("# Changed.\n")
    run_inside("match", bot, "mason", "--resume", "changed.jsonl", status=2)


@pytest.mark.slow
@SAMPLES_INSIDE
def test_a_bot_on_the_released_sdk_plays_the_same_games():
    play("notes", RUNS["notes"].replace("noter.py", "noter=frozen.py"))
    games = content(stored("notes"))["games"]
    assert_kept(games, content("notes.jsonl")["games"])
    assert any(game["notes"] and game["end"] == "forfeit" for game in games)
    assert "blind_nil" in read_record("notes.jsonl")[1][0]["hands"][1]["bids"].values()


@pytest.mark.parametrize("tool", playing.TOOLS)
@pytest.mark.slow
@SAMPLES_INSIDE
def test_a_tool_prints_the_same_json(tool):
    stored("notes", "notes.jsonl")
    released = pinned("tools")[tool]
    if tool == "diff":
        # The release's swings were wrong: OLD played out NEW's choices, and threw its nils away.
        # So their sums, and the rows that they rank, are free. Every key and count stays pinned.
        swings = ("better", "worse", "points", "value", "top")
        released["values"] = without(released["values"], *swings)
    assert_kept(released, playing.TOOLS[tool]())
