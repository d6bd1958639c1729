"""Requirements that name projects and wheels on this machine."""

import shutil
import subprocess
from pathlib import Path

import pytest

from referee.bots.environment.requirements import local_files
from tests.packages.wheels import environment, make_project, make_wheel, mark, needy_bot


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def listed():
    files = local_files(Path("mine"), "requirements.txt")
    return {file.relative_to(Path.cwd()).as_posix() for file in files} - {"mine/requirements.txt"}


@pytest.mark.parametrize(
    "line",
    [
        "../our shared",
        "../our shared/[fast, slow] ; python_version > '3'  # why",
        '-e "../our shared[fast]"',
        "--editable='${HERE}/our shared'",
        "-e file:../our%20shared#egg=shared",
        "shared[fast] @ {here}/our%20shared ; os_name != 'java'",
    ],
)
def test_a_projects_sources_are_listed_however_it_is_named(line, monkeypatch):
    monkeypatch.setenv("HERE", str(Path.cwd()))
    sources = {"our shared/setup.py", "our shared/shared/weights.json"}
    litter = {"our shared/build/lib/old.py", "our shared/src/shared.egg-info/PKG-INFO"}
    write(dict.fromkeys({*sources, *litter, "mine/tiny/a.py"}, ""))
    needy_bot("tiny\n./absent\n" + line.replace("{here}", Path.cwd().as_uri()))
    assert listed() == sources


def test_included_files_and_wheels_are_listed():
    needy_bot("-r ../common/all.txt\nown-1.0-py3-none-any.whl --hash=sha256:00\nMy.Pkg>=1")
    write({"common/all.txt": "-c pins.txt\n-f house\n./engine", "mine/engine/setup.py": ""})
    write({"common/pins.txt": "-r all.txt"})
    wheels = [make_wheel("mine", "own", "1.0"), make_wheel("common/house", "my_pkg", "1.0")]
    make_wheel("common/house", "other", "1.0")
    texts = {"common/all.txt", "common/pins.txt", "mine/engine/setup.py"}
    assert listed() == texts | set(map(str, wheels))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "folder"), [("./engine", "mine/engine"), ("-e '../our shared'", "our shared")]
)
def test_an_edit_reaches_the_next_run_and_not_this_one(line, folder, index):
    make_wheel(index, "tool", "1.0", script="import sys, engine; print(engine.MARK)")
    needy_bot("tool\n-r more.txt")
    write({"mine/more.txt": line})
    make_project(folder, "old")
    files = set(Path(folder).iterdir())
    first = environment()
    assert set(Path(folder).iterdir()) == files
    make_project(folder, "new")
    shutil.rmtree(index)  # The other packages are not fetched again.
    second = environment()
    assert (mark(first, "engine"), mark(second, "engine")) == ("old", "new")
    assert subprocess.check_output([second / "bin/tool"], text=True) == "new\n"
    make_project(folder, "old")
    assert environment() == first
