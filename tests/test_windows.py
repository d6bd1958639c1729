"""The referee on a Windows Python, under Wine."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.matches.live import QUICK, write_stalling_bot
from tests.support import ROOT, games_of, run_inside, wait_until, write_bot

# Its packages come without bytecode, which each process would otherwise compile again.
PYTHON = ["env", "-u", "PYTHONDONTWRITEBYTECODE", "sh", str(ROOT / "scripts/wine_python.sh")]
PATIENCE = 200
SLOW_START = ("--startup-time", PATIENCE)

# The first test also waits for the set-up.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wine"), pytest.mark.timeout(5 * PATIENCE)]


@pytest.fixture(scope="module", autouse=True)
def wine():
    """Keeps Wine up, which saves its start, and lets no orphan vanish along with it."""
    if not all(map(shutil.which, ("wine", "micromamba", "x86_64-w64-mingw32-gcc"))):
        pytest.skip("needs Wine, mingw and micromamba; see scripts/wine_python.sh")
    with subprocess.Popen(
        [*PYTHON, "-c", "import sys; print(sys.platform, flush=True); sys.stdin.read()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, "PYTHON": sys.executable},
    ) as keeper:
        for line in keeper.stdout:
            if line == "win32\n":
                break
            print(line, end="")
        else:
            pytest.fail("the Windows Python did not start")
        yield


@contextmanager
def started(*args):
    process = subprocess.Popen(
        [*PYTHON, "-m", "referee", *map(str, args)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="cp1252",
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def output_of(process, status):
    output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, output
    assert "Traceback" not in output
    return output


def on_windows(*args, status=0):
    with started(*args) as process:
        return output_of(process, status)


def pythons_here():
    return [
        process
        for process in psutil.process_iter(["name", "cwd"])
        if process.info["name"] == "python.exe" and process.info["cwd"] == str(Path.cwd())
    ]


@pytest.mark.inside("mason")
def test_a_match_that_is_interrupted_killed_and_resumed_has_the_games_of_linux():
    helper = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(280)'])"
    bot = write_stalling_bot(top=helper)
    flags = (bot, "mason", *QUICK, *SLOW_START)
    in_turn = ("--tables", 1, "--concurrency", 1)
    for number, status, more in (
        (signal.SIGINT, 130, ("--out", "m.jsonl", "--seed", 1, "--games", 24, *in_turn)),
        (signal.SIGKILL, -signal.SIGKILL, ("--resume", "m.jsonl", *in_turn)),
    ):
        with started("match", *flags, *more) as process:
            wait_until(lambda: Path("stalled").exists() or process.poll() is not None, PATIENCE)
            assert len(pythons_here()) >= 4
            if number == signal.SIGKILL:
                assert "another referee is writing" in on_windows("match", *flags, *more, status=2)
            process.send_signal(number)
            output_of(process, status)
        wait_until(lambda: not pythons_here())
        Path("stalled").unlink()
    assert 0 < len(games_of("m.jsonl")) < 24
    Path("stall").unlink()
    # More games mean a new header, for which the open record is replaced.
    on_windows("match", *flags, "--resume", "m.jsonl", "--games", 40, "--concurrency", 2)
    run_inside("match", *flags, "--out", "linux.jsonl", "--seed", 1, "--games", 40)
    assert len(games_of("m.jsonl")) == 40
    assert games_of("m.jsonl") == games_of("linux.jsonl")


def test_a_crash_and_a_timeout_cost_one_game_each():
    body = """
    def bid(self, view):
        for name, fail in (("crashed", lambda: os._exit(3)), ("hung", lambda: time.sleep(280))):
            if not Path(name).exists():
                Path(name).touch()
                print("\\N{BLACK SPADE SUIT}", name)
                fail()
        return 3
    """
    clock = ("--move-time", 5, "--time-bank", 0)
    flags = (*QUICK[:-1], *SLOW_START, *clock, "--games", 6, "--tables", 1, "--concurrency", 1)
    on_windows("match", write_bot("faulty.py", body), "random", *flags, "--out", "m.jsonl")
    games = games_of("m.jsonl")
    assert len(games) == 6
    assert sorted(f["kind"] for game in games for f in game["faults"]) == ["crash", "timeout"]
    (log,) = Path().rglob("faulty.log")
    assert "\N{BLACK SPADE SUIT} crashed" in log.read_text(encoding="utf-8")


def test_a_batch_file_builds_a_program_that_is_found_without_its_suffix():
    folder = Path("my bot")
    (folder / "tools").mkdir(parents=True)
    arguments = ["a&echo", "b c", r"d\e", "(f)|g"]
    (folder / "bot.toml").write_text(
        "name = 'mine'\nrun = './bot'\n"
        f"""build = 'tools\\make {" ".join(f'"{word}"' for word in arguments)}'\n"""
    )
    python = "Z:" + str(ROOT / ".tools/wine/python/python.exe").replace("/", "\\")
    (folder / "tools/make.cmd").write_text(f'@"{python}" make.py %*\r\n')
    (folder / "make.py").write_text(
        "import json, shutil, sys\n"
        "open('arguments', 'w').write(json.dumps(sys.argv[1:]))\n"
        "shutil.copy('program', 'bot.exe')\n"
    )
    words = f'{json.dumps(python)}, "python", "-m", "spades_bots.random", NULL'
    source = f"#include <process.h>\nint main() {{ return _spawnl(_P_WAIT, {words}); }}"
    compiler = ["x86_64-w64-mingw32-gcc", "-include", "stddef.h", "-x", "c", "-"]
    subprocess.run(compiler, input=source, text=True, check=True)
    Path("a.exe").rename(folder / "program")
    flags = (*QUICK, *SLOW_START, "--games", 2, "--concurrency", 1, "--out", "m.jsonl")
    on_windows("match", r".\my bot", "random", *flags)
    assert [game["faults"] for game in games_of("m.jsonl")] == [[], []]
    assert json.loads((folder / "arguments").read_text()) == arguments


def test_hosting_is_refused_in_one_line():
    (line,) = on_windows("ladder", "serve", "club", status=2).splitlines()
    assert "needs Linux" in line
    assert not Path("club").exists()
