"""A search bot is compiled when it is built, and its seats only load the result."""

import asyncio
from dataclasses import replace
from pathlib import Path

import pytest

from referee.bots.naming import resolve_bots
from referee.matches.runner import play_shard
from referee.sandbox import search_cache
from referee.sandbox.building import build_copy
from referee.sandbox.limits import Limits
from referee.seats.launch import BotStartError
from spades_sdk.launch import COMPILING
from tests.sandbox.drive import Listener, shard_of
from tests.support import write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sandbox")]

POLICY = """
from spades_sdk import search
@search.policy
def low(turn): return search.lowest(turn.legal)
"""
PLAY = "def play(self, view): return next(iter(search.evaluate(view, search.sample(view, 2), low)))"


def build(script):
    return asyncio.run(build_copy(resolve_bots([script])[0], Path("built"), Limits(), print))


def test_a_search_bot_plays_within_the_default_limits_without_compiling():
    bots, seen = [build(write_bot("mine.py", PLAY, POLICY)), *resolve_bots(["random"])], Listener()
    asyncio.run(play_shard(shard_of(bots, Limits()), seen))
    assert COMPILING not in seen.log
    (game,) = seen.games
    assert (game["faults"], sorted(game["cpu_us"])) == ([], ["E", "N", "S", "W"])


def test_the_cache_is_filled_once_and_again_after_an_upgrade(monkeypatch):
    Path("mine.py").write_text(
        "import os  # Stands in for spades_sdk.search.\n"
        "os.makedirs(os.environ['SPADES_SEARCH_CACHE'].split(':')[0] + '/x' + os.urandom(8).hex())"
    )

    def entries():
        return list(build("mine.py").root.glob(".search-cache/x*"))

    first = entries()
    assert len(first) == 1 and entries() == first
    monkeypatch.setattr(search_cache, "_host_key", lambda: "upgraded")
    assert len(second := entries()) == 1 and second != first


def test_a_link_in_place_of_the_cache_is_not_followed():
    Path("private").mkdir()
    Path("private/secret").touch()
    link = f"os.symlink({str(Path('private').absolute())!r}, '/tmp/.search-cache')"
    Path("mine.py").write_text(f"import os  # Stands in for spades_sdk.search.\n{link}")
    assert (build("mine.py").root / ".search-cache").is_dir()
    assert not list(Path("built").rglob("secret"))


def test_a_seat_that_says_it_is_compiling_gets_no_more_time():
    bot = write_bot("mine.py", top=f"print({COMPILING!r})\ntime.sleep(900)")
    shard = replace(shard_of(resolve_bots([bot, "random"]), Limits()), startup_time=1)
    with pytest.raises(BotStartError, match="did not connect within"):
        asyncio.run(play_shard(shard, Listener()))


def test_other_bots_are_not_started_when_they_are_built():
    assert not (build(write_bot("mine.py")).root / ".search-cache").exists()
