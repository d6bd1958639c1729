"""A bot's requirements on this machine and on a cluster."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from referee.bots.environment.base import SDK_FLOORS, create_base
from referee.bots.environment.installer import pip_install
from referee.bots.naming import resolve_bots
from referee.errors import BuildError, InputError
from tests.cluster.dask_cluster import Cluster
from tests.packages.wheels import TOML, environment, make_wheel, mark, needy_bot
from tests.support import ROOT, commit, games_of, git, referee, run_inside, write_bot

SHORT = ("--games", "2", "--rules", "short.toml", "--concurrency", "1")


@pytest.mark.slow
def test_two_revisions_play_each_with_its_own_packages(index):
    make_wheel(index, "tiny", "2.0")
    make_wheel(index, "numpy", "0.1")
    old = (
        "import tiny, numpy; assert (tiny.MARK[0], numpy.__name__) == ('1', numpy.array.__module__)"
    )
    needy_bot("tiny==1.0", old)
    git("init")
    commit({name: Path(name).read_text() for name in map(str, Path("mine").iterdir())})
    new = """
    import importlib.util, tiny, numpy
    assert (tiny.MARK[0], numpy.MARK[0]) == ("2", "0") and not importlib.util.find_spec("typer")
    """
    needy_bot(
        "\ufeffTiny==2.0\r\n\r\nnumpy\r\n", new, 'build = ["sh", "-c", "python -c \'import tiny\'"]'
    )
    assert run_inside("match", "mine", "mine@HEAD", *SHORT).stderr.count("Installing the") == 2


@pytest.mark.slow
def test_an_environment_is_made_again_only_for_a_change_or_a_rebuild(index):
    needy_bot("-r more.txt")
    Path("mine/more.txt").write_text("tiny")
    first = environment()
    make_wheel(index, "tiny", "2.0")
    write_bot("mine/bot.py", top="# edited")
    assert environment() == first
    second = environment(rebuild=True)
    assert (mark(first), mark(second), environment()) == ("1.0", "2.0", second)
    os.utime(first, (0, 0))
    Path("mine/more.txt").write_text("tiny<2")
    assert mark(environment()) == "1.0"
    assert (first.exists(), second.exists()) == (False, True)


@pytest.mark.slow
def test_a_bots_protobuf_wins_unless_the_sdk_cannot_use_it(index):
    for version in ("3.20", "6.0"):
        make_wheel(index, "protobuf", version, module="google/protobuf")
    needy_bot("protobuf==6.0")
    assert mark(environment(), "google.protobuf") == "6.0"
    needy_bot("protobuf==3.20")
    with pytest.raises(BuildError, match=r"(?s)packages of mine.*protobuf>=5"):
        environment()
    assert len(list(Path("a cache").glob("*/environments/*-*"))) == 1


@pytest.mark.parametrize("name", ["none.txt", "../short.toml", "/etc/passwd", "", "kept.txt"])
def test_requirements_must_be_among_the_sources(name):
    needy_bot("")
    Path("mine/kept.txt").touch()
    Path("mine/bot.toml").write_text(TOML.replace("requirements.txt", name) + 'ignore = "kept.txt"')
    with pytest.raises(InputError, match=r"no file in the bot's folder|not among the sources"):
        resolve_bots(["mine"])


@pytest.mark.slow
def test_a_worker_installs_the_packages(index, tmp_path):
    needy_bot("tiny")
    Path("cluster").mkdir()
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.add_workers("a")
        done = run_inside("match", "mine", "random", *SHORT[:4], "--cluster", cluster.address)
        assert "Installing the packages" not in done.stderr
        assert cluster.log("a").count("Installing the packages of mine") == 1


@pytest.mark.slow
@pytest.mark.inside("mason")
@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the oldest grpcio has no wheel for it")
def test_the_referee_and_its_bots_play_the_same_at_the_floors():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(SDK_FLOORS) <= set(needs)
    floors = [floor.replace(">=", "==") for floor in SDK_FLOORS]
    create_base(place := Path("floors").absolute())
    install, variables = pip_install(place, "--no-compile", *floors)
    subprocess.run(install, env=variables, check=True)
    Path("short.toml").write_text("max_hands = 2")
    play = ("match", write_bot("a.py"), "mason", *SHORT, "--seed", "1", "--out")
    run_inside(*play, "new.jsonl")
    versions = "f'grpcio=={grpc.__version__} protobuf=={protobuf.__version__}'"
    write_bot(
        "a.py",
        top=f"import grpc; from google import protobuf; assert {versions}.split() == {floors}",
    )
    path = os.pathsep.join(
        [*map(str, place.glob("lib/*/site-packages")), os.environ.get("PYTHONPATH", "")]
    )
    referee(*play, "old.jsonl", env={"PYTHONPATH": path})
    assert games_of("old.jsonl") == games_of("new.jsonl")
