"""Builds: what they can reach, what they may use, and what is kept of what they leave."""

import asyncio
import os
import socket
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.bots.naming import resolve_bots
from referee.sandbox.building import build_copy
from referee.sandbox.copying import copy_results
from referee.sandbox.limits import Limits
from referee.sandbox.usage import Allowance

SMALL = {"build_memory_mb": 60, "build_disk_mb": 4}


def write_source(script):
    Path("source").mkdir()
    Path("source/build.sh").write_text(script)
    Path("source/bot.toml").write_text('name = "mine"\nbuild = "sh build.sh"\nrun = "./bot"\n')


def build(host, limits, target="builds/mine"):
    return host.run("build", limits, bot="source", target=target)


def test_a_build_compiles_a_copy_once(host):
    write_source("echo 'int main() {}' > bot.c && cc -o bot bot.c && echo compiled > /dev/stderr")
    assert build(host, {})["log"] == "compiled\n"
    assert Path("builds/mine/bot").read_bytes().startswith(b"\x7fELF")
    assert sorted(os.listdir("source")) == ["bot.toml", "build.sh"]  # noqa: PTH208
    assert build(host, {}) == {"games": [], "log": "", "command": ["./bot"]}
    assert list(Path("builds").iterdir()) == [Path("builds/mine")]


def test_a_build_reaches_no_file_listener_or_variable(host):
    Path("secret").write_text("a file\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        dial = f'import socket; socket.create_connection(("127.0.0.1", {port}))'
        write_source(
            f"exec 2>/dev/null; cat {host.folder}/secret; echo $HOST_SECRET\n"
            f"python3 -c '{dial}' && echo dialled; true\n"
        )
        assert build(host, {})["log"].split() == []
        assert build(host, None, "trusted")["log"] == "a file\nhunter2\ndialled\n"


def test_only_plain_files_and_inner_links_are_kept(host):
    Path("secret").write_text("x")
    write_source(
        "mkdir -p a/b; echo x > a/file; chmod 6777 a/file; mkfifo $(printf 'p\\377')\n"
        f"ln -s ../file a/b/inner; ln -s {host.folder}/secret absolute; ln -s ../../secret up\n"
        "ln -s ../.. a/b/top; ln -s a/b/top/.. roundabout; ln -s loop loop\n"
        "echo x > a/b/shut; chmod 0 a/b/shut a/b; sleep 60 &\n"
    )
    result = build(host, {})
    built = Path("builds/mine")
    assert {path.name for path in built.iterdir()} == {"a", "bot.toml", "build.sh"}
    assert (built / "a/b/inner").read_text() == (built / "a/b/shut").read_text() == "x\n"
    assert (built / "a/file").stat().st_mode & 0o7777 == 0o755
    assert result["log"].count("Left out") == 5


@pytest.mark.parametrize(
    ("script", "limits", "reason"),
    [
        ("echo oops; exit 3", {}, "exited with status 3; its output ended:\noops"),
        ("head -c 5M /dev/zero > big", SMALL, "No space left on device"),
        ("head -c 3M /dev/zero | tee big > /tmp/big", SMALL, "more than 4 MB of disk"),
        ("truncate -s 50M sparse", SMALL, "left more than 4 MB"),
        ("mkdir -p $(seq -s/ 70)", {}, "too long a path"),
        ("python3 -c 'import time; x = b\"x\" * 10**8; time.sleep(20)'", SMALL, "60 MB of memory"),
        ("sleep 20", {"build_seconds": 0.2}, "stopped at the limit of 0.2 s"),
    ],
)
def test_a_failed_build_says_why_and_leaves_nothing(host, script, limits, reason):
    write_source(script)
    error = build(host, limits)["error"]
    assert error.startswith("BuildError: the build of mine") and reason in error
    assert list(Path("builds").iterdir()) == []


@pytest.mark.parametrize(
    ("command", "reason"),
    [("missing", "missing: not found"), ("x" * 20_000, "16,384 bytes")],
    ids=["missing", "long"],
)
def test_a_command_that_cannot_run_is_the_bots_fault(host, command, reason):
    write_source("")
    Path("source/bot.toml").write_text(f'name="mine"\nbuild="{command}"\nrun="{command}"')
    error = build(host, {})["error"]
    assert error.startswith("BuildError") and reason in error
    error = host.run("play", {}, bots=["source", "random"])["error"]
    assert error.startswith("BotStartError") and reason in error


@pytest.mark.slow
def test_two_builders_build_once_and_the_log_is_capped():
    write_source("yes 'a line of a long log' | head -c 3M; echo; echo done")
    (spec,) = resolve_bots(["source"])
    log = bytearray()

    async def both():
        await asyncio.gather(*(build_copy(spec, Path("b"), Limits(), log.extend) for _ in "12"))

    asyncio.run(both())
    assert len(log) <= 1024**2 and log.count(b"done") == 1


STEPS = st.lists(st.sampled_from(["..", "a", "b", "x", "y"]), min_size=1, max_size=4).map("/".join)


@given(st.dictionaries(st.sampled_from(["x", "y", "a/x", "a/y", "a/b/x", "a/b/y"]), STEPS))
def test_no_kept_link_leads_out(links):
    with tempfile.TemporaryDirectory() as name:
        source, target = Path(name, "a").resolve(), Path(name, "b").resolve()
        (source / "a/b").mkdir(parents=True)
        target.mkdir()
        for link, destination in links.items():
            (source / link).symlink_to(destination)
        asyncio.run(copy_results("bot", source, target, Allowance(1, 1, 1), lambda _: None))
        for link in links:
            if (target / link).is_symlink():
                assert (target / link).resolve(strict=True).is_relative_to(target)
