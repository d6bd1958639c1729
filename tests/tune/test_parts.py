"""The tuner's model, its single hands and its writing, without bots."""

from pathlib import Path

import numpy as np
import pytest

from referee.analysis.tune.model import Model, Round
from referee.analysis.tune.writing import ManifestFile
from referee.bots.ranges import Range
from referee.errors import RefereeError
from referee.game.single_hand import SingleHand, Start
from spades_sdk import Rules
from spades_sdk.scoring import Totals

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


def test_a_single_hand_starts_from_its_score_and_deals_no_other():
    game = SingleHand(Rules(), "1", 0, Start(5, Totals((120, 40), (9, 2))))
    view = game.view()
    assert (view.hand_number, tuple(view.score), tuple(view.bags)) == (5, (120, 40), (9, 2))
    while not game.hand.totals:
        kind = game.kind
        game.apply(game.view().legal_cards[0] if kind == "play" else 3 if kind == "bid" else False)
    assert (len(game.hands), game.outcome) == (1, None)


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


def test_an_option_with_a_likely_gain_is_moved_but_not_said_to_matter():
    trials = Round([{"x": 1.0}], [60.0], [[30.0**2]])
    best, mattered = Model({"x": Range(0.0, 1.0)}, {"x": 0.0}, [trials]).conclude()
    assert (best["x"] > 0.5, mattered) == (True, [])
