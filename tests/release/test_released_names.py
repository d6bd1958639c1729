"""Commands, flags, exit statuses and Python names."""

from importlib.metadata import entry_points
from pathlib import Path

import pytest

from referee import __version__
from tests.release import surface
from tests.release.pins import SECOND, STORED, assert_kept, copy_inputs, pinned, unzipped
from tests.support import referee, run_inside

SLOW = ("new ladder", "doctor")
RELEASES = pytest.mark.parametrize("stored", [STORED, SECOND], ids=["0.1.0", "0.2.0"])


@RELEASES
def test_every_command_has_its_flags(stored):
    commands = pinned("commands", stored)
    assert_kept(commands, surface.helps_of(list(commands)))


@pytest.mark.parametrize(
    "part", [pytest.param(p, marks=pytest.mark.slow) if p in SLOW else p for p in surface.PARTS]
)
def test_it_is_as_released(part):
    assert_kept(pinned("surface")[part], surface.PARTS[part]())


@RELEASES
def test_every_released_call_still_binds(stored):
    for name, old in pinned("signatures", stored).items():
        new = surface.parameters_of(surface.find(name))
        positional = [p for p in old if p[1] != "KEYWORD_ONLY"]
        assert [p[:2] for p in new[: len(positional)]] == [p[:2] for p in positional], name
        defaults = {key: default for key, _, default in new}
        for key, _, default in old:
            assert key in defaults, name
            assert default in (None, defaults.pop(key)), (name, key)
        added = [p for p in new if p[0] in defaults and not p[1].startswith("VAR_")]
        assert all(default is not None for _, _, default in added), name


def test_the_entry_point_and_the_version():
    [script] = entry_points(group="console_scripts", name="referee")
    assert script.load() is surface.find("referee.cli:main")
    assert __version__ in referee("--version").stdout.split()


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (0, "proto"),
        (0, "replay m.jsonl --game 1 --seat N"),
        (0, "replay m.jsonl --html m.html"),
        (1, "verify altered.jsonl"),
        (1, "match broken.py mason --games 2 --shared-process"),
        (1, "match noter.py mason --games 2 --seed notes --strict --shared-process"),
        (1, "check broken.py"),
        (2, "verify missing.jsonl"),
        (2, "match mason random --no-such-flag"),
        (2, "match mason missing.py"),
        (2, "match mason random --out m.jsonl"),
        (2, "match mason random --rules folder/bot.toml"),
        (2, "ladder status missing"),
    ],
)
@pytest.mark.slow
def test_exit_statuses(status, words):
    copy_inputs()
    record = unzipped("duplicate")
    Path("m.jsonl").write_bytes(record)
    Path("altered.jsonl").write_bytes(record.replace(b'"duplicate"', b'"other"', 1))
    # Each status is also seen from a real process.
    run = referee if words.startswith(("proto", "verify")) else run_inside
    assert "Traceback" not in run(*words.split(), status=status).stderr
