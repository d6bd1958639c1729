"""What a command advises after a kill must lead somewhere."""

from pathlib import Path

import pytest

from referee.analysis.tune.run import Tuning
from referee.errors import RefereeError
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from spades_bots.random import RandomBot


def test_a_tuning_whose_only_trial_was_killed_asks_for_more_time():
    settings = Settings.read({"options": {"RandomBot": {"x": 1}}, "out": Path("t.json")})
    tuning = Tuning(RandomBot, [], 1, False, settings, Listener(), {"x": (0, 2)})
    tuning.state.searched = 1
    tuning.state.failures.append({"options": {"x": 2}, "reason": "was killed by signal 9"})
    with pytest.raises(RefereeError, match=r"every trial failed.* raise --time"):
        tuning.play()
