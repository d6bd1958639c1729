"""A run plays the bot that it began with, whatever its author does meanwhile."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee.bots.naming import resolve_bots
from referee.bots.ready import ready_bots
from referee.errors import RefereeError
from referee.matches.cluster.bundles import Bundles
from tests.matches.live import QUICK
from tests.support import match_inside, run_inside, write_bot

# The first bid of all has another process play the author, and then crashes to force a restart.
EDITED = """
def bid(self, view):
    if not Path("edited").exists():
        Path("edited").touch()
        subprocess.run(["sh", "edit.sh"], check=True)
        os._exit(1)
    import lazy
    with Path(__file__).with_name("seen.txt").open("a") as seen:
        print(lazy.VERSION, file=seen)
    return 3
"""


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


def write(**files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)


def folder_bot(run, build="", **files):
    Path("bot.toml").write_text(
        f'name = "mine"\nrun = "{run}"\n' + (build and f'build = "{build}"')
    )
    write(**files)
    return resolve_bots(["."])[0]


def output_after(edit, bot):
    """What the bot prints if it is started after the edit, and the run's warnings."""
    said = []

    async def run():
        async with ready_bots([bot], said.append) as bots:
            edit()
            spec = bots[bot.name]
            env = {"PATH": "/usr/bin:/bin", **spec.snapshot.environment({})}
            argv = [shutil.which(spec.argv()[0]), *spec.argv()[1:]]
            done = subprocess.run(argv, cwd=spec.cwd, env=env, capture_output=True, text=True)
            return done.stdout + done.stderr

    return asyncio.run(run()), [line for line in said if line.startswith("warning")]


@pytest.mark.parametrize(
    "command",
    [
        ("match", "mine.py", "random", "--games", 8, "--concurrency", 4),
        ("tournament", "mine.py", "random", "other=random", "--games", 2, "--concurrency", 1),
    ],
    ids=["shards", "pairings"],
)
@pytest.mark.slow
def test_edits_reach_no_restart_shard_or_pairing(command, temporary):
    write(lazy_py="VERSION = 'old'", edit_sh="echo 'broken(' > mine.py; rm -f lazy.py")
    write_bot("mine.py", EDITED)
    summary = json.loads(run_inside(*command, *QUICK, "--json").stdout)
    assert Path("mine.py").read_text() == "broken(\n"
    assert set(Path("seen.txt").read_text().split()) == {"old"}
    assert summary["warnings"] == []
    assert not list(temporary.glob("referee-snapshot-*"))


@pytest.mark.slow
def test_a_replaced_model_stops_the_match():
    write(lazy_py="VERSION = 1", weights_dat="1", edit_sh="echo 22 > weights.dat")
    write_bot("mine.py", EDITED, top="Path('weights.dat').read_text()")
    done = run_inside("match", "mine.py", "random", "--games", 2, *QUICK, status=1)
    assert "weights.dat' changed while mine was playing" in done.stderr


@pytest.mark.slow
def test_a_bot_may_rewrite_its_own_data():
    write_bot("bot.py", top="Path('n.txt').write_text(Path('n.txt').read_text() + 'x')")
    folder_bot("python bot.py", n_txt="")
    assert match_inside(".", "random", "--games", 2, *QUICK)["warnings"] == []
    assert "x" in Path("n.txt").read_text()


@pytest.mark.parametrize("link", ["helper.py", "."])
def test_a_source_that_is_installed_as_a_link_is_frozen_too(link, tmp_path_factory):
    installed = tmp_path_factory.mktemp("environment") / "site-packages"
    (installed / link).parent.mkdir(exist_ok=True)
    (installed / link).symlink_to(Path(link).resolve())
    code = f"import sys; sys.path[0] = {str(installed)!r}; import helper"
    bot = folder_bot("python bot.py", bot_py=code, helper_py="print('old')")
    assert output_after(lambda: write(helper_py="print('new')"), bot) == ("old\n", [])


@pytest.mark.parametrize("run", ["python bot.py", "python -m bot", "sh run.sh"])
@pytest.mark.slow
def test_python_sees_what_it_sees_without_a_snapshot(run):
    code = (
        "import sys, multiprocessing as m\n"
        "def child(): print('old', flush=True)\n"
        "if __name__ == '__main__':\n"
        "    p = m.get_context('spawn').Process(target=child); p.start(); p.join()\n"
        "    print(__file__, sys.argv, sys.path, __package__, __spec__ and __spec__.name)\n"
    )
    bot = folder_bot(run, bot_py=code, run_sh=f"exec {sys.executable} bot.py")
    plain = subprocess.check_output(bot.argv(), env={"PATH": "/usr/bin:/bin"}, text=True)
    assert output_after(lambda: write(bot_py="print('new')"), bot) == (plain, [])


def test_a_traceback_names_only_the_real_file():
    bot = folder_bot("python bot.py", bot_py="1 / 0\n")
    plain = subprocess.run(bot.argv(), capture_output=True, text=True).stderr
    assert output_after(lambda: None, bot) == (plain, [])


def test_python_that_shuns_the_snapshot_is_guarded():
    bot = folder_bot("python -I bot.py", bot_py="")
    with pytest.raises(RefereeError, match=r"bot\.py' changed while mine"):
        output_after(lambda: write(bot_py="pass"), bot)


def test_a_rebuilt_program_plays_as_it_was_and_keeps_its_folder():
    script = '#!/bin/sh\ncd "$(dirname "$0")"; cat w.txt; echo >> w.txt; echo made > new.txt'
    bot = folder_bot("./mine", "install main.c mine", main_c=script, w_txt="old")
    output, (warning,) = output_after(lambda: write(mine="new", main_c="new"), bot)
    assert output == "old"
    assert "w.txt' changed while mine was playing" in warning
    assert (Path("w.txt").read_text(), Path("new.txt").read_text()) == ("old\n", "made\n")


def test_node_loads_the_modules_that_it_began_with():
    write(bot_js="require('./part.js')", part_js="console.log('old')")
    (bot,) = resolve_bots(["node bot.js"])
    assert output_after(lambda: write(bot_js="", part_js=""), bot) == ("old\n", [])


def test_an_edit_after_hashing_is_refused_here_and_for_a_cluster():
    bot = folder_bot("python bot.py", bot_py="1")
    write(bot_py="2")
    with pytest.raises(RefereeError, match=r"'bot\.py' of mine changed as the run began"):
        output_after(lambda: None, bot)
    with pytest.raises(RefereeError, match=r"'bot\.py' of mine changed as the run began"):
        asyncio.run(Bundles().of(bot))


def test_an_edit_during_the_build_is_named():
    bot = folder_bot("python bot.py", "cp new.txt bot.py", bot_py="1", new_txt="2")
    assert "'bot.py' changed while mine was being made ready" in output_after(list, bot)[1][0]


def test_the_next_run_removes_what_a_killed_one_left(temporary):
    code = "import os, referee.processes.work_folder as f\n"
    code += "with f.work_folder('referee-snapshot-'): os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(temporary.iterdir())
    output_after(list, folder_bot("python bot.py", bot_py=""))
    assert not list(temporary.iterdir())


@pytest.mark.slow
def test_a_module_that_no_hash_covers_is_frozen_at_its_first_import():
    write(lazy_py="VERSION = 'old'", edit_sh="echo 'broken(' | tee mine.py > lazy.py")
    write_bot("mine.py", EDITED, top="import lazy")
    match_inside(f"{sys.executable} -m mine", "random", "--games", 2, *QUICK)
    assert set(Path("seen.txt").read_text().split()) == {"old"}
