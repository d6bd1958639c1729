"""Every guard is tested as the user who runs the tests and, if that is root, as nobody too."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.sandbox.drive import drive

NOBODY = 65534
LIBRARIES = ["grpc", "google.protobuf", "chardet", "filelock", "pathspec"]
LIBRARIES += ["pydantic", "pydantic_core", "annotated_types", "typing_inspection"]
USERS = ["root", "nobody"] if os.geteuid() == 0 else ["user"]
MARKS = [pytest.mark.slow, pytest.mark.xdist_group("sandbox")]


@dataclass
class Host:
    """Runs drive.py in `folder`, which its user owns. `limits=None` means no sandbox."""

    folder: Path
    command: list
    options: dict

    def start(self, task, limits, **arguments):
        return subprocess.Popen(
            [*self.command, json.dumps([task, limits, arguments])],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **self.options,
        )

    def run(self, task, limits, **arguments):
        """In this process, which spares the start-up, unless the user or PATH differs."""
        if "user" not in self.options and self.options["env"]["PATH"] == os.environ["PATH"]:
            return json.loads(drive(json.dumps([task, limits, arguments])))
        with self.start(task, limits, **arguments) as process:
            output, errors = process.communicate()
        assert process.returncode == 0, errors
        return json.loads(output)


@pytest.fixture(scope="session")
def public_copy():
    """The referee and what it imports, where nobody can read them with the system's Python."""
    version = "Python {}.{}.".format(*sys.version_info)
    if not subprocess.check_output(["/usr/bin/python3", "-V"], text=True).startswith(version):
        pytest.skip("the system's Python is of another version, and cannot load these packages")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for package in ("referee", "spades_sdk", "spades_bots", *LIBRARIES):
            source = Path(importlib.util.find_spec(package).origin).parent
            place = folder / ("referee" if package == "referee" else "site")
            shutil.copytree(source, place / package.replace(".", "/"))
        loose = Path(importlib.util.find_spec("typing_extensions").origin)
        for file in (loose, *loose.parent.glob("*__mypyc*")):  # chardet is compiled.
            shutil.copy(file, folder / "site")
        shutil.copy(Path(__file__).with_name("drive.py"), folder / "referee")
        subprocess.run(["/usr/bin/python3", "-m", "compileall", "-q", folder], check=True)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield folder


@pytest.fixture(params=[pytest.param(user, marks=MARKS) for user in USERS])
def host(request, monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.chdir(name)
        monkeypatch.setenv("HOST_SECRET", "hunter2")
        if request.param != "nobody":
            driver = Path(__file__).with_name("drive.py")
            yield Host(Path(name), [sys.executable, driver], {"env": dict(os.environ)})
            return
        copy = request.getfixturevalue("public_copy")
        os.chown(name, NOBODY, NOBODY)
        env = {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(copy / "site"), "HOST_SECRET": "hunter2"}
        options = {"env": env, "user": NOBODY, "group": NOBODY, "extra_groups": []}
        yield Host(Path(name), ["/usr/bin/python3", copy / "referee" / "drive.py"], options)
