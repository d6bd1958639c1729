import asyncio
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from referee.bots import build
from referee.bots.naming import resolve_bots
from referee.errors import RefereeError
from tests.support import build as built
from tests.support import wait_until

FOLDER = Path("my bôt")
COMPILE = "mkdir -p out target; cp source out/program"
HANG = "touch partial; sleep 600 & echo $! > ../child.new; mv ../child.new ../child; wait"


def write_folder(script, command="sh build.sh"):
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "bot.toml").write_text(f'name = "mine"\nrun = "out/program"\nbuild = "{command}"')
    (FOLDER / "build.sh").write_text(f"echo >> ../runs\n{script}\n")
    (FOLDER / "source").write_text("one")


def resolve(folder=FOLDER):
    return resolve_bots([str(folder)])[0]


def builds_so_far(folder=FOLDER):
    built(resolve(folder), print)
    return len(Path("runs").read_text())


def failure():
    with pytest.raises(RefereeError) as caught:
        built(resolve(), print)
    assert caught.value.exit_status == 1
    return str(caught.value)


def child_is_gone():
    try:
        return psutil.Process(int(Path("child").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_bot_without_a_build_is_left_alone():
    Path("bot.toml").write_text('name = "a"\nrun = "sh"')
    built(resolve("."), pytest.fail)
    assert not Path(".referee").exists()


def test_every_run_builds_and_what_a_build_makes_is_no_source():
    write_folder(COMPILE)
    before = resolve()
    assert [builds_so_far(), builds_so_far()] == [1, 2]
    assert resolve() == before
    (FOLDER / "source").write_text("two")
    builds_so_far()
    assert (FOLDER / "out/program").read_text() == "two"
    assert resolve().files == before.files
    assert resolve(FOLDER.rename("moved")).files == before.files


def test_a_lock_file_that_the_build_rewrites_keeps_the_hash():
    write_folder("echo more >> Cargo.lock")
    (FOLDER / "Cargo.lock").write_text("")
    before = resolve().hash
    assert [builds_so_far(), builds_so_far()] == [1, 2]
    assert resolve().hash == before
    (FOLDER / "Cargo.lock").write_text("edited")
    assert resolve().hash != before


def test_a_source_edited_during_the_build_is_built_and_hashed_again():
    write_folder(f"{COMPILE}; printf two > source")
    before, said = resolve(), []
    after = built(before, said.append)
    assert said[-1] == "'source' changed while mine was being built"
    assert (FOLDER / "out/program").read_text() == "two"
    assert before.hash != after.hash == resolve().hash


def test_a_source_that_every_build_rewrites_is_the_builds_own():
    write_folder("date +%N > source")
    first = built(resolve()).hash
    assert builds_so_far() == 4
    assert resolve().hash == first


def test_what_a_build_writes_outside_its_folder_makes_no_other_version():
    write_folder("true")
    Path("runs").write_text("from a build by hand")
    assert built(resolve()).version == built(resolve()).version == resolve().version


@pytest.mark.parametrize("damage", ["", "[]", '{"hash": 1, "made": 2}'])
def test_a_damaged_stamp_does_no_harm(damage):
    write_folder("true")
    before = built(resolve())
    (FOLDER / ".referee/build.json").write_text(damage)
    assert built(resolve()) == before


def test_a_failed_build_shows_the_end_of_its_output_and_adds_no_sources():
    write_folder(r"touch half.o; seq 500000; printf '\033[31mline 3: oops' >&2; exit 7")
    before = resolve()
    message = failure()
    assert "the build of mine exited with status 7" in message
    assert message.endswith("500000\n\\x1b[31mline 3: oops")
    assert len(message) < 1000
    assert resolve() == before
    assert failure() == message


def test_a_missing_program_is_named():
    write_folder("", command="no-such-compiler -O2")
    assert "cannot run 'no-such-compiler': No such file or directory; install it" in failure()


def test_a_build_that_reads_input_or_leaves_a_child_still_ends():
    write_folder("cat; sleep 600 & echo $! > ../child")
    assert builds_so_far() == 1
    wait_until(child_is_gone)


@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_a_build_is_stopped_at_its_time_limit(monkeypatch):
    monkeypatch.setattr("referee.processes.builds.BUILD_SECONDS", 1.5)
    write_folder(HANG)
    assert "was stopped at the limit" in failure()
    wait_until(child_is_gone)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_stopping_the_referee_stops_the_build(stop):
    write_folder(HANG)
    before = resolve()
    program = (
        "import asyncio, contextlib, signal, sys; from referee.bots import build, naming\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "bot = naming.resolve_bots(sys.argv[1:])[0]\n"
        "asyncio.run(build.build_bot(bot, print, contextlib.ExitStack()))"
    )
    with subprocess.Popen([sys.executable, "-c", program, FOLDER]) as process:
        wait_until(Path("child").exists)
        process.send_signal(stop)
    wait_until(child_is_gone)
    if stop == signal.SIGINT:
        assert resolve() == before


def test_a_build_leaves_the_event_loop_free_and_can_be_cancelled():
    write_folder(HANG)
    before = resolve()

    async def cancel():
        task = asyncio.create_task(build.build_bot(before, print, held))
        await asyncio.to_thread(wait_until, Path("child").exists)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    with ExitStack() as held:
        asyncio.run(cancel())
    wait_until(child_is_gone)
    assert resolve() == before


def test_two_matches_build_one_after_the_other():
    write_folder(f"{COMPILE}; for _ in $(seq 6000); do [ -e ../go ] || sleep 0.05; done")
    spec, said = resolve(), []
    with ThreadPoolExecutor() as pool:
        first = pool.submit(built, spec, said.append)
        wait_until((FOLDER / "out/program").exists)
        second = pool.submit(built, resolve(), said.append)
        wait_until(lambda: "Waiting for another build of mine" in said)
        Path("go").touch()
        first.result()
        assert second.result() == spec
