"""The hand-pair records of 0.2.0 are played again move for move, and are verified and resumed."""

from pathlib import Path

import pytest

from tests.release import playing
from tests.release.pins import SECOND, assert_kept, copy_inputs, pinned, unzipped, without
from tests.release.playing import HAND_PAIRS, content, figures, run_json
from tests.support import run_inside

pytestmark = pytest.mark.inside("mason", "random")


def stored(name, path="old.jsonl"):
    copy_inputs()
    Path(path).write_bytes(unzipped(name, SECOND))
    return path


def corrected(pins):
    """The release's margins were too wide, and its ledger and scouting left out the second table.

    So those values are free. Every key, count and verdict stays pinned.
    """
    margins = ("low", "high", "chance_better", "games_needed", "score", "elo")
    tables = ("scouting", "ledger", "largest_gap")
    return pins | {"values": without(pins["values"], *margins, *tables)}


@pytest.mark.parametrize("name", HAND_PAIRS)
@pytest.mark.slow
def test_a_seed_gives_the_same_games_at_both_tables(name):
    # The sample bots' files have changed, but not their hashes. A sum in a note's text may round
    # the other way from Python 3.12 on.
    old = without(content(stored(name)), "files", "text")
    seen = playing.observe_run(name)
    assert_kept(old, content(f"{name}.jsonl"))
    assert_kept(corrected(pinned("runs", SECOND)[name]["summary"]), seen["summary"])


@pytest.mark.parametrize("name", HAND_PAIRS)
def test_a_record_verifies_and_gives_the_same_figures(name):
    run_inside("verify", stored(name, f"{name}.jsonl"))
    old, new = pinned("stats", SECOND)[name], run_json("stats", f"{name}.jsonl")
    assert_kept(corrected(old), figures(new))
    assert new["score"]["value"] == pytest.approx(old["values"]["score"]["value"], abs=0.001)


@pytest.mark.slow
def test_a_torn_record_resumes_to_the_whole_one():
    run_inside("match", "stumbler.py", "mason", "--resume", stored("cut", "cut.jsonl"))
    whole = content(stored("pairs"))
    assert_kept(whole, content("cut.jsonl"))
    assert any(game["second_table"]["faults"] for game in whole["games"])
