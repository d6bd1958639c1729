"""A run plays the bot that it began with, whatever its author does meanwhile."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee.bots import data
from referee.bots.copies import filling
from referee.bots.naming import resolve_bots
from referee.bots.ready import loaded_by, ready_bots
from referee.errors import RefereeError
from referee.matches.cluster.bundles import Bundles
from tests.matches.live import QUICK
from tests.support import (
    REFEREE,
    bids_of,
    match_inside,
    read_record,
    run_inside,
    wait_until,
    write_bot,
)

# The first bid of all has another process play the author, and then crashes to force a restart.
EDITED = """
def bid(self, view):
    author = Path(os.environ["AUTHOR"])
    if not (author / "edited").exists():
        subprocess.run(["sh", "-c", "touch edited; . ./edit.sh"], cwd=author, check=True)
        os._exit(1)
    import lazy
    with (author / "seen.txt").open("a") as seen:
        print(lazy.VERSION, file=seen)
    return lazy.bid()
"""
OLD = "VERSION = 'old'\ndef bid(): return 3"
READS_WEIGHTS = "VERSION = 'old'\ndef bid(): return int(open('weights.json').read())"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, tmp_path, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    monkeypatch.setenv("AUTHOR", str(tmp_path))
    return folder / "spades-referee"


def write(**files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)


def folder_bot(run, build="", more="", **files):
    Path("bot.toml").write_text(
        f'name = "mine"\nrun = "{run}"\n{more}\n' + (build and f'build = "{build}"')
    )
    write(**files)
    return resolve_bots(["."])[0]


def output_after(edit, bot, say=lambda _: None, then=lambda: None):
    """What the bot prints if it is started after the edit."""

    async def run():
        async with ready_bots([bot], say) as bots:
            edit()
            spec = bots[bot.name]
            env = spec.copy.environment({"PATH": "/usr/bin:/bin"})
            program, *words = spec.argv()
            argv = [program if "/" in program else shutil.which(program), *words]
            done = subprocess.run(argv, cwd=spec.copy.cwd, env=env, capture_output=True, text=True)
            then()
            loaded_by([spec])
            return done.stdout + done.stderr

    return asyncio.run(run())


@pytest.mark.parametrize(
    "command",
    [
        ("match", "mine.py", "random", "--games", 8, "--concurrency", 4),
        ("tournament", "mine.py", "random", "other=random", "--games", 2, "--concurrency", 1),
    ],
    ids=["shards", "pairings"],
)
@pytest.mark.slow
def test_edits_reach_no_restart_shard_or_pairing(command, cache):
    write(lazy_py=OLD, edit_sh="echo 'broken(' > mine.py; rm -f lazy.py")
    write_bot("mine.py", EDITED)
    summary = json.loads(run_inside(*command, *QUICK, "--json").stdout)
    assert Path("mine.py").read_text() == "broken(\n"
    assert set(Path("seen.txt").read_text().split()) == {"old"}
    assert summary["warnings"] == []
    assert not [entry for entry in (cache / "copies").iterdir() if entry.is_dir()]


@pytest.mark.parametrize("bot", ["mine.py", ".", "python mine.py"])
@pytest.mark.slow
def test_weights_that_are_replaced_in_a_match_reach_none_of_its_games(bot):
    write(lazy_py=READS_WEIGHTS, weights_json="7", edit_sh="echo 2 > weights.json")
    write_bot("mine.py", EDITED)
    folder_bot("python mine.py")
    bot = bot.replace("python ", f"{sys.executable} ")
    match_inside(f"mine={bot}", "random", "--games", 4, "--out", "records/m.jsonl", *QUICK)
    assert Path("weights.json").read_text() == "2\n"
    assert bids_of("mine", "records/m.jsonl") == {7}


@pytest.mark.parametrize(
    "path", ["'weights.json'", "Path(__file__).parent / 'weights.json'", "'weig' + 'hts.json'"]
)
@pytest.mark.slow
def test_a_retrained_bot_does_not_resume(path):
    write(weights_json="7")
    write_bot("bot.py", f"def bid(self, view): return int(open({path}).read())")
    match_inside("bot.py", "random", "--games", 2, "--out", "m.jsonl", *QUICK)
    more = ("match", "bot.py", "random", "--resume", "m.jsonl", "--games", 4)
    write(weights_json="3")
    assert "in 'weights.json'; restore it" in run_inside(*more, status=2).stderr
    write(weights_json="7")
    run_inside(*more)
    assert len(read_record("m.jsonl")[1]) == 4


def test_a_changed_file_outside_the_copy_stops_the_run():
    code = "import os; print(open(os.environ.get('M', 'mod') + 'el').read())"
    write(bot_py=code, model="1")
    (bot,) = resolve_bots(["bot.py"])
    assert output_after(list, bot) == "1\n"
    with pytest.raises(RefereeError, match="model' changed while bot was playing"):
        output_after(list, bot, then=lambda: write(model="22"))


def test_a_very_large_model_is_watched_and_not_copied(monkeypatch, cache):
    for module in (data, filling):
        monkeypatch.setattr(module, "MAX_COPIED_BYTES", 100)
    write(bot_js="console.log(require('fs').lstatSync('m.bin').isSymbolicLink())", m_bin="1" * 101)
    (bot,) = resolve_bots(["node bot.js"])
    assert output_after(list, bot) == "true\n"
    with pytest.raises(RefereeError, match=r"m\.bin' changed while bot was playing"):
        output_after(lambda: write(m_bin="2"), bot)


def test_pythons_own_library_is_no_part_of_a_bot(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    write(bot_py="import json, asyncio, numpy, spades_sdk")
    assert resolve_bots(["bot.py"])[0].data == {}


def test_a_script_sees_every_file_beside_it():
    write(bot_py="import glob; open('0.dat'); print(len(glob.glob('*.dat')))")
    write(**{f"{number}_dat": "x" for number in range(2500)})
    assert output_after(list, resolve_bots(["bot.py"])[0]) == "2500\n"


@pytest.mark.slow
def test_a_bot_may_rewrite_its_own_data():
    write_bot("bot.py", top="open('n.txt', 'a').write('x')")
    folder_bot("python bot.py", n_txt="")
    assert match_inside(".", "random", "--games", 2, *QUICK)["warnings"] == []
    assert "x" in Path("n.txt").read_text()


@pytest.mark.slow
def test_a_log_that_a_script_writes_makes_no_other_version():
    write_bot("bot.py", top="open('n.txt', 'a').write('x')")
    match_inside("bot.py", "random", "--games", 2, "--out", "m.jsonl", *QUICK)
    run_inside("match", "bot.py", "random", "--resume", "m.jsonl", "--games", 4)
    assert len(read_record("m.jsonl")[1]) == 4


def test_what_both_the_bot_and_its_author_wrote_is_kept(cache):
    said = []
    bot = folder_bot("sh run.sh", run_sh="echo bot > w.txt", w_txt="old")
    output_after(lambda: write(w_txt="author"), bot, said.append)
    (kept,) = cache.glob("written/*/w.txt")
    assert (Path("w.txt").read_text(), kept.read_text()) == ("author", "bot\n")
    assert str(kept.parent) in said[0]


@pytest.mark.slow
def test_what_a_bot_wrote_survives_a_killed_referee(cache):
    code = "require('fs').writeFileSync(__dirname + '/learned.json', '1'); setTimeout(() => 0, 6e4)"
    write(bot_js=code)
    with subprocess.Popen([*REFEREE, "match", "node bot.js", "random"]) as referee:
        try:
            wait_until(lambda: list(cache.glob(f"copies/*/tree{Path.cwd()}/learned.json")))
        finally:
            referee.kill()
    wait_until(lambda: resolve_bots(["random"]) and Path("learned.json").exists())
    assert not [entry for entry in (cache / "copies").iterdir() if entry.is_dir()]


@pytest.mark.parametrize("run", ["python bot.py", "python -m bot", "python -I bot.py", "sh run.sh"])
@pytest.mark.slow
def test_however_python_is_started_it_runs_the_copy(run):
    code = (
        "import multiprocessing as m\n"
        "def child(): print('old', flush=True)\n"
        "if __name__ == '__main__':\n"
        "    p = m.get_context('spawn').Process(target=child); p.start(); p.join()\n"
    )
    bot = folder_bot(run, bot_py=code, run_sh=f"exec {sys.executable} bot.py")
    assert output_after(lambda: write(bot_py="print('new')"), bot) == "old\n"


def test_a_bots_python_keeps_its_own_sitecustomize():
    code = "import sitecustomize; print(sitecustomize.MINE, type(open('bot.py')).__name__)"
    write(bot_py=code, sitecustomize_py="MINE = 1")
    bot = folder_bot("sh run.sh", run_sh=f"PYTHONPATH=$PYTHONPATH:. exec {sys.executable} bot.py")
    assert output_after(list, bot) == "1 TextIOWrapper\n"


@pytest.mark.slow
def test_a_traceback_names_the_authors_file():
    write_bot("bot.py", "def bid(self, view): return 1 / 0")
    done = run_inside("match", "bot.py", "random", "--games", 2, "--out", "m.jsonl", *QUICK)
    shown = done.stdout + done.stderr + Path("m.jsonl").read_text()
    assert f"{Path('bot.py').resolve()}" in shown
    assert f"{os.sep}copies{os.sep}" not in shown


def test_a_rebuilt_program_plays_as_it_was_and_its_writes_arrive():
    script = '#!/bin/sh\ncd "$(dirname "$0")"; cat w.txt; echo >> w.txt; echo made > new.txt'
    bot = folder_bot("./mine", "install main.c mine", main_c=script, w_txt="old")
    assert output_after(lambda: write(mine="new", main_c="new"), bot) == "old"
    assert (Path("w.txt").read_text(), Path("new.txt").read_text()) == ("old\n", "made\n")


def test_node_loads_the_modules_that_it_began_with():
    write(bot_js="require('./part.js')", part_js="console.log('old')")
    (bot,) = resolve_bots(["node bot.js"])
    assert output_after(lambda: write(bot_js="", part_js=""), bot) == "old\n"


def test_a_build_that_uses_a_neighbouring_folder_is_another_version_when_that_changes():
    for folder in ("common", "bot"):
        Path(folder).mkdir()
    Path("bot/bot.toml").write_text('name = "a"\nrun = "sh out"\nbuild = "cp ../common/core out"')
    seen = {}
    for word in ("old", "new"):
        Path("common/core").write_text(f"echo {word}")
        (bot,) = resolve_bots(["bot"])
        seen[bot.version] = output_after(list, bot)
    assert list(seen.values()) == ["old\n", "new\n"]


def test_an_edit_after_hashing_is_refused_here_and_for_a_cluster():
    bot = folder_bot("python bot.py", bot_py="1")
    write(bot_py="2")
    with pytest.raises(RefereeError, match=r"'bot\.py' of mine changed as the run began"):
        output_after(lambda: None, bot)
    with pytest.raises(RefereeError, match=r"'bot\.py' of mine changed as the run began"):
        asyncio.run(Bundles().of(bot))


@pytest.mark.slow
def test_a_module_that_is_run_by_name_is_copied_too():
    write(lazy_py=OLD, edit_sh="echo 'broken(' | tee mine.py > lazy.py")
    write_bot("mine.py", EDITED, top="import lazy")
    match_inside(f"{sys.executable} -m mine", "random", "--games", 2, *QUICK)
    assert set(Path("seen.txt").read_text().split()) == {"old"}
