"""`referee new` itself, and a bot with no kit at all."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kits.toolchains import PROGRAMS
from tests.support import ROOT, run_inside

pytestmark = pytest.mark.inside("mason", "random")


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_project_is_self_contained(language):
    run_inside("new", 'my "bot"', "--lang", language.upper())
    files = [path for path in Path('my "bot"').rglob("*") if path.is_file()]
    assert {"bot.toml", "README.md", ".gitignore"} <= {path.name for path in files}
    assert not [path for path in files if b"../../sdk" in path.read_bytes()]
    assert not {"target", "node_modules"} & {part for path in files for part in path.parts}


@pytest.mark.parametrize("language", [name for name in PROGRAMS if name != "python"])
def test_a_missing_toolchain_is_named(language):
    run_inside("new", "mybot", "--lang", language)
    done = run_inside("match", "mybot", "mason", env={"PATH": "/nowhere"}, status=1)
    assert any(f"cannot run '{program}'" in done.stderr for program in PROGRAMS[language])


def test_a_folder_that_is_not_empty_is_left_alone():
    Path("mine").mkdir()
    Path("mine/bot.py").write_text("precious")
    assert "is not empty" in run_inside("new", "mine", status=2).stderr
    assert "is a file" in run_inside("new", "mine/bot.py", status=2).stderr
    assert [path.read_text() for path in Path("mine").iterdir()] == ["precious"]


def test_an_unknown_language_gets_a_suggestion():
    assert "did you mean go?" in run_inside("new", "x", "--lang", "gol", status=2).stderr
    assert not Path("x").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("cold_starts")
def test_the_bare_client_plays_on_stubs_made_from_the_printed_proto():
    Path("spades.proto").write_text(run_inside("proto").stdout)
    protoc = ["grpc_tools.protoc", "-I.", "--python_out=.", "--grpc_python_out=.", "spades.proto"]
    subprocess.run([sys.executable, "-m", *protoc], check=True)
    source = Path(shutil.copy(ROOT / "sample_bots/bare/bare.py", ".")).read_text()
    assert len(source.splitlines()) < 50
    assert "spades_sdk" not in source
    flags = ("--games", 2, "--shared-process", "--no-clock", "--strict", "--json")
    assert json.loads(run_inside("match", "bare.py", "random", *flags).stdout)["games"] == 2
    Path("whiz.toml").write_text('bidding = "whiz"')
    run_inside("check", "bare.py", "--move-time", 10, "--rules", "whiz.toml")
