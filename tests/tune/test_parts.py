"""The tuner's model, its single hands and its writing, without bots."""

import errno
import os
from pathlib import Path

import numpy as np
import pytest

from referee.analysis.tune.model import Model, Round
from referee.analysis.tune.state import State
from referee.analysis.tune.writing import ManifestFile
from referee.bots.ranges import Range
from referee.errors import RefereeError
from referee.matches.settings import Settings
from referee.records.header import Header
from spades_sdk import Rules

TEXT = "# Zoë's\nname\xa0= 'a'\n\n[Options]\nx   = 0.5  # why\nn = 0x3\n[tune]\nx = [0.0, 1.0]"


def test_the_model_finds_a_noisy_peak_and_keeps_off_failures():
    ranges = {"x": Range(0.0, 1.0), "n": Range(1, 9), "idle": Range(0.0, 1.0)}
    start, random = {"x": 0.9, "n": 2, "idle": 0.3}, np.random.default_rng(1)

    def elo(options):
        return -900 * (options["x"] - 0.4) ** 2 - 8 * (options["n"] - 6) ** 2

    rounds, failed = [], []
    for _ in range(6):
        proposed = Model(ranges, start, rounds, failed).propose(7, random)
        failed += [each for each in proposed if each["x"] < 0.2]
        tried = [each for each in proposed if each["x"] >= 0.2]
        covariance = 200 * (np.eye(len(tried)) + 1)
        means = [elo(each) - elo(start) for each in tried]
        # The default method draws other numbers on other processors.
        gains = random.multivariate_normal(means, covariance, method="cholesky")
        rounds.append(Round(tried, gains.tolist(), covariance.tolist()))
    best, mattered = Model(ranges, start, rounds, failed).conclude()
    assert elo(best) > -10
    assert sorted(mattered) == ["n", "x"]
    assert (best["idle"], type(best["n"])) == (0.3, int)
    assert 0 < len(failed) < 8


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_writing_changes_only_the_values(mark, encoding, end):
    path, text = Path("bot.toml"), mark + TEXT.replace("\n", end)
    path.write_bytes(text.encode(encoding))
    ManifestFile(path).write({"x": 0.25, "n": 3})
    assert path.read_bytes() == text.replace("0.5", "0.25").encode(encoding)


def test_a_file_that_changed_meanwhile_is_not_written():
    path = Path("bot.toml")
    path.write_text(TEXT)
    manifest = ManifestFile(path)
    path.write_text(TEXT + "\n# mine")
    with pytest.raises(RefereeError, match="changed during the tuning"):
        manifest.write({"x": 0.25})
    assert path.read_text() == TEXT + "\n# mine"


def full_disk(_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_leaves_the_manifest_and_the_tunings_file_as_they_were(monkeypatch):
    Path("bot.toml").write_text(TEXT)
    state = State(Header(seed="1", rules=Rules()), 60.0)
    state.create(Settings(out=Path("t.json")), "a")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(RefereeError, match="not written: No space"):
        ManifestFile(Path("bot.toml")).write({"x": 0.25})
    state.fresh_seed()
    with pytest.raises(RefereeError, match="No space"):
        state.save(Path("t.json"))
    with pytest.raises(RefereeError, match="No space"):
        state.create(Settings(out=Path("other.json")), "a")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def conclusion_after(trials, seed):
    ranges, start = dict.fromkeys(("x", "idle"), Range(0.0, 1.0)), {"x": 0.9, "idle": 0.3}
    random = np.random.default_rng(seed)
    tried = Model(ranges, start, []).propose(trials, random)
    means = np.array([225 - 900 * (each["x"] - 0.4) ** 2 for each in tried])
    gains = means + 25 * (random.normal(size=trials) + random.normal())
    covariance = 25**2 * (np.eye(trials) + 1)
    return Model(ranges, start, [Round(tried, gains.tolist(), covariance.tolist())]).conclude()


def test_an_option_without_effect_stays_while_one_that_matters_moves():
    found = [conclusion_after(20, seed)[0] for seed in range(100)]
    assert sum(best["idle"] == 0.3 for best in found) >= 95
    assert sum(abs(best["x"] - 0.4) < 0.2 for best in found) >= 95


def test_five_trials_move_nothing():
    assert conclusion_after(5, 0) == ({"x": 0.9, "idle": 0.3}, [])
